"""Words, as an audit counts them."""

from ..unicode.classes import IDEOGRAPHS, KANA, compiled

#: A word, or one character of a script without spaces.
_WORD = rf"[\w\p{{M}}--[{IDEOGRAPHS}{KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}_]]+|[\p{{L}}\p{{M}}]"


def words_in(text: str) -> list[str]:
    words: list[str] = compiled(_WORD).findall(text)
    return words


def word_spans(text: str, low: int = 0, high: int | None = None) -> list[tuple[int, int]]:
    return [word.span() for word in compiled(_WORD).finditer(text, low, high)]


def has_word(text: str, low: int, high: int) -> bool:
    return bool(compiled(_WORD).search(text, low, high))


def is_inside_word(text: str, index: int) -> bool:
    return 0 < index < len(text) and bool(compiled(_WORD).fullmatch(text, index - 1, index + 1))


def cuts_word(text: str, start: int, end: int) -> bool:
    return is_inside_word(text, start) or is_inside_word(text, end)
