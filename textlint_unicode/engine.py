"""Runs the rules whose triggers match a segment, and turns their faults into findings. It does no I/O."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import safety
from .formats.base import Segment
from .model import Context, Fault, Finding, Rule, unsafe_because
from .prefilter import Dispatcher, Scanner, Spelling
from .unicode.classes import Range, compiled

#: How much of the line a finding carries on each side.
EXCERPT = 60


class Allowed(NamedTuple):
    ranges: tuple[Range, ...] = ()
    words: tuple[str, ...] = ()

    def covers(self, line: str, fault: Fault) -> bool:
        for word in self.words:
            # Any occurrence inside this window holds the whole fault.
            if word in line[max(fault.end - len(word), 0) : fault.start + len(word)]:
                return True
        text = line[fault.start : fault.end]
        changed = set(compiled(r"\p{M}").findall(text) or text).difference(fault.replacement or "")
        culprits = [ord(c) for c in changed or text if not " " <= c <= "~"]
        return bool(culprits) and all(any(low <= c <= high for low, high in self.ranges) for c in culprits)


class Engine:
    def __init__(
        self, rules: Sequence[Rule], normal_form: str = "NFC", allowed: Allowed | None = None
    ) -> None:
        self.selected = frozenset(rule.name for rule in rules)
        self._rules = [rule for rule in rules if rule.check]
        self._triggers = [(normal_form == "NFD" and rule.nfd_trigger) or rule.trigger for rule in self._rules]
        self._dispatcher = Dispatcher(self._triggers)
        self._scanners: dict[Spelling, Scanner] = {}
        self._allowed = allowed if allowed and any(allowed) else None

    def scanner(self, spelling: Spelling) -> Scanner:
        if spelling not in self._scanners:
            self._scanners[spelling] = Scanner(self._triggers, spelling)
        return self._scanners[spelling]

    def triggered(self, text: str) -> list[Rule]:
        return [self._rules[index] for index in self._dispatcher.matching(text)]

    def faults(self, text: str, context: Context) -> Iterator[tuple[str, Fault]]:
        """Each fault with the name of its rule, from left to right."""
        rules = self.triggered(text)
        if not rules:
            return
        if "\n" not in text:
            yield from self._line_faults(text, rules, context)
            return
        offset = 0
        for line in text.split("\n"):
            if rules := self.triggered(line):
                for name, fault in self._line_faults(line, rules, context):
                    yield name, Fault(fault.start + offset, fault.end + offset, *fault[2:])
            offset += len(line) + 1

    def _line_faults(self, line: str, rules: list[Rule], context: Context) -> Iterator[tuple[str, Fault]]:
        def of(rule: Rule) -> Iterator[tuple[Rule, Fault]]:
            return ((rule, fault) for fault in (rule.check(line, context) if rule.check else ()))

        merged = of(rules[0]) if len(rules) == 1 else heapq.merge(*map(of, rules), key=_start)
        masked_until = -1
        for rule, fault in merged:
            if fault.end <= masked_until:
                continue
            if rule.masks:
                masked_until = fault.end
            if not (self._allowed and self._allowed.covers(line, fault)):
                yield rule.name, fault

    def findings(self, segment: Segment, path: str) -> Iterator[Finding]:
        faults = self.faults(segment.text, segment.context)
        if segment.faults:
            own = [
                (name, fault)
                for name, fault in segment.faults
                if name in self.selected and not (self._allowed and self._allowed.covers(segment.text, fault))
            ]
            faults = heapq.merge(own, faults, key=_start)
        for name, fault in faults:
            yield finding(name, fault, segment, path)


def _start(entry: tuple[object, Fault]) -> int:
    return entry[1].start


def finding(rule: str, fault: Fault, segment: Segment, path: str) -> Finding:
    text, context = segment.text, segment.context
    start, end, message, replacement, safe, twin = fault
    if replacement is not None and (not segment.fixable or safety.is_harmful(text, fault, context)):
        replacement = None
    if replacement is None:
        safe = False
    elif safe and replacement != text[start:end]:
        reason = safety.caution(text, fault, replacement, context) or segment.caution(start, end, replacement)
        if reason:
            safe, message = False, unsafe_because(message, reason)
    line, column, width, edit = segment.place(start, end, replacement)
    before = text[max(start - EXCERPT, 0) : start].rpartition("\n")[2]
    after = text[end : end + EXCERPT].partition("\n")[0].removesuffix("\r")
    return Finding(
        rule, path, line, column, segment.record, segment.field, text[start:end], message,
        replacement, safe, segment.related.get(rule, ()), before, after, width, edit, twin,
    )  # fmt: skip
