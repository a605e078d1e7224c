"""Fixes on a string in memory."""

from collections.abc import Iterable, Iterator

from ..model import Edit, Finding

#: One fix can uncover another, as when a removed U+200B lets a mark compose.
MOST_ROUNDS = 10


def edits_of(findings: Iterable[Finding], unsafe: bool) -> Iterator[Edit]:
    return (finding.edit for finding in findings if finding.edit and (finding.safe or unsafe))


def fixed_text(text: str, findings: Iterable[Finding], unsafe: bool) -> str:
    """One round of fixes. One that overlaps an earlier one waits for the next round."""
    parts, position = [], 0
    for start, end, replacement in edits_of(findings, unsafe):
        if start >= position:
            parts += [text[position:start], replacement]
            position = end
    return "".join(parts) + text[position:]
