"""Groups of keys or names that look the same."""

from collections import defaultdict
from collections.abc import Iterable

from .display import contrast, quoted
from .normal import fold


def look_alike(keys: Iterable[str]) -> dict[str, list[str]]:
    """For each key that has twins, the group that it is in. Exact duplicates are not twins."""
    groups = defaultdict(list)
    for key in dict.fromkeys(keys):
        groups[fold(key)].append(key)
    return {key: group for group in groups.values() if len(group) > 1 for key in group}


def collision_message(noun: str, key: str, twin: str) -> str:
    return f"the {noun} {quoted(key)} looks like the {noun} {quoted(twin)}: {contrast(key, twin)}"
