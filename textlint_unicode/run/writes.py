"""The only code that changes users' files."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator

from ..formats import storage
from ..model import Error, Source


@contextlib.contextmanager
def _staged(target: str, content: Source) -> Iterator[str]:
    """A whole copy beside the target, which takes its place in one step unless the body raises."""
    temporary = os.path.join(os.path.dirname(target), f".textlint-unicode-{os.urandom(6).hex()}.tmp")
    # Until it has the permissions of the file that it replaces, only its owner may read it.
    mode = 0o600 if os.path.exists(target) else 0o666
    try:
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as output:
            with storage.open_stored(content) as stream:
                shutil.copyfileobj(stream, output, 1 << 20)
            output.flush()
            os.fsync(output.fileno())
        if mode == 0o600:
            _take_permissions(target, temporary)
        yield temporary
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
    with _staged(os.path.realpath(original.location), original._replace(location=draft)):
        if storage.status(original) != expected:
            raise Error("it changed while it was being checked")


def create(target: str, content: Source) -> None:
    os.makedirs(os.path.dirname(target) or ".", exist_ok=True)
    with _staged(os.path.realpath(target), content):
        pass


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
