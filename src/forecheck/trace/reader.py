"""Reads a message of any supported format. Formats may be mixed within a conversation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from .. import limits
from ..errors import Unreadable
from . import chat, react, responses
from .model import Call, Event, Speaker, Text
from .values import unknown_call

_TEXT_CALL_PREFIX = "action-"


def as_messages(messages: object) -> list[Any]:
    if isinstance(messages, str):
        return react.to_messages(messages)
    if isinstance(messages, Mapping) or hasattr(messages, "model_dump"):
        return [messages]
    if not isinstance(messages, Iterable) or isinstance(messages, bytes):
        raise Unreadable(f"messages must be a list or ReAct text, not {type(messages).__name__}")
    return list(messages)


def last_turn(messages: Sequence[Any]) -> range:
    """The positions of the agent's last message. In Responses, that is a run of items."""
    stop = len(messages)
    while stop and not _by_agent(messages[stop - 1]):
        stop -= 1
    start = max(stop - 1, 0)
    while start and _by_agent(messages[start - 1]):
        if not any(_field(message, "type") for message in messages[start - 1 : start + 1]):
            break
        start -= 1
    return range(start, stop)


def opening(messages: Sequence[Any]) -> str:
    """The start of a conversation, by which most can be told apart."""
    contents = (_field(message, "content") for message in messages[:2])
    return "".join(
        content[-200:] if isinstance(content, str) else str(content)[-200:] for content in contents
    )


def read_message(message: Any, position: int, previous: Event | None) -> list[Event]:
    """The events in one plain message, given its position and the event before it."""
    if not isinstance(message, dict):
        raise Unreadable(f"it is {type(message).__name__}, not an object")
    role = message.get("role")
    if role is None:
        events = list(responses.read(message))
    elif not isinstance(role, str):
        raise Unreadable("its role is not a string")
    else:
        events = list(chat.read(message))
        if role != "assistant" and message.keys() & {"tool_calls", "parts"} and _by_agent(message):
            events.append(unknown_call({"type": f"a message with the role {role}"}))
    # Whatever answers an action written as text is its observation, labelled so or not.
    observes = previous.id if isinstance(previous, Call) and role != "assistant" else ""
    result: list[Event] = []
    for event in events:
        if isinstance(event, Call):
            event = event if event.id else replace(event, id=f"{_TEXT_CALL_PREFIX}{position}-{len(result)}")
        elif len(event.text) > limits.MESSAGE_CHARS:
            raise Unreadable(f"it is longer than {limits.MESSAGE_CHARS:,} characters")
        elif not event.text and event.speaker is not Speaker.RESULT:
            continue
        elif observes.startswith(_TEXT_CALL_PREFIX):
            event = Text(Speaker.RESULT, react.without_label(event.text), observes)
        result.append(event)
    return result


def call_ids(message: object, position: int) -> list[str]:
    """The calls of a message that cannot be read, as far as they can be told apart."""
    if not _by_agent(message):
        return []
    parts = [
        part
        for name in ("tool_calls", "content")
        if isinstance(found := _field(message, name), list)
        for part in found
    ]
    ids = [_field(part, "id") for part in parts] + [_field(message, "call_id")]
    return [found for found in ids if isinstance(found, str)] or [f"unreadable-{position}"]


def _field(message: object, name: str) -> Any:
    return message.get(name) if isinstance(message, (dict, Mapping)) else getattr(message, name, None)


def _by_agent(message: object) -> bool:
    """Anything not known to come from elsewhere counts as the agent's, so that no call is overlooked."""
    role = _field(message, "role")
    if role is None:
        return not responses.is_input({"type": _field(message, "type")})
    return role not in (*chat.PEOPLE, *chat.RESULTS)
