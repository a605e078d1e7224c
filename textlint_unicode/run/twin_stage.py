"""Brings together the findings that wait for a twin and the twins, with no process holding them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from ..model import Entry
from .executors import Executor
from .scan import FileResult
from .scratch import Scratch
from .settings import Settings
from .shuffle import Shuffle, rows_in
from .tasks import Examiner
from .twin_search import Clues, TwinSearch
from .twins import Group, Key, Occurrence, Twins, groups_among, spelling_of

#: How many different spellings are added up before they go to their partitions.
_MOST_TALLIED = 50_000
_BYTES_WORTH_WORKERS = 1 << 23

Scan = Callable[[Examiner, Iterable[Entry]], dict[str, FileResult]]


def _suspects(results: Iterable[FileResult], across_files: bool, clues: Clues) -> Iterator[Occurrence]:
    """Each also leaves a clue to its twin."""
    for result in results:
        path = result.source.path
        for tally in result.suspects(_MOST_TALLIED):
            for (twin, text), (count, line, record, field) in tally.items():
                clues.add(twin, text)
                yield ("" if across_files else path, twin), text, count, (path, line, record, field)


def _sightings(results: dict[str, FileResult], across_files: bool) -> Iterator[Occurrence]:
    for path, result in sorted(results.items()):
        for found in result.findings():
            twin = found.message
            yield (
                ("" if across_files else path, twin),
                spelling_of(twin),
                0,
                (path, found.line, found.record, found.field),
            )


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
    shuffle, clues = Shuffle(scratch), Clues()
    shuffle.add_rows(_suspects(waiting, across_files, clues))
    if clues:
        entries = everything if across_files else [result.source for result in waiting]
        shuffle.add_rows(_sightings(scan(TwinSearch(settings, clues), entries), across_files))
    groups = executor.map(_groups_in, shuffle.partitions(), shuffle.size > _BYTES_WORTH_WORKERS)
    return Twins(dict(chain.from_iterable(groups)), across_files)
