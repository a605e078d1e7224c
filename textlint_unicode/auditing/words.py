"""Words, as an audit counts them."""

import re
from typing import Any

from ..unicode.classes import IDEOGRAPHS, KANA, compiled

#: A word, or one character of a script without spaces.
_ANY_WORD = rf"[\w\p{{M}}--[{IDEOGRAPHS}{KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}_]]+|[\p{{L}}\p{{M}}]"
# The first branches only save time.
_WORD = rf"[A-Za-z0-9]++(?![^\0-\x7f])|{_ANY_WORD}"
_WORD_BACKWARD = rf"(?r)(?<![^\0-\x7f])[A-Za-z0-9]++|{_ANY_WORD}"
_ASCII_WORD = re.compile("[A-Za-z0-9]+")


def _word_in(text: str) -> Any:
    """The pattern for ASCII is several times as fast."""
    return _ASCII_WORD if text.isascii() else compiled(_WORD)


def words_in(text: str) -> list[str]:
    words: list[str] = _word_in(text).findall(text)
    return words


def word_spans(text: str, low: int = 0, high: int = 1 << 62) -> list[tuple[int, int]]:
    return [word.span() for word in _word_in(text[low:high]).finditer(text, low, high)]


def words_beside(text: str, index: int, reach: int) -> tuple[tuple[int, int] | None, tuple[int, int] | None]:
    """The nearest word on each side of a position, in its line. A word that it splits is on both."""
    low, high = max(index - reach, 0), min(index + reach, len(text))
    before = compiled(_WORD_BACKWARD).search(text, text.rfind("\n", low, index) + 1 or low, index)
    after = compiled(_WORD).search(text, index, text.find("\n", index, high) % (high + 1))
    return before.span() if before else None, after.span() if after else None


def has_word(text: str) -> bool:
    return bool(_word_in(text).search(text))


def is_inside_word(text: str, index: int) -> bool:
    pair = text[index - 1 : index + 1]
    return index > 0 and len(pair) == 2 and bool(_word_in(pair).fullmatch(pair))


def cuts_word(text: str, start: int, end: int) -> bool:
    return is_inside_word(text, start) or is_inside_word(text, end)
