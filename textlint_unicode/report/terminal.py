"""Colour and width."""

import os
from typing import TextIO

_CODES = {
    "bold": "1",
    "dim": "2",
    "red": "1;31",
    "green": "32",
    "yellow": "1;33",
    "blue": "1;34",
    "cyan": "36",
}


class Style:
    def __init__(self, stream: TextIO) -> None:
        terminal = stream.isatty()
        wanted = os.environ.get("FORCE_COLOR") or (terminal and os.environ.get("TERM") != "dumb")
        self._colour = bool(wanted) and not os.environ.get("NO_COLOR")
        self.width = (os.get_terminal_size(stream.fileno()).columns if terminal else 0) or 120

    def __call__(self, text: str, colour: str) -> str:
        return f"\x1b[{_CODES[colour]}m{text}\x1b[0m" if self._colour and text else text
