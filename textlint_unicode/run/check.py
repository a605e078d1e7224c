"""A run of `check`: scan, take a second look where needed, and give the findings that stand."""

from collections.abc import Iterable, Iterator
from itertools import chain
from types import TracebackType

from ..formats.base import Entry, Source
from ..model import Finding
from .executors import Executor
from .ledger import Ledger
from .names import Names
from .scan import FileResult, Scan
from .scratch import Scratch
from .settings import Settings
from .tasks import Examiner
from .twins import Spellings, confirmed, find_spellings


class Check:
    def __init__(self, settings: Settings) -> None:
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
        self._spellings: Spellings = {}

    def __enter__(self) -> "Check":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        try:
            self._executor.close()
        finally:
            self.scratch.close()

    def run(self, entries: Iterable[Entry]) -> None:
        self._absorb(self._scan(self.examiner, self._names.note(entries), self.ledger))
        self.name_findings = self._names.findings()

    def recheck(self, sources: list[Source]) -> None:
        """Replace the results of these files."""
        for source in sources:
            self.results.pop(source.path, None)
        ledger = Ledger()
        self._absorb(self._scan(self.examiner, sources, ledger))
        self.ledger.errors += ledger.errors

    def _scan(
        self, examiner: Examiner, entries: Iterable[Entry], ledger: Ledger | None = None
    ) -> dict[str, FileResult]:
        return Scan(examiner, self._executor, self.scratch, ledger or Ledger()).run(entries)

    def _absorb(self, results: dict[str, FileResult]) -> None:
        self.results |= results
        self._spellings |= find_spellings(results, self.settings, self._scan)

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
        for finding in confirmed(findings, self._spellings) if result.suspects else findings:
            if ignored:
                directives = ignored.get(None, []) + ignored.get(finding.line, [])
                if any(not rules or finding.rule in rules for rules in directives):
                    continue
            if finding.safe and finding.text and self._names.is_in_file_name(finding):
                finding = finding.with_unsafe_fix("a file has exactly this name")
            yield finding
