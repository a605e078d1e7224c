"""What a tokenizer does to the words of a text. Each distinct word is encoded once."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from ..unicode.classes import class_body, merge_ranges
from ..unicode.normal import normalize
from .adapter import Tokenizer, is_encodable, load

_PUNCTUATION = r"!-/:-@\[-`{-~\xab\xbb\u2010-\u2027\u3001\u3002\u300c-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
_IN_WORD = rf"[^\s{_PUNCTUATION}\ud800-\udfff]"
#: Words, and single punctuation marks. A longer run is a sentence without spaces, and is cut.
WORD = re.compile(rf"{_IN_WORD}{{1,256}}|[{_PUNCTUATION}]")
_is_in_word = re.compile(_IN_WORD).match
_REMEMBERED_WORDS = 1 << 19
#: Values are first compared by this many ids, which a short prefix gives.
LEADING_IDS = 12
_PREFIX = 72
_LONGEST_PREFIX = 4096
_SPARE_IDS = 2
#: What a special token can start with, before the normalizer.
_OPENERS = "<[\uff1c\ufe64\uff3b"


class Passage:
    """The texts of one block, and their distinct words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.joined = "\n".join(texts)
        #: The distinct runs between spaces. Most of a text is repeats of these.
        self.runs = "\n".join(set(self.joined.split()))

    @cached_property
    def words(self) -> set[str]:
        return set(WORD.findall(self.runs))

    def count(self, texts: set[str]) -> dict[str, int]:
        """How often each of these characters or words occurs."""
        counts: Counter[str] = Counter()
        if characters := [(ord(text), ord(text)) for text in texts if len(text) == 1]:
            counts.update(re.findall(f"[{class_body(merge_ranges(characters))}]", self.joined))
        return {text: counts[text] or self.joined.count(text) for text in texts}


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        #: A hash of each word's ids, or 0 if it has none.
        self.keys: dict[str, int] = {}
        self._with_unknown: set[str] = set()
        self._fates: dict[str, str | None] = {}
        starts = re.escape(_OPENERS + "".join(token[0] for token in tokenizer.special_tokens.values()))
        self._candidate = re.compile(rf"[{starts}]\S{{1,80}}?(?:[>\]\uff1e\ufe65\uff3d]|$)", re.MULTILINE)

    def learn(self, words: set[str]) -> None:
        if len(self.keys) > _REMEMBERED_WORDS:
            self.keys.clear()
            self._with_unknown.clear()
        new = list(words.difference(self.keys))
        encoded, unknown = self.tokenizer.ids_of_each(new), self.tokenizer.unknown_id
        self.keys.update(zip(new, [hash(tuple(ids)) if ids else 0 for ids in encoded], strict=True))
        if unknown is not None:
            self._with_unknown.update(word for word, ids in zip(new, encoded, strict=True) if unknown in ids)

    def losses(self, passage: Passage) -> dict[str, str]:
        """Characters, and words that no character explains, with what becomes of each."""
        words = passage.words & self._with_unknown
        if self.tokenizer.is_word_level:
            return self._unknown_words(passage)
        characters = set(passage.runs)
        self._judge(characters)
        lost = {c: fate for c in characters if (fate := self._fates.get(c))}
        # A character may be unknown by itself and known inside a word.
        inside_unknown = set("".join(words))
        lost = {c: fate for c, fate in lost.items() if fate == "dropped" or c in inside_unknown}
        unknown = {c for c, fate in lost.items() if fate == "unknown"}
        return lost | dict.fromkeys(filter(unknown.isdisjoint, words), "unknown")

    def _unknown_words(self, passage: Passage) -> dict[str, str]:
        specials = "|".join(map(re.escape, self.tokenizer.special_tokens.values()))
        text = re.sub(f"{specials}|[\ud800-\udfff]", " ", passage.runs)
        pieces = set(self.tokenizer.pieces(text))
        return {piece: "unknown" for piece in pieces if self.tokenizer.native.token_to_id(piece) is None}

    def _judge(self, characters: set[str]) -> None:
        new = [c for c in characters.difference(self._fates) if is_encodable(c) and not c.isspace()]
        *between, joined = self.tokenizer.ids_of_each([*(f"x{c}y" for c in new), "xy"])
        for character, alone, inside in zip(new, self.tokenizer.ids_of_each(new), between, strict=True):
            fate = "dropped" if inside == joined or not alone else None
            self._fates[character] = "unknown" if self.tokenizer.unknown_id in alone else fate

    def divergent(self, passage: Passage, form: str) -> Iterator[tuple[str, int, int]]:
        """Words whose normal form has other ids, with both counts."""
        if passage.runs.isascii() or normalize(form, passage.runs) == passage.runs:
            return
        words = [word for word in passage.words if not word.isascii() and normalize(form, word) != word]
        normal = self.tokenizer.ids_of_each([normalize(form, word) for word in words])
        for word, ids, normal_ids in zip(words, self.tokenizer.ids_of_each(words), normal, strict=True):
            if ids != normal_ids:
                yield word, len(ids), len(normal_ids)

    def special(self, passage: Passage) -> dict[str, str]:
        """Spellings that turn into a special token, with that token."""
        specials = self.tokenizer.special_tokens
        if not specials:
            return {}
        found = {token: token for token in specials.values() if token in passage.joined}
        candidates = [text for text in set(self._candidate.findall(passage.runs)) if is_encodable(text)]
        candidates = [text for text in candidates if not any(token in text for token in found)]
        for text, ids in zip(candidates, self.tokenizer.ids_of_each(candidates), strict=True):
            if tokens := [specials[n] for n in ids if n in specials and n != self.tokenizer.unknown_id]:
                found[text] = tokens[0]
        return found

    def leading_keys(self, values: Sequence[str], count: int) -> list[int]:
        """A hash of the first ids of each value. Those do not depend on what follows a later space."""
        prefixes = [
            value[:end] if (end := value.find(" ", _PREFIX, _LONGEST_PREFIX)) > 0 else value[:_LONGEST_PREFIX]
            for value in values
        ]
        encoded = self.tokenizer.ids_of_each(prefixes)
        short = [
            n for n, ids in enumerate(encoded) if len(ids) < count + _SPARE_IDS and len(prefixes[n]) < len(values[n])
        ]
        for index, ids in zip(short, self.tokenizer.ids_of_each([values[n] for n in short]), strict=True):
            encoded[index] = ids
        return [hash(tuple(ids[:count])) for ids in encoded]


@cache
def vocabulary_of(name: str) -> Vocabulary:
    return Vocabulary(load(name))


def first_position(word: str, text: str) -> int:
    """Where it first stands as a whole word, or else anywhere."""
    start = position = text.find(word)
    while position >= 0 and _is_in_word(word):
        if not (position and _is_in_word(text, position - 1)) and not _is_in_word(text, position + len(word)):
            return position
        position = text.find(word, position + 1)
    return start
