"""What the engine needs from a format: file, then pieces, then blocks, then segments."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple, Protocol

from ..model import Context, Edit, Fault, Finding, Location
from ..prefilter import Scanner, Spelling
from .source_code import CodeMap


class Source(NamedTuple):
    #: The name to report, which also decides the format.
    path: str
    #: Where the bytes are: the file, a copy of standard input or the draft of a fix.
    location: str


#: A bare path is one that a folder's walk found. There are many, and strings are the cheapest to pass on.
Entry = Source | str


class Piece(NamedTuple):
    """A part of a file that one worker can read on its own."""

    source: Source
    start: int = 0
    end: int | None = None
    #: What the format must know to begin at `start`.
    state: Any = None


class NotText(Exception):
    """The file cannot be read as UTF-8 text. It has a finding if it is text in another encoding."""

    def __init__(self, finding: Finding | None = None) -> None:
        self.finding = finding


#: Line, column, stored width and edit.
Place = tuple[int | None, int | None, int, Edit | None]


class Segment:
    """Decoded text and the way back to where it is stored. This plain kind is a string in memory."""

    record: int | None = None
    field: str | None = None
    fixable = True
    #: Faults that only the format can see, from left to right, and the other locations of each rule's.
    faults: Sequence[tuple[str, Fault]] = ()
    related: Mapping[str, tuple[Location, ...]] = {}
    _code_map: CodeMap | None = None

    def __init__(self, text: str, context: Context) -> None:
        self.text = text
        self.context = context

    def place(self, start: int, end: int, replacement: str | None) -> Place:
        """Locate a span, and make the edit that replaces it. Calls come from left to right."""
        return None, None, end - start, None if replacement is None else (start, end, replacement)

    def caution(self, start: int, end: int, replacement: str) -> str | None:
        """Why a safe fix is not safe in this place."""
        if self._code_map is None:
            self._code_map = CodeMap.of_prose(self.text)
        return self._code_map.caution(start, end)


class StringSegment(Segment):
    """A string whose own lines and columns are its address."""

    _position = _line_start = 0
    _line = 1

    def place(self, start: int, end: int, replacement: str | None) -> Place:
        self._line += self.text.count("\n", self._position, start)
        self._line_start = self.text.rfind("\n", self._position, start) + 1 or self._line_start
        self._position = start
        return self._line, start - self._line_start + 1, *super().place(start, end, replacement)[2:]


class Directive(NamedTuple):
    """An inline ignore. No line means the whole file, and no rules means all."""

    line: int | None
    rules: tuple[str, ...]


class Block(ABC):
    """A run of whole lines or records. Lines and records in it count from its start."""

    lines = 0
    records = 0
    directives: Sequence[Directive] = ()

    @abstractmethod
    def segments(self) -> Iterator[Segment]: ...


class Scanners(Protocol):
    def scanner(self, spelling: Spelling) -> Scanner: ...


class Document(ABC):
    """One file in one format."""

    def __init__(self, source: Source, context: Context) -> None:
        self.source = source
        self.context = context

    @abstractmethod
    def pieces(self, size: int) -> Iterator[Piece]:
        """Split into pieces of about `size` bytes."""

    @abstractmethod
    def blocks(self, piece: Piece, scanners: Scanners | None) -> Iterator[Block]:
        """Read a piece. Blocks give the segments in which a scanner has a hit, or all without one."""

    @abstractmethod
    def rewrite(self, edits: Iterable[Edit], output: IO[bytes]) -> int:
        """Write the file with the edits, less those that overlap an earlier one. Return how many."""
