"""Sends fixes where the flags say: into the files, to a diff, or through stdout."""

import shutil
import sys
from collections.abc import Sequence

from ..formats import storage
from ..formats.stream import StreamDocument
from ..model import Source
from ..report import diff
from ..run import fix
from ..run.check import Check
from ..run.copies import write_copies
from ..unicode.display import contrast, visible
from . import discard_output


def apply_fixes(check: Check, stdin: Source | None, arguments: Sequence[str]) -> None:
    drafts = fix.draft_fixes(check)
    if check.settings.diff:
        _show(check, drafts)
    elif check.settings.output:
        write_copies(check, drafts, check.settings.output, arguments)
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
        print(visible(f"Would rename {old_path} to {new_path}: {contrast(old_path, new_path)}"), file=sys.stderr)
    try:
        for draft in drafts:
            source = draft.original
            if not isinstance(check.examiner.document(source), StreamDocument):
                print(visible(f"Binary files a/{source.path} and b/{source.path} differ"), flush=True)
                continue
            with (
                storage.reading(source) as old,
                storage.reading(source._replace(location=draft.location)) as new,
            ):
                diff.write(diff.file_diff(source.path, old, new), sys.stdout)
        sys.stdout.flush()
    except BrokenPipeError:
        discard_output()
