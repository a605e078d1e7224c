from collections.abc import Iterator

from ..model import Context, Fault, Rule
from ..unicode.classes import TAGS, VARIATION_SELECTORS, compiled
from ..unicode.display import counted, quoted
from .invisible import varies

_TAG_OFFSET = 0xE0000
_FLAGS = "|".join(
    "".join(chr(_TAG_OFFSET + ord(letter)) for letter in region + "\x7f") for region in ("gbeng", "gbsct", "gbwls")
)
_PAYLOAD = f"\U0001f3f4(?:{_FLAGS})|(?P<tags>[{TAGS}]+)|(?P<selectors>[{VARIATION_SELECTORS}]{{2,}})"


def _check(line: str, context: Context) -> Iterator[Fault]:
    for run in compiled(_PAYLOAD).finditer(line):
        start, end = run.span()
        if run["tags"]:
            payload = "".join(chr(ord(tag) - _TAG_OFFSET) for tag in run[0])
            yield Fault(start, end, f"{quoted(payload, 200)} is hidden in {counted(end - start, 'tag')}", "")
        # A repeated emoji selector is a slip of the keyboard, which invisible-character reports.
        elif run["selectors"] and (len(set(run[0])) > 1 or run[0][0] not in "\ufe0e\ufe0f"):
            start += run[0][0] == "\ufe0f" and varies(line[start - 1 : start], run[0][0])
            data = bytes(ord(c) - (0xFE00 if c <= "\ufe0f" else 0xE0100 - 16) for c in line[start:end])
            payload = quoted(data.decode("utf-8", "backslashreplace"), 200)
            yield Fault(start, end, f"{payload} is hidden in {counted(end - start, 'variation selector')}", "")


HIDDEN_TEXT = Rule(
    "hidden-text",
    "A payload in tag characters or variation selectors",
    "People see nothing, while a model may read it as an instruction. The finding shows the payload "
    "decoded. The flags of England, Scotland and Wales are left alone. The unsafe fix removes the payload.",
    "Be brief.\U000e0068\U000e0069",
    f"[{TAGS}]|[{VARIATION_SELECTORS}][{VARIATION_SELECTORS}]",
    _check,
    masks=True,
)
