"""A run of `check`: scan, take a second look where needed, and give the findings that stand."""

from collections.abc import Iterable, Iterator
from itertools import chain
from types import TracebackType
from typing import TYPE_CHECKING

from ..model import Entry, Finding, Source
from .executors import Executor
from .ledger import Ledger
from .names import Names
from .scan import FileResult, Progress, Scan, no_progress
from .scratch import Scratch
from .settings import Settings
from .tasks import Examiner

if TYPE_CHECKING:
    from .twins import Twins


class Check:
    def __init__(self, settings: Settings, progress: Progress = no_progress) -> None:
        self.settings = settings
        self.ledger = Ledger()
        self.scratch = Scratch()
        self.examiner = Examiner(settings)
        self.results: dict[str, FileResult] = {}
        self.name_findings: dict[str, list[Finding]] = {}
        #: Old and new paths of what a fix renamed, innermost first.
        self.renamed: dict[str, str] = {}
        self._executor = Executor(settings.jobs, self.scratch)
        self._names = Names(settings)
        self._progress = progress
        self._drafted: dict[str, Source] = {}
        self._twins: Twins | None = None
        #: Everything that the run was given, where a later step needs all of it.
        self.entries: list[Entry] = []

    def __enter__(self) -> "Check":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        try:
            self._executor.close()
        finally:
            self.scratch.close()

    def run(self, entries: Iterable[Entry]) -> None:
        entries = self._names.note(entries)
        if self.settings.across_files or self.settings.output:
            entries = self.entries = list(entries)
        if self.settings.across_files:
            self.examiner.settings = self.settings._replace(file_names=self._names.unusual_names())
        self.results = self._scan(self.examiner, entries, self.ledger)
        self._compare()
        self.name_findings = self._names.findings()

    def recheck(self, sources: list[Source]) -> None:
        """Replace the results of these files."""
        for source in sources:
            self.results.pop(source.path, None)
            self._drafted[source.path] = source
        ledger = Ledger()
        self.results |= self._scan(self.examiner, sources, ledger)
        self.ledger.errors += ledger.errors
        self._compare()

    def _scan(
        self, examiner: Examiner, entries: Iterable[Entry], ledger: Ledger | None = None
    ) -> dict[str, FileResult]:
        return Scan(examiner, self._executor, self.scratch, ledger or Ledger()).run(entries, self._progress)

    def _compare(self) -> None:
        if any(result.suspects for result in self.results.values()):
            from .twins import Twins

            current = [self._drafted.get(e if isinstance(e, str) else e.path, e) for e in self.entries]
            self._twins = Twins(self.settings.across_files)
            self._twins.search(self.results, current, self.settings, self._scan)

    def findings(self) -> Iterator[Finding]:
        """In path and position order."""
        for path in sorted(self.results.keys() | self.name_findings.keys()):
            findings = chain(self.name_findings.get(path, ()), self.content_findings(path))
            current = self._current(path)
            yield from (
                findings if current == path else (finding._replace(path=current) for finding in findings)
            )

    def _current(self, path: str) -> str:
        for old, new in self.renamed.items():
            if path == old or path.startswith(old + "/"):
                path = new + path[len(old) :]
        return path

    def content_findings(self, path: str) -> Iterator[Finding]:
        result = self.results.get(path)
        if result is None:
            return
        ignored, findings = result.ignored, result.findings()
        for finding in self._twins.confirmed(findings) if self._twins and result.suspects else findings:
            if ignored:
                directives = ignored.get(None, []) + ignored.get(finding.line, [])
                if any(finding.rule in rules for rules in directives):
                    continue
            if finding.safe and finding.text and self._names.is_in_file_name(finding):
                finding = finding.with_unsafe_fix("a file has exactly this name")
            yield finding
