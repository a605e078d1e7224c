"""The passes of the tokenizer rules, as they run in workers."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from .. import formats
from ..engine import finding
from ..formats.base import Block, Piece
from ..model import Fault, Finding, Source
from ..tokenizer.adapter import is_encodable
from ..tokenizer.model_input import added_at_ends
from ..tokenizer.vocabulary import LEADING_IDS, Passage, Vocabulary, first_position, vocabulary_of
from ..unicode.display import quoted
from .settings import Settings, allowed_from
from .shuffle import partitioned
from .tasks import Examiner, Message, Report, pack

#: A finding shows this much of a value.
_SHOWN_OF_VALUE = 2000


def spelling_hash(text: str) -> int:
    return zlib.crc32(text.encode()) | len(text) << 32


class Tally(NamedTuple):
    """What a block adds besides findings."""

    #: Hashes for the shuffle.
    pairs: list[bytes]
    #: By rule, tokenizer and text.
    counts: dict[tuple[str, str, str], int]
    characters: int


class _Reading:
    """One block's texts, and findings at positions in them."""

    def __init__(self, path: str, block: Block, texts: Sequence[str]) -> None:
        self.path = path
        self.passage = Passage(texts)
        self._block = block
        self._spots: list[tuple[int, int, str, str, dict[str, Any]]] = []

    def report(self, position: int, length: int, rule: str, message: str, **details: Any) -> None:
        """The position is in the joined texts."""
        self._spots.append((position, length, rule, message, details))

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate((len(text) + 1 for text in self.passage.texts), initial=0))

    def findings(self) -> Iterator[Finding]:
        spots = sorted(self._spots, key=lambda spot: spot[:4])
        for index, in_text in groupby(spots, lambda spot: bisect_right(self.starts, spot[0]) - 1):
            segment = self._block.segment_of(index)
            for position, length, rule, message, details in in_text:
                start = position - self.starts[index]
                found = finding(rule, Fault(start, start + length, message), segment, self.path)
                yield found._replace(details=details) if details else found


class _TokenPass(Examiner):
    first_pass = False
    filtered = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        #: What this piece has reported already.
        self._seen: set[object] = set()

    def read_pieces(self, pieces: Sequence[Piece]) -> Iterator[Message]:
        for piece in pieces:
            self._seen, self._words_seen = set(), set[str]()
            yield from super().read_pieces([piece])

    def pieces(self, source: Source, size: int, alone: bool) -> Iterator[Piece]:
        # Each piece locates its words anew, so they are larger here.
        return super().pieces(source, size * 4, alone)

    def reports(self, path: str, block: Block) -> Iterator[Report]:
        reading = _Reading(path, block, block.texts(self.chosen if self.settings.field else None))
        new_words = reading.passage.words - self._words_seen
        self._words_seen |= new_words
        tally = self.examine(reading, new_words)
        findings = list(reading.findings())
        yield Report(path, pack(findings), block.lines, block.records, block.directives, extra=tally)

    def examine(self, reading: _Reading, new_words: set[str]) -> Tally | None:
        raise NotImplementedError

    def _vocabularies(self, path: str) -> Iterator[tuple[int, Vocabulary]]:
        """Each with a salt that keeps its keys apart from those of other tokenizers and files."""
        scope = "" if self.settings.across_files else path
        for name in self.settings.tokenizer:
            yield zlib.crc32(f"{name}\0{scope}".encode("utf-8", "surrogatepass")) << 8, vocabulary_of(name)

    def _values(self, reading: _Reading) -> list[str]:
        selected = self.engine(reading.path).selected
        if not formats.is_dataset(reading.path) or selected.isdisjoint(("token-collapse", "token-truncation")):
            return []
        values = list(dict.fromkeys(reading.passage.texts))
        return values if is_encodable(reading.passage.runs) else list(filter(is_encodable, values))

    def kept_ids(self, vocabulary: Vocabulary) -> int | None:
        """How many ids of a value `--max-tokens` leaves."""
        if self.settings.max_tokens is None or vocabulary.tokenizer.normalizer_only:
            return None
        return max(self.settings.max_tokens - sum(map(len, added_at_ends(vocabulary.tokenizer))), 1)


