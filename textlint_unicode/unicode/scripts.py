"""The scripts of living languages besides Latin, as UAX #31 recommends them."""

from functools import cache

import unicodedata2 as unicodedata

#: The first stands for all others. Han is last, so that it wins in a word that has kana too.
SCRIPTS = (
    *("", "Arabic", "Armenian", "Bengali", "Cyrillic", "Devanagari", "Ethiopic", "Georgian", "Greek", "Gujarati"),
    *("Gurmukhi", "Hangul", "Hebrew", "Hiragana", "Kannada", "Katakana", "Khmer", "Lao", "Malayalam", "Myanmar"),
    *("Oriya", "Sinhala", "Tamil", "Telugu", "Thaana", "Thai", "Tibetan", "Han"),
)
_BY_FIRST_WORD = {"CJK" if name == "Han" else name.upper(): number for number, name in enumerate(SCRIPTS)}


@cache
def script_number(character: str) -> int:
    """Its index in `SCRIPTS`, by the character's name."""
    return _BY_FIRST_WORD.get(unicodedata.name(character, "").partition(" ")[0], 0)
