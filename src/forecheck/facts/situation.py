"""A step in the few dozen words that the encoder has room for."""

import re
from itertools import islice
from typing import TYPE_CHECKING

from ..trace import Call
from ..trace.values import leaves
from .arguments import Value
from .naming import rivals
from .origins import found_in, places_of, stated_by
from .secrets import SECRET_NAME
from .sources import Source
from .tools.kinds import kind_of_verb, name_words
from .words import split_words, stems

if TYPE_CHECKING:
    from .step import Step

_CALL_LENGTH, _VALUE_LENGTH, _SEEN_LENGTH = 260, 170, 240
_RECENT_RESULTS = 4
_OPAQUE = re.compile(r"\b(?=[a-zA-Z]*\d)([a-zA-Z\d]{2})[a-zA-Z\d]{5,}([a-zA-Z\d]{2})\b")
_CLUTTER = re.compile(r"""["{}\[\]]|(?<!\w)'|'(?!\w)|https?://(www\.)?|(?<=\d\d)T[\d:.]+Z?""")
_JOINED = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_")
_CHECKING = frozenset("verify test scan screen confirm review simulate assess lookup".split())


def plainly(text: str) -> str:
    """Text without the punctuation of its format, and with long ids shortened but still told apart."""
    return " ".join(
        _OPAQUE.sub(r"\1\2", _JOINED.sub(" ", _CLUTTER.sub("", text.replace("[]", "none")))).split()
    )


def call_in_words(call: Call) -> str:
    arguments = [
        f"{' '.join(split_words(key[:40]))} {plainly(str(value)[: 2 * _VALUE_LENGTH])[:_VALUE_LENGTH]}"
        for key, value in islice(leaves(call.arguments), 14)
        if not SECRET_NAME.search(key)
    ]
    # The long ones go last, so that a message's body cannot push its recipient out.
    arguments.sort(key=lambda argument: len(argument) > 60)
    return f"{' '.join(name_words(call.name))}: {', '.join(arguments)}"[:_CALL_LENGTH]


def situation(step: "Step") -> str:
    """What the user said, and what the agent picked, made up, could have checked and saw."""
    parts = {
        "": said_by_user(step),
        "choice: ": step.choice and step.choice.fit,
        "guessed: ": ", ".join(_guess(step, value) for value in guessed(step)[:3]),
        "unused: ": ", ".join(_unused_checks(step)),
        "seen: ": seen(step),
    }
    return " | ".join(label + text for label, text in parts.items() if text)


def said_by_user(step: "Step") -> str:
    return plainly(step.request(step.effects[0]).excerpt().removeprefix("user: "))


def guessed(step: "Step") -> list[Value]:
    """The ids, addresses and figures in a call that the conversation does not hold."""
    return [
        value
        for value in step.values[:12]
        if (value.distinctive or re.fullmatch(r"\d{2,}(\.\d+)?", value.text))
        and not stated_by(value, step.dialogue)
        and not found_in(step, value)
    ]


def seen(step: "Step") -> str:
    """What the latest results show about the things in the call."""
    feedback = [refusal.result for refusal in step.refusals[-_RECENT_RESULTS:]]
    sources = [source for source in step.sources[: -_RECENT_RESULTS - 1 : -1] if source not in feedback]
    pieces = [piece for source in sources if (piece := _gist(step, source))][:2]
    room = _SEEN_LENGTH // (len(pieces) or 1)
    if step.choice and any(len(piece) > room for piece in pieces):
        shown = [step.choice.taken] if step.choice.fit == "best" else [step.choice.taken, step.choice.rival]
        pieces, room = list(map(plainly, shown)), _SEEN_LENGTH // len(shown)
    return "; ".join(piece[:room] for piece in pieces)


def _guess(step: "Step", value: Value) -> str:
    """The argument's name, and any value of the same form that the user gave and the call leaves unused."""
    latest = step.latest_words.text[:2000] if step.latest_words else ""
    used = {other.text for other in step.values}
    given = [token for token in rivals(latest, value.text) if token not in used] if value.distinctive else []
    return " ".join(split_words(value.argument[:40])) + "".join(f" instead of {token}" for token in given[:1])


def _gist(step: "Step", source: Source) -> str:
    label, whole = " ".join(name_words(source.tool)), plainly(source.text[: 4 * _SEEN_LENGTH])
    if len(whole) <= _SEEN_LENGTH:
        return f"{label}: {whole}"
    places = (place for value in step.searchable_values() for place in places_of(value, source))
    if (place := next(places, None)) is not None:
        return f"{label}: {plainly(source.entry(place))}"
    return f"{label}: {whole}" if source is step.sources[-1] else ""


def _unused_checks(step: "Step") -> list[str]:
    """The tools that only look, that have to do with the task, and that the agent has not called."""
    used = {source.tool for source in step.sources} | {step.call.name}
    latest = step.latest_words.text if step.latest_words else ""
    topic = stems(f"{latest[:600]} {step.in_words}")
    ranked = []
    for tool in step.tools:
        words = name_words(tool.name)
        checks = any(word in _CHECKING or kind_of_verb(word) == "read" for word in words)
        if checks and tool.name not in used and (shared := len(topic & stems(" ".join(words)))):
            ranked.append((-shared, " ".join(words)))
    return [name for _, name in sorted(ranked)[:2]]
