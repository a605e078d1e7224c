"""Keeps keys in partitions by hash, so that no process holds all of them at once."""

import io
import pickle
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from .scratch import Handle, Scratch

PARTITIONS = 64
_BUFFERED = 1 << 16
_ROWS_AT_ONCE = 1 << 15


class Shuffle:
    """Bytes that wait, mostly on disk, until each partition is read on its own."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._buffers = [bytearray() for _ in range(PARTITIONS)]
        self._stored: list[list[Handle]] = [[] for _ in range(PARTITIONS)]
        self.size = 0

    def add(self, parts: list[bytes]) -> None:
        """One for each partition."""
        for buffer, stored, part in zip(self._buffers, self._stored, parts, strict=True):
            buffer += part
            self.size += len(part)
            if len(buffer) > _BUFFERED:
                stored.append(self._scratch.put(bytes(buffer)))
                buffer.clear()

    def add_rows(self, rows: Iterable[tuple[Any, ...]]) -> None:
        """Tuples whose first item is their key. Those of one key stay in order."""
        rows = iter(rows)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            parts: list[list[tuple[Any, ...]]] = [[] for _ in range(PARTITIONS)]
            for row in batch:
                parts[hash(row[0]) % PARTITIONS].append(row)
            self.add([pickle.dumps(part) if part else b"" for part in parts])

    def partitions(self) -> Iterator[bytes]:
        """Those that are not empty."""
        for stored, buffer in zip(self._stored, self._buffers, strict=True):
            if stored or buffer:
                yield b"".join([*map(self._scratch.get, stored), buffer])


def rows_in(partition: bytes) -> Iterator[Any]:
    stream = io.BytesIO(partition)
    while stream.tell() < len(partition):
        yield from pickle.load(stream)
