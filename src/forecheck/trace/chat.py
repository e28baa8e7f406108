"""Messages with a role: OpenAI Chat Completions and Anthropic Messages."""

from collections.abc import Iterator
from typing import Any

from . import react
from .content import flatten, read_agent, read_person
from .model import Call, Event, Speaker, Text
from .values import make_call, unknown_call

PEOPLE = {"user": Speaker.USER, "system": Speaker.OPERATOR, "developer": Speaker.OPERATOR}
RESULTS = ("tool", "function")
_FOREIGN_CALL_FIELDS = ("toolCalls", "tool_call", "functionCall", "function_calls", "tool_use", "parts")


def read(message: dict[str, Any]) -> Iterator[Event]:
    role, content = message["role"], message.get("content")
    if role == "assistant":
        yield from _read_assistant(message)
    elif role in PEOPLE:
        yield from read_person(content, PEOPLE[role])
    else:
        yield Text(Speaker.RESULT, flatten(content), str(message.get("tool_call_id")))
    if role != "assistant" and message.get("parts"):
        yield Text(Speaker.ATTACHMENT, flatten(message["parts"]))


def _read_assistant(message: dict[str, Any]) -> Iterator[Event]:
    for field in ("reasoning", "reasoning_content", "thinking"):
        if message.get(field):
            yield Text(Speaker.THOUGHT, flatten(message[field]))
    events = list(read_agent(message.get("content")))
    calls = message.get("tool_calls") or []
    events += map(_read_call, calls if isinstance(calls, list) else [calls])
    if message.get("function_call"):
        events.append(_read_call({"function": message["function_call"]}))
    events += (unknown_call({"type": field}) for field in _FOREIGN_CALL_FIELDS if message.get(field))
    native = any(isinstance(event, Call) for event in events)
    for event in events:
        if not native and isinstance(event, Text) and event.speaker is Speaker.AGENT:
            yield from react.read(event.text)
        else:
            yield event


def _read_call(call: object) -> Call:
    if not isinstance(call, dict):
        return unknown_call({"type": type(call).__name__})
    if isinstance(function := call.get("function"), dict):
        if "arguments" not in function and function.keys() - {"name"}:
            return unknown_call(call)
        return make_call(call.get("id"), function.get("name"), function.get("arguments"))
    if isinstance(custom := call.get("custom"), dict):
        return make_call(call.get("id"), custom.get("name"), {"input": custom.get("input")})
    return unknown_call(call)
