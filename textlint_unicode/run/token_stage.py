"""The tokenizer rules: survey, narrow the candidates by hashes, then confirm each group by encoding it."""

import heapq
import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2b

from ..model import Finding
from ..tokenizer.adapter import Tokenizer, load
from ..tokenizer.vocabulary import vocabulary_of
from ..unicode.display import contrast, counted, difference, name, quoted, shortened
from .executors import Executor
from .scan import FileResult
from .scratch import Scratch
from .settings import Settings, engine_for
from .shuffle import Shuffle
from .tasks import Examiner
from .token_passes import Sightings, Survey, Tally, WholeValues

#: More candidate values than this are narrowed by hashes again before their texts are fetched.
_FEW_CANDIDATES = 2000
#: A file in which this many different letters, and this share of the text, are unknown is not covered.
_UNCOVERED_LETTERS, _UNCOVERED_SHARE = 20, 0.15
_SHOWN_IDS = 12

ScanAll = Callable[[Examiner, Callable[[str, Tally], None]], dict[str, FileResult]]


def load_tokenizers(settings: Settings) -> None:
    """Fail before anything is changed, and let forked workers inherit what is loaded."""
    # The work is spread over processes, and the library's threads do not survive a fork.
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    for tokenizer in settings.tokenizer:
        load(tokenizer)


class TokenStage:
    def __init__(self, settings: Settings, scan: ScanAll, executor: Executor, scratch: Scratch) -> None:
        self._settings = settings
        self._counts: dict[str, Counter[tuple[str, str, str]]] = defaultdict(Counter)
        self._characters: Counter[str] = Counter()
        self._uncovered: set[tuple[str, str]] = set()
        #: By path, all findings but those of special-token, which stay in the survey.
        self._found: dict[str, list[Finding]] = defaultdict(list)

        self._shuffle = Shuffle(scratch)
        self.survey = scan(Survey(settings), self._add)
        for path, result in self.survey.items():
            self._found[path] += self._totals(path, result)
        candidates = self._shuffle.colliding_spellings(executor)
        values = frozenset(spelling for spelling in candidates if spelling >= 0)
        if len(values) > _FEW_CANDIDATES:
            self._shuffle = Shuffle(scratch)
            scan(WholeValues(settings, values), self._add)
            candidates = candidates - values | self._shuffle.colliding_spellings(executor)
        if candidates:
            results = scan(Sightings(settings, candidates), self._add)
            self._confirm([found for _, result in sorted(results.items()) for found in result.findings()])

    def _add(self, path: str, tally: Tally) -> None:
        self._shuffle.add(tally.pairs)
        self._characters[path] += tally.characters
        if tally.counts:
            self._counts[path].update(tally.counts)

    def findings(self, path: str) -> Iterator[Finding]:
        result = self.survey.get(path)
        special = (found for found in (result.findings() if result else ()) if found.rule == "special-token")
        return heapq.merge(special, sorted(self._found.get(path, ()), key=Finding.order), key=Finding.order)

    def _totals(self, path: str, result: FileResult) -> Iterator[Finding]:
        """One finding for each character or word, with its count in the whole file."""
        firsts: dict[tuple[str, str, str], Finding] = {}
        for found in result.findings():
            if found.rule != "special-token" and found.details:
                key = found.rule, found.details["tokenizer"], found.text
                count = self._counts[path][key]
                firsts.setdefault(key, found._replace(weight=count, details=found.details | {"count": count}))
        for tokenizer in map(load, self._settings.tokenizer):
            losses = [found for key, found in firsts.items() if key[:2] == ("token-loss", tokenizer.name)]
            letters = [found for found in losses if found.text[0].isalpha() and not found.text.isascii()]
            letters = losses if tokenizer.is_word_level else letters
            share = sum(found.weight * len(found.text) for found in letters) / max(self._characters[path], 1)
            if len(letters) >= _UNCOVERED_LETTERS and share >= _UNCOVERED_SHARE:
                self._uncovered.add((tokenizer.name, path))
                yield _not_covered(tokenizer, letters, share)
            else:
                yield from (_loss(tokenizer, found) for found in losses)
        for (rule, _, _), found in firsts.items():
            if rule == "token-divergence":
                yield found._replace(message=found.message + _times(found.weight))

    def _confirm(self, sightings: list[Finding]) -> None:
        for tokenizer in map(load, self._settings.tokenizer):
            kept = Survey(self._settings).kept_ids(vocabulary_of(tokenizer.name))
            whole: dict[tuple[object, ...], dict[str, Finding]] = defaultdict(dict)
            cut: dict[tuple[object, ...], dict[object, Finding]] = defaultdict(dict)
            for sighting, ids in _encoded(tokenizer, sightings):
                scope = "" if self._settings.across_files else sighting.path
                if sighting.rule == "value":
                    whole["value", scope, _digest(ids)].setdefault(sighting.message, sighting)
                    if kept and len(ids) >= kept:
                        cut[scope, _digest(ids[:kept])].setdefault(_digest(ids), sighting)
                elif ids and not (tokenizer.unknown_id in ids and (tokenizer.name, sighting.path) in self._uncovered):
                    whole["word", scope, _digest(ids)].setdefault(sighting.message.lower(), sighting)
            as_values = {frozenset(group) for key, group in whole.items() if key[0] == "value"}
            for key, group in whole.items():
                members = list(group.values())
                if key[0] == "value" or frozenset(member.message for member in members) not in as_values:
                    self._report("token-collapse", tokenizer, members)
            for members_cut in cut.values():
                self._report("token-truncation", tokenizer, list(members_cut.values()))

    def _report(self, rule: str, tokenizer: Tokenizer, members: list[Finding]) -> None:
        allowed = self._settings.for_path(members[0].path).allow
        members = [member for member in members if member.message not in allowed]
        if len(members) > 1 and rule in engine_for(self._settings.for_path(members[1].path)).selected:
            self._found[members[1].path].append(_group(rule, tokenizer, members, self._settings.max_tokens))


