"""Spreads keys over partitions by hash, so that no process holds all keys at once."""

import io
import pickle
from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from .executors import Executor
from .scratch import Handle, Scratch

Result = TypeVar("Result")

_PARTITIONS = 64
_BUFFERED = 1 << 16
_BUFFERED_ROWS = 512
_WORTH_WORKERS = 1 << 23


class _Partitions:
    """Bytes that wait, mostly on disk, until each partition is read on its own."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._buffers = [bytearray() for _ in range(_PARTITIONS)]
        self._stored: list[list[Handle]] = [[] for _ in range(_PARTITIONS)]
        self._size = 0

    def _append(self, partition: int, data: bytes) -> None:
        buffer = self._buffers[partition]
        buffer += data
        self._size += len(data)
        if len(buffer) > _BUFFERED:
            self._stored[partition].append(self._scratch.put(bytes(buffer)))
            buffer.clear()

    def map(self, function: Callable[[bytes], Iterator[Result]], executor: Executor) -> Iterator[Result]:
        partitions = (
            b"".join([*map(self._scratch.get, stored), buffer])
            for stored, buffer in zip(self._stored, self._buffers, strict=True)
            if stored or buffer
        )
        return executor.map(function, partitions, self._size > _WORTH_WORKERS)


class RowShuffle(_Partitions):
    """Tuples whose first item is their key. Those of one key stay in order."""

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._rows: list[list[tuple[Any, ...]]] = [[] for _ in range(_PARTITIONS)]

    def add_row(self, row: tuple[Any, ...]) -> None:
        partition = hash(row[0]) % _PARTITIONS
        self._rows[partition].append(row)
        if len(self._rows[partition]) == _BUFFERED_ROWS:
            self._flush(partition)

    def _flush(self, partition: int) -> None:
        if rows := self._rows[partition]:
            self._append(partition, pickle.dumps(rows))
            rows.clear()

    def map(self, function: Callable[[bytes], Iterator[Result]], executor: Executor) -> Iterator[Result]:
        for partition in range(_PARTITIONS):
            self._flush(partition)
        return super().map(function, executor)


def rows_in(partition: bytes) -> Iterator[Any]:
    stream = io.BytesIO(partition)
    while stream.tell() < len(partition):
        yield from pickle.load(stream)


def partitioned(pairs: Iterable[tuple[int, int]]) -> list[bytes]:
    """Pack (key, spelling) hashes, 16 bytes each, by the key's partition."""
    parts = [array("q") for _ in range(_PARTITIONS)]
    for pair in pairs:
        parts[pair[0] % _PARTITIONS].extend(pair)
    return [part.tobytes() for part in parts]


def _colliding(data: bytes) -> Iterator[set[int]]:
    numbers = memoryview(data).cast("q")
    keys, spellings = numbers[::2], numbers[1::2]
    last = dict(zip(keys, spellings, strict=True))
    shared = {key for key, spelling in zip(keys, spellings, strict=True) if last[key] != spelling}
    yield ({spelling for key, spelling in zip(keys, spellings, strict=True) if key in shared} if shared else set())


class Shuffle(_Partitions):
    """Finds the keys that several spellings share, given the hashes of both."""

    def add(self, parts: list[bytes]) -> None:
        for partition, part in enumerate(parts):
            self._append(partition, part)

    def colliding_spellings(self, executor: Executor) -> frozenset[int]:
        return frozenset().union(*self.map(_colliding, executor))
