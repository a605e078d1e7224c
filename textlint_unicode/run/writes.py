"""The only code that changes users' files."""

import contextlib
import io
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from typing import IO, TextIO

from ..formats import storage
from ..model import Error, Source, is_url


@contextlib.contextmanager
def _staged(path: str, last_check: Callable[[], None] = lambda: None) -> Iterator[IO[bytes]]:
    """A new file beside the target, which takes its place in one step once it is whole."""
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".textlint-unicode-{os.urandom(6).hex()}.tmp")
    # Until it has the permissions of the file that it replaces, only its owner may read it.
    replaces = os.path.exists(target)
    try:
        with open(
            temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if replaces else 0o666)
        ) as output:
            yield output
            output.flush()
            os.fsync(output.fileno())
        if replaces:
            _take_permissions(target, temporary)
        last_check()
        os.replace(temporary, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.remove(temporary)
        raise


def _take_permissions(original: str, copy: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(original)
        with contextlib.suppress(PermissionError):  # Only root may give a file away.
            os.chown(copy, status.st_uid, status.st_gid)
    shutil.copystat(original, copy)
    os.utime(copy)


def replace(original: Source, expected: storage.Signature, draft: str) -> None:
    def require_unchanged() -> None:
        if storage.status(original) != expected:
            raise Error("it changed while it was being checked")

    with _staged(original.location, require_unchanged) as output, open(draft, "rb") as stream:
        shutil.copyfileobj(stream, output, 1 << 20)


def create(target: str, content: Source) -> None:
    if is_url(target):
        from ..formats.remote import upload

        with storage.open_stored(content) as stream:
            upload(stream, target)
        return
    os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
    with _staged(target) as output, storage.open_stored(content) as stream:
        shutil.copyfileobj(stream, output, 1 << 20)


@contextlib.contextmanager
def creating(path: str) -> Iterator[TextIO]:
    """For a report or a baseline."""
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        # /dev/stdout may lead to a regular file that others write to as well.
        is_device = path.startswith(("/dev/std", "/dev/fd/")) or (os.path.exists(path) and not os.path.isfile(path))
        with open(path, "ab") if is_device else _staged(path) as output:
            text = io.TextIOWrapper(output, "utf-8", "backslashreplace", "\n")
            yield text
            text.detach()
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error


def rename(old: str, new: str) -> None:
    folder = os.path.dirname(old) or "."
    old_name, new_name = os.path.basename(old), os.path.basename(new)
    # Where the file system normalizes names, the new one "exists" too, but is not listed.
    if new_name in os.listdir(folder) or (os.path.lexists(new) and os.lstat(new).st_ino != os.lstat(old).st_ino):
        raise Error(f"{new} exists")
    git = ["git", "--literal-pathspecs", "-C", folder]
    tracked = shutil.which("git") and subprocess.run([*git, "ls-files", "--", old_name], capture_output=True).stdout
    if not tracked:
        os.rename(old, new)
        return
    moved = subprocess.run([*git, "mv", "--", old_name, new_name], capture_output=True, check=False)
    if moved.returncode:
        raise Error(os.fsdecode(moved.stderr).strip())
