"""Canonically equal spellings. Two rules split UAX #15 into what is always a fault and the rest."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ..model import Context, Fault, Rule
from ..unicode import tables
from ..unicode.classes import SPACED_WORD, compiled, without
from ..unicode.display import contrast, names, quoted
from ..unicode.normal import normalize

_TYPED = tables.TYPED_PRECOMPOSED
_ATTACHING = r"[\P{ccc=0}\p{NFC_QC=M}\u0f73\u0f75\u0f81]"
_WORDS = rf"(?P<ideograph>[\p{{Han}}&&\p{{NFC_QC=N}}])|{SPACED_WORD}"
_LONGEST_WORD = 64
#: Devanagari, Bengali, Gurmukhi and Oriya letters that NFC splits into a base letter and this mark.
LETTERS_BY_NUKTA = {
    "\u093c": "\u0958\u0959\u095a\u095b\u095c\u095d\u095e\u095f",
    "\u09bc": "\u09dc\u09dd\u09df",
    "\u0a3c": "\u0a33\u0a36\u0a59\u0a5a\u0a5b\u0a5e",
    "\u0b3c": "\u0b5c\u0b5d",
}


def suspects_besides(letters: str) -> str:
    """The trigger for spellings that may have a twin."""
    return f"[{without(_TYPED, letters) if letters else _TYPED}]|[{tables.LATE_MARKS}][{tables.LIVING_MARKS}]"


_SUSPECTS = suspects_besides("")


def _clusters(form: str, line: str) -> Iterator[tuple[int, int]]:
    """The stretches that may change, each of which normalizes independently of its neighbours."""
    # The letter that takes the marks is added afterward: a pattern that can start anywhere is far slower.
    for found in compiled(rf"({_ATTACHING}+)|\p{{{form}_QC=N}}{_ATTACHING}*").finditer(line):
        start, end = found.span()
        yield start - 1 if start and found.lastindex else start, end


@lru_cache(maxsize=1 << 14)
def _without_harm(form: str, cluster: str) -> str:
    """Normalize, but keep the characters and the mark order that people type."""

    def normalized(part: str) -> str:
        normal = normalize(form, part)
        starters = compiled(r"\p{ccc=0}").findall
        return part if sorted(normal) == sorted(part) and starters(normal) == starters(part) else normal

    return compiled(f"[^{_TYPED}]+").sub(lambda part: normalized(part[0]), cluster)


@lru_cache(maxsize=1 << 14)
def _message(form: str, text: str, normal: str) -> str:
    return f"{quoted(text)} is {names(text)}; in {form} it is {names(normal)}"


def _not_normalized(line: str, context: Context) -> Iterator[Fault]:
    form = context.normal_form
    start = end = 0
    normal: list[str] = []
    # Neighbours, such as the syllables of a Korean word, make one fault.
    for first, last in _clusters(form, line):
        text = line[first:last]
        replacement = _without_harm(form, text)
        if replacement == text:
            continue
        if first != end:
            if normal:
                yield _fault(form, line, start, end, "".join(normal))
            start, normal = first, []
        normal.append(replacement)
        end = last
    if normal:
        yield _fault(form, line, start, end, "".join(normal))


def _fault(form: str, line: str, start: int, end: int, normal: str) -> Fault:
    return Fault(start, end, _message(form, line[start:end], normal), normal, True)


def _rest_of_normal_form(line: str, context: Context) -> Iterator[Fault]:
    form = context.normal_form
    for start, end in _clusters(form, line):
        normal = normalize(form, cluster := line[start:end])
        if normal != cluster == _without_harm(form, cluster):
            yield _fault(form, line, start, end, normal)


def _twin(form: str, word: str) -> str | None:
    twin = normalize(form, word)
    return twin if twin != word and re.search(_SUSPECTS, word) and _without_harm(form, word) == word else None


def _suspects(form: str, text: str) -> Iterator[Fault]:
    for word in compiled(_WORDS).finditer(text):
        start, end = word.span()
        spellings = [word[0]]
        if word["ideograph"]:
            # Han has no spaces, so the word is taken to be the ideograph with either neighbour.
            pairs = compiled(r"\p{Han}{2}").findall(text, max(start - 1, 0), end + 1, overlapped=True)
            spellings = pairs or spellings
        for spelling in spellings:
            if twin := _twin(form, spelling):
                message = f"{quoted(spelling)} also occurs in another spelling: {contrast(spelling, twin)}"
                yield Fault(start, end, message, normalize(form, word[0]), twin=twin)


@lru_cache(maxsize=1 << 16)
def _suspects_of_word(form: str, word: str) -> tuple[Fault, ...]:
    return tuple(_suspects(form, word))


def _mixed_spelling(line: str, context: Context) -> Iterator[Fault]:
    search, end = re.compile(_SUSPECTS).search, 0
    while found := search(line, end):
        start, end = max(line.rfind(" ", end, found.start()) + 1, end), line.find(" ", found.end())
        end = len(line) if end < 0 else end
        suspects = _suspects_of_word if end - start < _LONGEST_WORD else _suspects
        for fault in suspects(context.normal_form, line[start:end]):
            yield fault.moved(start)


NOT_NORMALIZED = Rule(
    "not-normalized",
    "Text that NFC would compose, and duplicate characters",
    "The two spellings look the same and compare unequal, so searches and joins miss them. The setting "
    "`normal-form` picks NFC or NFD. What people type and normalization would harm or split is left "
    "alone: CJK compatibility ideographs, composition exclusions such as U+09DC, and the order of marks. "
    "The fix is safe.",
    "cre\u0300me",
    f"{tables.COMPOSING_TRIGGER}|[{tables.DUPLICATES}]",
    _not_normalized,
    nfd_trigger=f"[{tables.DECOMPOSABLE}]",
)
MIXED_SPELLING = Rule(
    "mixed-spelling",
    "One word in two canonically equal spellings",
    "The spellings that `not-normalized` leaves alone are reported once the same word occurs in another "
    "one in the same file, or in the whole run with `--across-files`. The unsafe fix normalizes the word.",
    "\u795e\u793e \ufa19\u793e",
    _SUSPECTS,
    _mixed_spelling,
)
NOT_NORMALIZED_STRICT = Rule(
    "not-normalized-strict",
    "All the rest of the normal form",
    "Together with `not-normalized` this is exactly UAX #15. Choose it when a later stage needs the "
    "normal form to the letter. The fix is safe.",
    "\u09b8\u09ae\u09df",
    f"[{_TYPED}]|[{tables.NONSTARTERS}]",
    _rest_of_normal_form,
    when="opt-in",
)
