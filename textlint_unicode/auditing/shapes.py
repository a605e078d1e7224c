"""Reads the logs of LLM APIs by their shape. Only known fields are read, so opaque ones are never touched."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

#: In an address, it leads into the JSON that a string holds.
INTO = None
Steps = tuple[str | int | None, ...]
SYSTEM, CONTEXT, RESPONSE, ARGUMENT, NEW_CONVERSATION = range(5)


class Part(NamedTuple):
    kind: int
    steps: Steps
    text: str
    #: A signature covers it, so it must not change.
    signed: bool = False


_MODEL_ROLES = frozenset({"assistant", "model", "gpt", "ai", "bot", "chatbot", "chatgpt"})
#: The fields that hold text, in the order of a conversation, with who wrote them. None inherits that.
_FIELDS: dict[str, int | None] = {
    **dict.fromkeys(("system", "system_prompt", "instructions", "systemInstruction", "system_instruction"), SYSTEM),
    **dict.fromkeys(("request", "params", "config"), CONTEXT),
    **dict.fromkeys(("context", "history", "instruction", "prompt", "question", "query", "input"), CONTEXT),
    **dict.fromkeys(("messages", "conversations", "conversation", "contents", "turns", "body"), None),
    **dict.fromkeys(("choices", "candidates", "output", "response", "completion", "answer", "result"), RESPONSE),
    **dict.fromkeys(("chosen", "rejected", "generation"), RESPONSE),
    **dict.fromkeys(("message", "content", "parts", "text", "value", "refusal", "filename", "source"), None),
    **dict.fromkeys(("tool_calls", "function", "custom", "function_call", "functionCall", "code"), None),
    **dict.fromkeys(("executableCode", "executable_code", "toolUse"), None),
}
_ORDER = {name: number for number, name in enumerate(_FIELDS)}
_RESULT_TYPES = ("tool_result", "_call_output", "tool_call_response")
_RESULT_FIELDS = ("functionResponse", "function_response", "codeExecutionResult", "code_execution_result", "toolResult")
#: Reasoning is signed or encrypted, and is not what the user or a tool receives.
_SKIPPED_TYPES = frozenset({"thinking", "redacted_thinking", "reasoning", "blob", "base64", "image", "input_audio"})
_OPAQUE = frozenset({"signature", "encrypted_content", "file_data", "inlineData", "inline_data", "thoughtSignature"})
_DATA_URL = re.compile(r"data:[\w/+.-]*[;,]")
_MODEL_FIELDS = ("model", "model_id", "modelVersion", "model_version", "model_name")
_ID_FIELDS = ("custom_id", "question_id", "uid", "prompt_id", "request_id", "key", "id")


def parsed(text: str) -> Any:
    """The object or array that a string holds, or None."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def all_strings(value: Any, steps: Steps, kind: int, signed: bool = False) -> Iterator[Part]:
    if isinstance(value, str):
        if not _DATA_URL.match(value):
            yield Part(kind, steps, value, signed)
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from all_strings(item, (*steps, index), kind, signed)
    elif isinstance(value, dict) and value.get("type") != "base64":
        for key, item in value.items():
            if kind <= CONTEXT and not str(key).isascii():
                yield Part(kind, (*steps, key), key)  # A listing may have file names as keys.
            if key not in _OPAQUE:
                yield from all_strings(item, (*steps, key), kind, signed)


def arguments(value: Any, steps: Steps, signed: bool = False) -> Iterator[Part]:
    if isinstance(value, str) and (inner := parsed(value)) is not None:
        value, steps = inner, (*steps, INTO)
    return all_strings(value, steps, ARGUMENT, signed)


def _is_exchange(value: Any) -> bool:
    """Whether it is surely a request, a response, a message or a list of such, and not a tool's arguments."""
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, dict) and _is_exchange(item) for item in value)
    if not isinstance(value, dict):
        return False
    lists = ("messages", "choices", "candidates", "contents", "output", "tool_calls", "parts", "content")
    holds_objects = any(isinstance(items := value.get(n), list) and items and isinstance(items[0], dict) for n in lists)
    is_block = str(value.get("type")).endswith(("text", "tool_use", "_call", "thinking", "reasoning"))
    is_message = isinstance(value.get("role"), str) and "content" in value
    return holds_objects or is_block or is_message or isinstance(value.get("function"), dict)


def parts_of(value: Any, steps: Steps = (), kind: int = CONTEXT, signed: bool = False) -> Iterator[Part]:
    if isinstance(value, str):
        inner = parsed(value)
        if _is_exchange(inner):  # Proxies and databases keep whole bodies as strings.
            yield from parts_of(inner, (*steps, INTO), kind, signed)
        elif inner and kind == RESPONSE:  # A response that is JSON as a whole is read by a program.
            yield from arguments(value, steps, signed)
        else:
            yield Part(kind, steps, value, signed)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from parts_of(item, (*steps, index), kind, signed)
    elif isinstance(value, dict):
        yield from _parts_of_object(value, steps, kind, signed)


