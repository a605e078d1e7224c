"""Recognises the events of streamed responses. A delta may end between a letter and its mark."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from .shapes import ARGUMENT, RESPONSE, Part, Steps, all_strings, parts_of


class Event(NamedTuple):
    """One record of a stream."""

    #: Each delta with the key of the text that it continues.
    deltas: list[tuple[Hashable, Part]]
    #: Whole texts that say again what deltas have said.
    copies: list[Part]
    ends_stream: bool = False


def event_of(record: Any, in_stream: bool) -> Event | None:
    if not isinstance(record, dict):
        return None
    kind, choices = str(record.get("type")), _objects(record.get("choices"))
    if any("delta" in choice for _, choice in choices) or record.get("object") == "chat.completion.chunk":
        return Event(list(_openai_deltas(record)), [])
    if kind.startswith("response.") and (in_stream or kind != "response.completed"):
        if kind.endswith(".delta"):
            is_text = ("text" in kind and "reasoning" not in kind) or "refusal" in kind
            key = str((record.get("item_id"), record.get("content_index")))
            is_call = "_call_" in kind
            return Event(_delta(key, record, (), "delta", is_call) if is_text or is_call else [], [])
        return Event([], list(all_strings(record, (), RESPONSE)), kind == "response.completed")
    if kind in ("message_start", "message_delta", "message_stop", "ping") or kind.startswith("content_block_"):
        delta, key = record.get("delta"), str(record.get("index"))
        deltas = _delta(key, delta, ("delta",), "text") + _delta(key, delta, ("delta",), "partial_json", True)
        return Event(deltas, [], kind == "message_stop")
    candidates = _objects(record.get("candidates"))
    finished = any("finishReason" in item or "finish_reason" in item for _, item in candidates)
    if candidates and "contents" not in record and (in_stream or not finished):
        # Gemini sends text in pieces, and each call whole.
        parts = parts_of(record)
        return Event([(part.steps[1] if part.kind == RESPONSE else object(), part) for part in parts], [], finished)
    return None


def _objects(value: Any) -> list[tuple[int, dict[str, Any]]]:
    return [(n, item) for n, item in enumerate(value) if isinstance(item, dict)] if isinstance(value, list) else []


def _delta(key: Hashable, holder: Any, steps: Steps, name: str, is_call: bool = False) -> list[tuple[Hashable, Part]]:
    text = holder.get(name) if isinstance(holder, dict) else None
    return (
        [(key, Part(ARGUMENT if is_call else RESPONSE, (*steps, name), text))] if text and isinstance(text, str) else []
    )


def _openai_deltas(record: dict[str, Any]) -> Iterator[tuple[Hashable, Part]]:
    for position, choice in _objects(record.get("choices")):
        delta, steps = choice.get("delta"), ("choices", position, "delta")
        key = str((record.get("id"), choice.get("index")))
        yield from _delta(key, delta, steps, "content")
        for number, call in _objects(delta.get("tool_calls") if isinstance(delta, dict) else None):
            at = (*steps, "tool_calls", number, "function")
            yield from _delta((key, str(call.get("index"))), call.get("function"), at, "arguments", True)
