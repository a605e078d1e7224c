"""The second look for findings that stand only if another spelling occurs, which never trips a trigger."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from ..engine import KEY_MARK, Engine, finding
from ..formats.base import Piece, Segment
from ..model import Context, Entry, Fault, Finding, Location, Rule
from ..prefilter import Scanner, Spelling
from ..unicode.classes import MOST_LITERALS, SPACED_WORD, any_of_literals, compiled, literally, not_before
from ..unicode.display import contrast, quoted
from .scan import FileResult
from .settings import Settings
from .tasks import Examiner, Message

#: With this few, building a scanner without the twins already seen is worth its while.
_FEW_TWINS = 16


def _words_of(text: str) -> list[str]:
    pairs = compiled(r"\p{Han}{2}").findall(text, overlapped=True)
    return compiled(rf"{SPACED_WORD}|\p{{Han}}").findall(text) + pairs


@lru_cache(maxsize=32)
def _scanner(twins: frozenset[str], spelling: Spelling) -> Scanner:
    return Scanner([_trigger(twins)] if twins else [], spelling)


def _trigger(twins: Iterable[str]) -> str:
    texts = {twin.partition(KEY_MARK)[2] or twin for twin in twins}
    # Without an end, `Beca` would hit every `Because`.
    words = {text for text in texts if text.isascii() and text.isalpha()} if len(texts) <= MOST_LITERALS else set()
    whole = [f"(?:{'|'.join(map(literally, sorted(words)))}){not_before('A-Za-z')}"] if words else []
    return "|".join(whole + ([any_of_literals(texts - words)] if texts - words else []))


class _TwinEngine(Engine):
    """Reports, as its message, the first occurrence of each twin since `unseen` was reset."""

    def __init__(self, twins: frozenset[str], keys: tuple[str, ...]) -> None:
        super().__init__([Rule("twin", "", "", "", _trigger(twins), self._check)], keys=keys)
        self._twins = twins
        self.unseen = set(twins)

    def scanner(self, spelling: Spelling) -> Scanner:
        return _scanner(frozenset(self.unseen) if len(self._twins) <= _FEW_TWINS else self._twins, spelling)

    def _check(self, line: str, context: Context) -> Iterator[Fault]:
        seen = self.unseen.intersection(_words_of(line))
        return iter(sorted(Fault(line.index(word), line.index(word), word) for word in seen))

    def findings(self, segment: Segment, path: str) -> Iterator[Finding]:
        faults = [fault for _, fault in self.faults(segment.text, segment.context)]
        if key := self.key_of(segment):
            faults.insert(0, Fault(0, 0, key + KEY_MARK + segment.text))
        for fault in faults:
            if fault.message in self.unseen:
                self.unseen.remove(fault.message)
                yield finding("twin", fault, segment, path)


_twin_engine = lru_cache(maxsize=1)(_TwinEngine)


class _TwinSearch(Examiner):
    label = "Comparing spellings"
    first_pass = False

    def __init__(self, settings: Settings, twins: frozenset[str]) -> None:
        super().__init__(settings)
        self._twins = twins

    def engine(self, path: str) -> _TwinEngine:
        return _twin_engine(self._twins, self.settings.key)

    def read_entries(self, entries: Sequence[Entry]) -> Iterator[Message]:
        for entry in entries:
            self.engine("").unseen = set(self._twins)
            yield from super().read_entries([entry])

    def read_pieces(self, pieces: Sequence[Piece]) -> Iterator[Message]:
        for piece in pieces:
            self.engine("").unseen = set(self._twins)
            yield from super().read_pieces([piece])


class _Group:
    """The spellings of one word or value."""

    def __init__(self) -> None:
        self.first: dict[str, Location] = {}
        self.counts: Counter[str] = Counter()
        #: The spelling that the others should have.
        self.right: str | None = None


class Twins:
    def __init__(self, across_files: bool = False) -> None:
        self._across_files = across_files
        self._groups: dict[tuple[str, str], _Group] = {}

    def _key(self, path: str, twin: str) -> tuple[str, str]:
        return "" if self._across_files else path, twin

    def suspect(self, twin: str, text: str, location: Location, count: int = 1) -> None:
        group = self._groups.setdefault(self._key(location.path, twin), _Group())
        group.first.setdefault(text, location)
        group.counts[text] += count

    def sighted(self, twin: str, location: Location) -> None:
        if (group := self._groups.get(self._key(location.path, twin))) and group.right is None:
            group.right = twin.partition(KEY_MARK)[2] or twin
            group.first.setdefault(group.right, location)

    def search(
        self,
        results: dict[str, FileResult],
        everything: Sequence[Entry],
        settings: Settings,
        scan: Callable[[Examiner, Iterable[Entry]], dict[str, FileResult]],
    ) -> None:
        for _, result in sorted(results.items()):
            for (twin, text), (location, count) in result.suspects.items():
                self.suspect(twin, text, location, count)
        search = _TwinSearch(settings, frozenset(twin for _, twin in self._groups))
        entries = everything if self._across_files else [r.source for r in results.values() if r.suspects]
        for _, result in sorted(scan(search, entries).items()):
            for sighting in result.findings():
                self.sighted(sighting.message, sighting.location)

    def confirmed(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Drop the findings whose twin never came."""
        last = colliding = None
        for found in findings:
            if found.twin:
                group = self._groups[self._key(found.path, found.twin)]
                if group.right is None:
                    group.right = group.counts.most_common(1)[0][0]
                # One spot may wait for either of two twins.
                if found.text == group.right or found[:7] == last:
                    continue
                last = found[:7]
                others = sorted(group.first.keys() - {found.text}, key=lambda text: (text != group.right, text))
                found = found._replace(related=tuple(group.first[text] for text in others[:10]))
                if found.rule == "key-collision":
                    colliding = found.record, found.field
                    likeness = f"looks like {quoted(group.right)}: {contrast(found.text, group.right)}"
                    found = found._replace(message=f"the value {quoted(found.text)} {likeness}")
            if found.edit and colliding == (found.record, found.field):
                found = found._replace(replacement=None, safe=False, edit=None)  # It would merge two keys.
            yield found


def confirmed_in(text: str, findings: list[Finding]) -> Iterator[Finding]:
    """The same for one string in memory."""
    twins = Twins()
    wanted = {found.twin for found in findings if found.twin}
    for found in findings:
        if found.twin:
            twins.suspect(found.twin, found.text, found.location)
    for number, line in enumerate(text.split("\n") if wanted else (), 1):
        for twin in wanted.intersection(_words_of(line)):
            twins.sighted(twin, Location(findings[0].path, number))
    return twins.confirmed(findings)
