"""One interface over tokenizers 0.23 and 1.0."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any

import tokenizers

from ..model import Error
from .sources import BUILTINS, Spec, bare_spec, read_spec

#: Version 0.23 takes 900 MB for one string of 5 MB, so a longer text is encoded in parts.
_LONGEST_PART = 1 << 16
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
_SHOWN = [*range(33, 127), *range(161, 173), *range(174, 256)]
#: The characters by which byte-level vocabularies spell the bytes 0 to 255.
BYTE_CHARACTERS = "".join(
    chr(byte if byte in _SHOWN else 256 + sum(b not in _SHOWN for b in range(byte))) for byte in range(256)
)


def _byte_reader(normalizer: Spec | None, pre_tokenizer: Spec | None = None) -> Spec:
    """A tokenizer whose ids are the bytes that reach the model; from 256 on, those inside a piece."""
    vocabulary = {c: n for n, c in enumerate(BYTE_CHARACTERS)}
    if pre_tokenizer is None:
        return bare_spec({"type": "BPE", "vocab": vocabulary, "merges": []}, normalizer, _BYTE_LEVEL)
    vocabulary |= {f"##{c}": 256 + n for c, n in vocabulary.items()}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [], "continuing_subword_prefix": "##"}
    steps = pre_tokenizer.get("pretokenizers", [pre_tokenizer])
    steps = steps if any(step["type"] == "ByteLevel" for step in steps) else [*steps, _BYTE_LEVEL]
    return bare_spec(model, normalizer, {"type": "Sequence", "pretokenizers": steps})


def _build(spec: Spec) -> Any:
    # A model may ship cut at 128 tokens, which would fake collapses.
    tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(spec | {"truncation": None, "padding": None}))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        limit = start + _LONGEST_PART
        end = limit if limit >= len(text) or (space := text.rfind(" ", start + 1, limit)) < 0 else space
        yield text[start:end]
        start = end


def is_encodable(text: str) -> bool:
    """One lone surrogate would fail a whole batch."""
    return text.isascii() or not re.search("[\ud800-\udfff]", text)


class Tokenizer:
    def __init__(self, name: str, spec: Spec, normalizer_only: bool = False) -> None:
        self.name = name
        #: Its ids are then the bytes of the normalized text, and are never shown.
        self.normalizer_only = normalizer_only
        self.label = f"{name} (normalizer only)" if normalizer_only else name
        self.native = _build(spec)
        self._encode_batch = getattr(self.native, "encode_batch_fast", self.native.encode_batch)
        model = spec["model"]
        self.spec = spec | {"model": {key: value for key, value in model.items() if key not in ("vocab", "merges")}}
        self.is_word_level = model.get("type") == "WordLevel"
        unknown = model.get("unk_token")
        self.unknown_id: int | None = self.native.token_to_id(unknown) if unknown else model.get("unk_id")
        added = spec.get("added_tokens") or ()
        self.special_tokens: dict[int, str] = {token["id"]: token["content"] for token in added if token["special"]}

    def ids_of_each(self, texts: Sequence[str]) -> list[list[int]]:
        """Without the special tokens that a model's input gets at its ends."""
        if max(map(len, texts), default=0) > _LONGEST_PART:
            short = iter(self.ids_of_each([text for text in texts if len(text) <= _LONGEST_PART]))
            return [self._long_ids(text) if len(text) > _LONGEST_PART else next(short) for text in texts]
        try:
            return [encoding.ids for encoding in self._encode_batch(list(texts), add_special_tokens=False)]
        except Exception as error:  # The library raises bare exceptions.
            raise Error(f"the tokenizer {self.name} failed: {error}") from error

    def _long_ids(self, text: str) -> list[int]:
        return list(chain.from_iterable(map(self.ids, _parts(text))))

    def ids(self, text: str) -> list[int]:
        return self.ids_of_each([text])[0]

    def tokens(self, ids: Sequence[int]) -> list[str]:
        return [self.native.id_to_token(number) or "" for number in ids]

    @cached_property
    def _normalizer(self) -> "Tokenizer":
        return Tokenizer(self.name, _byte_reader(self.spec.get("normalizer")))

    @cached_property
    def _pre_tokenizer(self) -> "Tokenizer":
        return Tokenizer(self.name, _byte_reader(self.spec.get("normalizer"), self.spec.get("pre_tokenizer")))

    def normalized(self, texts: Sequence[str]) -> list[str]:
        return [bytes(ids).decode("utf-8", "replace") for ids in self._normalizer.ids_of_each(texts)]

    def pieces(self, text: str) -> list[str]:
        """What the pre-tokenizer hands to the model."""
        pieces: list[bytearray] = []
        for number in self._pre_tokenizer.ids(text):
            if number < 256 or not pieces:
                pieces.append(bytearray())
            pieces[-1].append(number % 256)
        return [piece.decode("utf-8", "replace") for piece in pieces]

    def merging_stage(self, one: str, other: str) -> str:
        """The first stage at which two strings with the same ids are equal."""
        if len(set(self.normalized([one, other]))) == 1:
            return "normalizer"
        if self.pieces(one) == self.pieces(other):
            return "pre-tokenizer"
        return "unknown token" if self.unknown_id in self.ids(one) else "vocabulary"


@cache
def load(name: str) -> Tokenizer:
    if name in BUILTINS:
        return Tokenizer(name, _byte_reader(BUILTINS[name]), normalizer_only=True)
    spec = read_spec(name)
    try:
        return Tokenizer(name, spec)
    except Exception as error:  # The library raises bare exceptions.
        raise Error(f"cannot load the tokenizer {name}: the file is broken or too new ({error})") from error
