"""Every finding on one line, for editors and grep."""

from collections.abc import Iterable
from typing import TextIO

from ..model import Finding
from ..unicode.display import visible
from .summary import Summary
from .wording import position, sentence


def write(findings: Iterable[Finding], stream: TextIO, summary: Summary) -> None:
    stream.writelines(f"{visible(position(finding))}: {finding.rule}: {sentence(finding)}\n" for finding in findings)
