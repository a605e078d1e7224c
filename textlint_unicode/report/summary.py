"""Counts findings as they pass, and says what the run came to."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from ..model import Finding
from ..run.ledger import Ledger
from ..run.settings import Settings
from ..unicode.display import counted, visible
from .terminal import Style


class Summary:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings = settings
        self.ledger = ledger
        #: By path, rule, and whether the fix is safe (None without a fix).
        self.counts: Counter[tuple[str, str, bool | None]] = Counter()

    def counting(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        counts = self.counts
        for finding in findings:
            counts[finding.path, finding.rule, None if finding.replacement is None else finding.safe] += 1
            yield finding

    def is_warning(self, path: str, rule: str) -> bool:
        return rule in self.settings.for_path(path).warn

    def exit_status(self) -> int:
        if self.ledger.errors:
            return 2
        failing = any(not self.is_warning(path, rule) for path, rule, _ in self.counts)
        return int(bool(failing or self.ledger.changed) and not self.settings.exit_zero)

    def write_statistics(self, stream: TextIO) -> None:
        by_rule: Counter[str] = Counter()
        for (_, rule, _), count in self.counts.items():
            by_rule[rule] += count
        for rule, count in by_rule.most_common():
            files = len({path for path, name, _ in self.counts if name == rule})
            safe = sum(n for (_, name, is_safe), n in self.counts.items() if name == rule and is_safe)
            stream.write(f"{count:>8}  {rule:<24} in {counted(files, 'file')}, {safe:,} with a safe fix\n")

    def write(self, stream: TextIO) -> None:
        style, ledger = Style(stream), self.ledger
        for error in dict.fromkeys(ledger.errors):
            stream.write(f"{style('error', 'red')}: {visible(error)}\n")
        if ledger.changed:
            verb = "Would apply" if self.settings.diff else "Applied"
            fixes = f"{ledger.fixes:,} {'fix' if ledger.fixes == 1 else 'fixes'}"
            stream.write(style(f"{verb} {fixes} in {counted(len(set(ledger.changed)), 'file')}.\n", "green"))
        stream.write(f"{self._headline(style)} {self._coverage()}\n")
        safe, unsafe = (sum(n for key, n in self.counts.items() if key[2] is kind) for kind in (True, False))
        offers = [f"{safe:,} with --fix"] * bool(safe)
        offers += [f"{unsafe:,}{' more' * bool(safe)} with --fix --unsafe-fixes"] * bool(unsafe)
        if offers:
            stream.write(f"Fixable: {', '.join(offers)}.\n")

    def _headline(self, style: Style) -> str:
        total = self.counts.total()
        if not total:
            return style("No findings remain." if self.ledger.changed else "No findings.", "green")
        warnings = sum(n for (path, rule, _), n in self.counts.items() if self.is_warning(path, rule))
        files = counted(len({path for path, _, _ in self.counts}), "file")
        aside = f" ({counted(warnings, 'warning')})" if warnings else ""
        return style(f"{counted(total, 'finding')}{aside} in {files}.", "bold")

    def _coverage(self) -> str:
        skipped = ", ".join(f"{count:,} {kind}" for kind, count in sorted(self.ledger.skipped.items()))
        return f"Checked {counted(self.ledger.checked, 'file')}{f'; skipped: {skipped}' if skipped else ''}."
