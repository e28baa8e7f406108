"""Files of traces: one JSON document, JSON Lines or ReAct text, plain or gzipped."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from msgspec import Struct

from .. import limits
from ..errors import ForecheckError


class Recording(Struct, frozen=True):
    id: str | int
    place: str
    """The file and line."""
    messages: list[Any] | str
    tools: list[Any] | None = None
    progress: float = 1.0
    """The share of the file that has been read."""


def read_recordings(path: Path) -> Iterator[Recording | ForecheckError]:
    """Each trace in the file. A broken line is yielded as an error, and reading goes on after it."""
    try:
        with path.open("rb") as raw:
            size = path.stat().st_size
            binary = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            with io.TextIOWrapper(binary, encoding="utf-8-sig", errors="surrogateescape") as file:
                for number, value in _values(file, path):
                    progress = raw.tell() / size if size else 0.0
                    for trace in value if _is_list_of_traces(value) else [value]:
                        yield _recording(trace, path, number, progress)
    except (OSError, EOFError, zlib.error) as error:
        yield ForecheckError(f"{path}: {getattr(error, 'strerror', None) or error}")


def _values(file: TextIO, path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line number."""
    first = True
    messages: list[Any] = []
    for number, line in enumerate(iter(lambda: file.readline(limits.TRACE_CHARS + 1), ""), 1):
        if not line.strip():
            continue
        value = _parse(line, path, number)
        if len(line) > limits.TRACE_CHARS:
            yield number, value
            return
        if first and isinstance(value, ForecheckError):
            text = line + file.read(limits.TRACE_CHARS + 1)
            yield from _document(text, path, number)
            return
        first = False
        if _is_message(value):
            messages.append(value)
        else:
            yield number, value
    if messages:
        yield 1, messages
    elif first:
        yield 1, ForecheckError(f"{path}: the file is empty")


def _document(text: str, path: Path, start: int) -> Iterator[tuple[int, Any]]:
    """A file whose first line is not JSON by itself."""
    value = _parse(text, path, start)
    if not isinstance(value, ForecheckError) or len(text) > limits.TRACE_CHARS:
        yield start, value
    elif any(line.startswith('{"') and line.rstrip().endswith("}") for line in text.split("\n")[1:3]):
        for number, line in enumerate(text.split("\n"), start):
            if line.strip():
                yield number, _parse(line, path, number)
    else:
        is_react = not text.lstrip().startswith(("{", "[")) and "\naction" in f"\n{text}".lower()
        yield start, text if is_react else value


def _parse(text: str, path: Path, number: int) -> Any:
    if len(text) > limits.TRACE_CHARS:
        return ForecheckError(f"{path}:{number}: the trace is longer than {limits.TRACE_CHARS:,} characters")
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        cause = f"not JSON: {error.msg} (column {error.colno})"
        return ForecheckError(f"{path}:{number + error.lineno - 1}: {cause}; save traces as UTF-8 JSON")
    except (ValueError, RecursionError) as error:
        return ForecheckError(f"{path}:{number}: not readable as JSON: {error}")


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "messages" not in value and ("role" in value or "call_id" in value)


def _is_list_of_traces(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and "messages" in item for item in value)


def _recording(value: Any, path: Path, number: int, progress: float) -> Recording | ForecheckError:
    if isinstance(value, ForecheckError):
        return value
    record = value if isinstance(value, dict) else {"messages": value}
    messages, tools = record.get("messages", record.get("input")), record.get("tools")
    if not isinstance(messages, (list, str)):
        return ForecheckError(f'{path}:{number}: a trace needs "messages", a list or ReAct text')
    if tools is not None and not isinstance(tools, list):
        return ForecheckError(f'{path}:{number}: "tools" must be a list')
    if record.get("system") and isinstance(messages, list):
        messages = [{"role": "system", "content": record["system"]}, *messages]
    name = record.get("id")
    name = name if isinstance(name, (str, int)) else f"{path.name}:{number}"
    return Recording(name, f"{path}:{number}", messages, tools, progress)
