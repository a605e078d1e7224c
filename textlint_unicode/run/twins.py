"""The second look for findings that stand only if another spelling occurs: it never trips a trigger."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from ..engine import Engine
from ..formats.base import Piece, Source
from ..model import Context, Fault, Finding, Location, Rule
from ..unicode.classes import SPACED_WORD, compiled, literally
from .scan import FileResult
from .settings import Settings
from .tasks import Examiner, Message

#: With more literals than this, building the scanner takes longer than a coarser one loses.
_MOST_LITERALS = 500


def _words_of(text: str) -> list[str]:
    pairs = compiled(r"\p{Han}{2}").findall(text, overlapped=True)
    return compiled(rf"{SPACED_WORD}|\p{{Han}}").findall(text) + pairs


class _TwinEngine(Engine):
    """Reports the first occurrence of each word since `seen` was cleared."""

    def __init__(self, words: frozenset[str]) -> None:
        self._words = words
        self.seen: set[str] = set()
        prefixes = ({word[:length] for word in words} for length in (16, 4, 2))
        literals = next((p for p in prefixes if len(p) <= _MOST_LITERALS), {word[0] for word in words})
        super().__init__([Rule("twin", "", "", "", "|".join(map(literally, sorted(literals))), self._check)])

    def _check(self, line: str, context: Context) -> Iterator[Fault]:
        for word in sorted(self._words.intersection(_words_of(line)) - self.seen):
            self.seen.add(word)
            yield Fault(line.index(word), line.index(word), word)

    def faults(self, text: str, context: Context) -> Iterator[tuple[str, Fault]]:
        return iter(sorted(super().faults(text, context), key=lambda entry: entry[1].start))


_twin_engine = lru_cache(maxsize=1)(_TwinEngine)


class TwinSearch(Examiner):
    def __init__(self, settings: Settings, words: frozenset[str]) -> None:
        super().__init__(settings)
        self._words = words

    def engine(self, path: str) -> _TwinEngine:
        return _twin_engine(self._words)

    def read_pieces(self, pieces: Sequence[Piece]) -> Iterator[Message]:
        for piece in pieces:
            self.engine(piece.source.path).seen.clear()
            yield from super().read_pieces([piece])


#: By path and twin: where each spelling of the word first stands.
Spellings = dict[tuple[str, str], dict[str, Location]]


def find_spellings(
    results: dict[str, FileResult],
    settings: Settings,
    scan: Callable[[Examiner, Iterable[Source]], dict[str, FileResult]],
) -> Spellings:
    spellings = {
        (path, twin): dict(found)
        for path, result in results.items()
        for twin, found in result.suspects.items()
    }
    if spellings:
        search = TwinSearch(settings, frozenset(twin for _, twin in spellings))
        for path, result in scan(search, [r.source for r in results.values() if r.suspects]).items():
            for sighting in result.findings():
                if (key := (path, sighting.message)) in spellings:
                    spellings[key].setdefault(sighting.message, sighting.location)
    return spellings


def confirmed(findings: Iterable[Finding], spellings: Spellings) -> Iterator[Finding]:
    """Drop the findings whose twin never came."""
    last = None
    for finding in findings:
        if finding.twin:
            others = tuple(
                at for text, at in spellings[finding.path, finding.twin].items() if text != finding.text
            )
            # One spot may wait for either of two twins.
            if not others or finding[:7] == last:
                continue
            finding, last = finding._replace(related=others), finding[:7]
        yield finding


def confirmed_in(text: str, findings: list[Finding]) -> Iterator[Finding]:
    """The same for one string in memory."""
    spellings: Spellings = {}
    for finding in findings:
        if finding.twin:
            spellings.setdefault((finding.path, finding.twin), {}).setdefault(finding.text, finding.location)
    if spellings:
        path, twins = findings[0].path, {twin for _, twin in spellings}
        for number, line in enumerate(text.split("\n"), 1):
            for twin in twins.intersection(_words_of(line)):
                spellings[path, twin].setdefault(twin, Location(path, number))
    return confirmed(findings, spellings)
