"""The parts of a response in which every difference counts: code, paths and URLs."""

import re
from collections.abc import Iterator

from ..formats.source_code import fenced_blocks
from ..unicode import tables
from ..unicode.classes import NON_ASCII

Span = tuple[int, int]
_EXTENSIONS = (
    "pdf doc docx xls xlsx ppt pptx csv tsv txt md json jsonl xml yml yaml htm html "
    "png jpg jpeg gif svg mp3 mp4 mov zip py log"
)
_EXTENSION_TRIGGER = "|".join("".join(f"[{c}{c.upper()}]" for c in extension) for extension in _EXTENSIONS.split())
_SUFFIX = rf"\.(?=[A-Za-z])(?ai:{'|'.join(_EXTENSIONS.split())})\b"
_IN_PATH = r"[^\s\"`<>|*()\[\]\u3001\u3002]"
_PATH = re.compile(
    rf"(?i)(?:https?|file|s3)://[!-~\w]+|(?<![a-z0-9_.~-])[a-z0-9_.~-]*+[/\\]{_IN_PATH}{{1,250}}\.[a-z][a-z0-9]{{0,4}}(?![a-z0-9])"
    rf"|(?<!{_IN_PATH}){_IN_PATH}{{1,250}}{_SUFFIX}|(?<!\S)(?:~|\.\.?)?/{_IN_PATH}{{1,250}}/{_IN_PATH}{{1,250}}"
)
#: Every path holds one of these. Each starts with a literal, and `re` finds three such faster than one class.
_SIGNS_OF_PATH = (
    re.compile(rf"/(?:(?<=:/)/|{_IN_PATH}{{1,250}}?(?:/|\.(?i:[a-z])))"),
    re.compile(rf"\\{_IN_PATH}{{1,250}}?\.(?i:[a-z])"),
    re.compile(_SUFFIX),
)
#: No path is longer, but for a URL.
_PATH_REACH = 520
_INLINE_CODE = re.compile(r"`(?<!``)([^`\n]+)`(?!`)")
_FILE_NAME = re.compile(rf"[^\n,:!?]+{_SUFFIX}\s*")
_LONGEST_NAME = 255
WIDE_ALPHANUMERIC = "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"

_SLASHES = "/\\\\\uff0f\uff3c"
_DOTS = ".\uff0e\u2026"
#: Folding erases a space between CJK and Latin.
_UNBROKEN = f"(?:[^ \n]|[{NON_ASCII}][ ]|[ ][{NON_ASCII}])+"
# These match a text as it is written, if it has code or a path once it is folded.
CODE_TRIGGER = "[`\uff40]|[~\uff5e]{3}"
PATH_TRIGGER = (
    f"[:\uff1a][/\uff0f]{{2}}|[{_SLASHES}][\u2026]"
    f"|[{_SLASHES}]{_UNBROKEN}(?:[/\uff0f]|[{_DOTS}][A-Za-z{NON_ASCII}])"
    f"|[{_DOTS}](?:{_EXTENSION_TRIGGER}|[A-Za-z]{{0,4}}[{WIDE_ALPHANUMERIC}{tables.IGNORABLE}])"
)

ends_in_suffix = re.compile(f"{_SUFFIX}$").search


def is_file_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and bool(_FILE_NAME.fullmatch(text))


def code_in(text: str) -> Iterator[Span]:
    """From left to right."""
    position = 0
    for start, end, _ in fenced_blocks(text):
        yield from (found.span(1) for found in _INLINE_CODE.finditer(text, position, start))
        yield start, (position := end)
    if "`" in text:
        yield from (found.span(1) for found in _INLINE_CODE.finditer(text, position))


def _unbroken(text: str, index: int) -> Span:
    """The stretch around a position that no space or line end breaks."""
    low, high = max(index - _PATH_REACH, 0), min(index + _PATH_REACH, len(text))
    low, high = text.rfind(" ", low, index) + 1 or low, text.find(" ", index, high) % (high + 1)
    return text.rfind("\n", low, index) + 1 or low, text.find("\n", index, high) % (high + 1)


def around_paths(text: str) -> Iterator[Span]:
    """Spans that hold all the paths, and little else."""
    for sign in _SIGNS_OF_PATH:
        for found in sign.finditer(text):
            yield _unbroken(text, found.start())


def _has_sign_of_path(text: str, low: int, high: int) -> bool:
    return any(sign.search(text, low, high) for sign in _SIGNS_OF_PATH)


def path_at(text: str, index: int) -> Span | None:
    low, high = _unbroken(text, index)
    paths = _PATH.finditer(text, low, high) if _has_sign_of_path(text, low, high) else ()
    return next((found.span() for found in paths if found.start() <= index < found.end()), None)
