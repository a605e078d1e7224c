"""Brings together the findings that wait for a twin and the twins, with no process holding them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ..model import Entry
from .executors import Executor
from .scan import FileResult
from .scratch import Scratch
from .settings import Settings
from .shuffle import RowShuffle, rows_in
from .tasks import Examiner
from .twin_search import Clues, TwinSearch
from .twins import Group, Key, Occurrence, Twins, groups_among, spelling_of

#: How many different spellings are added up before they go to their partitions.
_MOST_TALLIED = 50_000

Scan = Callable[[Examiner, Iterable[Entry]], dict[str, FileResult]]


def _suspects(results: Iterable[FileResult], across_files: bool) -> Iterator[Occurrence]:
    for result in results:
        path = result.source.path
        scope = "" if across_files else path
        for tally in result.suspects(_MOST_TALLIED):
            for (twin, text), (count, line, record, field) in tally.items():
                yield (scope, twin), text, count, (path, line, record, field)


def _groups_in(partition: bytes) -> Iterator[list[tuple[Key, Group]]]:
    yield list(groups_among(rows_in(partition)))


def find_twins(
    results: dict[str, FileResult],
    everything: Sequence[Entry],
    settings: Settings,
    scan: Scan,
    executor: Executor,
    scratch: Scratch,
) -> Twins:
    across_files = settings.across_files
    waiting = [result for _, result in sorted(results.items()) if result.has_suspects]
    shuffle, clues = RowShuffle(scratch), Clues()
    for occurrence in _suspects(waiting, across_files):
        shuffle.add_row(occurrence)
        clues.add(occurrence[0][1], occurrence[1])
    if clues:
        entries = everything if across_files else [result.source for result in waiting]
        for path, result in sorted(scan(TwinSearch(settings, clues), entries).items()):
            for sighting in result.findings():
                twin = sighting.message
                shuffle.add_row((("" if across_files else path, twin), spelling_of(twin), 0, tuple(sighting.location)))
    groups = {key: group for found in shuffle.map(_groups_in, executor) for key, group in found}
    return Twins(groups, across_files)
