"""Everything that a model was shown, and the look-ups that an audit makes in it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from ..unicode.classes import compiled
from .loose import HIDDEN, TOKEN, VISIBLE, Loose, Spot, oddities

Where = TypeVar("Where")
#: Once searches have read this many times the context, an index of its words is the cheaper way.
_READS_BEFORE_INDEX = 500
_MOST_OCCURRENCES = 200
_ANCHOR_REACH = 40


class Occurrence(NamedTuple):
    message: int
    loose: Loose
    start: int


def is_inside_word(text: str, index: int) -> bool:
    pair = text[index - 1 : index + 1] if index else ""
    return len(pair) == 2 and bool(compiled(TOKEN).fullmatch(pair))


class Shown(Generic[Where]):
    """It only grows, and each text is read once, so a long conversation takes linear time."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.places: list[Where] = []
        self._oddities: set[int] = set()
        self._surveyed = 0
        self._loose: list[Loose] = []
        self._starts = [0]
        #: By their longest word: the folded strings around each spot, and where in them it is.
        self._anchors: dict[str, set[tuple[str, Spot]]] = defaultdict(set)
        self._index: dict[str, list[int]] = defaultdict(list)
        self._indexed = self._searches = 0

    def add(self, text: str, place: Where) -> None:
        self.texts.append(text)
        self.places.append(place)

    def oddities(self) -> set[int]:
        if self._surveyed < len(self.texts) and self._oddities != {HIDDEN, VISIBLE}:
            self._oddities.update(oddities("\n".join(self.texts[self._surveyed :])))
        self._surveyed = len(self.texts)
        return self._oddities

    def holds(self, text: str) -> bool:
        return any(text in shown for shown in reversed(self.texts))

    def _fold(self) -> None:
        for text in self.texts[len(self._loose) :]:
            loose = Loose(text)
            self._loose.append(loose)
            self._starts.append(self._starts[-1] + len(loose.folded) + 1)
            for spot in loose.spots:
                self._add_anchors(loose.folded, spot)

    def _add_anchors(self, folded: str, spot: Spot) -> None:
        """The spot with the word that it touches on each side."""
        start, end, visible = spot
        gap = int(visible and start < end)  # A dash may stand between spaces.
        low, high = max(start - _ANCHOR_REACH, 0), end + _ANCHOR_REACH
        words = [word.span() for word in compiled(TOKEN).finditer(folded, low, high)]
        overlapping = [(first, last) for first, last in words if first < end and last > start]
        words = overlapping or [(first, last) for first, last in words if first <= end + gap and last >= start - gap]
        if not words:
            return
        # A space or a hidden character between words is a difference only if both of them are repeated.
        joined = overlapping or not folded[start:end].strip()
        for first, last in [(words[0][0], words[-1][1])] if joined else words:
            first, last = min(first, start), max(last, end)
            word = max(compiled(TOKEN).findall(folded, first, last), key=len)
            self._anchors[word].add((folded[first:last], Spot(start - first, end - first, visible)))

    def echoed_spots(self, folded: str) -> Iterator[Spot]:
        """Where a folded response has the words that stand around a spot of the context."""
        self._fold()
        for word in self._anchors.keys() & compiled(TOKEN).findall(folded) if self._anchors else ():
            for anchor, (start, end, visible) in self._anchors[word]:
                position = -1
                while (position := folded.find(anchor, position + 1)) >= 0:
                    yield Spot(position + start, position + end, visible)

    def occurrences(self, key: str) -> Iterator[Occurrence]:
        """Where a folded string stands, with no word cut at its ends."""
        self._fold()
        self._searches += 1
        found = self._through_index(key) if self._searches > _READS_BEFORE_INDEX else None
        count = 0
        for message, start in self._through_search(key) if found is None else found:
            loose = self._loose[message]
            if not (is_inside_word(loose.folded, start) or is_inside_word(loose.folded, start + len(key))):
                yield Occurrence(message, loose, start)
                if (count := count + 1) == _MOST_OCCURRENCES:
                    return

    def _through_search(self, key: str) -> Iterator[tuple[int, int]]:
        for message, loose in enumerate(self._loose):
            start = -1
            while (start := loose.folded.find(key, start + 1)) >= 0:
                yield message, start

    def _through_index(self, key: str) -> Iterator[tuple[int, int]] | None:
        for message in range(self._indexed, len(self._loose)):
            for word in compiled(TOKEN).finditer(self._loose[message].folded):
                self._index[word[0]].append(self._starts[message] + word.start())
        self._indexed = len(self._loose)
        rarest = min(compiled(TOKEN).finditer(key), key=lambda word: len(self._index.get(word[0], ())), default=None)
        return None if rarest is None else self._verified(key, rarest[0], rarest.start())

    def _verified(self, key: str, word: str, offset: int) -> Iterator[tuple[int, int]]:
        for position in self._index.get(word, ()):
            message = bisect_right(self._starts, position) - 1
            start = position - self._starts[message] - offset
            if start >= 0 and self._loose[message].folded.startswith(key, start):
                yield message, start
