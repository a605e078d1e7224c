"""File formats. Each one owns both the way from bytes to text and the way back."""

from ..model import Context
from .base import Document, Source
from .text import TextDocument


def is_plain_text(path: str) -> bool:
    return True


def open_document(source: Source, context: Context, commit_message: bool = False) -> Document:
    if commit_message:
        from .commit_message import CommitMessage

        return CommitMessage(source, context)
    return TextDocument(source, context)
