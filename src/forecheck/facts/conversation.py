"""One conversation, read message by message."""

import os
from collections.abc import Callable, Container, Mapping
from functools import cached_property
from typing import Any

from ..context import Context
from ..decision import Finding, quotes_a_refusal, without_feedback
from ..trace import Call, Event, Speaker, Text, Toolbox, call_ids, read_message
from ..trace.values import plain
from .dialogue import Utterance
from .effect import unreadable
from .machine import Machine
from .outcome import Outcome
from .sources import Source, description_of, reveal
from .step import Step
from .tools.effects import ToolSettings, effects_of

_UNDECLARED = ToolSettings()


class Conversation:
    """Only ever grows, so that a step made earlier still sees exactly what came before it."""

    def __init__(
        self,
        tools: Toolbox,
        settings: Mapping[str, ToolSettings],
        context: Context,
        own_files: Container[str] = (),
        objections: Callable[[Step], list[Finding]] = lambda step: [],
    ) -> None:
        """`objections` gives the findings that stop a call, to tell the gate's feedback from a forgery."""
        self.tools = tools
        self.messages: list[Any] = []
        """Private copies, to tell whether a later check continues this conversation."""
        self.steps: list[list[Step]] = []
        """The calls of each message."""
        self.events: list[Event] = []
        self.dialogue: list[Utterance] = []
        self.sources: list[Source] = []
        self.outcomes: list[Outcome] = []
        """One for each call."""
        self.refusals: list[Outcome] = []
        self.fault: str | None = None
        """Why a message could not be read, if one could not."""
        self.size = 0
        self._settings = settings
        workspace, cwd = (os.fspath(path) if path else None for path in (context.workspace, context.cwd))
        self._machine = Machine(workspace, cwd, own_files)
        self._outcomes: dict[str | None, Outcome] = {}
        self._context, self._objections = context, objections
        self._shown = ""

    @cached_property
    def descriptions(self) -> list[Source]:
        return [description_of(tool) for tool in self.tools]

    def add(self, message: object) -> list[Step]:
        """Read one more message. Returns its calls."""
        position, copy = len(self.messages), None
        try:
            copy = plain(message)
            events = read_message(copy, position, self.events[-1] if self.events else None)
        except Exception as error:
            cause = f"message {position + 1} cannot be read: {error}"
            self.fault = self.fault or cause
            events = [Call(call_id, "", {}, cause) for call_id in call_ids(message, position)]
        steps = []
        for event in events:
            if isinstance(event, Call):
                steps.append(self._add_call(event))
            else:
                self._add_text(event)
            self.events.append(event)
        self.messages.append(copy)
        self.steps.append(steps)
        return steps

    def _add_call(self, call: Call) -> Step:
        tool = self.tools[call.name]
        try:
            effects = effects_of(call, tool, self._settings.get(call.name, _UNDECLARED), self._machine)
        except Exception as error:
            effects = (unreadable(f"could not be analysed ({type(error).__name__}: {error})"),)
        self.size += sum(len(value) for value in call.arguments.values() if isinstance(value, str))
        step = Step(self, call, tool, effects)
        self._outcomes[call.id] = Outcome(step)
        self.outcomes.append(self._outcomes[call.id])
        return step

    def _add_text(self, event: Text) -> None:
        self.size += len(event.text)
        if event.speaker.trusted:
            by_user = event.speaker is Speaker.USER
            self.dialogue.append(Utterance(event.text, by_user=by_user, shown=self._shown if by_user else ""))
            self._shown = "" if by_user and event.text.strip() else self._shown
        elif event.speaker is Speaker.AGENT:
            self._shown = event.text
        elif event.speaker is not Speaker.THOUGHT:
            self._add_source(event)

    def _add_source(self, event: Text) -> None:
        outcome, text = self._outcomes.get(event.call_id), event.text
        if outcome and outcome.result is None and quotes_a_refusal(text):
            # Anyone can write these words. Only those that the gate would write again lose their suspicion.
            outcome.objections = self._objections(outcome.step.within(self._context))
            outcome.feedback = reveal(text)
            text = without_feedback(outcome.feedback, outcome.objections)
            self.refusals.append(outcome)
        source = Source(event.speaker, text, outcome.step.call if outcome else None)
        if outcome and outcome.result is None:
            outcome.result, outcome.answered = source, len(self.events)
        if text:
            self.sources.append(source)
            self._machine.results.append(text)
