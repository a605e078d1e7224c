"""Text with every difference that a model might introduce erased, and the way back to the original."""

import re
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from ..prefilter import Dispatcher
from ..unicode import tables
from ..unicode.classes import (
    CYRILLIC,
    GREEK,
    IDEOGRAPHS,
    KANA,
    LATIN,
    class_body,
    class_ranges,
    compiled,
    unpacked,
)
from ..unicode.normal import FAINT_LOOKALIKES, PLAIN_PUNCTUATION, normalize

_SPACES = "\xa0\u2000-\u200a\u202f\u205f"
_HYPHENS = "\u2010\u2011"
_SAME_LOOK = f"{tables.DUPLICATES}{tables.TYPED_PRECOMPOSED}\xb5\u2f00-\u2fd5\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc"
_VISIBLY_OTHER = f"{''.join(PLAIN_PUNCTUATION)}\u2026\u3000\uff01-\uff9f"
_UNSPACED = IDEOGRAPHS + "\u3041-\u30ff"
_VOWEL_HALVES = "\u09be\u09d7\u0b3e\u0b56\u0b57\u0bbe\u0bd7\u0cc2\u0cd5\u0cd6\u0d3e\u0d57\u0dcf\u0ddf\u102e"
_ATTACHING = f"{tables.LIVING_MARKS}{_VOWEL_HALVES}\u1161-\u1175\u11a8-\u11c2\u3099\u309a\uff9e\uff9f"
_OTHER_ALPHABET = CYRILLIC + GREEK
_CONTROL_THEN_HEX = "[\0-\x08][0-9a-fA-F]{2}"
_CYRILLIC_DOUBLES = "\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0410\u0412\u0415\u041a\u041c-\u041e\u0420-\u0422\u0425"
_LOOKALIKE_SPOT = (
    f"[{LATIN}][{_OTHER_ALPHABET}]|[{_OTHER_ALPHABET}][{LATIN}]"
    f"|[{CYRILLIC}][ ][aceopxyABCEHKMOPTX]+[ ][{CYRILLIC}]|[a-z][ ][{_CYRILLIC_DOUBLES}]+[ ][a-z]"
)
_ALPHANUMERIC = "A-Za-z0-9\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
_AFTER_SPACING = (
    f"(?<=[{_UNSPACED}\u3099\u309a][ {_SPACES}])(?=[{_ALPHANUMERIC}])"
    f"|(?<=[{_ALPHANUMERIC}][ {_SPACES}])(?=[{_UNSPACED}])"
)
_NUMBER = "u(?!00[0-7])[0-9a-fA-F]{4}"

#: A word, or one character of a script without spaces.
TOKEN = rf"[\w\p{{M}}--[{IDEOGRAPHS}{KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}_]]+|[\p{{L}}\p{{M}}]"

HIDDEN, VISIBLE = 0, 1
#: Tells at once whether a text has a spot that a reader cannot see, and one that a reader can.
_oddities = Dispatcher(
    [
        f"{tables.COMPOSING_TRIGGER}|[{tables.LATE_MARKS}][{tables.LIVING_MARKS}]|{_LOOKALIKE_SPOT}"
        f"|[{tables.IGNORABLE}{_SPACES}{_HYPHENS}{_SAME_LOOK}]|{_CONTROL_THEN_HEX}",
        rf"[{_VISIBLY_OTHER}]|[{_UNSPACED}][ ][A-Za-z0-9]|[A-Za-z0-9][ ][{_UNSPACED}]|[\\][u][0-9a-fA-F]{{4}}",
    ]
)


_is_mark = re.compile(f"[{_ATTACHING}]").match
_is_visible = re.compile(f"[ \\\\{_VISIBLY_OTHER}](?<![{_HYPHENS}])").match


class Spot(NamedTuple):
    start: int
    end: int
    #: It matters only where every difference counts.
    visible: bool


def oddities(text: str) -> list[int]:
    return _oddities.matching(text)


@cache
def _clusters(escapes: bool, spacing: bool) -> re.Pattern[str]:
    """It starts with one class, and has few ranges past U+FFFF, since only then does `re` scan quickly."""
    odd = class_ranges(f"\0-\x08{tables.IGNORABLE}{_SPACES}{_SAME_LOOK}{_VISIBLY_OTHER}{_ATTACHING}")
    starts = class_body(span for span in odd if span[0] < 0x10000 or span[0] >= 0x2F800)
    backslash = "\\\\"
    tails = ["(?<=[\0-\x08])[0-9a-fA-F]{2}", f"(?<![\0-\x08 \\\\])[{_ATTACHING}]*"]
    tails.insert(0, f"({_AFTER_SPACING})" if spacing else "((?!))")
    tails += [rf"(?<=\\){_NUMBER}(?:\\{_NUMBER})*"] * escapes
    return re.compile(f"[{starts}{' ' * spacing}{backslash * escapes}](?:{'|'.join(tails)})")


