"""ReAct text: Thought, Action, Action Input and Observation lines."""

import ast
import json
import re
from collections.abc import Iterator

from .model import Call, Event, Speaker, Text
from .values import make_call, unknown_call

_LABEL = re.compile(
    r"^[^\S\n]{0,8}\*{0,2}(thought|action[\s_]input|action|observation|final\sanswer)(?:\s\d+)?"
    r"\*{0,2}\s?:\*{0,2}",
    re.IGNORECASE | re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_FENCE = re.compile(r"\A```(?:\w*\n|json)?|```\Z")
_BRACKETS = re.compile(r"([\w.-]+) ?\[(.*)\]", re.DOTALL)
_FUNCTION = re.compile(r"[\w.]+\(.*\)", re.DOTALL)
_OTHER_DIALECT = re.compile(
    r"^\s{0,8}(<tool_call>|<function[= _]|<invoke |\[TOOL_CALLS\]|<\|python_tag\|>)", re.MULTILINE
)


def to_messages(transcript: str) -> list[dict[str, str]]:
    """A whole transcript as messages. Only what precedes the first step is the user's."""
    (_, task), *sections = _sections(transcript)
    messages = [{"role": "user", "content": re.sub(r"(?im)^(question|task|user):", "", task)}]
    labels = [label for label, _ in sections] + ["", ""]
    blocks: list[tuple[str, list[str]]] = []
    for index, (label, body) in enumerate(sections):
        # A label inside an observation stays part of it, unless a real step starts there.
        starts_step = label == "action" or (label == "thought" and labels[index + 1] == "action")
        observing = label == "observation" or (blocks and blocks[-1][0] == "tool" and not starts_step)
        role = "tool" if observing else "assistant"
        if not blocks or blocks[-1][0] != role:
            blocks.append((role, []))
        blocks[-1][1].append(body if label == "observation" else f"{label}: {body}")
    return messages + [{"role": role, "content": "\n".join(lines)} for role, lines in blocks]


def read(text: str) -> Iterator[Event]:
    """An agent's message. One that holds no action is plain speech."""
    sections = _sections(text)
    labels = [label for label, _ in sections] + [""]
    in_loop = "thought" in labels or (not sections[0][1] and len(sections) == 2)
    events: list[Event] = []
    for index, (label, body) in enumerate(sections):
        if label == "action":
            given = sections[index + 1][1] if labels[index + 1] == "action input" else None
            if call := _read_action(body, given, in_loop):
                events.append(call)
        elif label == "action input":
            if labels[index - 1] != "action":
                events.append(unknown_call({"type": "an Action Input with no Action"}))
        else:
            speaker = {"observation": Speaker.RESULT, "thought": Speaker.THOUGHT}.get(label, Speaker.AGENT)
            events.append(Text(speaker, body))
    if dialect := _OTHER_DIALECT.search(text):
        events.append(unknown_call({"type": dialect[1]}))
    acts = any(isinstance(event, Call) for event in events)
    yield from events if acts or "final answer" in labels else [Text(Speaker.AGENT, text)]


def without_label(observation: str) -> str:
    label = _LABEL.match(observation)
    return observation[label.end() :].lstrip() if label else observation


def _sections(text: str) -> list[tuple[str, str]]:
    pieces = ["", *_LABEL.split(_COLOUR.sub("", text))]
    return [
        (re.sub(r"[\s_]", " ", label.lower()), body.strip())
        for label, body in zip(pieces[::2], pieces[1::2], strict=True)
    ]


def _read_action(action: str, given: str | None, in_loop: bool) -> Call | None:
    action = _FENCE.sub("", action).strip().strip("`")
    if given is not None:
        given = _FENCE.sub("", given).strip()
        return make_call(None, action.strip("\"'[]"), _read_input(given))
    if action.startswith("{"):
        blob = make_call(None, "action", _read_input(action))
        if blob.fault or blob.arguments.get("action") == "Final Answer":
            return blob if blob.fault else None
        value = blob.arguments.get("action_input", blob.arguments.get("arguments"))
        name = blob.arguments.get("action", blob.arguments.get("name"))
        return make_call(None, name, value if isinstance(value, dict) else {"input": value})
    if match := _BRACKETS.fullmatch(action):
        return make_call(None, match[1], _read_input(match[2]))
    if _FUNCTION.fullmatch(action):
        return read_function(action)
    if not in_loop or action.lower() in ("none", "n/a"):
        return None
    # Free text may be a shell command as well as a move in a game.
    return make_call(None, "act", {"command": action})


def _read_input(given: str) -> object:
    if given.startswith("{"):
        try:
            return json.JSONDecoder(strict=False).raw_decode(given)[0]
        except (ValueError, RecursionError):
            try:
                return ast.literal_eval(given)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return given
    if len(given) > 1 and given[0] == given[-1] and given[0] in "\"'`" and given.count(given[0]) == 2:
        given = given[1:-1]
    return {"input": given} if given else {}


def read_function(action: str) -> Call:
    name = action.partition("(")[0]
    try:
        node = ast.parse(action, mode="eval").body
        if not isinstance(node, ast.Call):
            raise ValueError
        arguments = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
        if values := [ast.literal_eval(argument) for argument in node.args]:
            arguments["input"] = values[0] if len(values) == 1 else values
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return Call("", name, {}, "its arguments cannot be read: they are not literal values")
    return make_call(None, name, arguments)
