"""`--output`: a copy of every file of the run, fixed where it has a draft."""

import os
import re
import stat
from collections.abc import Sequence

from ..model import Entry, Error, Source, is_url
from . import writes
from .check import Check
from .fix import Draft, count
from .ledger import reason


def _inside(path: str, arguments: Sequence[str]) -> str:
    """A path below the working directory keeps its place. Any other starts at the argument that led to it."""
    if is_url(path):
        from ..formats.remote import without_credentials

        starts = (re.split(r"[*?\[]", without_credentials(url))[0].rstrip("/") for url in arguments if is_url(url))
        inside = path.removeprefix(next((s.rpartition("/")[0] for s in starts if path.startswith(s)), "")).lstrip("/")
        # The name of an object is not ours, and must not lead out of the folder.
        if not {"..", ""}.isdisjoint(re.split(r"[/\\]", inside)) or (":" in inside and os.name == "nt"):
            raise Error("its name cannot be a path")
        return inside
    whole = os.path.abspath(path)
    parents = [os.getcwd(), *(os.path.dirname(os.path.abspath(argument)) for argument in arguments)]
    parent = next(parent for parent in parents if whole.startswith(os.path.join(parent, "")))
    return os.path.relpath(whole, parent)


def _real(path: str) -> str:
    path = path.removeprefix("file://")
    return path if is_url(path) else os.path.realpath(path)


def _is_file(entry: Entry) -> bool:
    return not isinstance(entry, str) or stat.S_ISREG(os.lstat(entry).st_mode)


def write_copies(check: Check, drafts: list[Draft], folder: str, arguments: Sequence[str]) -> None:
    fixed = {draft.original.path: draft for draft in drafts}
    inputs = [Source(entry, entry) if isinstance(entry, str) else entry for entry in check.entries]
    taken = {_real(source.location): source.path for source in inputs}
    for source, entry in zip(inputs, check.entries, strict=True):
        draft = fixed.get(source.path)
        try:
            if source.path in check.ledger.failed or not _is_file(entry):
                continue
            target = f"{folder.rstrip('/')}/{_inside(source.path, arguments)}"
            if (real := _real(target)) in taken:
                raise Error(f"its copy would replace {taken[real]}")
            taken[real] = f"the copy of {source.path}"
            writes.create(target, source._replace(location=draft.location) if draft else source)
        except (Error, OSError) as error:
            check.ledger.fail(source.path, f"not copied: {reason(error)}")
        else:
            if draft:
                count(check, draft)
