"""Plain text and program source: each line is a segment."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any

from ..model import Context
from ..prefilter import Scanner
from . import source_code
from .base import Directive, Segment
from .source_code import CodeMap
from .stream import StoredSegment, StreamBlock, StreamDocument

_DIRECTIVE = rb"textlint-unicode: *ignore(-next-line|-file)?(?:\[([^\]\r\n]*)\]|(?![\w\[-]))"
#: Finding the code in a file takes all of it in memory.
_LARGEST_MAPPED = 1 << 24


class TextDocument(StreamDocument):
    def block(self, data: bytes, offset: int, state: Any, scanner: Scanner | None) -> StreamBlock:
        return _TextBlock(self, data, offset, scanner)

    def bom_breaks(self) -> str | None:
        return "hides `#!` from the kernel" if self.head.startswith(b"#!", self.start) else None

    @cached_property
    def language(self) -> str | None:
        return source_code.language_of(self.source.path, self.head)

    @cached_property
    def line_context(self) -> Context:
        return self.context._replace(program_source=bool(self.language) and not self._is_markup)

    @cached_property
    def _is_markup(self) -> bool:
        return (
            source_code.is_markup(self.language)
            or source_code.suffix_of(self.source.path) in source_code.MARKDOWN
        )

    @cached_property
    def _code(self) -> tuple[CodeMap, dict[int, int]] | None:
        """The map of the file with plain line ends, and where each line's first byte went in it."""
        with self.open() as stream:
            data = stream.read(_LARGEST_MAPPED + 1)[self.start :]
        if len(data) + self.start > _LARGEST_MAPPED:
            return None
        stored = data.split(self.newline)
        lines = [line.removesuffix(b"\r").decode("utf-8", "surrogateescape") for line in stored]
        byte_starts = accumulate((len(line) + 1 for line in stored), initial=self.start)
        starts = dict(zip(byte_starts, accumulate((len(line) + 1 for line in lines), initial=0), strict=True))
        text = "\n".join(lines)
        return CodeMap.of_program(text, self.language) if self.language else CodeMap.of_prose(text), starts

    def caution(self, line_offset: int, start: int, end: int, changed: str) -> str | None:
        if not (self.language or self._is_markup):
            return None
        if self._is_markup and not set("<>=`;").isdisjoint(changed):
            return "it adds or removes punctuation that the markup uses"
        if self._code is None:
            return "the file is too large to tell code from comments"
        code, starts = self._code
        line_start = starts.get(line_offset, 0)
        return code.caution(line_start + start, line_start + end)


class _TextBlock(StreamBlock):
    document: TextDocument

    def segments(self) -> Iterator[Segment]:
        if b"textlint-unicode:" in self.data:
            self.directives = list(self._directives())
        position = 0
        while (hit := self.next_hit(position)) is not None:
            start, end = self.line_at(hit)
            yield _Line(self, start, *self.document.decode(self.data[start:end], self.document.line_context))
            position = end + 1

    def _directives(self) -> Iterator[Directive]:
        for found in re.finditer(_DIRECTIVE, self.data):
            line = self.locate(found.start())[0]
            rules = tuple((found[2] or b"").decode("ascii", "replace").replace(",", " ").split())
            yield Directive({None: line, b"-next-line": line + 1, b"-file": None}[found[1]], rules)


class _Line(StoredSegment):
    block: _TextBlock

    def caution(self, start: int, end: int, replacement: str) -> str | None:
        changed = self.text[start:end] + replacement
        return self.block.document.caution(self.block.offset + self.start, start, end, changed)
