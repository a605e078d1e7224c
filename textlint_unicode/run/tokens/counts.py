"""The rules that count: one finding for each lost character or divergent word of a file."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model import Fault
from ...tokenizer.adapter import Tokenizer, load
from ...unicode.display import name, quoted
from ..settings import Settings, allowed_from
from .passage import Counts, Tally, add_count

#: A file in which this many different letters, and this share of the text, are unknown is not covered.
_UNCOVERED_LETTERS, _UNCOVERED_SHARE = 20, 0.15


class Total(NamedTuple):
    """A finding but for its line and column."""

    block: int
    start: int
    text: str
    rule: str
    message: str
    weight: int
    details: dict[str, Any]


class Totals:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._counts: dict[str, Counts] = defaultdict(dict)
        self._characters: Counter[str] = Counter()
        #: Tokenizers, each with a path whose language it lacks.
        self.uncovered: set[tuple[str, str]] = set()

    def add(self, path: str, tally: Tally, first_block: int) -> None:
        """Tallies come in the order of the file."""
        self._characters[path] += tally.characters
        for key, (block, start, times, outcome) in tally.counts.items():
            add_count(self._counts[path], key, first_block + block, start, times, outcome)

    def of(self, path: str) -> Iterator[Total]:
        settings = self._settings.for_path(path)
        allowed = allowed_from(settings.allow)
        losses: dict[str, list[Total]] = {tokenizer: [] for tokenizer in settings.tokenizer}
        divergences: list[Total] = []
        # In a table, findings have no column to sort them by later.
        counts = sorted(self._counts.pop(path, {}).items(), key=lambda count: count[1][:2])
        for (rule, tokenizer, text), (block, start, times, outcome) in counts:
            if any(allowed) and allowed.covers(text, Fault(0, len(text), "")):
                continue
            if isinstance(outcome, str):
                message, details = _loss(load(tokenizer), text, outcome)
            else:
                message, details = _divergence(load(tokenizer), text, settings.normal_form, outcome)
            message += f" ({times:,} times in this file)" if times > 1 else ""
            total = Total(block, start, text, rule, message, times, {"tokenizer": tokenizer, **details, "count": times})
            (losses[tokenizer] if rule == "token-loss" else divergences).append(total)
        for tokenizer, lost in losses.items():
            yield from self._summed_up(path, load(tokenizer), lost)
        yield from divergences

    def _summed_up(self, path: str, tokenizer: Tokenizer, losses: list[Total]) -> list[Total]:
        letters = [loss for loss in losses if loss.text[0].isalpha() and not loss.text.isascii()]
        letters = losses if tokenizer.is_word_level else letters
        share = sum(loss.weight * len(loss.text) for loss in letters) / max(self._characters[path], 1)
        if len(letters) < _UNCOVERED_LETTERS or share < _UNCOVERED_SHARE:
            return losses
        self.uncovered.add((tokenizer.name, path))
        count = sum(loss.weight for loss in letters)
        message = (
            f"{tokenizer.label} does not cover this text: {min(share, 1):.0%} of it is lost, in "
            f"{len(letters):,} different characters or words; use a tokenizer for its language"
        )
        details = {"tokenizer": tokenizer.name, "count": count}
        return [letters[0]._replace(message=message, weight=count, details=details)]


def _loss(tokenizer: Tokenizer, text: str, fate: str) -> tuple[str, dict[str, Any]]:
    what = name(text) if len(text) == 1 else f"the word {quoted(text)}"
    verb = "is dropped by" if fate == "dropped" else "becomes the unknown token of"
    return f"{what} {verb} {tokenizer.label}", {"fate": fate}


def _divergence(tokenizer: Tokenizer, word: str, form: str, tokens: tuple[int, int]) -> tuple[str, dict[str, Any]]:
    message = f"{quoted(word)} and its {form} form differ under {tokenizer.label}"
    if tokenizer.normalizer_only:
        return message, {"tokens": None}
    return f"{message}: {tokens[0]} tokens against {tokens[1]}", {"tokens": list(tokens)}
