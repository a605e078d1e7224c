"""What the passes share: they name blocks alike, and find their way from a position to its segment."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ...formats.base import Block, Piece, Segment
from ...model import Error
from ..tasks import Examiner, Message, Report
from .keys import BlockId

CHANGED = "it changed while it was checked"


class Texts:
    """A block's texts. A position counts through all of them, with a line end after each."""

    def __init__(self, block: Block, texts: Sequence[str]) -> None:
        self._block, self._texts = block, texts
        self._starts = list(accumulate([len(text) + 1 for text in texts], initial=0))
        self._extent = range(0)

    def _index_at(self, position: int) -> int:
        index = bisect_right(self._starts, position) - 1
        if index == len(self._texts):
            raise Error(CHANGED)
        return index

    def text_at(self, position: int) -> str:
        return self._texts[self._index_at(position)]

    def segment_at(self, position: int) -> tuple[Segment, int]:
        """With the position in it. Calls from left to right are the quickest."""
        if position not in self._extent:
            index = self._index_at(position)
            self._extent, self._segment = range(*self._starts[index : index + 2]), self._block.segment_of(index)
        return self._segment, position - self._extent.start


class TokenPass(Examiner):
    first_pass = False
    filtered = False

    def read_pieces(self, pieces: Sequence[Piece]) -> Iterator[Message]:
        for piece in pieces:
            self._at = BlockId(piece.source.path, piece.start, 0)
            yield from self.read_piece(piece)

    def read_piece(self, piece: Piece) -> Iterator[Message]:
        return super().read_pieces([piece])

    def reports(self, path: str, block: Block) -> Iterator[Report]:
        yield self.examine(self._at, block)
        self._at = self._at._replace(ordinal=self._at.ordinal + 1)

    def examine(self, at: BlockId, block: Block) -> Report:
        raise NotImplementedError

    def texts(self, block: Block) -> Sequence[str]:
        return block.texts(self.chosen if self.settings.field else None)
