"""Addresses inside a record, such as `messages[0].content`, and the patterns that choose among them."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

#: Names of integers that count characters of another value in the record.
OFFSET_NAME = (
    r"(?i:(?:\w*_)?(?:start|end|span|offset)s?(?:_?(?:char|idx|index|pos|position|offset|mapping)s?)?)"
)
SHIFTS_OFFSETS = "the record holds character offsets, which a change of length would shift"


def field_name(steps: Iterable[str | int]) -> str | None:
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return name.removeprefix(".") or None


def without_indexes(field: str) -> str:
    return re.sub(r"\[\d+\]", "[]", field) if "[" in field else field


def leaf_of(pattern: str) -> str:
    return re.sub(r"(\[[\d*]*\])+$", "", pattern).rpartition(".")[2]


@lru_cache(maxsize=256)
def matcher(pattern: str, with_children: bool = True) -> Callable[[str], object]:
    """Indexes may be left out or written `[]`, and a name without a dot matches at any depth."""
    any_indexes = r"(?:\[\d+\])*"
    parts = [
        re.escape(re.sub(r"\[\*?\]", "", part)).replace(r"\*", "[^.]*") + any_indexes
        for part in pattern.split(".")
    ]
    lead = rf"(?:{any_indexes}\.)?" if len(parts) > 1 else r"(?:.*\.)?"
    return re.compile("(?s)" + lead + r"\.".join(parts) + (r"(?:\..*)?" if with_children else "")).fullmatch
