"""Sends fixes where the flags say: into the files, to a diff, or through stdout."""

import shutil
import sys

from ..formats.base import Source
from ..report import diff
from ..run import fix
from ..run.check import Check
from ..unicode.display import visible
from . import discard_output


def apply_fixes(check: Check, stdin: Source | None) -> None:
    drafts = fix.draft_fixes(check)
    if check.settings.diff:
        _show(check, drafts)
    elif stdin:
        # Output that a closed pipe cuts short is lost text, so here it is an error.
        with open(drafts[0].location if drafts else stdin.location, "rb") as text:
            shutil.copyfileobj(text, sys.stdout.buffer)
        sys.stdout.flush()
        for draft in drafts:
            fix.count(check, draft)
    else:
        fix.commit(check, drafts)
        fix.rename(check)


def _show(check: Check, drafts: list[fix.Draft]) -> None:
    for draft in drafts:
        fix.count(check, draft)
    for old_path, new_path in fix.planned_renames(check):
        print(visible(f"Would rename {old_path} to {new_path}"), file=sys.stderr)
    try:
        for draft in drafts:
            with open(draft.original.location, "rb") as old, open(draft.location, "rb") as new:
                diff.write(diff.file_diff(draft.original.path, old, new), sys.stdout)
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output()
