"""What a process knows of the words and characters that it has met, so that it need not encode them again."""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b

import numpy as np

from ..unicode.normal import normalize
from .adapter import Tokenizer
from .words import CODE_POINTS, Array, Words, code_points

#: The fates of a character that stands alone.
_UNJUDGED, KEPT, DROPPED, UNKNOWN = range(4)
#: The key of a word that is dropped whole.
NO_IDS = hash(())
_FACTS = np.dtype(
    [
        ("hash", "u8"),
        ("key", "i8"),  # A hash of its ids.
        ("spelling", "u8"),  # A hash of its lower case.
        ("has_unknown", "?"),  # The unknown token is among its ids.
        ("has_lost", "?"),  # One of its characters is not kept when it stands alone.
        ("is_normal", "?"),
    ],
    align=True,
)
#: A word takes the place of an earlier one whose hash starts with the same bits. That keeps the table at 16 MB.
_SLOT_BITS = 19


def spellings(texts: Iterable[str]) -> Array:
    """Hashes that tell apart the texts that share a key. Under a template those can be millions, too many for a CRC."""
    return np.frombuffer(b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts]), "<u8")


class Lexicon:
    def __init__(self, tokenizer: Tokenizer, normal_form: str) -> None:
        self.tokenizer = tokenizer
        self.normal_form = normal_form
        self._facts = np.zeros(1 << _SLOT_BITS, _FACTS)
        self._fates = np.zeros(CODE_POINTS, np.uint8)

    def facts(self, words: Words) -> Array:
        slots = (words.hashes >> (64 - _SLOT_BITS)).astype(np.intp)
        facts = self._facts.take(slots)
        if len(new := (facts["hash"] != words.hashes).nonzero()[0]):
            if self.tokenizer.is_unigram:
                # Its trie is far larger than a processor's cache. Words in order walk it a third faster.
                new = new[sorted(range(len(new)), key=words.only(new).texts().__getitem__)]
            learned = self._learn(words.only(new))
            facts.put(new, learned)
            self._facts.put(slots[new], learned)
        return facts

    def _learn(self, words: Words) -> Array:
        texts, form = words.texts(), self.normal_form
        facts = np.zeros(len(texts), _FACTS)
        facts["hash"] = words.hashes
        facts["is_normal"] = [word.isascii() or normalize(form, word) == word for word in texts]
        if self.tokenizer.is_lossless:
            return facts
        keys: list[int] = []
        has_unknown: list[bool] = []
        unknown = self.tokenizer.unknown_id
        for batch in self.tokenizer.ids_in_batches(texts):
            keys += map(hash, map(tuple, batch))
            has_unknown += [unknown in ids for ids in batch]
        facts["key"], facts["has_unknown"], facts["spelling"] = keys, has_unknown, spellings(map(str.lower, texts))
        is_lost = self.fates(code_points("".join(texts))) != KEPT
        facts["has_lost"] = np.logical_or.reduceat(is_lost, words.lengths.cumsum() - words.lengths)
        return facts

    def fates(self, codes: Array) -> Array:
        fates = self._fates.take(codes)
        if fates.all():
            return fates
        new, encode = np.bincount(codes[fates == _UNJUDGED]).nonzero()[0].tolist(), self.tokenizer.ids_of_each
        *between, joined = encode([*(f"x{chr(code)}y" for code in new), "xy"])
        unknown = self.tokenizer.unknown_id
        for code, alone, inside in zip(new, encode(list(map(chr, new))), between, strict=True):
            # Unknown letters make one unknown token whatever stands between them.
            fate = DROPPED if not alone or (inside == joined and unknown not in joined) else KEPT
            self._fates[code] = UNKNOWN if unknown in alone else fate
        return self._fates.take(codes)


lexicon_of = cache(Lexicon)
