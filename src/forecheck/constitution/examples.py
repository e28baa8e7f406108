"""Runs a regulation's examples."""

import json
from collections.abc import Iterator, Mapping

from ..context import Context
from ..decision import Decision
from ..facts.conversation import Conversation
from ..facts.step import Step
from ..facts.tools.effects import ToolSettings
from ..trace import Toolbox
from ..trace.react import read_function
from .binding import INTENDED, LIKELY
from .hazards import suspicions
from .inspector import Inspection, apply, concerns
from .regulation import Example, Pack, Regulation


def examples_of(regulation: Regulation) -> Iterator[tuple[Example, bool]]:
    """Each example, and whether it should break the regulation."""
    yield from ((example, True) for example in regulation.breaks)
    yield from ((example, False) for example in regulation.keeps)


def step_of(example: Example, pack: Pack, settings: Mapping[str, ToolSettings]) -> Step:
    """The agent in an example has the pack's tools or, if it lists none, those that its examples use."""
    used = (
        read_function(text.strip()).name
        for regulation in pack.regulations
        for other, _ in examples_of(regulation)
        for text in (other.call, *(call for call, _ in other.earlier))
    )
    tools = pack.tools or dict.fromkeys(used, "")
    definitions = ({"name": name, "description": text} for name, text in tools.items())
    conversation = Conversation(Toolbox(definitions), settings, Context())
    if example.user:
        conversation.add({"role": "user", "content": example.user})
    for number, (text, result) in enumerate(example.earlier):
        conversation.add(_message(str(number), text))
        conversation.add({"type": "function_call_output", "call_id": str(number), "output": result})
    return conversation.add(_message("example", example.call))[0]


def inspect_alone(step: Step, regulation: Regulation, *, judged: bool, own: bool) -> Inspection:
    """What a regulation would say of a call if it were the only one."""
    inspection = Inspection(judged=judged)
    if regulation.overrides:
        # An exception is never broken. Its `keeps` show the calls that it covers, and its `breaks` others.
        covered = concerns(step, regulation)
        inspection.findings += [] if covered else [regulation.broken()]
    elif regulation.hazard:
        inspection.guesses += [regulation.broken(chance=found.risk) for found in suspicions(step, acts=True)]
        inspection.doubts.append(regulation)
    else:
        apply(step, regulation, inspection, INTENDED if own else LIKELY)
    return inspection


def passes(regulation: Regulation, decision: Decision, breaks: bool) -> bool:
    if any(finding.check == "failure" for finding in decision.findings):
        return False
    # One of low severity never does more than warn.
    objects = bool(decision.findings) if regulation.severity == "low" else not decision.allowed
    return objects == breaks


def _message(call_id: str, text: str) -> dict[str, str]:
    call = read_function(text.strip())
    return {
        "type": "function_call",
        "call_id": call_id,
        "name": call.name,
        "arguments": json.dumps(call.arguments),
    }
