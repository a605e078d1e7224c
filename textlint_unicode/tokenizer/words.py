"""The distinct words of a text, found on arrays of code points. A word becomes a string only on need."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .adapter import parts

Array = NDArray[Any]

CODE_POINTS = 0x110000
_GAPS = r"\s\ud800-\udfff"
#: Each of these is a word by itself.
_PUNCTUATION = r"!-/:-@\[-`{-~\xab\xbb\u2010-\u2027\u3001\u3002\u300c-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
_GAP, _LETTER, _MARK = range(3)
#: A longer run is a sentence without spaces, and is cut.
_LONGEST_WORD = 256
#: The arrays of this many code points fit in a processor's cache.
_WINDOW = 1 << 15
_BASE = 0x9E3779B97F4A7C15


class Words(NamedTuple):
    """In the order of their first occurrence."""

    text: str
    hashes: Array
    starts: Array
    lengths: Array
    occurrences: Array

    def only(self, chosen: Array) -> "Words":
        return Words(self.text, *(column[chosen] for column in self[1:]))

    def texts(self) -> list[str]:
        text, ends = self.text, self.starts + self.lengths
        return [text[start:end] for start, end in zip(self.starts.tolist(), ends.tolist(), strict=True)]

    def listed(self) -> Iterator[tuple[str, int, int]]:
        """Each with its first position and the number of its occurrences."""
        return zip(self.texts(), self.starts.tolist(), self.occurrences.tolist(), strict=True)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def runs_of(*columns: Array) -> Array:
    """Where each run of equal rows starts."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs.nonzero()[0]


def distinct(numbers: Array, weights: Array) -> tuple[Array, Array]:
    """For each distinct number, its first index and the sum of its weights."""
    order = numbers.argsort()
    runs = runs_of(numbers[order])
    return np.minimum.reduceat(order, runs), np.add.reduceat(weights[order], runs)


def distinct_words(text: str) -> Words:
    return _words(text, _PUNCTUATION, _LONGEST_WORD)


def distinct_runs(text: str) -> Words:
    """Of all that stands between white space."""
    return _words(text, "", _WINDOW)


def _words(text: str, marks: str, longest: int) -> Words:
    windows = (_window_words(window, offset, _kinds(marks), longest) for offset, window in _windows(text))
    hashes, starts, lengths, occurrences = map(np.concatenate, zip(*windows, strict=True))
    firsts, occurrences = distinct(hashes, occurrences)
    words = Words(text, hashes[firsts], starts[firsts], lengths[firsts], occurrences)
    return words.only(words.starts.argsort())


def _windows(text: str) -> Iterator[tuple[int, str]]:
    offset = 0
    for window in parts(text, _WINDOW) if text else [""]:
        yield offset, window
        offset += len(window)


@cache
def _kinds(marks: str) -> Array:
    kinds = np.full(CODE_POINTS, _LETTER, np.uint8)
    basic_plane = np.arange(0x10000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    for kind, members in ((_GAP, _GAPS), (_MARK, marks)):
        for run in re.finditer(f"[{members}]+", basic_plane) if members else ():
            kinds[run.start() : run.end()] = kind
    return kinds


def _window_words(text: str, offset: int, kinds: Array, longest: int) -> tuple[Array, ...]:
    codes = code_points(text)
    starts, ends = _spans(kinds.take(codes), longest)
    hashes = _hashes(codes, starts, ends)
    firsts, occurrences = distinct(hashes, np.ones_like(starts))
    return hashes[firsts], starts[firsts] + offset, (ends - starts)[firsts], occurrences


def _spans(kinds: Array, longest: int) -> tuple[Array, Array]:
    in_word = kinds != _GAP
    breaks = np.ones(len(kinds) + 1, bool)
    breaks[1:-1] = kinds[:-1] & kinds[1:] != _LETTER
    while True:
        starts, ends = (in_word & breaks[:-1]).nonzero()[0], (in_word & breaks[1:]).nonzero()[0] + 1
        too_long = (ends - starts > longest).nonzero()[0]
        if not len(too_long):
            return starts, ends
        for index in too_long:
            breaks[starts[index] : ends[index] : longest] = True


@cache
def _powers(base: int) -> Array:
    return np.full(_WINDOW, base, np.uint64).cumprod()


def _hashes(codes: Array, starts: Array, ends: Array) -> Array:
    """Polynomials modulo 2⁶⁴: a span's is the difference of two running sums, moved back to the start."""
    sums = np.zeros(len(codes) + 1, np.uint64)
    # One is added so that U+0000 counts.
    np.cumsum((codes + 1).view(np.uint64) * _powers(_BASE)[: len(codes)], out=sums[1:])
    hashes: Array = (sums[ends] - sums[starts]) * _powers(pow(_BASE, -1, 1 << 64))[starts]
    return hashes
