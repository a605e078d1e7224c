"""Finds the spans of a response that repeat the context with other code points."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from ..unicode.classes import merge_ranges
from ..unicode.display import difference
from .alignment import Change, applied, changes_between, edge, spelling
from .lookup import Occurrence
from .loose import Loose, Spot, is_layout
from .oddities import CODE, ERASED, LOOKALIKE, PATH, UNSEEN, Oddities
from .shown import Shown
from .strict import Span, around_paths, code_in, ends_in_suffix, is_file_name, path_at
from .words import cuts_word, has_word, word_spans, words_beside

#: This many words on a side make a repeat rather than a coincidence.
_WINDOW = 3
_WINDOW_REACH = 80
_REACH = 120
#: Neighbours agree for this many characters by chance.
_CHANCE = 7
_QUOTED = re.compile(r"([\"'])(.{4,}?)\1(?!\w)")


class Echo(NamedTuple):
    start: int
    end: int
    #: Each spelling that the span may stand for, with the message that has it.
    originals: dict[str, int]
    #: For the first original, each kind of change with one example: the response's text and the context's.
    kinds: dict[str, tuple[str, str]]
    #: It is part of a whole argument, quoted string or path that is repeated.
    whole: bool


def find_echoes(text: str, odd: Oddities, shown: Shown[Any], is_argument: bool) -> Iterator[Echo]:
    """`odd` is the text's `oddities`."""
    return _Search(text, odd, shown, is_argument).echoes()


def may_differ(text: str, odd: Oddities, shown: Shown[Any], is_argument: bool) -> bool:
    """Whether either side has a spot of a kind that counts in this response."""
    if not shown.passages:
        return False
    either = odd | shown.oddities
    if not UNSEEN.isdisjoint(either):
        return True
    if is_argument:  # It may be all lookalikes, which make no spot.
        return not (text.isascii() and shown.is_ascii and ERASED.isdisjoint(either))
    return (CODE in odd or PATH in odd) and not ERASED.isdisjoint(either)


def _is_other_word(folded: str, changes: list[Change]) -> bool:
    """Latin `c` is no echo of the Russian word that looks the same."""
    is_short = len(folded) < 3 and folded.isascii() and folded.isalpha()
    return is_short and all(change.kind == "lookalike" for change in changes)


def _span_at(spans: list[Span], index: int) -> Span | None:
    """Of sorted spans, the one that holds a position or ends there."""
    count = bisect_right(spans, (index, math.inf))
    return spans[count - 1] if count and index <= spans[count - 1][1] > spans[count - 1][0] else None


