"""Words, as an audit counts them."""

from ..unicode.classes import IDEOGRAPHS, KANA, compiled

#: A word, or one character of a script without spaces.
_WORD = rf"[\w\p{{M}}--[{IDEOGRAPHS}{KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}_]]+|[\p{{L}}\p{{M}}]"
_WORD_BACKWARD = f"(?r){_WORD}"


def words_in(text: str) -> list[str]:
    words: list[str] = compiled(_WORD).findall(text)
    return words


def word_spans(text: str, low: int = 0, high: int | None = None) -> list[tuple[int, int]]:
    return [word.span() for word in compiled(_WORD).finditer(text, low, high)]


def words_beside(text: str, index: int, reach: int) -> tuple[tuple[int, int] | None, tuple[int, int] | None]:
    """The nearest word on each side of a position, in its line. A word that it splits is on both."""
    low, high = max(index - reach, 0), min(index + reach, len(text))
    before = compiled(_WORD_BACKWARD).search(text, text.rfind("\n", low, index) + 1 or low, index)
    after = compiled(_WORD).search(text, index, text.find("\n", index, high) % (high + 1))
    return before.span() if before else None, after.span() if after else None


def has_word(text: str, low: int, high: int) -> bool:
    return bool(compiled(_WORD).search(text, low, high))


def is_inside_word(text: str, index: int) -> bool:
    return 0 < index < len(text) and bool(compiled(_WORD).fullmatch(text, index - 1, index + 1))


def cuts_word(text: str, start: int, end: int) -> bool:
    return is_inside_word(text, start) or is_inside_word(text, end)
