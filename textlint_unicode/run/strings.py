"""Fixes on a string in memory."""

from collections.abc import Iterable, Iterator

from ..formats.base import spliced
from ..model import Edit, Finding


def edits_of(findings: Iterable[Finding], unsafe: bool) -> Iterator[Edit]:
    return (finding.edit for finding in findings if finding.edit and (finding.safe or unsafe))


def fixed_text(text: str, findings: Iterable[Finding], unsafe: bool) -> str:
    return spliced(text, edits_of(findings, unsafe))
