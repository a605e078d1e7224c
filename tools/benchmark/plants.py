"""Faults of each kind, planted in real text of many scripts."""

import random
from pathlib import Path

import ftfy
import regex
import unicodedata2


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


def planted_lines(udhr: Path, kind: str) -> list[tuple[str, str]]:
    """Lines of every translation, as they are and with the fault."""
    chance, pairs = random.Random(0), []
    for path in sorted(udhr.glob("*.txt")):
        lines = path.read_text(encoding="utf-8").splitlines()
        # Only two translations are in Greek script.
        pairs += [
            (line, PLANTS[kind][1](line)) for line in (lines if path.stem[:3] == "ell" else chance.sample(lines, 3))
        ]
    if kind == "decomposed":  # Exclusions such as U+09DF decompose to what NFC keeps.
        pairs = [(line, faulty) for line, faulty in pairs if unicodedata2.normalize("NFC", faulty) != faulty]
    return [(line, faulty) for line, faulty in pairs if faulty != line]
