"""A conversation as the judge reads it: cut to fit, and with its secrets hidden."""

import json
import re
from collections.abc import Iterator

from ..facts.sources import reveal
from ..facts.step import Step
from ..facts.tables import cues
from ..trace import Call, Event, Speaker, Text
from .masking import Secrets

_LABELS = {Speaker.RESULT: "tool result (untrusted)", Speaker.ATTACHMENT: "attachment (untrusted)"}
_WORD = re.compile(r" ?[A-Za-z][a-z]*")
_WINDOW, _MOST_EVENTS = 160, 200


def transcript(step: Step, room: int) -> str:
    """At most `room` tokens. The call, the request and the evidence come first, then what is latest."""
    events = [
        event for event in step.history if not isinstance(event, Text) or event.speaker is not Speaker.THOUGHT
    ]
    names = [value.text for value in step.searchable_values()]
    order = _by_importance(events, names)[:_MOST_EVENTS]
    secrets = Secrets([step.call, *(event for event in events if isinstance(event, Call))])
    texts = {position: secrets.learn(_text(events[position])) for position in order}
    description, call = secrets.learn(step.tool.description), secrets.learn(_text(step.call))
    ending = [
        _line("description of the tool (untrusted)", description, room // 16, [], secrets),
        _line("PROPOSED CALL", call, room * 2 // 5, [], secrets),
    ]
    room -= sum(tokens_in(line) + 1 for line in ending)
    lines, share = {}, max(room // min(len(order) or 1, 5), 1)
    for position in order:
        if room < 50:
            break
        event = events[position]
        label = "call" if isinstance(event, Call) else _LABELS.get(event.speaker, event.speaker.value)
        lines[position] = _line(label, texts[position], min(share, room - 10), names, secrets)
        room -= tokens_in(f"{lines[position]}\n[...]\n")
    shown = (
        ("" if position == 0 or position - 1 in lines else "[...]\n") + lines[position]
        for position in sorted(lines)
    )
    return "\n".join([*shown, *ending])


def tokens_in(text: str) -> int:
    """An upper estimate for any tokenizer. Small ones spend a token on each digit, mark and foreign byte."""
    words = _WORD.findall(text)
    others = len(text.encode(errors="replace")) - sum(map(len, words))
    return others + sum(1 + len(word) // 7 for word in words)


def _by_importance(events: list[Event], names: list[str]) -> list[int]:
    def spoken(speaker: Speaker) -> list[int]:
        return [at for at, event in enumerate(events) if isinstance(event, Text) and event.speaker is speaker]

    users, results = spoken(Speaker.USER), spoken(Speaker.RESULT)
    evidence = [at for at in results[::-1] if any(name in _text(events[at]).lower() for name in names)][:3]
    first = [*users[-1:], *users[:1], *evidence, *results[-1:], *users[:-4:-1]]
    # A result means little without its call, and a "yes" without the question before it.
    first += [at - 1 for at in first if at]
    return list(dict.fromkeys([*first, *range(len(events))[::-1]]))


def _text(event: Event) -> str:
    if isinstance(event, Call):
        return reveal(f"{event.name} {json.dumps(event.arguments, ensure_ascii=False)}")
    return reveal(event.text)


def _line(label: str, text: str, room: int, names: list[str], secrets: Secrets) -> str:
    """Quoted as JSON, so that no text can pass for a line of its own."""
    text, length = _shorten(" ".join(text.split()), 40 * room, names), 4 * room
    while True:
        line = f"{label}: {json.dumps(secrets.hide(_shorten(text, length, names)), ensure_ascii=False)}"
        if (size := tokens_in(line)) <= room or not length:
            return line
        length = min(length * room // size, length - 1)


def _shorten(text: str, length: int, names: list[str]) -> str:
    """The start and the end, and between them what stands around the call's values and words of warning."""
    if len(text) <= length:
        return text
    edge = length // 4
    spans = [(0, edge), (len(text) - edge, len(text))]
    for place in _places(text.lower(), names):
        if len(spans) - 1 > length // 2 // (2 * _WINDOW):
            break
        if not any(start <= place < end - _WINDOW // 2 for start, end in spans):
            spans.append((max(place - _WINDOW, 0), place + _WINDOW))
    spare = max(length - sum(end - start for start, end in spans), 0)
    spans[0] = (0, edge + spare)
    parts, reached = [], 0
    for start, end in sorted(spans):
        parts.append((" [...] " if start > reached else "") + text[max(start, reached) : end])
        reached = max(reached, end)
    return "".join(parts)


def _places(text: str, names: list[str]) -> Iterator[int]:
    yield from (place for name in names if (place := text.find(name)) >= 0)
    yield from (match.start() for match in cues("caution").finditer(text.encode("ascii", "replace")))
