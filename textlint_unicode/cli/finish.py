"""What follows a scan: fixes, the report, the summary and the exit status."""

import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from itertools import chain

from ..model import Source
from ..report.summary import Summary
from ..run.check import Check
from ..run.scan import no_progress
from . import discard_output

_WORTH_A_BAR = 1 << 24


def progress(label: str, total: int) -> AbstractContextManager[Callable[[float], None]]:
    if total < _WORTH_A_BAR or not sys.stderr.isatty():
        return no_progress(label, total)
    from ..report.progress import bar

    return bar(label, total)


def finish(check: Check, stdin: Source | None = None, arguments: Sequence[str] = ()) -> int:
    settings = check.settings
    summary = Summary(check)
    # With a filter, stdout carries the text.
    stream = sys.stderr if stdin and settings.fix and not (settings.diff or settings.output) else sys.stdout
    if settings.fix or settings.diff or settings.output:
        from .fixing import apply_fixes

        apply_fixes(check, stdin, arguments)
    findings = summary.counting(check.findings())
    try:
        if settings.diff or (settings.statistics and settings.format == "text"):
            deque(findings, maxlen=0)
        elif (first := next(findings, None)) or settings.format != "text":
            reporter = import_module(f"..report.{settings.format}", __package__)
            reporter.write(chain([first] if first else [], findings), stream, summary)
        if settings.statistics:
            summary.write_statistics(stream if settings.format == "text" and not settings.diff else sys.stderr)
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`. The exit status must still be true.
        discard_output()
        deque(findings, maxlen=0)
    summary.write(sys.stderr)
    return summary.exit_status()
