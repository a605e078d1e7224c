"""What is timed, and beside what."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .inputs import SCRIPTS, Inputs
from .timing import Command


class Job(NamedTuple):
    ours: Command
    peers: dict[str, Command]
    #: Runs before each command, untimed.
    before: Callable[[], object] = lambda: None


def check(*arguments: str | Path) -> Command:
    return ["textlint-unicode", "check", *arguments]


def python(code: str, *arguments: str | Path) -> Command:
    return ["python", "-c", f"import sys\n{code}", *arguments]


def files(*paths: Path) -> Job:
    return Job(check(*paths), {"disarm": ["disarm", "scan", *paths]})


def ten_files(inputs: Inputs) -> Job:
    job = files(*inputs.ten_files())
    return job._replace(
        peers=job.peers | {"texthooks, one rule": ["forbid-bidi-controls", *inputs.ten_files()]}
    )


def huge_text(inputs: Inputs) -> Job:
    path = inputs.huge_text()
    return Job(
        check(path), {"decoding it": python("for line in open(sys.argv[1], encoding='utf-8'): pass", path)}
    )


JOBS: dict[str, Callable[[Inputs], Job]] = {
    "check: tree of 38,404 files": lambda inputs: files(inputs.tree()),
    "check: ten files": ten_files,
    **{
        f"check: {script} text, 20 MB": lambda inputs, script=script: files(inputs.prose(script, 20))
        for script in SCRIPTS
    },
    "check: one text file, 2 GB": huge_text,
}