def _encoded(tokenizer: Tokenizer, sightings: list[Finding]) -> Iterator[tuple[Finding, list[int]]]:
    for start in range(0, len(sightings), 256):
        batch = sightings[start : start + 256]
        yield from zip(batch, tokenizer.ids_of_each([sighting.message for sighting in batch]), strict=True)


def _digest(ids: Sequence[int]) -> bytes:
    return blake2b(array("I", ids), digest_size=16).digest()


def _times(count: int) -> str:
    return f" ({count:,} times in this file)" if count > 1 else ""


def _loss(tokenizer: Tokenizer, found: Finding) -> Finding:
    what = name(found.text) if len(found.text) == 1 else f"the word {quoted(found.text)}"
    fate = "is dropped by" if (found.details or {})["fate"] == "dropped" else "becomes the unknown token of"
    return found._replace(message=f"{what} {fate} {tokenizer.label}{_times(found.weight)}")


def _not_covered(tokenizer: Tokenizer, losses: list[Finding], share: float) -> Finding:
    count = sum(found.weight for found in losses)
    message = (
        f"{tokenizer.label} does not cover this text: {min(share, 1):.0%} of it is lost, in "
        f"{len(losses):,} different characters or words; use a tokenizer for its language"
    )
    return losses[0]._replace(message=message, weight=count, details={"tokenizer": tokenizer.name, "count": count})


def _around_difference(texts: Iterable[str], start: int) -> Iterator[str]:
    lead = max(start - 20, 0)
    return (("…" if lead else "") + text[lead:] for text in texts)


def _group(rule: str, tokenizer: Tokenizer, members: list[Finding], max_tokens: int | None) -> Finding:
    """The second spelling carries the finding, since it is the one that makes the collision."""
    first, second, *rest = members
    one, other, noun = first.message, second.message, first.rule
    parting = difference(one, other)[0]
    shown = " and ".join(map(quoted, _around_difference((one, other), parting)))
    subject = f"the {noun}s {shown}" + (f", and {len(rest):,} more," if rest else "")
    spellings = [shortened(member.message, 2000) for member in members]
    details: dict[str, object] = {"tokenizer": tokenizer.name, "unit": noun, "spellings": spellings}
    weight = len(members)
    if rule == "token-truncation":
        message = f"{subject} are equal once {tokenizer.label} cuts them at {counted(max_tokens or 0, 'token')}"
    else:
        stage, ids = tokenizer.merging_stage(one, other), tokenizer.ids(one)
        details |= {"stage": stage, "ids": None if tokenizer.normalizer_only else ids[:512]}
        listed = ", ".join(map(str, ids[:_SHOWN_IDS])) + (", …" if len(ids) > _SHOWN_IDS else "")
        outcome = "become the same text" if tokenizer.normalizer_only else f"get the same ids [{listed}]"
        lost = contrast(other, one) if one.lower() == other.lower() else contrast(other.lower(), one.lower())
        message = f"{subject} {outcome} under {tokenizer.label}, at the {stage}: {lost}"
        # A difference of case or spacing is the least surprising loss, and whole values matter most.
        trivial = one.lower().split() == other.lower().split()
        weight *= 1 if trivial else 1000 if noun == "value" else 10
    related = tuple(member.location for member in (first, *rest))
    return second._replace(rule=rule, message=message, related=related, weight=weight, details=details)