class Survey(_TokenPass):
    """Raises the rules that need no comparison, and hashes the words and the first ids of the values."""

    label = "Tokenizing"

    def examine(self, reading: _Reading, new_words: set[str]) -> Tally:
        selected, passage = self.engine(reading.path).selected, reading.passage
        pairs: list[tuple[int, int]] = []
        counts: dict[tuple[str, str, str], int] = {}
        values = self._values(reading)
        value_hashes = list(map(spelling_hash, values))
        for salt, vocabulary in self._vocabularies(reading.path):
            vocabulary.learn(passage.words)
            if "token-collapse" in selected:
                keys = vocabulary.keys
                # Words have negative hashes, which keeps them apart from values.
                pairs += [(keys[word] ^ salt ^ 1, ~spelling_hash(word.lower())) for word in new_words if keys[word]]
            leading = vocabulary.leading_keys(values, min(LEADING_IDS, self.kept_ids(vocabulary) or LEADING_IDS))
            pairs += zip([key ^ salt for key in leading], value_hashes, strict=True)
            faults = list(self._faults(reading, vocabulary, selected))
            occurrences = passage.count({text for _, text, _, _ in faults})
            for rule, text, message, details in faults:
                key = rule, vocabulary.tokenizer.name, text
                counts[key] = occurrences[text]
                if key not in self._seen:
                    self._seen.add(key)
                    position = passage.joined.find(text) if len(text) == 1 else first_position(text, passage.joined)
                    reading.report(position, len(text), rule, message, tokenizer=key[1], **details)
            if "special-token" in selected:
                self._report_special(reading, vocabulary)
        return Tally(partitioned(pairs), counts, len(passage.joined))

    def _faults(
        self, reading: _Reading, vocabulary: Vocabulary, selected: frozenset[str]
    ) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
        settings, tokenizer = self.settings.for_path(reading.path), vocabulary.tokenizer
        allowed = allowed_from(settings.allow)
        if "token-loss" in selected:
            for text, fate in vocabulary.losses(reading.passage).items():
                if not (any(allowed) and allowed.covers(text, Fault(0, len(text), ""))):
                    yield "token-loss", text, "", {"fate": fate}
        if "token-divergence" in selected:
            form = settings.normal_form
            for word, count, normal_count in vocabulary.divergent(reading.passage, form):
                if not allowed.covers(word, Fault(0, len(word), "")):
                    counted = not tokenizer.normalizer_only
                    cost = f": {count} tokens against {normal_count}" if counted else ""
                    message = f"{quoted(word)} and its {form} form differ under {tokenizer.label}{cost}"
                    yield (
                        "token-divergence",
                        word,
                        message,
                        {"tokens": [count, normal_count] if counted else None},
                    )

    def _report_special(self, reading: _Reading, vocabulary: Vocabulary) -> None:
        allowed, tokenizer = self.settings.for_path(reading.path).allow, vocabulary.tokenizer
        for text, token in vocabulary.special(reading.passage).items():
            message = f"{quoted(text)} becomes the control token {token} of {tokenizer.label}"
            for found in re.finditer(re.escape(text), reading.passage.joined) if text not in allowed else ():
                reading.report(found.start(), len(text), "special-token", message, tokenizer=tokenizer.name)


class _Narrowing(_TokenPass):
    def __init__(self, settings: Settings, candidates: frozenset[int]) -> None:
        super().__init__(settings)
        self._candidates = candidates

    def _candidate_values(self, reading: _Reading) -> list[str]:
        return [value for value in self._values(reading) if spelling_hash(value) in self._candidates]


class WholeValues(_Narrowing):
    """Hashes all ids of the values that share their first ones, as those of a template do."""

    label = "Tokenizing values"

    def examine(self, reading: _Reading, new_words: set[str]) -> Tally:
        values = self._candidate_values(reading)
        pairs = [
            (hash(tuple(ids[: self.kept_ids(vocabulary)])) ^ salt, spelling_hash(value))
            for salt, vocabulary in self._vocabularies(reading.path)
            for value, ids in zip(values, vocabulary.tokenizer.ids_of_each(values), strict=True)
        ]
        return Tally(partitioned(pairs), {}, 0)


class Sightings(_Narrowing):
    """Locates each candidate. Its "finding" carries the whole text as its message."""

    label = "Comparing tokens"

    def examine(self, reading: _Reading, new_words: set[str]) -> None:
        passage = reading.passage
        for word in new_words:
            if ~spelling_hash(word.lower()) in self._candidates:
                reading.report(first_position(word, passage.joined), len(word), "word", word)
        values = {value for value in self._candidate_values(reading) if spelling_hash(value) not in self._seen}
        self._seen.update(map(spelling_hash, values))
        for index, text in enumerate(passage.texts if values else ()):
            if text in values:
                values.remove(text)
                reading.report(reading.starts[index], min(len(text), _SHOWN_OF_VALUE), "value", text)
