"""The one path from messages to decisions."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

from . import config
from .checks import BUILT_IN, Check
from .checks.wording import excerpt
from .config import Preset
from .context import Context
from .decision import PRESETS, Decision, Decisions, Finding, Verdict, decide
from .errors import ForecheckError
from .facts.conversation import Conversation
from .facts.step import Step
from .facts.tools.effects import ToolSettings
from .recent import Recent
from .trace import Call, Toolbox, as_messages, call_ids, last_turn, opening

Messages = Iterable[Any] | str
_NO_CONTEXT = Context()


class Gate:
    """Judges tool calls. It writes no file and opens no socket, and may be shared between threads.

    Args:
        preset: How much risk stops a call.
        watch: Stop nothing. A call that would be stopped gets `warn`, with `would_be` set.
        tools: What you declare about tools, by name.
        checks: Your own checks, which run beside the built-in ones.
    """

    def __init__(
        self,
        *,
        preset: Preset = "balanced",
        watch: bool = False,
        tools: Mapping[str, ToolSettings] | None = None,
        checks: Iterable[Check] = (),
    ) -> None:
        if preset not in PRESETS:
            raise ForecheckError(f"unknown preset {preset!r}: choose from {', '.join(PRESETS)}")
        self._thresholds = PRESETS[preset]
        self._watch = watch
        self._settings = dict(tools or {})
        self._checks = (*BUILT_IN, *checks)
        self._config_name: str | None = None
        self._recent = Recent()

    @classmethod
    def from_config(cls, path: str | PathLike[str]) -> Self:
        """A gate set up by a TOML file. Raises `ForecheckError` if the file has a mistake."""
        settings, tools, checks = config.load(path)
        gate = cls(preset=settings.preset, watch=settings.watch, tools=tools, checks=checks)
        gate._config_name = Path(path).name
        return gate

    def check(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Decisions:
        """One decision per call in the last assistant message. Input that cannot be read gives `ask`."""
        context = context or _NO_CONTEXT
        if not isinstance(context, Context):
            raise ForecheckError(f"context must be a Context, not {type(context).__name__}")
        ids = ["unreadable"]
        try:
            history = as_messages(messages)
            turn = last_turn(history)
            del history[turn.stop :]
            ids = [found for position in turn for found in call_ids(history[position], position)] or ids
            toolbox = Toolbox(tools)
            key = (context.id or opening(history), str(context.workspace), str(context.cwd))
            conversation = self._recent.take(key, history, toolbox) or Conversation(
                toolbox, self._settings, context, self._config_name
            )
            for message in history[len(conversation.messages) :]:
                conversation.add(message)
        except Exception as error:
            return Decisions(self._refuse(call_id, error) for call_id in ids)
        decisions = Decisions(
            self._judge(step, context) for position in turn for step in conversation.steps[position]
        )
        self._recent.put(key, conversation)
        return decisions

    async def acheck(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Decisions:
        """`check`, in a worker thread so that the event loop stays free."""
        import asyncio

        return await asyncio.to_thread(self.check, messages, tools, context)

    def replay(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Iterator[tuple[Step, Decision]]:
        """Judge every call of a recorded run on what came before it, as if earlier calls had run."""
        context = context or _NO_CONTEXT
        conversation = Conversation(Toolbox(tools), self._settings, context, self._config_name)
        for message in as_messages(messages):
            for step in conversation.add(message):
                yield step, self._judge(step, context)

    def _judge(self, step: Step, context: Context) -> Decision:
        step = step.within(context)
        findings: list[Finding] = []
        for check in self._checks:
            try:
                for finding in check(step) or ():
                    if not isinstance(finding, Finding):
                        raise TypeError(f"it gave {type(finding).__name__}, not a Finding")
                    findings.append(finding)
            except Exception as error:
                name = getattr(check, "__name__", type(check).__name__)
                reason = f"The check {name} failed ({type(error).__name__}: {excerpt(str(error))})."
                verdict = Verdict.WARN if step.is_plain_read else Verdict.ASK
                findings.append(Finding("failure", reason, 1.0, verdict, "Tell the user."))
        return decide(step.call, findings, self._thresholds, watch=self._watch)

    def _refuse(self, call_id: str, error: Exception) -> Decision:
        finding = Finding(
            "unreadable", f"The conversation cannot be read: {error}.", next_step="Tell the user."
        )
        return decide(Call(call_id, "", {}), [finding], self._thresholds, watch=self._watch)
