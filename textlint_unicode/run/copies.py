"""`--output`: a copy of every file of the run, fixed where it has a draft."""

import os
import stat
from collections.abc import Sequence

from ..model import Error, Source
from . import writes
from .check import Check
from .fix import Draft, count
from .ledger import reason


def _inside(path: str, arguments: Sequence[str]) -> str:
    """A path below the working directory keeps its place. Any other starts at the argument that led to it."""
    whole = os.path.abspath(path)
    parents = [os.getcwd(), *(os.path.dirname(os.path.abspath(argument)) for argument in arguments)]
    parent = next(parent for parent in parents if whole.startswith(os.path.join(parent, "")))
    return os.path.relpath(whole, parent)


def write_copies(check: Check, drafts: list[Draft], folder: str, arguments: Sequence[str]) -> None:
    fixed = {draft.original.path: draft for draft in drafts}
    inputs = [Source(entry, entry) if isinstance(entry, str) else entry for entry in check.entries]
    taken = {os.path.realpath(source.location): source.path for source in inputs}
    for source, entry in zip(inputs, check.entries, strict=True):
        target = os.path.join(folder, _inside(source.path, arguments))
        draft = fixed.get(source.path)
        try:
            if source.path in check.ledger.failed or not stat.S_ISREG(
                os.stat(source.location, follow_symlinks=not isinstance(entry, str)).st_mode
            ):
                continue
            if (real := os.path.realpath(target)) in taken:
                raise Error(f"{target} would replace {taken[real]}")
            taken[real] = f"the copy of {source.path}"
            writes.create(target, source._replace(location=draft.location) if draft else source)
        except (Error, OSError) as error:
            check.ledger.fail(source.path, f"not copied: {reason(error)}")
        else:
            if draft:
                count(check, draft)
