"""Conformance, false alarms and catch rates on public data."""

import json
import random
import subprocess
import sys
import tarfile
from collections import Counter

import ftfy
import pytest
import regex
import unicodedata2
from support import COMMAND, ROOT, data_folder, in_process

from textlint_unicode import check_text, fix_text


def rows(name):
    for line in (data_folder("ucd") / name).read_text(encoding="utf-8").splitlines():
        if (data := line.partition("#")[0].strip()) and not data.startswith("@"):
            yield data.split(";")


def spelled(cell):
    return "".join(chr(int(number, 16)) for number in cell.split())


@pytest.mark.parametrize("area", ["files", "datasets", "tokenizer", "audit"])
def test_acceptance_cases(area):
    runner = data_folder("../acceptance") / "run.py"
    command = subprocess.list2cmdline(COMMAND)
    done = subprocess.run([sys.executable, runner, "--area", area, "--command", command], capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


def test_tables_are_what_the_script_derives():
    sys.path.insert(0, str(ROOT / "tools"))
    import generate_tables

    from textlint_unicode.unicode import tables

    derived = generate_tables.tables(data_folder("ucd"))
    assert [name for name, text in derived.items() if getattr(tables, name) != text] == []


@pytest.mark.parametrize(("form", "expected"), [("NFC", (1, 1, 1, 3, 3)), ("NFD", (2, 2, 2, 4, 4))])
def test_normalization_conformance(form, expected):
    cases = [[spelled(cell) for cell in row[:5]] for row in rows("NormalizationTest.txt")]
    source = "".join(f"x {text} x\n" for case in cases for text in case)
    rules = "not-normalized,not-normalized-strict"
    _, fixed = in_process("a.txt", source, select=rules, normal_form=form, fix=True, jobs=1)
    assert fixed.decode().split("\n")[:-1] == [f"x {case[column]} x" for case in cases for column in expected]


def test_no_emoji_is_flagged():
    emoji = [spelled(row[0]) for row in rows("emoji-test.txt")]
    assert len(emoji) > 5000
    assert check_text("\n".join(emoji)) == check_text("".join(emoji)) == []


def test_quiet_on_every_translation(project):
    findings = project.findings(data_folder("udhr"))
    assert len({f["path"] for f in findings if f["rule"] not in ("not-normalized", "mixed-spelling")}) == 0
    assert 25 <= len({f["path"] for f in findings}) <= 35


def test_a_real_tree(project):
    with tarfile.open(data_folder("repository") / "tldr-pages.tar.xz") as archive:
        archive.extractall(project.root, filter="data")
    findings = project.findings()
    assert Counter(f["rule"] for f in findings) == {"mixed-spelling": 9, "not-normalized": 6}
    assert project.findings("--jobs", 1) == findings


@pytest.mark.parametrize("name", ["in-the-wild", "language-names", "negative", "synthetic"])
def test_agrees_with_ftfy(name):
    for case in json.loads((data_folder("mojibake") / f"{name}.json").read_bytes()):
        text = case["original"]
        expected = ftfy.fix_encoding(text)
        if "\x81" in text and expected == text:
            continue
        assert fix_text(text, select=["mojibake"], unsafe=True) == expected, case["label"]


def test_legacy_encodings_are_named_and_transcoded():
    for path in data_folder("encodings").glob("*/*.txt"):
        data, encoding = path.read_bytes(), path.parent.name
        (finding,), fixed = in_process("a.txt", data, fix=True)
        assert (finding.rule, finding.safe, fixed) == ("invalid-utf8", False, data)
        assert data.decode(finding.edit[0]) == data.decode(encoding), path
        options = {"select": "invalid-utf8", "from_encoding": encoding, "fix": True}
        assert in_process("a.txt", data, **options)[1].decode() == data.decode(encoding)


def _insert(character, after=r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Han}\p{Hangul}\p{Georgian}\p{Ethiopic}]"):
    return lambda line: regex.sub(rf"(?<={after})(?=\p{{L}})", character, line, count=1)


def _swap(word_letters, old, new):
    pattern = rf"(?<=\b{word_letters}{{2}})[{old}](?={word_letters}{{2}})"
    return lambda line: regex.sub(pattern, lambda m: new[old.index(m[0])], line, count=1)


def _misread(encoding):
    def plant(line):
        wrong = line.encode().decode(encoding)
        return wrong if ftfy.fix_encoding(wrong) != wrong else line

    return plant


PLANTS = {
    "decomposed": ("not-normalized", lambda line: unicodedata2.normalize("NFD", line)),
    "cyrillic in latin": ("confusable", _swap(r"\p{Latin}", "aeopc", "\u0430\u0435\u043e\u0440\u0441")),
    "latin in cyrillic": ("confusable", _swap(r"\p{Cyrillic}", "\u0430\u0435\u043e\u0440\u0441", "aeopc")),
    "latin in greek": ("confusable", _swap(r"\p{Greek}", "\u03bf", "o")),
    "ligature": ("compatibility-character", lambda line: line.replace("fi", "\ufb01")),
    "zero width space": ("invisible-character", _insert("\u200b")),
    "joiner": ("invisible-character", _insert("\u200d")),
    "bom inside": ("invisible-character", _insert("\ufeff", r"\p{L}")),
    "override": ("bidi-control", _insert("\u202e", r"\p{L}")),
    "tags": ("hidden-text", _insert("\U000e0068\U000e0069", r"\p{L}")),
    "control": ("control-character", _insert("\x08", r"\p{L}")),
    "replacement": ("replacement-character", _insert("\ufffd", r"\p{L}")),
    **{
        f"read as {encoding}": ("mojibake", _misread(encoding))
        for encoding in ("latin-1", "sloppy-windows-1252", "sloppy-windows-1251", "macroman", "cp437")
    },
}


@pytest.mark.parametrize("kind", PLANTS)
def test_planted_faults_are_found(kind):
    rule, plant = PLANTS[kind]
    chance, planted, missed = random.Random(0), 0, []
    for path in sorted(data_folder("udhr").glob("*.txt")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for line in lines if path.stem.startswith("ell") else chance.sample(lines, 3):
            faulty = plant(line)
            # Exclusions such as U+09DF decompose to what NFC keeps.
            if faulty != line and not (kind == "decomposed" and unicodedata2.normalize("NFC", faulty) == faulty):
                planted += 1
                missed += [] if rule in {f.rule for f in check_text(faulty)} else [faulty]
    print(f"{kind}: {planted - len(missed)} of {planted}")
    assert planted >= 50
    assert len(missed) <= planted * 0.02, ascii(missed[:5])
