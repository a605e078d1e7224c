"""Lines up two spellings of one folded string, and lists where they differ."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from ..unicode import tables
from ..unicode.normal import PLAIN_PUNCTUATION, normalize
from .lookup import Occurrence
from .loose import Loose
from .oddities import CONTROL_THEN_HEX, HYPHENS


class Change(NamedTuple):
    start: int
    end: int
    original: str
    kind: str
    visible: bool


def edge(loose: Loose, index: int) -> str:
    """The invisible characters at one end of a name. A space there is no part of it."""
    return loose.text[loose.before(index) : loose.after(index)].strip()


def spelling(loose: Loose, start: int, length: int, with_edges: bool) -> str:
    inner = loose.text[loose.after(start) : loose.before(start + length)]
    return edge(loose, start) + inner + edge(loose, start + length) if with_edges else inner


def changes_between(mine: Loose, start: int, other: Occurrence, length: int, with_edges: bool) -> Iterator[Change]:
    """Line the two up at each folded character and at each gap between two."""
    here, there = mine.around(start, start + length), other.loose.around(other.start, other.start + length)
    end = 0
    for step in compress(count(), map(ne, _between(mine.text, here), _between(other.loose.text, there))):
        if step < end:
            continue
        end = step + 1
        # One character may fold to several, as a ligature does. The later ones then span nothing.
        while step % 2 and end + 2 < len(here) and (here[end + 1] == here[end + 2] or there[end + 1] == there[end + 2]):
            end += 2
        ours, theirs = mine.text[here[step] : here[end]], other.loose.text[there[step] : there[end]]
        at_edge = step in (0, len(here) - 2)
        if ours != theirs and not (at_edge and (not with_edges or any(map(str.isspace, ours + theirs)))):
            yield Change(here[step], here[end], theirs, *kind_of(ours, theirs))


def _between(text: str, bounds: list[int]) -> Iterator[str]:
    return map(text.__getitem__, map(slice, bounds, bounds[1:]))


def applied(text: str, start: int, end: int, changes: list[Change]) -> str:
    parts = []
    for change in changes:
        parts += [text[start : change.start], change.original]
        start = change.end
    return "".join(parts) + text[start:end]


@lru_cache(maxsize=1 << 10)
def kind_of(mine: str, original: str) -> tuple[str, bool]:
    """The kind of a difference, and whether a reader can see it."""
    both = mine + original
    if normalize("NFC", mine) == normalize("NFC", original):
        return "normal form", False
    if re.search(rf"{CONTROL_THEN_HEX}|\\u", mine):
        return "damaged escape", mine[0] == "\\"
    if not (mine and original):
        return ("spacing", True) if both.isspace() else ("invisible character", False)
    if re.search("[\u3000\uff01-\uff9f]", both):
        return "width", True
    if both.isspace():
        return "space", False
    if plain := {PLAIN_PUNCTUATION.get(c, c) for c in both}.intersection("'\"-"):
        return ("dash", bool(re.search(f"[^-{HYPHENS}]", both))) if "-" in plain else ("quote", True)
    if "\u2026" in both:
        return "ellipsis", True
    if normalize("NFKC", mine) == normalize("NFKC", original):
        return "compatibility character", False
    return "invisible character" if re.search(f"[{tables.IGNORABLE}]", both) else "lookalike", False
