"""Tool definitions in the forms of OpenAI, Anthropic and MCP."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import Unreadable
from .model import Tool
from .values import plain


class Toolbox:
    """The tools of one conversation, by name."""

    def __init__(self, definitions: Iterable[object] | None) -> None:
        self._tools = {tool.name: tool for definition in definitions or () for tool in _read(definition)}

    def __getitem__(self, name: str) -> Tool:
        return self._tools.get(name) or Tool(name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Toolbox) and self._tools == other._tools

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())


def _read(definition: Any) -> Iterator[Tool]:
    definition = definition if isinstance(definition, dict) else plain(definition)
    if not isinstance(definition, dict):
        raise Unreadable(f"a tool is {type(definition).__name__}, not an object")
    if definition.get("type") == "namespace":
        for member in definition.get("tools") or []:
            yield from _read(member)
        return
    body = _child(definition, "function", "custom") or definition
    yield Tool(
        name=str(body.get("name") or body.get("type")),
        description=str(body.get("description") or ""),
        parameters=_child(_child(body, "parameters", "input_schema", "inputSchema"), "properties"),
        destructive=any(
            _child(body, "annotations").get(key) for key in ("destructiveHint", "destructive_hint")
        ),
    )


def _child(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    return next((parent[key] for key in keys if isinstance(parent.get(key), dict)), {})
