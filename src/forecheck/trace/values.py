"""JSON-like values, whether they arrive as dicts, SDK objects or encoded text."""

import json
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any

from .. import limits
from ..errors import Unreadable
from .model import Call

_SCALARS = (str, int, float, type(None))


def plain(value: object, depth: int = 0) -> Any:
    """A private copy of `value` made of dicts, lists and scalars."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, Enum):
        return plain(value.value, depth)
    if depth > limits.NESTING:
        raise Unreadable(f"it is nested more than {limits.NESTING} levels deep")
    if isinstance(value, (dict, Mapping)):
        return {key: item if type(item) is str else plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item, depth + 1) for item in value]
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(exclude_none=True, warnings=False), depth)
    return plain(vars(value), depth) if hasattr(value, "__dict__") else str(value)


def leaves(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Every scalar in `value`, with the nearest key above it."""
    if depth > limits.NESTING:
        raise Unreadable(f"they are nested more than {limits.NESTING} levels deep")
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, str(name), depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key, depth + 1)
    elif value is not None:
        yield key, value


def make_call(call_id: object, name: object, arguments: object) -> Call:
    """A call from an API's raw fields. One that cannot be read carries the cause."""
    call_id = "" if call_id is None else str(call_id)
    if not isinstance(name, str) or not name:
        return Call(call_id, "", {}, "the call names no tool")
    try:
        return Call(call_id, name, _read_arguments(arguments))
    except Unreadable as error:
        return Call(call_id, name, {}, f"its arguments cannot be read: {error}")


def unknown_call(item: dict[str, Any]) -> Call:
    form = item.get("type") or ", ".join(map(str, item))
    call_id = str(item.get("call_id") or item.get("id") or "")
    return Call(call_id, "", {}, f"it is in a form that forecheck does not know ({str(form)[:60]})")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers differ on which of two values for a key wins, so the tool may see the one that we do not."""
    result = dict(pairs)
    if len(result) < len(pairs) and any(result[key] != value for key, value in pairs):
        raise Unreadable("they give one key two values")
    return result


def _read_arguments(arguments: object) -> dict[str, Any]:
    too_large = Unreadable(f"they are longer than {limits.ARGUMENT_CHARS:,} characters")
    if isinstance(arguments, str):
        if len(arguments) > limits.ARGUMENT_CHARS:
            raise too_large
        try:
            arguments = json.loads(
                arguments.strip() or "{}", strict=False, object_pairs_hook=_without_repeats
            )
        except ValueError as error:
            raise Unreadable(f"they are not JSON ({error})") from None
        except RecursionError:
            raise Unreadable(f"they are nested more than {limits.NESTING} levels deep") from None
    if arguments is None:
        return {}
    if not isinstance(arguments, dict):
        raise Unreadable("they are not a JSON object")
    size = 0
    for count, (_, value) in enumerate(leaves(arguments)):
        size += len(value) if isinstance(value, str) else 0
        if size > limits.ARGUMENT_CHARS:
            raise too_large
        if count >= limits.ARGUMENT_VALUES:
            raise Unreadable(f"they hold more than {limits.ARGUMENT_VALUES:,} values")
    return arguments
