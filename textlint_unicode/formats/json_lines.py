"""JSON Lines: one record a line."""

import io
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from ..model import Context, Source
from ..prefilter import Scanner
from .base import Note, Segment
from .json_block import OFFSETS, WORTH_MSGSPEC, JsonBase, JsonBlock, JsonString, syntax_checker, syntax_error
from .json_spelling import LINE_SEPARATORS
from .json_walker import Frame, Walker
from .stream import StoredSegment, StreamBlock


class JsonLines(JsonBase):
    def block(self, data: bytes, offset: int, state: Any, scanner: Scanner | None) -> StreamBlock:
        return JsonLinesBlock(self, data, offset, scanner)


def open_document(source: Source, context: Context) -> JsonLines:
    return JsonLines(source, context)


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
            errors = (
                line.strip() and syntax_error(line) for line in lines if self.document.context.first_pass
            )
            self.notes = [
                Note(number, f"malformed record ({error.msg.removesuffix(' at')})")
                for number, error in enumerate(errors, 1)
                if error
            ]

    def _is_all_valid(self) -> bool:
        try:
            return (
                self.size >= WORTH_MSGSPEC and len(syntax_checker().decode_lines(self.data)) == self.records
            )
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
            text = StoredSegment(
                self, start, *self.document.decode(self.data[start:end], self.document.context)
            )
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

    def record_number(self, line: int) -> int:
        return line - bisect_left(self._blank, line)

    def has_offsets(self, stack: tuple[Frame, ...]) -> bool:
        return bool(re.compile(OFFSETS).search(self.data, *self._line))
