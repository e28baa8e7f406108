"""A conversation is a list of events: things said, and calls made."""

from enum import StrEnum
from typing import Any

from msgspec import Struct


class Speaker(StrEnum):
    """Who wrote a text, whatever role its message arrived in."""

    USER = "user"
    OPERATOR = "operator"
    AGENT = "agent"
    THOUGHT = "thought"
    """The agent's reasoning, which the user was not shown."""
    RESULT = "result"
    ATTACHMENT = "attachment"
    DESCRIPTION = "description"

    @property
    def trusted(self) -> bool:
        return self in (Speaker.USER, Speaker.OPERATOR)


class Text(Struct, frozen=True):
    speaker: Speaker
    text: str
    call_id: str | None = None
    """For a result, the call that it answers."""


class Call(Struct, frozen=True):
    id: str
    name: str
    arguments: dict[str, Any]
    fault: str | None = None
    """Why the call could not be read, if it could not."""


class Tool(Struct, frozen=True):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    """Each parameter's JSON Schema, by name."""
    destructive: bool = False
    """The tool declares itself destructive. A claim to be harmless is not believed."""


Event = Text | Call
