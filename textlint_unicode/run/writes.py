"""The only code that changes users' files."""

import contextlib
import os
import shutil
import subprocess
import tempfile

from ..model import Error
from .tasks import Signature, signature


def replace(path: str, expected: Signature, draft: str) -> None:
    """Put the draft in the file's place in one step, unless the file has changed since it was read."""
    target = os.path.realpath(path)
    descriptor, temporary = tempfile.mkstemp(".tmp", ".textlint-unicode-", os.path.dirname(target))
    try:
        with open(descriptor, "wb") as output, open(draft, "rb") as fixed:
            shutil.copyfileobj(fixed, output, 1 << 20)
            output.flush()
            os.fsync(descriptor)
        status = os.stat(target)
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):  # Only root may give a file away.
                os.chown(temporary, status.st_uid, status.st_gid)
        shutil.copystat(target, temporary)
        os.utime(temporary)
        if signature(os.stat(target)) != expected:
            raise Error("it changed while it was being checked")
        os.replace(temporary, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.remove(temporary)
        raise


def rename(old: str, new: str) -> None:
    folder = os.path.dirname(old) or "."
    old_name, new_name = os.path.basename(old), os.path.basename(new)
    # Where the file system normalizes names, the new one "exists" too, but is not listed.
    if new_name in os.listdir(folder) or (
        os.path.lexists(new) and os.lstat(new).st_ino != os.lstat(old).st_ino
    ):
        raise Error(f"{new} exists")
    git = ["git", "--literal-pathspecs", "-C", folder]
    tracked = (
        shutil.which("git") and subprocess.run([*git, "ls-files", "--", old_name], capture_output=True).stdout
    )
    if not tracked:
        os.rename(old, new)
        return
    moved = subprocess.run([*git, "mv", "--", old_name, new_name], capture_output=True, check=False)
    if moved.returncode:
        raise Error(os.fsdecode(moved.stderr).strip())
