"""The pass of `audit`, as it runs in workers."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from .. import formats
from ..auditing.contexts import Prompt, Prompts, prompt_of
from ..auditing.fields import Fields
from ..auditing.history import Reply
from ..auditing.judge import Judge
from ..auditing.log import Log
from ..auditing.shapes import CONTEXT, all_strings, ids_of
from ..formats.base import Document, Note, NotText, Piece, Record
from ..formats.json_document import open_document as open_json
from ..formats.text import TextDocument
from ..model import Error, Location, Source
from .ledger import reason
from .settings import Settings
from .tasks import Examiner, NoShortcut, Report, Unread, pack

_RECORDS_PER_REPORT = 1000
#: An audit reads more slowly than a check, so with larger pieces one worker would finish long after the others.
_PIECE_SIZE = 1 << 21


class Tally(NamedTuple):
    replies: list[Reply]
    fields_seen: set[str]
    paired: bool
    #: It starts its log, which may be read a second time.
    is_first: bool


def _open(source: Source, settings: Settings, as_log: bool) -> Document:
    context = settings.for_path(source.path).context._replace(whole_records=True, first_pass=False)
    if formats.is_dataset(source.path):
        return formats.open_document(source, context)
    text = TextDocument(source, context)
    # Logs have all sorts of names, and so has standard input.
    head = text.head[text.start :].lstrip()
    return open_json(source, context) if head.startswith((b"data:", b"event:")) or (as_log and head) else text


class _Records:
    """Those of a piece, with lines and numbers counted from its start. The totals grow as they are read."""

    def __init__(self, document: Document, piece: Piece) -> None:
        self._blocks = document.blocks(piece, None)
        self.lines = self.count = 0
        self.notes: list[Note] = []

    def __iter__(self) -> Iterator[Record]:
        for block in self._blocks:
            for record in block.parsed():
                record.move(self.lines, self.count)
                yield record
            self.notes += [Note(line + self.lines, text) for line, text in block.notes]
            self.lines += block.lines
            self.count += block.records


@contextmanager
def _nesting_limited(what: str = "a record") -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise Error(f"{what} is nested too deeply") from None


def _whole_file(path: str, settings: Settings, as_log: bool) -> Iterator[Record]:
    source = Source(path, path)
    try:
        records = _Records(_open(source, settings, as_log), Piece(source))
        yield from records
    except NotText:
        raise Error(f"{path}: it is not UTF-8 text") from None
    except (Error, OSError) as error:
        raise Error(f"{path}: {reason(error)}") from error
    if records.notes:
        raise Error(f"{path}:{records.notes[0].line}: {records.notes[0].message}")


@lru_cache(maxsize=1)
@_nesting_limited("a prompt")
def load_prompts(settings: Settings) -> Prompts | None:
    if settings.prompts is None:
        return None
    prompts: dict[tuple[str, str], Prompt] = {}
    fields = Fields(settings.prompt_field)
    for record in _whole_file(settings.prompts, settings, as_log=True):
        prompt = prompt_of(settings.prompts, record, fields.parts(record.value))
        for name, value in ids_of(record.value)[: bool(prompt)]:
            if prompts.get((name, value), prompt)[0][0] != prompt[0][0]:
                raise Error(f"{settings.prompts}: two prompts have the {name} {value}")
            prompts[name, value] = prompts["", value] = prompt
    if not prompts:
        raise Error(f"{settings.prompts}: no record has both an id and a prompt; name the field with --prompt-field")
    return prompts


@lru_cache(maxsize=1)
@_nesting_limited("a prompt")
def load_prompt(settings: Settings) -> Prompt:
    path = str(settings.prompt)
    return [
        (part.text, Location(path, record.line if record.number else None), False)
        for record in _whole_file(path, settings, as_log=False)
        for part in all_strings(record.value, (), CONTEXT)
    ]


class Auditor(Examiner):
    label = "Auditing"
    filtered = False

    def document(self, source: Source) -> Document:
        return _open(source, self.settings, as_log=self.settings.prompt is None)

    def shortcut(self, source: Source) -> Examiner | None:
        return _InPieces(self.settings) if self.settings.prompt is None else None

    def pieces(self, source: Source, size: int, alone: bool) -> Iterator[Piece]:
        yield Piece(source)

    def unread(self, path: str, error: Exception) -> Unread:
        if isinstance(error, NotText):
            error = Error("it is not UTF-8 text; `check` can tell and convert it")
        return super().unread(path, error)

    def piece_reports(self, piece: Piece) -> Iterator[Report]:
        with _nesting_limited():
            yield from self._audit(piece)

    def _log(self, path: str) -> Log:
        settings = self.settings
        judge = Judge(self.engine(path), settings.for_path(path).context, settings.tokenizer)
        fields = Fields(settings.prompt_field, settings.response_field)
        model = re.sub(r"(\.[A-Za-z]+\d?)+$", "", os.path.basename(path))
        prompt = load_prompt(settings) if settings.prompt else None
        return Log(path, judge, fields, load_prompts(settings), prompt, model)

    def _audit(self, piece: Piece) -> Iterator[Report]:
        path = piece.source.path
        log, is_first = self._log(path), piece.start == 0

        def report() -> Report:
            nonlocal is_first
            if piece.start and log.leans_back:
                raise NoShortcut
            findings, replies = log.take()
            tally, is_first = Tally(replies, log.fields_seen, log.paired, is_first), False
            return Report(path, pack(findings), extra=tally)

        records = _Records(self.document(piece.source), piece)
        for count, record in enumerate(records, 1):
            log.read(record)
            if count % _RECORDS_PER_REPORT == 0:
                yield report()
        if piece.end is not None and log.has_open_streams:
            raise NoShortcut
        log.finish()
        yield report()._replace(lines=records.lines, records=records.count, notes=sorted(records.notes + log.notes))


class _InPieces(Auditor):
    """Takes it that no conversation or stream runs over the end of a piece. If one does, the log is read whole."""

    def pieces(self, source: Source, size: int, alone: bool) -> Iterator[Piece]:
        size = size if source.is_remote else min(size, _PIECE_SIZE)
        with _nesting_limited():
            yield from self.document(source).pieces_cut_at(self._log(source.path).may_start_at, size, alone)
