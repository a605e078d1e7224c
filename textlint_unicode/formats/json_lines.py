"""JSON Lines: one record a line."""

import io
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from ..model import Context, Source
from ..prefilter import Scanner
from .base import Block, Note, Record, Segment
from .json_block import OFFSETS, WORTH_MSGSPEC, JsonBase, JsonBlock, JsonString, syntax_checker, syntax_error
from .json_strings import LINE_SEPARATORS
from .json_walker import Frame, Walker
from .stream_block import StoredSegment, StreamBlock


class JsonLines(JsonBase):
    def block(self, data: bytes, offset: int, state: Any, scanner: Scanner | None) -> StreamBlock:
        return JsonLinesBlock(self, data, offset, scanner)


def open_document(source: Source, context: Context) -> JsonBase:
    document = JsonLines(source, context)
    if re.compile(rb"\s*[\[{]\s*?\n").match(document.head, document.start):  # Indented JSON, despite the suffix.
        from .json_document import JsonDocument

        return JsonDocument(source, context)
    return document


_EVENT_SYNTAX = re.compile(rb"data: ?(?:\[DONE\]\s*)?|(?:event|id|retry)?:.*|\s+")
#: Objects become lists of their values, so that a repeated key loses none.
_parse = json.JSONDecoder(object_pairs_hook=lambda pairs: [value for _, value in pairs], parse_int=len).decode


def _add_strings(value: object, texts: list[str]) -> None:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, list):
            _add_strings(item, texts)


class JsonLinesBlock(JsonBlock):
    _line = (0, 0)

    def survey(self) -> None:
        """Count the records and name the malformed ones."""
        self._blank: list[int] = []
        self.records = self.lines + (self.data[self.size - 1 : self.size] != self.newline)
        self._is_valid = self.document.context.first_pass and self._is_all_valid()
        if not self._is_valid:
            lines = (io.BytesIO(self.data).readlines() if self.newline == b"\n" else self.data.splitlines())[
                : self.records
            ]
            self._blank = [number for number, line in enumerate(lines, 1) if not line or line.isspace()]
            self.records -= len(self._blank)
            errors = (line.strip() and syntax_error(line) for line in lines if self.document.context.first_pass)
            self.notes = [
                Note(number, f"malformed record ({error.msg.removesuffix(' at')}); checked as text")
                for number, error in enumerate(errors, 1)
                if error
            ]

    def _is_all_valid(self) -> bool:
        try:
            return self.size >= WORTH_MSGSPEC and len(syntax_checker().decode_lines(self.data)) == self.records
        except (ValueError, RecursionError):
            return False

    def segments(self) -> Iterator[Segment]:
        position = 0
        while (hit := self.next_hit(position)) is not None:
            start, end = self.line_at(hit)
            yield from self.record_segments(start, end, self.locate(start)[0], hit)
            position = end + 1

    def record_segments(self, start: int, end: int, line: int, hit: int) -> Iterator[Segment]:
        if not self._is_valid and syntax_error(self.data[start:end]):
            # Its strings cannot be told from the rest, so it is checked as it stands and never fixed.
            text = StoredSegment(self, start, *self.document.decode(self.data[start:end], self.document.context))
            text.record, text.fixable = self.record_number(line), False
            yield text
            return
        self._line = (start, end)
        record, walker = self.record_number(line), Walker(self.data, self.offset, position=start)
        for token in walker.tokens(end):
            # The trigger of a --key value starts at its name, so then every string is read.
            if token.lastgroup in ("key", "string") and (token.end() > hit or self.document.context.keys):
                segment = self.segment(token, walker, record)
                if isinstance(segment, JsonString) and any(map(segment.text.__contains__, LINE_SEPARATORS)):
                    segment.note_line_separators()
                yield segment
                if not self.document.context.keys and (hit := self.next_hit(token.end(), end) or end) >= end:
                    return

    def texts(self, chosen: Callable[[Block], Iterator[Segment]] | None) -> Sequence[str]:
        self._starts: list[int] = []
        if chosen:
            return super().texts(chosen)
        texts: list[str] = []
        #: For each line, how many texts came before it.
        self._before: list[int] = []
        lines = self.data[: self.size].split(self.newline)
        self._starts += accumulate((len(line) + 1 for line in lines), initial=0)
        for number, line in enumerate(lines):
            self._before.append(len(texts))
            try:
                _add_strings(_parse(line.decode()), texts)
            except (ValueError, RecursionError):
                texts[self._before[-1] :] = [segment.text for segment in self._values_of(number)]
        return texts

    def _values_of(self, number: int) -> list[Segment]:
        start, end = self._starts[number : number + 2]
        blank = not self.data[start:end].strip()
        return [] if blank else [s for s in self.record_segments(start, end - 1, number + 1, start) if not s.is_key]

    def segment_of(self, index: int) -> Segment:
        if not self._starts:
            return super().segment_of(index)
        number = bisect_right(self._before, index) - 1
        return self._values_of(number)[index - self._before[number]]

    def parsed(self) -> Iterator[Record]:
        start = 0
        for line in range(1, self.records + len(self._blank) + 1):
            end = self.data.index(self.newline, start)
            # Server-sent events put a label before each record, and have lines that hold none.
            lead = _EVENT_SYNTAX.match(self.data, start, end)
            start = lead.end() if lead else start
            if start < end and (record := self.parse(start, end, line, self.record_number(line))):
                yield record
            start = end + 1

    def record_number(self, line: int) -> int:
        return line - bisect_left(self._blank, line)

    def has_offsets(self, stack: tuple[Frame, ...]) -> bool:
        return bool(re.compile(OFFSETS).search(self.data, *self._line))
