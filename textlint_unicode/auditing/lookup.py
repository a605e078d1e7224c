"""The searches that an audit makes in a folded context. Each turns to an index once that is the cheaper way."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .loose import Loose, Spot
from .passage import ANCHOR_REACH, Anchor, Passage
from .words import cuts_word, word_spans, words_in

#: Splitting a text into words takes as long as searching it this many times.
_SEARCHES_BEFORE_INDEX = 300
#: A search of a short text is mostly the cost of the call.
_FEW_ANCHORS = 30
_LONGEST_SHORT_CONTEXT = 1 << 16
_MOST_OCCURRENCES = 200


class Occurrence(NamedTuple):
    message: int
    loose: Loose
    start: int


class Anchors:
    """Those of the hidden spots of a context, or those of the visible ones."""

    def __init__(self, passages: list[Passage], visible: bool) -> None:
        self._passages = passages
        self._visible = visible
        self._read = 0
        self._by_word: dict[str, set[Anchor]] = defaultdict(set)

    def echoed_in(self, folded: str, low: int, high: int) -> Iterator[Spot]:
        """Where a span of a folded response has the words that stand around a spot of the context."""
        for passage in self._passages[self._read :]:
            for anchor in passage.visible_anchors if self._visible else passage.hidden_anchors:
                self._by_word[anchor.word].add(anchor)
        self._read = len(self._passages)
        # The spot is in the span, while its word may be outside.
        low, high = max(low - ANCHOR_REACH, 0), high + ANCHOR_REACH + 1
        text = folded[low:high]
        if len(self._by_word) > _FEW_ANCHORS:
            words: Iterable[str] = self._by_word.keys() & words_in(text)
        else:
            words = filter(text.__contains__, self._by_word)
        for word in words:
            for excerpt, (start, end, visible), _, offset in self._by_word[word]:
                at = low - 1
                while (at := folded.find(excerpt, at + 1, high)) >= 0:
                    if not cuts_word(folded, at + offset, at + offset + len(word)):
                        yield Spot(at + start, at + end, visible)


class Lookup:
    """It follows a list of passages as that grows."""

    def __init__(self, passages: list[Passage]) -> None:
        self.hidden = Anchors(passages, visible=False)
        self.visible = Anchors(passages, visible=True)
        self._passages = passages
        self._folded: list[str] = []
        #: All of them in one string, until that is too long to search for each spot.
        self._short: str | None = ""
        self._searches = 0
        #: The positions of each word, and of each passage that is indexed, as if all were one text.
        self._index: dict[str, list[int]] = defaultdict(list)
        self._starts = [0]

    def occurrences(self, key: str) -> Iterator[Occurrence]:
        """Where a folded string stands, with no word cut at its ends."""
        count = 0
        for message, start in self._candidates(key):
            loose = self._passages[message].loose
            if not cuts_word(loose.folded, start, start + len(key)):
                yield Occurrence(message, loose, start)
                if (count := count + 1) == _MOST_OCCURRENCES:
                    return

    def may_hold(self, text: str) -> bool:
        """False if it is nowhere, not even inside words. In a long context, that is left to `occurrences`."""
        self._follow()
        return self._short is None or text in self._short

    def _follow(self) -> None:
        if len(self._folded) < len(self._passages):
            added = [passage.loose.folded for passage in self._passages[len(self._folded) :]]
            self._folded += added
            if self._short is not None:
                is_short = len(self._short) + sum(map(len, added)) + len(added) <= _LONGEST_SHORT_CONTEXT
                self._short = "\n".join([self._short, *added]) if is_short else None

    def _candidates(self, key: str) -> Iterator[tuple[int, int]]:
        self._follow()
        self._searches += 1
        words = word_spans(key) if self._searches > _SEARCHES_BEFORE_INDEX else None
        return self._through_index(key, words) if words else self._through_search(key)

    def _through_search(self, key: str) -> Iterator[tuple[int, int]]:
        for message, folded in enumerate(self._folded):
            start = -1
            while (start := folded.find(key, start + 1)) >= 0:
                yield message, start

    def _through_index(self, key: str, words: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        for folded in self._folded[len(self._starts) - 1 :]:
            offset = self._starts[-1]
            for start, end in word_spans(folded):
                self._index[folded[start:end]].append(offset + start)
            self._starts.append(offset + len(folded) + 1)
        places = ((self._index.get(key[start:end], ()), start) for start, end in words)
        positions, offset = min(places, key=lambda entry: len(entry[0]))
        for position in positions:
            message = bisect_right(self._starts, position) - 1
            start = position - self._starts[message] - offset
            if start >= 0 and self._folded[message].startswith(key, start):
                yield message, start
