"""The Python API. Every function is safe to call from several threads."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from .engine import MOST_ROUNDS
from .formats.base import StringSegment
from .model import Error, Finding
from .run import config
from .run.settings import Settings, engine_for
from .run.strings import fixed_text
from .run.twins import confirmed_in

__all__ = ["Finding", "check_text", "fix_text"]

Names = Iterable[str] | None


def check_text(
    text: str,
    *,
    select: Names = None,
    extend_select: Names = None,
    ignore: Names = None,
    allow: Names = None,
    normal_form: str = "NFC",
) -> list[Finding]:
    """The findings in a string, from left to right.

    The keywords work like the settings of the same names. No settings file is read, and the text cannot
    silence itself. An unknown rule raises ValueError.
    """
    return list(
        _findings(text, _settings(*map(_frozen, (select, extend_select, ignore, allow)), normal_form))
    )


def fix_text(
    text: str,
    *,
    unsafe: bool = False,
    select: Names = None,
    extend_select: Names = None,
    ignore: Names = None,
    allow: Names = None,
    normal_form: str = "NFC",
) -> str:
    """The string with the safe fixes applied, and with `unsafe` the others too."""
    settings = _settings(*map(_frozen, (select, extend_select, ignore, allow)), normal_form)
    for _ in range(MOST_ROUNDS):
        if text == (text := fixed_text(text, _findings(text, settings), unsafe)):
            break
    return text


def _frozen(names: Names) -> tuple[str, ...] | None:
    return None if names is None else (names,) if isinstance(names, str) else tuple(names)


@lru_cache(maxsize=64)
def _settings(*values: tuple[str, ...] | str | None) -> Settings:
    keys = ("select", "extend-select", "ignore", "allow", "normal-form")
    flags = {
        k: list(v) if isinstance(v, tuple) else v for k, v in zip(keys, values, strict=True) if v is not None
    }
    try:
        return config.with_flags(Settings(), flags, prefix="")
    except Error as error:
        raise ValueError(str(error)) from None


def _findings(text: str, settings: Settings) -> Iterator[Finding]:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    findings = list(engine_for(settings).findings(StringSegment(text, settings.context), "<string>"))
    return confirmed_in(text, findings)
