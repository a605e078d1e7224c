"""A commit message as git hands it to a hook, with its comments and the diff below the scissors."""

import io
import re
import subprocess
from contextlib import AbstractContextManager
from functools import cache
from typing import IO

from ..model import Context, Source
from .text import TextDocument


@cache
def _configured_prefix() -> bytes:
    query = ["git", "config", "--get-regexp", r"^core\.comment(char|string)$"]
    settings = subprocess.run(query, capture_output=True, check=False).stdout.splitlines()
    return settings[-1].partition(b" ")[2] if settings else b"#"


class CommitMessage(TextDocument):
    language = None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        with super().open() as stream:
            data = stream.read()
        prefix = _configured_prefix()
        if prefix == b"auto":  # Git then picks a character that starts no line, and writes its comments last.
            comments = re.findall(rb"(?m)^([#;@!$%^&|:])(?: -+ >8 -+)?$", data)
            prefix = comments[-1] if comments else b"#"
        comment = b"(?m)^" + re.escape(prefix)
        data = re.split(comment + rb" -{24} >8 -{24}\r?$", data, maxsplit=1)[0]
        # Blanks of the same length keep every position.
        return io.BytesIO(re.sub(comment + b".*", lambda line: b" " * len(line[0]), data))


def open_document(source: Source, context: Context) -> CommitMessage:
    return CommitMessage(source, context)
