"""Opens stored bytes, through their compression."""

import os
import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO, Any, NamedTuple

from ..model import Error, Source, optional
from . import COMPRESSIONS


class Signature(NamedTuple):
    """It differs if a file has changed."""

    size: int
    version: Hashable


def signature(found: os.stat_result) -> Signature:
    return Signature(found.st_size, (found.st_ino, found.st_mtime_ns, found.st_ctime_ns))


def status(source: Source) -> Signature:
    if source.is_remote:
        from .remote import size_and_version

        return Signature(*size_and_version(source.location))
    return signature(os.stat(source.location))


def is_compressed(source: Source) -> bool:
    return source.path.lower().endswith(COMPRESSIONS)


def _codec(source: Source) -> Any:
    suffix = source.path.lower().rpartition(".")[2]
    if suffix.startswith("zst"):
        return optional("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", "zstd")
    return import_module({"gz": "gzip", "bz2": "bz2", "xz": "lzma"}[suffix])


def open_stored(source: Source) -> IO[bytes]:
    if source.is_remote:
        from .remote import open_object

        # A codec reads in small steps. The other formats ask for whole blocks.
        return open_object(source.location, 1 << 22 if is_compressed(source) else 1 << 16)
    return open(source.location, "rb")


@contextmanager
def reading(source: Source) -> Iterator[IO[bytes]]:
    with open_stored(source) as stored:
        if not is_compressed(source):
            yield stored
            return
        with _codec(source).open(stored, "rb") as stream:
            try:
                if not status(source).size:
                    raise EOFError("it is empty")  # gzip alone takes that for an empty text.
                yield stream
            except Exception as error:
                # Each codec has an exception of its own, and gzip and bz2 raise OSError without a number.
                from_codec = type(error).__name__ in ("error", "LZMAError", "ZstdError", "EOFError")
                if from_codec or (isinstance(error, OSError) and error.errno is None):
                    raise Error(f"the archive is damaged or cut short ({error}); fetch it again") from error
                raise


@contextmanager
def writing(source: Source, output: IO[bytes]) -> Iterator[IO[bytes]]:
    """Compress as the source is."""
    if not is_compressed(source):
        yield output
        return
    codec = _codec(source)
    # Level 6 is the gzip command's. With no name or time, equal text gives equal bytes.
    is_gzip = codec.__name__ == "gzip"
    with codec.GzipFile("", "wb", 6, output, mtime=0) if is_gzip else codec.open(output, "wb") as stream:
        yield stream
