"""Temporary storage, made only when a run needs some."""

import os
from typing import IO

#: Findings beyond this many bytes wait on disk.
_IN_MEMORY = 1 << 24

Handle = bytes | tuple[int, int]


class Scratch:
    def __init__(self) -> None:
        self._folder: str | None = None
        self.holds_inputs = False
        self._files = 0
        self._held = 0
        self._spool: IO[bytes] | None = None

    def new_input(self) -> str:
        """The path for a file that workers will read."""
        self.holds_inputs = True
        return self.new_path()

    def new_path(self) -> str:
        if self._folder is None:
            import tempfile

            self._folder = tempfile.mkdtemp(prefix="textlint-unicode-")
        self._files += 1
        return os.path.join(self._folder, str(self._files))

    def put(self, data: bytes) -> Handle:
        self._held += len(data)
        if self._held <= _IN_MEMORY:
            return data
        if self._spool is None:
            self._spool = open(self.new_path(), "w+b")  # noqa: SIM115
        offset = self._spool.seek(0, os.SEEK_END)
        return offset, self._spool.write(data)

    def get(self, handle: Handle) -> bytes:
        if isinstance(handle, bytes):
            return handle
        assert self._spool
        self._spool.seek(handle[0])
        return self._spool.read(handle[1])

    def close(self) -> None:
        if self._folder:
            import shutil

            try:
                if self._spool:
                    self._spool.close()
            finally:
                shutil.rmtree(self._folder, ignore_errors=True)
