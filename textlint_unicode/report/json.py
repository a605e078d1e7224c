"""One JSON array, with the objects of the jsonl format."""

from collections.abc import Iterable
from typing import TextIO

from ..model import Finding
from .jsonl import as_object, write_array
from .summary import Summary


def write(findings: Iterable[Finding], stream: TextIO, summary: Summary) -> None:
    write_array(map(as_object, findings), stream)
    stream.write("\n")
