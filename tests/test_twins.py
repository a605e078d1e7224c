"""Findings that stand only if another spelling occurs."""

import csv
import io
import json
from collections import defaultdict
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import in_process

from textlint_unicode import check_text
from textlint_unicode.run import shuffle, twin_search, twin_stage
from textlint_unicode.unicode.normal import fold

WORDS = [
    *(
        "\u09b8\u09ae\u09df",
        "\u09b8\u09ae\u09af\u09bc",
        "\u09b9\u09df",
        "\u09b9\u09af\u09bc",
        "\u09b9\u09af\u09bc\u09c7",
    ),
    *("\u0628\u0651\u064e", "\u0628\u064e\u0651", "\u795e\u793e", "\ufa19\u793e", "\u795e\ufa4c", "\u5927", "x"),
]
texts = st.lists(st.sampled_from([*WORDS, " ", " ", "\n", '"']), max_size=12).map("".join)
labels = st.lists(st.sampled_from([*'a1 "/\\\n\xe9\xa0\u0430\uff41\u200b\u0436', "e\u0301"]), max_size=3).map("".join)
#: Few clues and small tallies take the ways that millions of spellings would.
limits = st.sampled_from([1, 3, 2000])


def limited(most):
    return (
        mock.patch.object(twin_search, "_MOST_CLUES", most),
        mock.patch.object(twin_stage, "_MOST_TALLIED", most),
        mock.patch.object(shuffle, "_ROWS_AT_ONCE", most),
    )


@st.composite
def in_json(draw, text):
    """Any character may be an escape, with digits in either case."""
    style = draw(st.sampled_from(["raw", "escaped", "mixed"]))
    if style != "mixed":
        return json.dumps(text, ensure_ascii=style == "escaped")
    ways = ([json.dumps(c, ensure_ascii=False)[1:-1], f"\\u{ord(c):04x}", f"\\u{ord(c):04X}"] for c in text)
    return '"' + "".join(draw(st.sampled_from(way)) for way in ways) + '"'


@given(st.lists(texts, max_size=4), limits, st.data())
def test_a_file_has_the_mixed_spellings_of_its_text(values, most, data):
    stored = "".join(f'{{"t": {data.draw(in_json(value))}}}\n' for value in values)
    clues, tallies, rows = limited(most)
    with clues, tallies, rows:
        findings, _ = in_process("a.jsonl", stored, select="mixed-spelling")
    expected = check_text("\n".join(values), select="mixed-spelling")
    assert [(f.text, f.message) for f in findings] == [(f.text, f.message) for f in expected]


@given(st.lists(labels, max_size=8), st.sampled_from(["a.jsonl", "a.csv"]), limits, st.data())
def test_key_collisions_are_those_of_brute_force(values, name, most, data):
    table = io.StringIO()
    csv.writer(table).writerows([("n", "id"), *(("r", value) for value in values)])
    lines = "".join(f'{{"id": {data.draw(in_json(value))}}}\n' for value in values)
    clues, tallies, rows = limited(most)
    with clues, tallies, rows:
        findings, _ = in_process(name, table.getvalue() if name == "a.csv" else lines, key="id", select="key-collision")
    groups = defaultdict(set)
    for value in values:
        groups[fold(value)].add(value)
    reported = {finding.text for finding in findings}
    assert all(len(group - reported) == 1 for group in groups.values())
    assert [f.record for f in findings] == [n for n, value in enumerate(values, 1) if value in reported]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("\ufa19\ufa4c", 0),
        ("\u4e00\uf961\n\u4e00\uf9db", 1),
        ("\ufa19\ufa4c \u795e\u793ex", 2),
        ("= \u0441\u043e\u0440 = copy", 0),
        ("= \u0441\u043e\u0440 = cop", 1),
    ],
)
def test_only_the_whole_word_is_a_twin(text, count):
    assert len(check_text(text)) == len(in_process("a.txt", text)[0]) == count
