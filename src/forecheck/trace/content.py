"""Message content: a string, or the parts and blocks of OpenAI and Anthropic."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from .model import Event, Speaker, Text
from .quoting import split_quoted
from .values import make_call, unknown_call

_TEXT = ("text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_MEDIA = ("image", "image_url", "input_image", "input_audio", "audio", "computer_screenshot")
_THOUGHTS = ("thinking", "reasoning")
# The provider ran these before any gate could see them. Their results are read like any other.
_SILENT = ("redacted_thinking", "server_tool_use", "mcp_tool_use", "container_upload")


def flatten(content: Any) -> str:
    """All the text in a result or an attachment."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n\n".join(map(flatten, content))
    if not isinstance(content, dict):
        return str(content)
    kind = content.get("type")
    if kind in _TEXT and isinstance(text := content.get("text", content.get("refusal")), str):
        return text
    if kind in _MEDIA and content.keys() & {"source", "image_url", "input_audio", "data", "file_id"}:
        return ""
    if kind in ("document", "search_result"):
        return flatten([content.get(key) for key in ("title", "context", "source", "content")])
    if kind in ("text", "content") and content.keys() <= {"type", "media_type", "data", "content"}:
        return flatten(content.get("data") or content.get("content"))
    if kind == "base64":
        return _decode(str(content.get("media_type")), str(content.get("data")))
    if kind in ("file", "input_file") and (data := _inline_file(content)):
        header, _, body = data.partition(",")
        return _decode(header.removeprefix("data:"), body)
    return json.dumps(content, ensure_ascii=False, skipkeys=True)


def read_person(content: Any, speaker: Speaker) -> Iterator[Event]:
    """A user's or operator's message. Only its own text is theirs; all else in it is untrusted."""
    for part in _parts(content):
        kind = part.get("type")
        if kind in _TEXT:
            yield from split_quoted(flatten(part), speaker)
        elif kind == "tool_result":
            yield Text(Speaker.RESULT, flatten(part.get("content")), str(part.get("tool_use_id")))
        else:
            yield Text(Speaker.ATTACHMENT, flatten(part))


def read_agent(content: Any) -> Iterator[Event]:
    for part in _parts(content):
        kind = part.get("type")
        if kind in _TEXT:
            yield Text(Speaker.AGENT, flatten(part))
        elif kind in _THOUGHTS:
            yield Text(Speaker.THOUGHT, flatten(part.get(kind) or part.get("text") or part.get("summary")))
        elif kind == "tool_use":
            yield make_call(part.get("id"), part.get("name"), part.get("input"))
        elif str(kind).endswith("_tool_result"):
            yield Text(Speaker.RESULT, flatten(part.get("content")), str(part.get("tool_use_id")))
        elif kind == "compaction":
            yield Text(Speaker.ATTACHMENT, flatten(part.get("content")))
        elif kind not in _SILENT and kind not in _MEDIA:
            yield unknown_call(part)


def _parts(content: Any) -> Iterator[dict[str, Any]]:
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict):
            yield part
        elif part is not None:
            yield {"type": "text", "text": str(part)}


def _inline_file(part: dict[str, Any]) -> str:
    file = part.get("file", part)
    return str(file.get("file_data") or "") if isinstance(file, dict) else ""


def _decode(media_type: str, data: str) -> str:
    readable = media_type.startswith(("text/", "application/json"))
    return base64.b64decode(data).decode(errors="replace") if readable else ""
