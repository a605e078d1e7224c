"""Finds keys that several spellings share, with no process holding all keys at once."""

from array import array
from collections.abc import Iterable, Iterator

from .executors import Executor
from .scratch import Handle, Scratch

_PARTITIONS = 64
_BUFFERED = 1 << 16
_WORTH_WORKERS = 1 << 23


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


class Shuffle:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._buffers = [bytearray() for _ in range(_PARTITIONS)]
        self._stored: list[list[Handle]] = [[] for _ in range(_PARTITIONS)]
        self._size = 0

    def add(self, parts: list[bytes]) -> None:
        for buffer, stored, part in zip(self._buffers, self._stored, parts, strict=False):
            buffer += part
            self._size += len(part)
            if len(buffer) > _BUFFERED:
                stored.append(self._scratch.put(bytes(buffer)))
                buffer.clear()

    def colliding_spellings(self, executor: Executor) -> frozenset[int]:
        partitions = (
            b"".join([*map(self._scratch.get, stored), buffer])
            for stored, buffer in zip(self._stored, self._buffers, strict=True)
        )
        return frozenset().union(*executor.map(_colliding, partitions, self._size > _WORTH_WORKERS))
