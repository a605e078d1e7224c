"""The command: its streams, its signals, and errors without a traceback."""

import gc
import io
import os
import signal
import sys
from typing import TYPE_CHECKING, NoReturn, cast

from ..model import Error
from ..unicode.display import visible

if TYPE_CHECKING:
    from argparse import Namespace


class _PathsAlone:
    """The options of `check` when none is given."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths

    def __getattr__(self, name: str) -> None:
        return None


def _dispatch(arguments: list[str]) -> int:
    # This is how a hook runs, and argparse would take a tenth of its time.
    if arguments[:1] == ["check"] and not any(argument.startswith("-") for argument in arguments):
        from . import check

        return check.run(cast("Namespace", _PathsAlone(arguments[1:])))
    from .parser import dispatch

    return dispatch(arguments)


def _interrupt(number: int, frame: object) -> NoReturn:
    raise KeyboardInterrupt(number)


def main(arguments: list[str] | None = None) -> int:
    if sys.stdout is None or sys.stderr is None:  # Closed by the caller.
        sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Output does not depend on the locale. Python writes to a Windows console in Unicode anyway.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(write_through=False)  # CI often sets PYTHONUNBUFFERED.
    # A run makes many short-lived tuples and no cycles.
    gc.set_threshold(100_000)
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        status = _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        print("interrupted", file=sys.stderr)
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except (Error, OSError, MemoryError) as error:
        print(f"error: {visible(str(error) or 'out of memory')}", file=sys.stderr)
        if isinstance(error, OSError):
            discard_output()
        return 2
    return status


def discard_output() -> None:
    """Stop Python from failing again when it flushes a broken stdout at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run() -> NoReturn:
    status = main()
    sys.stderr.flush()
    # Freezing skips the last garbage collection, which is a tenth of a small run.
    gc.freeze()
    sys.exit(status)
