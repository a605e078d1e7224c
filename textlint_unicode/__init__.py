"""Find and fix text that looks the same but differs in bytes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import AmbiguousName, audit, check_batch, check_text, fix_batch, fix_text, resolve, restore
    from .model import Finding

__all__ = [
    "AmbiguousName",
    "Finding",
    "audit",
    "check_batch",
    "check_text",
    "fix_batch",
    "fix_text",
    "resolve",
    "restore",
]
__version__ = "0.3.0"


def __getattr__(name: str) -> object:
    # The API loads on first use, so that the command does not pay for it.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
