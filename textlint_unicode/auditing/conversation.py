"""Takes the records of a log in order, and pairs each response with what came before it."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..formats.base import Record, Segment
from ..formats.fields import field_name, matcher
from ..model import Finding, Location
from .judge import Judge, Place, show
from .segments import Joined, segment_at
from .shapes import (
    ARGUMENT,
    CONTEXT,
    NEW_CONVERSATION,
    RESPONSE,
    Part,
    Steps,
    all_strings,
    arguments,
    ids_of,
    model_of,
    parts_of,
)
from .shown import Shown
from .streams import Event, event_of

#: The texts of one prompt, in order, each with its place. The flag marks a later turn of MT-bench.
Prompt = list[tuple[str, Location, bool]]
#: By the name and value of an id field.
Prompts = Mapping[tuple[str, str], Prompt]


_THREAD_FIELDS = ("custom_id", "session_id", "sessionId", "conversation_id", "thread_id", "request_id")
_MOST_THREADS = 50_000
_TURN_FIELDS = frozenset({"role", "from", "call_id", "message", "content"})


def _is_request(value: Any) -> bool:
    """It starts a conversation, while one turn of a transcript goes on from the records before it."""
    return not isinstance(value, dict) or _TURN_FIELDS.isdisjoint(value) or "messages" in value


class Fields(NamedTuple):
    """`--prompt-field` and `--response-field`."""

    prompt: tuple[str, ...] = ()
    response: tuple[str, ...] = ()

    def parts(self, value: Any) -> list[Part]:
        if not (self.prompt or self.response):
            return list(parts_of(value)) or list(_wrapped(value))
        known = list(parts_of(value))
        shown = list(_chosen(value, self.prompt, CONTEXT)) if self.prompt else [p for p in known if p.kind <= CONTEXT]
        said = (
            list(_chosen(value, self.response, RESPONSE)) if self.response else [p for p in known if p.kind > CONTEXT]
        )
        return [part for part in shown if part.steps not in {other.steps for other in said}] + said


def _chosen(value: Any, patterns: tuple[str, ...], kind: int) -> Iterator[Part]:
    for part in all_strings(value, (), kind):
        field = field_name(part.steps) or ""
        if any(matcher(pattern)(field) for pattern in patterns):
            yield from parts_of(part.text, part.steps, kind)


def _wrapped(value: Any) -> Iterator[Part]:
    """A document such as {"data": [...]} holds a conversation in each item."""
    for key, items in value.items() if isinstance(value, dict) else ():
        for index, item in enumerate(items) if isinstance(items, list) else ():
            if isinstance(item, dict) and (parts := list(parts_of(item, (key, index)))):
                yield from [Part(NEW_CONVERSATION, (), model_of(item) or ""), *parts]


def location_of(path: str, record: Record, steps: Steps) -> Location:
    return Location(path, record.line, record.number, field_name(steps))


def prompt_of(path: str, record: Record, parts: Sequence[Part]) -> Prompt:
    shown = [part for part in parts if part.kind <= CONTEXT]
    return [(part.text, location_of(path, record, part.steps), _turn(part.steps) > 0) for part in shown]


def _turn(steps: Steps) -> int:
    index = steps[steps.index("turns") + 1] if "turns" in steps[:-1] else 0
    return index if isinstance(index, int) else 0


class Conversations:
    def __init__(self, path: str, judge: Judge, fields: Fields, prompts: Prompts | None, default_model: str) -> None:
        self._path = path
        self._judge = judge
        self._fields = fields
        self._prompts = prompts
        self._shown: Shown[Place] = Shown()
        #: The contexts of requests and sessions whose records take turns in the log.
        self._threads: dict[str, Shown[Place]] = {}
        self._waiting_turns: Prompt = []
        self._default_model = self._model = default_model
        self._deltas: dict[Hashable, list[tuple[Record, Part]]] = {}
        self._copies: list[tuple[Record, Part]] = []
        #: By model: "responses", "changed" for those with any re-encoding, and each kind of change.
        self.counts: Counter[tuple[str, str]] = Counter()
        self.notes: list[tuple[int | None, str]] = []
        self.paired = False
        self.fields_seen: set[str] = set()

    def fix_context(self, prompt: Prompt) -> None:
        """Use this as the context of responses that bring none."""
        self._shown = Shown()
        self._waiting_turns = [entry for entry in prompt if entry[2]]
        for text, location, _ in (entry for entry in prompt if not entry[2]):
            show(self._shown, text, partial(Location, *location))

    def read(self, record: Record, parts: Sequence[Part] | None = None) -> Iterator[Finding]:
        if parts is None and not self._fields.response and (event := event_of(record.value, bool(self._deltas))):
            yield from self._read_event(record, event)
            return
        yield from self.finish()
        parts = self._fields.parts(record.value) if parts is None else parts
        if not parts:
            if len(self.fields_seen) < 50:
                self.fields_seen.update(map(str, record.value) if isinstance(record.value, dict) else ())
            self.notes.append((record.line, f"{_named(record)} holds no prompt or response that is recognised"))
            return
        self._choose_context(record, parts)
        self._model = model_of(record.value) or (self._default_model if _is_request(record.value) else self._model)
        found: list[Finding] = []
        # The parts of one reply stand side by side, or under one choice.
        reply: object = None
        for part in parts:
            if part.kind > CONTEXT and part.kind != NEW_CONVERSATION:
                if reply != (reply := _reply_of(part.steps)):
                    yield from self._count(found, record)
                    found = []
                    self._start_reply(record, part)
                found += self._judge.findings(
                    part, self._shown, self._path, partial(segment_at, part.steps, record.segment)
                )
                continue
            yield from self._count(found, record)
            found, reply = [], None
            if part.kind == NEW_CONVERSATION:
                self._shown, self._model = Shown(), part.text or self._default_model
            else:
                show(self._shown, part.text, partial(location_of, self._path, record, part.steps))
        yield from self._count(found, record)
        if not self.paired and isinstance(record.value, dict) and len(self.fields_seen) < 50:
            self.fields_seen.update(map(str, record.value))

    def _choose_context(self, record: Record, parts: Sequence[Part]) -> None:
        value = record.value if isinstance(record.value, dict) else {}
        key = next((str(value[name]) for name in _THREAD_FIELDS if value.get(name) is not None), None)
        if key is not None and (key in self._threads or self._threads):
            self._shown = self._threads.pop(key) if key in self._threads else Shown()
        asks = any(part.kind == CONTEXT for part in parts)
        if asks and (self._fields.prompt or _is_request(record.value)) and not value.get("previous_response_id"):
            self.fix_context([])
        elif self._prompts is not None and not asks and "role" not in value:
            self._join(record)
        if key is not None and self._prompts is None:
            self._threads[key] = self._shown
            if len(self._threads) > _MOST_THREADS:
                del self._threads[next(iter(self._threads))]
            if "custom_id" in value and any(part.kind > CONTEXT for part in parts):
                del self._threads[key]

    def _join(self, record: Record) -> None:
        assert self._prompts is not None
        ids = ids_of(record.value)
        # The id may have another name in the other file.
        keys = [*ids, *(("", value) for _, value in ids)]
        self.fix_context(next((self._prompts[key] for key in keys if key in self._prompts), []))

    def _start_reply(self, record: Record, part: Part) -> None:
        if _turn(part.steps) and self._waiting_turns:
            text, location, _ = self._waiting_turns.pop(0)
            show(self._shown, text, partial(Location, *location))
        self.counts[self._model, "responses"] += 1
        self.paired = self.paired or bool(self._shown.passages)
        if not self._shown.passages:
            self.notes.append((record.line, f"the response in {_named(record)} is unpaired: it has no prompt"))

    def _count(self, findings: list[Finding], record: Record) -> Iterator[Finding]:
        kinds = {kind for found in findings for kind in (found.details or {}).get("kinds", ())}
        self.counts.update((self._model, kind) for kind in [*kinds, *["changed"] * bool(kinds)])
        return (found._replace(details=(found.details or {}) | {"model": self._model}) for found in findings)

    def _read_event(self, record: Record, event: Event) -> Iterator[Finding]:
        if not self._deltas and self._prompts is not None and ids_of(record.value):
            self._join(record)
        self._model = model_of(record.value) or self._model
        for key, part in event.deltas:
            self._deltas.setdefault(key, []).append((record, part))
        self._copies += [(record, part) for part in event.copies]
        if event.ends_stream:
            yield from self.finish()

    def finish(self) -> Iterator[Finding]:
        """Judge what the open stream has said."""
        streams, copies, self._deltas, self._copies = self._deltas, self._copies, {}, []
        if streams:
            first_record, first_part = next(iter(streams.values()))[0]
            self._start_reply(first_record, first_part)
            found = [found for deltas in streams.values() for found in self._streamed(deltas, copies)]
            yield from self._count(sorted(found, key=Finding.order), first_record)

    def _streamed(self, deltas: list[tuple[Record, Part]], copies: list[tuple[Record, Part]]) -> Iterator[Finding]:
        texts = [part.text for _, part in deltas]
        text, kind, signed = "".join(texts), deltas[0][1].kind, any(part.signed for _, part in deltas)

        def delta(index: int) -> Segment:
            return segment_at(deltas[index][1].steps, deltas[index][0].segment)

        def locate(steps: Steps) -> Segment:
            joined = Joined(texts, delta, [record.segment(part.steps) for record, part in copies if part.text == text])
            return segment_at(steps, lambda _: joined)

        for part in arguments(text, (), signed) if kind == ARGUMENT else parts_of(text, (), RESPONSE, signed):
            yield from self._judge.findings(part, self._shown, self._path, partial(locate, part.steps))


def _reply_of(steps: Steps) -> Steps:
    """The steps down to the message or choice that a part belongs to."""
    lists = (
        "messages",
        "conversations",
        "conversation",
        "contents",
        "choices",
        "candidates",
        "turns",
        "history",
    )
    depth = max((index + 2 for index, step in enumerate(steps[:6]) if step in lists), default=0)
    return steps[:depth]


def _named(record: Record) -> str:
    ids = ids_of(record.value)
    return f"record {ids[0][0]}={ids[0][1]}" if ids else "this record"