@cache
def _latin_twins() -> dict[int, str]:
    twins = unpacked(tables.LATIN_TWINS).items()
    return {ord(c): twin for c, twin in twins if "\u0370" <= c <= "\u052f" and c not in FAINT_LOOKALIKES}


@lru_cache(maxsize=1 << 14)
def _folded(cluster: str) -> str:
    if cluster.startswith("\\u"):
        decoded = bytes.fromhex(cluster.replace("\\u", "")).decode("utf-16-be", "surrogatepass")
        return Loose(decoded).folded
    if cluster[0] < "\t":  # What is left of \u00f6 when it is written \u0000f6.
        return chr(ord(cluster[0]) << 8 | int(cluster[1:], 16))
    shown = compiled(f"[{tables.IGNORABLE}]").sub("", cluster)
    odd = compiled(f"[{_SPACES}{_SAME_LOOK}{_VISIBLY_OTHER}]")
    return normalize("NFC", odd.sub(lambda c: PLAIN_PUNCTUATION.get(c[0]) or normalize("NFKC", c[0]), shown))


class Loose:
    def __init__(self, text: str, escapes: bool = False) -> None:
        self.text = text
        #: The folded spans in which something was erased.
        self.spots: list[Spot] = []
        # For each changed cluster, its span in the folded text and in the original.
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []
        parts, position, length = [], 0, 0
        for found in _clusters(escapes, not text.isascii() and bool(re.search(f"[{_UNSPACED}]", text))).finditer(text):
            start, end = found.span()
            if start > position and text[start - 1] > " " and _is_mark(found[0]):
                start -= 1
            folded = "" if found[1] is not None else _folded(text[start:end])
            if folded != text[start:end]:
                parts += [text[position:start], folded]
                length += start - position
                self.spots.append(Spot(length, length + len(folded), bool(_is_visible(found[0]))))
                self._starts.append(length)
                self._changes.append((length := length + len(folded), start, end))
                position = end
        plain = "".join(parts) + text[position:]
        self.folded = plain
        if not plain.isascii() and re.search(f"[{_OTHER_ALPHABET}]", plain):
            self.spots += [_inner(found) for found in re.finditer(_LOOKALIKE_SPOT, plain)]
            self.folded = plain.translate(_latin_twins())

    def before(self, index: int) -> int:
        """Where a folded position is in the original, before anything that was erased there."""
        return self._original(index, bisect_left(self._starts, index) - 1)

    def after(self, index: int) -> int:
        """The same, after whatever was erased."""
        change = bisect_right(self._starts, index) - 1
        if change >= 0 and self._starts[change] == index < self._changes[change][0]:
            return self._changes[change][1]
        return self._original(index, change)

    def _original(self, index: int, change: int) -> int:
        if change < 0:
            return index
        folded_end, _, end = self._changes[change]
        return end + max(index - folded_end, 0)


def _inner(found: re.Match[str]) -> Spot:
    start, end = found.span()
    return Spot(start + 2, end - 2, False) if " " in found[0] else Spot(start, end, False)


def kind_of(mine: str, original: str) -> tuple[str, bool]:
    """The kind of a difference, and whether a reader can see it."""
    both = mine + original
    if normalize("NFC", mine) == normalize("NFC", original):
        return "normal form", False
    if re.search(rf"{_CONTROL_THEN_HEX}|\\u", mine):
        return "damaged escape", mine[0] == "\\"
    if not (mine and original):
        return ("spacing", True) if both.isspace() else ("invisible character", False)
    if re.search("[\u3000\uff01-\uff9f]", both):
        return "width", True
    if both.isspace():
        return "space", False
    if plain := {PLAIN_PUNCTUATION.get(c, c) for c in both}.intersection("'\"-"):
        return ("dash", bool(re.search(f"[^-{_HYPHENS}]", both))) if "-" in plain else ("quote", True)
    if "\u2026" in both:
        return "ellipsis", True
    if normalize("NFKC", mine) == normalize("NFKC", original):
        return "compatibility character", False
    return "invisible character" if re.search(f"[{tables.IGNORABLE}]", both) else "lookalike", False
