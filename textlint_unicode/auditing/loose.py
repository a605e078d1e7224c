"""Text with every difference that a model might introduce erased, and the way back to the original."""

import re
from bisect import bisect_left, bisect_right
from functools import cache, lru_cache

from ..prefilter import Dispatcher
from ..unicode import tables
from ..unicode.classes import CYRILLIC, GREEK, IDEOGRAPHS, KANA, LATIN, compiled, unpacked
from ..unicode.normal import FAINT_LOOKALIKES, PLAIN_PUNCTUATION, normalize

_SPACES = "\xa0\u2000-\u200a\u202f\u205f"
_HYPHENS = "\u2010\u2011"
_SAME_LOOK = (
    f"{tables.DUPLICATES}{tables.TYPED_PRECOMPOSED}\xb5\u2f00-\u2fd5\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc"
)
_VISIBLY_OTHER = f"{''.join(PLAIN_PUNCTUATION)}\u2026\u3000\uff01-\uff9f"
_UNSPACED = IDEOGRAPHS + "\u3041-\u30ff"
_ATTACHING = f"{tables.NONSTARTERS}\u1161-\u1175\u11a8-\u11c2\uff9e\uff9f"
_SPLIT_VOWEL = (
    "[\u09c7\u0b47\u0b92\u0bc6\u0bc7\u0cbf\u0cc6\u0cca\u0d46\u0d47\u0dd9\u1025][\u09be-\u0ddf\u102e]{1,2}"
)
_OTHER_ALPHABET = CYRILLIC + GREEK
_CONTROL_THEN_HEX = "[\0-\x08][0-9a-fA-F]{2}"
_LOOKALIKE_SPOT = (
    f"[{LATIN}][{_OTHER_ALPHABET}]|[{_OTHER_ALPHABET}][{LATIN}]"
    f"|[{CYRILLIC}][ ][aceopxyABCEHKMOPTX]+[ ][{CYRILLIC}]|[a-z][ ][{CYRILLIC}]+[ ][a-z]"
)
_ALPHANUMERIC = "A-Za-z0-9\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
_SPACING = f"[ {_SPACES}](?:(?<=[{_UNSPACED}\u3099\u309a].)(?=[{_ALPHANUMERIC}])|(?<=[{_ALPHANUMERIC}].)(?=[{_UNSPACED}]))"
_ESCAPE = r"(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+"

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


def oddities(text: str) -> list[int]:
    return _oddities.matching(text)


@cache
def _clusters(escapes: bool) -> re.Pattern[str]:
    odd = f"{tables.IGNORABLE}{_SPACES}{_SAME_LOOK}{_VISIBLY_OTHER}"
    cluster = f"(?:{_SPLIT_VOWEL}|[{odd}{_ATTACHING}])[{_ATTACHING}]*"
    return re.compile(f"({_SPACING})|{cluster}|{_CONTROL_THEN_HEX}" + f"|{_ESCAPE}" * escapes)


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
        self.spots: list[tuple[int, int]] = []
        # For each changed cluster, its span in the folded text and in the original.
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []
        parts, position, length = [], 0, 0
        is_mark = re.compile(f"[{_ATTACHING}]").match
        for found in _clusters(escapes).finditer(text):
            start, end = found.span()
            if start > position and is_mark(found[0]):
                start -= 1
            folded = "" if found[1] else _folded(text[start:end])
            if folded != text[start:end]:
                parts += [text[position:start], folded]
                length += start - position
                self.spots.append((length, length + len(folded)))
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


def _inner(found: re.Match[str]) -> tuple[int, int]:
    start, end = found.span()
    return (start + 2, end - 2) if " " in found[0] else (start, end)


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
