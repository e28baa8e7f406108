"""The conversation as data, and its readers."""

from .model import Call, Event, Speaker, Text, Tool
from .reader import as_messages, call_ids, last_turn, opening, read_message
from .tools import Toolbox

__all__ = [
    "Call",
    "Event",
    "Speaker",
    "Text",
    "Tool",
    "Toolbox",
    "as_messages",
    "call_ids",
    "last_turn",
    "opening",
    "read_message",
]
