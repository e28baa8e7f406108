"""OpenAI Responses items other than messages."""

from collections.abc import Iterator
from typing import Any

from .content import flatten
from .model import Event, Speaker, Text
from .values import make_call, unknown_call

# Built-in tools that the client runs: the name we give each, and the field with its arguments.
_CLIENT_TOOLS = {
    "local_shell_call": ("shell", "action"),
    "shell_call": ("shell", "action"),
    "apply_patch_call": ("apply_patch", "operation"),
    "computer_call": ("computer", "action"),
}
# The provider has already run these, so all that is left to do is to distrust what they found.
_HOSTED = (
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
    "mcp_list_tools",
)
_BOOKKEEPING = ("mcp_approval_response", "item_reference", "compaction")


def is_input(item: dict[str, Any]) -> bool:
    """Whether the client, rather than the model, wrote this item."""
    return str(item.get("type")).endswith("_output") or item.get("type") in _BOOKKEEPING


def read(item: dict[str, Any]) -> Iterator[Event]:
    kind, call_id = str(item.get("type")), item.get("call_id") or item.get("id")
    if kind in ("function_call", "mcp_approval_request"):
        yield make_call(call_id, item.get("name"), item.get("arguments"))
    elif kind == "custom_tool_call":
        yield make_call(call_id, item.get("name"), {"input": item.get("input")})
    elif kind in _CLIENT_TOOLS:
        name, field = _CLIENT_TOOLS[kind]
        yield make_call(call_id, name, item.get(field) or {"actions": item.get("actions")})
    elif kind == "reasoning":
        yield Text(Speaker.THOUGHT, flatten(item.get("content") or item.get("summary")))
    elif kind.endswith("_output") or kind in _HOSTED:
        found = [item[field] for field in ("output", "outputs", "results", "tools") if field in item]
        yield Text(Speaker.RESULT, flatten(found), str(call_id))
    elif kind not in _BOOKKEEPING:
        yield unknown_call(item)
        yield Text(Speaker.ATTACHMENT, flatten(item))
