r"""The native scanner that decides where rule code runs.

A trigger is an RE2 pattern in which every character stands in a bracket class, joined by groups, `|`,
repeats, `\A` and `\z`. A format can then swap each class for the ways in which it stores those characters.
Only the first and last class of a trigger may match a line end or a quote.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import re2

from .unicode.classes import UNUSUAL_IN_KEY

#: Turns a trigger into a pattern over stored bytes, and gives a pattern for one valid stored character.
Spelling = Callable[[str], tuple[str, str]]
#: Ends the data, so that reaching the end differs from a hit on the last character or its line end.
PADDING = b"\n\n"


def unescaped(trigger: str) -> tuple[str, str]:
    # RE2's dot would accept overlong forms and surrogates.
    return trigger, "[\0-\ud7ff\ue000-\U0010ffff]"


def with_unusual_characters(trigger: str) -> tuple[str, str]:
    """For data in which a `--key` field may stand."""
    return unescaped(f"{trigger}|[{UNUSUAL_IN_KEY}]")


def _options() -> Any:
    options = re2.Options()
    options.never_capture = True
    options.log_errors = False
    # A cap, not an allocation. With too little, RE2 falls back to an engine that is 100 times slower.
    options.max_mem = 256 << 20
    return options


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class Scanner:
    """Finds the next trigger or invalid byte in a block."""

    def __init__(self, triggers: Sequence[str], spelling: Spelling = unescaped) -> None:
        # NUL and the BOM always hit, so that a file without a hit is known to be plain UTF-8 text.
        trigger, character = spelling("|".join([*triggers, "[\0\ufeff]"]))
        # Anchored, so that the scan keeps in step with escapes and needs no pass backward.
        # Without a trigger, the second branch runs to the end or stops just after an invalid byte.
        pattern = f"(?:{character})*?(?:{trigger})|(?:{character})*(?:\\z|\\C)"
        self._match = re2.compile(encoded(pattern), _options()).match

    def next_hit(self, data: bytes, start: int = 0, stop: int | None = None) -> int | None:
        """The last byte of the next hit. The data must end in `PADDING`, or `stop` follow a JSON line's end."""
        end: int = self._match(data, start, stop).end()
        return None if end == (stop or len(data)) else end - 1


class Dispatcher:
    """Tells in one pass which of several triggers match a text."""

    def __init__(self, triggers: Sequence[str]) -> None:
        self._triggers = triggers

    @cached_property
    def _set(self) -> Any:
        patterns = re2.Set.SearchSet(_options())
        for trigger in self._triggers:
            patterns.Add(encoded(trigger))
        patterns.Compile()
        return patterns

    def matching(self, text: str) -> list[int]:
        return sorted(self._set.Match(encoded(text)) or ()) if self._triggers else []


@cache
def _search(trigger: str) -> Any:
    return re2.compile(encoded(trigger), _options()).search


def stretches(trigger: str, line: str) -> Iterator[tuple[int, int]]:
    """The spans between spaces in which a trigger matches, so that a rule need not read every word.

    The trigger must not look left past a space.
    """
    data, search = encoded(line), _search(trigger)
    byte = index = 0
    while byte < len(data) and (found := search(data, byte)):
        first = max(data.rfind(b" ", byte, found.start()), byte)
        last = data.find(b" ", found.end())
        last = len(data) if last < 0 else last
        start = index + len(data[byte:first].decode("utf-8", "surrogatepass"))
        byte, index = last, start + len(data[first:last].decode("utf-8", "surrogatepass"))
        yield start, index