class _Search:
    """All positions are in the folded response."""

    def __init__(self, text: str, odd: Oddities, shown: Shown[Any], is_argument: bool) -> None:
        self._shown = shown
        self._loose = Loose(text, is_argument and "\n" not in text and not text.startswith(('{"', '["')), odd)
        self._folded = folded = self._loose.folded
        #: Where every difference counts, besides paths.
        self._zones = list(code_in(folded)) if CODE in odd and not is_argument else []
        self._has_paths = PATH in odd or LOOKALIKE in odd
        if is_argument or (self._has_paths and is_file_name(folded)):
            self._zones = [(0, len(folded))]
        self._is_argument = is_argument
        #: In the original response, where the last finding ends. Units may overlap, and findings must not.
        self._reported = 0

    def echoes(self) -> Iterator[Echo]:
        done = 0
        is_repeat: dict[Span, bool] = {}
        for spot in self._spots():
            if spot.start < done:
                continue
            for start, end, strict, whole in self._units(spot):
                if (start, end) not in is_repeat:
                    occurrences = self._occurrences(start, end)
                    is_repeat[start, end] = bool(occurrences)
                    yield from self._compare(start, end, strict, whole, occurrences) if occurrences else ()
                if is_repeat[start, end]:
                    done = max(done, end)
                    break
            if done == len(self._folded):
                return

    def _occurrences(self, start: int, end: int) -> list[Occurrence]:
        key = self._folded[start:end]
        # The context is searched by whole words, so a cut one would miss its own faithful original.
        if not (self._shown.lookup.may_hold(key) and has_word(key)) or cuts_word(self._folded, start, end):
            return []
        return list(self._shown.lookup.occurrences(key))

    def _spots(self) -> Iterator[Spot]:
        """Where the response has an oddity, or repeats the words around one of the context."""
        if self._is_argument:  # Most are found whole, and then need no other spot.
            yield Spot(0, 1, True)
        folded, shown = self._folded, self._shown
        paths = around_paths(folded) if self._has_paths and not self._is_argument else ()
        strict = merge_ranges([*self._zones, *paths])
        hidden = set(self._loose.hidden_spans())
        if shown.oddities & UNSEEN:
            hidden.update(spot[:2] for spot in shown.lookup.hidden.echoed_in(folded, 0, len(folded)))
        in_strict = {span for span in hidden if _span_at(strict, span[0])} if strict else set()
        spots = {Spot(*span, False) for span in chain(in_strict, self._with_windows(hidden - in_strict))}
        for low, high in strict:
            spots.update(self._loose.visible_spots(low, high))
            if shown.oddities & ERASED:
                spots.update(shown.lookup.visible.echoed_in(folded, low, high))
        yield from sorted(spots)

    def _with_windows(self, spots: set[Span]) -> Iterator[Span]:
        """Those for which the context has what all their windows hold: the spot's word, or the two beside it."""
        if not spots:
            return
        folded, may_hold = self._folded, self._shown.lookup.sieve(len(spots))
        for spot in spots:
            start, end = spot
            # Most spots are a space or a hyphen, and the characters beside it already tell.
            if folded[start:end] in (" ", "-") and not may_hold(folded[start - 1 : start + 2]):
                continue
            before, after = words_beside(folded, start, _WINDOW_REACH)
            if after is None or (before is None and after[0] > start):
                continue
            if before is not None and (after[0] > start or end == start):
                start = before[0]
            if may_hold(folded[start : after[1]]):
                yield spot

    def _units(self, marked: Spot) -> Iterator[tuple[int, int, bool, bool]]:
        """Spans around a spot, the most telling first. Each is strict or not, and a whole name or not."""
        folded, spot = self._folded, marked.start
        zone = _span_at(self._zones, spot)
        path = path_at(folded, spot) if self._has_paths else None
        if not (zone or path) and (marked.visible or is_layout(folded, spot)):
            return
        low, high = max(spot - _REACH * 3, 0), spot + _REACH * 3
        low, high = folded.rfind("\n", low, spot) + 1 or low, min(high, len(folded))
        high = folded.find("\n", spot, high) % (high + 1)
        if zone:
            if self._is_argument or "\n" not in folded[zone[0] : zone[0] + _REACH * 9][: zone[1] - zone[0]]:
                yield *self._trimmed(*zone), True, True
            low, high = max(low, zone[0]), min(high, zone[1])
            # In code, a short line such as `print("a")` repeats by chance.
            if high - low >= 16:
                yield *self._trimmed(low, high), True, False
            quoted = _QUOTED.finditer(folded, low, high)
            yield from ((*found.span(2), True, True) for found in quoted if found.start(2) <= spot < found.end(2))
        if path:
            yield *path, True, True
        low, high = max(low, spot - _WINDOW_REACH), min(high, spot + _WINDOW_REACH)
        yield from self._windows(marked, low, high, bool(zone), path)

    def _windows(
        self, marked: Spot, low: int, high: int, strict: bool, path: Span | None
    ) -> Iterator[tuple[int, int, bool, bool]]:
        spot = marked.start
        words = word_spans(self._folded, low, high)
        if not words:
            return
        right = min(bisect_right([end for _, end in words], spot), len(words) - 1)
        inside = words[right][0] < spot or (words[right][0] == spot and marked.end > spot)
        left = right if inside else max(right - 1, 0)
        # At the edge of a line, a space is layout rather than part of a repeat.
        if not words[left][0] <= spot < words[right][1] and (not strict or self._folded[spot : spot + 1] in " "):
            return
        # Every window holds this.
        if not self._shown.lookup.may_hold(self._folded[min(words[left][0], spot) : words[right][1]]):
            return
        # Where each word is one character, it takes more of them.
        unspaced = words[right][1] - words[right][0] == 1 and self._folded[words[right][0]] > "\u0e00"
        reach = _WINDOW * (1 + unspaced)
        for before, after in ((reach, reach), (reach, 0), (0, reach), (1, 1), (1, 0), (0, 1), (0, 0)):
            if left - before < 0 or right + after >= len(words) or (unspaced and before + after == 0):
                continue
            start, end = min(words[left - before][0], spot), max(words[right + after][1], spot + 1)
            # One more word on each side tells nothing, except of a file name with spaces or of short words.
            is_name = bool(ends_in_suffix(self._folded[start : words[min(right + after + 1, len(words) - 1)][1]]))
            if before + after in (1, 2) and not (
                unspaced or (strict and is_name) or words[right][1] - words[left][0] < 3
            ):
                continue
            if end - start >= 3 or unspaced or not self._folded[start:end].isascii():
                in_path = bool(path and path[0] <= start and end <= path[1] and before + after >= reach)
                yield (
                    start,
                    min(end, high),
                    in_path or (strict and (before + after >= reach or is_name)),
                    False,
                )

    def _trimmed(self, start: int, end: int) -> Span:
        text = self._folded[start:end]
        return start + len(text) - len(text.lstrip()), start + len(text.rstrip())

    def _compare(
        self, start: int, end: int, strict: bool, whole: bool, occurrences: list[Occurrence]
    ) -> Iterator[Echo]:
        loose, length = self._loose, end - start
        mine = spelling(loose, start, length, whole)
        if len(occurrences) > 1 and not whole:
            occurrences = self._best_placed(start, end, occurrences)
        spellings: dict[str, Occurrence] = {}
        for occurrence in occurrences:
            spellings.setdefault(spelling(occurrence.loose, occurrence.start, length, whole), occurrence)
        if mine in spellings:
            return
        restored: dict[str, tuple[int, list[Change]]] = {}
        first = loose.after(start) - (len(edge(loose, start)) if whole else 0)
        for occurrence in spellings.values():
            changes = [
                change
                for change in changes_between(loose, start, occurrence, length, whole)
                if (strict or not change.visible) and change.start >= self._reported
            ]
            if not changes or _is_other_word(self._folded[start:end], changes):
                return
            restored.setdefault(applied(loose.text, first, first + len(mine), changes), (occurrence.message, changes))
        every = [change for _, changes in restored.values() for change in changes]
        low, high = self._whole_words(
            min(c.start for c in every),
            max(c.end for c in every),
            max(first, self._reported),
            first + len(mine),
        )
        self._reported = high
        originals = {applied(loose.text, low, high, changes): message for message, changes in restored.values()}
        kinds: dict[str, tuple[str, str]] = {}
        for change in next(iter(restored.values()))[1]:
            kinds.setdefault(change.kind, (loose.text[change.start : change.end], change.original))
        yield Echo(low, high, originals, kinds, whole)

    def _best_placed(self, start: int, end: int, occurrences: list[Occurrence]) -> list[Occurrence]:
        """Those around which the response repeats about as much as around any."""
        before, after = self._folded[max(start - _REACH, 0) : start][::-1], self._folded[end : end + _REACH]

        def repeated(occurrence: Occurrence) -> int:
            text, first = occurrence.loose.folded, occurrence.start
            left, right = (
                text[max(first - _REACH, 0) : first][::-1],
                text[first + end - start : first + end - start + _REACH],
            )
            return difference(before, left)[0] + difference(after, right)[0]

        lengths = list(map(repeated, occurrences))
        enough = max(lengths) - _CHANCE
        return [occurrence for occurrence, length in zip(occurrences, lengths, strict=True) if length >= enough]

    def _whole_words(self, start: int, end: int, low: int, high: int) -> Span:
        """Widen a span to the spaces around it, so that a finding shows a whole name."""
        text = self._loose.text
        start = max(text.rfind(" ", max(low, start - _REACH), max(start - 1, low)) + 1, start - _REACH, low)
        space = text.find(" ", end + 1, min(high, end + _REACH))
        return start, space if space >= 0 else min(high, end + _REACH)
