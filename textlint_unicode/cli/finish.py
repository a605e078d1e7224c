"""What follows a scan: fixes, the report, the summary and the exit status."""

import sys
from collections import deque
from importlib import import_module
from itertools import chain

from ..formats.base import Source
from ..report.summary import Summary
from ..run.check import Check
from . import discard_output


def finish(check: Check, stdin: Source | None = None) -> int:
    settings = check.settings
    summary = Summary(settings, check.ledger)
    # With a filter, stdout carries the text.
    stream = sys.stderr if stdin and settings.fix and not settings.diff else sys.stdout
    if settings.fix or settings.diff:
        from .fixing import apply_fixes

        apply_fixes(check, stdin)
    findings = summary.counting(check.findings())
    try:
        if settings.diff or (settings.statistics and settings.format == "text"):
            deque(findings, maxlen=0)
        elif (first := next(findings, None)) or settings.format != "text":
            reporter = import_module(f"..report.{settings.format}", __package__)
            reporter.write(chain([first] if first else [], findings), stream, summary)
        if settings.statistics:
            summary.write_statistics(
                stream if settings.format == "text" and not settings.diff else sys.stderr
            )
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`. The exit status must still be true.
        discard_output()
        deque(findings, maxlen=0)
    summary.write(sys.stderr)
    return summary.exit_status()
