"""The command. Each subcommand is a module with `add_arguments` and `run`, loaded when it is asked for."""

import argparse
import gc
import io
import os
import signal
import sys
from functools import partial
from importlib import import_module
from typing import NoReturn

from .. import __version__
from ..model import Error

_COMMANDS = {
    "check": "check files, folders and datasets, and their names",
    "audit": "compare each response in LLM logs with what the model was shown",
    "inspect": "show a string at every layer, or where two strings part and meet again",
    "rules": "list the rules, or explain one",
}
# With no width, argparse imports shutil to measure the terminal, even when no help is shown.
_FORMATTER = partial(argparse.HelpFormatter, width=100, max_help_position=30)


def _visible(text: str) -> str:
    from ..unicode.display import visible

    return visible(text)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(_visible(message))


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in _COMMANDS:
        parser = _Parser("textlint-unicode", description="Find text that looks the same but differs in bytes.")
        parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
        commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name, purpose in _COMMANDS.items():
            commands.add_parser(name, help=purpose)
        parser.parse_args(arguments)
        parser.error("the command must come first")
    name, *rest = arguments
    command = import_module(f"{__name__}.{name}")
    parser = _Parser(
        f"textlint-unicode {name}",
        f"%(prog)s {command.USAGE}",
        _COMMANDS[name].capitalize() + ".",
        formatter_class=_FORMATTER,
        allow_abbrev=False,
    )
    command.add_arguments(parser)
    status: int = command.run(_parse(parser, rest))
    return status


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    # pre-commit puts no `--` before file names, so an existing file is never taken for an option.
    end = arguments.index("--") if "--" in arguments else len(arguments)
    options = [f"./{a}" if a[:1] == "-" and a != "-" and os.path.lexists(a) else a for a in arguments[:end]]
    if end < len(arguments):
        return parser.parse_args(options + arguments[end:])
    return parser.parse_intermixed_args(options)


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
        print(f"error: {_visible(str(error) or 'out of memory')}", file=sys.stderr)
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