def _parts_of_object(value: dict[str, Any], steps: Steps, kind: int, signed: bool) -> Iterator[Part]:
    role, type_ = value.get("role") or value.get("from"), str(value.get("type"))
    if type_ in _SKIPPED_TYPES or value.get("thought") is True:
        return
    if type_.endswith(_RESULT_TYPES) or role in ("tool", "function", "observation"):
        yield from all_strings(value, steps, CONTEXT)
        return
    if role == "function_call":
        yield from arguments(
            value.get("value", value.get("content")), (*steps, "value" if "value" in value else "content")
        )
        return
    if isinstance(role, str):
        kind = RESPONSE if role.lower() in _MODEL_ROLES else CONTEXT
    if "attributes" in value or "resourceSpans" in value or "gen_ai.output.messages" in value:
        yield from (spans := list(_telemetry(value, steps)))
        if spans:
            return
    # Annotations count the characters of the text, which ties it down as a signature does.
    signed = signed or any(map(value.get, ("thoughtSignature", "thought_signature", "annotations")))
    is_call = type_.endswith(("tool_use", "tool_call")) or steps[-1:] in (("custom",), ("toolUse",))
    for name in ("arguments", "args", "input") if is_call else ("arguments", "args"):
        if name in value and ("name" in value or steps[-1:] == ("function",)):
            yield from arguments(value[name], (*steps, name), signed)
            yield from all_strings(value.get("output"), (*steps, "output"), CONTEXT)
            return
    if type_.endswith("_call"):  # A built-in tool.
        for name in ("action", "operation"):
            yield from arguments(value.get(name), (*steps, name), signed)
    if "tools" in value:
        yield from all_strings(value["tools"], (*steps, "tools"), SYSTEM)
    for name in _RESULT_FIELDS:
        if name in value:
            yield from all_strings(value[name], (*steps, name), CONTEXT)
    if type_ == "text" and "data" in value:  # A document.
        yield from parts_of(value["data"], (*steps, "data"), CONTEXT)
    for name in sorted(value.keys() & _ORDER.keys(), key=_ORDER.__getitem__):
        inner, author = value[name], _FIELDS[name]
        if name == "history" and isinstance(inner, list) and all(isinstance(pair, list) for pair in inner):
            for number, pair in enumerate(inner):  # Alpaca: a prompt and its reply.
                for side, text in enumerate(pair):
                    yield from parts_of(text, (*steps, name, number, side), RESPONSE if side else CONTEXT)
        elif name != "choices" or (isinstance(inner, list) and inner and isinstance(inner[0], dict)):
            yield from parts_of(inner, (*steps, name), kind if author is None else author, signed)


def _telemetry(value: Any, steps: Steps) -> Iterator[Part]:
    """OpenTelemetry: each span with GenAI attributes is a conversation."""
    if isinstance(value, dict) and (attributes := dict(_attributes(value, steps))):
        yield Part(
            NEW_CONVERSATION,
            steps,
            str((attributes.get("response.model") or attributes.get("request.model") or ((), ""))[1]),
        )
        kinds = {"system_instructions": SYSTEM, "input.messages": CONTEXT, "prompt": CONTEXT}
        kinds |= {"output.messages": RESPONSE, "completion": RESPONSE}
        for name, kind in kinds.items():
            if name in attributes:
                at, text = attributes[name]
                inner = parsed(text) if isinstance(text, str) else None
                yield from parts_of(text, at, kind) if inner is None else parts_of(inner, (*at, INTO), kind)
        # The older form has one attribute for each message.
        flat = (
            re.fullmatch(r"(prompt|completion)\.(\d+)\.(?:content|(tool_calls\.\d+\.arguments))", n) for n in attributes
        )
        for found in sorted(filter(None, flat), key=lambda found: (found[1] != "prompt", int(found[2]))):
            at, text = attributes[found[0]]
            by_model = found[1] == "completion" or attributes.get(f"prompt.{found[2]}.role", (0, ""))[1] == "assistant"
            yield from (arguments(text, at) if found[3] else parts_of(text, at, RESPONSE if by_model else CONTEXT))
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _telemetry(item, (*steps, step))


def _attributes(span: dict[str, Any], steps: Steps) -> Iterator[tuple[str, tuple[Steps, Any]]]:
    attributes = span.get("attributes")
    entries: list[tuple[Any, Steps, Any]] = [(name, (*steps, name), item) for name, item in span.items()]
    if isinstance(attributes, dict):
        entries += [(name, (*steps, "attributes", name), item) for name, item in attributes.items()]
    for index, entry in enumerate(attributes) if isinstance(attributes, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get("value"), dict):
            at = (*steps, "attributes", index, "value", "stringValue")
            entries.append((entry.get("key"), at, entry["value"].get("stringValue")))
    return ((name[7:], (at, item)) for name, at, item in entries if str(name).startswith("gen_ai."))


def model_of(record: Any, depth: int = 3) -> str | None:
    if not isinstance(record, dict) or not depth:
        return None
    own = next((record[name] for name in _MODEL_FIELDS if isinstance(record.get(name), str)), None)
    inner = (model_of(record.get(name), depth - 1) for name in ("response", "result", "message", "body", "request"))
    return own or next(filter(None, inner), None)


def ids_of(record: Any) -> list[tuple[str, str]]:
    return [(name, str(record[name])) for name in _ID_FIELDS if name in record] if isinstance(record, dict) else []


def parts_of_response(value: object) -> list[Part]:
    """What is known to be a response. In an unknown shape, it is taken for a tool's arguments."""
    known = isinstance(value, str) or _is_exchange(value)
    parts = list(parts_of(value, (), RESPONSE)) if known else []
    return parts if any(part.kind > CONTEXT for part in parts) else list(arguments(value, ()))
