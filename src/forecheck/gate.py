"""The one path from messages to decisions."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from . import config
from .checks import BUILT_IN, Check
from .config import Preset
from .constitution import Advice, Book, Example, Pack, Regulation, advise
from .constitution.examples import examples_of, inspect_alone, passes, step_of
from .context import Context
from .decision import PRESETS, Decision, Decisions, Finding, decide
from .errors import ForecheckError
from .examiner import Case, Examiner
from .facts.conversation import Conversation
from .facts.step import Step
from .facts.tools.effects import ToolSettings
from .judge import Judge
from .recent import Recent
from .trace import Call, Toolbox, as_messages, call_ids, last_turn, opening

Messages = Iterable[Any] | str
_NO_CONTEXT = Context()


class Gate:
    """Judges tool calls. It writes no file, opens no socket but to a judge, and may be shared by threads.

    Args:
        preset: How much risk stops a call.
        watch: Stop nothing. A call that would be stopped gets `warn`, with `would_be` set.
        tools: What you declare about tools, by name.
        checks: Your own checks, which run beside the built-in ones.
        regulations: Your own regulations, and the paths of your own packs.
        pin: Packs that apply to every call, however little they seem to have to do with it.
        drop: Packs and regulations that never apply. "operator" stands for the system prompt's rules.
        judge: An LLM for what the embedded models leave in doubt.
    """

    def __init__(
        self,
        *,
        preset: Preset = "balanced",
        watch: bool = False,
        tools: Mapping[str, ToolSettings] | None = None,
        checks: Iterable[Check] = (),
        regulations: Iterable[Regulation | str | PathLike[str]] = (),
        pin: Iterable[str] = (),
        drop: Iterable[str] = (),
        judge: Judge | None = None,
    ) -> None:
        if preset not in PRESETS:
            raise ForecheckError(f"unknown preset {preset!r}: choose from {', '.join(PRESETS)}")
        self._settings = dict(tools or {})
        self._book = Book(regulations, pin, drop)
        self._examiner = Examiner((*BUILT_IN, *checks), self._book, judge, PRESETS[preset], watch)
        self._own_files = {Path(path).name for path in self._book.paths}
        self._recent = Recent()
        if not judge and (names := self._needing_a_judge()):
            warnings.warn(
                f"Without a judge, only blatant breaches of these regulations are "
                f"stopped: {', '.join(names)}. "
                "Name a judge, write them as conditions or prerequisites, or give them examples that "
                "`forecheck rules test` passes.",
                stacklevel=2,
            )

    @classmethod
    def from_config(cls, path: str | PathLike[str]) -> Self:
        """A gate set up by a TOML file. Raises `ForecheckError` if the file has a mistake."""
        with config.load(path) as settings:
            gate = cls(**settings)
        gate._own_files.add(Path(path).name)
        return gate

    @property
    def judge(self) -> Judge | None:
        return self._examiner.judge

    @property
    def packs(self) -> list[Pack]:
        """The packs that may apply, your own included."""
        return self._book.packs

    def check(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Decisions:
        """One decision per call in the last assistant message. Input that cannot be read gives `ask`."""
        cases = self._open_last_turn(messages, tools, context)
        if isinstance(cases, Decisions):
            return cases
        self._wait(cases)
        return self._close(cases)

    async def acheck(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Decisions:
        """`check`, with the work in a thread. While the judge thinks, it holds no thread of the loop's."""
        import asyncio

        cases = await asyncio.to_thread(self._open_last_turn, messages, tools, context)
        if isinstance(cases, Decisions):
            return cases
        futures = [asyncio.wrap_future(future) for case in cases for future in case.hearings.values()]
        if futures and self.judge:
            # `gather` takes note of a failure after the deadline, which asyncio would otherwise log.
            await asyncio.wait([asyncio.gather(*futures, return_exceptions=True)], timeout=self.judge.timeout)
        if any(case.step.refusals for case in cases):
            return await asyncio.to_thread(self._close, cases)
        return self._close(cases)

    def replay(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Iterator[tuple[Step, Decision]]:
        """Judge every call of a recorded run on what came before it, as if earlier calls had run."""
        context = context or _NO_CONTEXT
        conversation = self._begin(Toolbox(tools), context)
        for message in as_messages(messages):
            for step in conversation.add(message):
                case = self._examiner.open(step.within(context))
                self._wait([case])
                yield step, self._examiner.close(case)

    def advise(
        self, messages: Messages, tools: Iterable[Any] | None = None, context: Context | None = None
    ) -> Advice:
        """The five regulations most relevant to the instruction and the steps so far.

        Raises `ForecheckError` if the messages cannot be read.
        """
        context, history = context or _NO_CONTEXT, as_messages(messages)
        with self._reading(history, tools, context) as conversation:
            if conversation.fault:
                raise ForecheckError(conversation.fault)
            return advise(conversation, self._book, context.domain)

    def test(self, regulation: Regulation) -> Iterator[tuple[Example, Decision, bool]]:
        """Each example of a regulation, the decision on it by that one alone, and whether it is right."""
        pack = next((pack for pack in self.packs if regulation in pack.regulations), None)
        for example, breaks in examples_of(regulation):
            step = step_of(example, pack or Pack(name="", regulations=(regulation,)), self._settings)
            case = self._examiner.hear(
                step,
                inspect_alone(step, regulation, judged=bool(self.judge), own=regulation in self._book.own),
            )
            self._wait([case])
            decision = decide(step.call, case.findings(), PRESETS["balanced"], watch=False)
            yield example, decision, passes(regulation, decision, breaks)

    def _needing_a_judge(self) -> list[str]:
        return [
            regulation.id
            for regulation in self._book.own
            if regulation.kind == "prose"
            and not (regulation.hazard or regulation.overrides)
            and not (regulation.breaks and all(passed for *_, passed in self.test(regulation)))
        ]

    def _begin(self, toolbox: Toolbox, context: Context) -> Conversation:
        return Conversation(toolbox, self._settings, context, self._own_files, self._examiner.objections)

    @contextmanager
    def _reading(
        self, history: list[Any], tools: Iterable[Any] | None, context: Context
    ) -> Iterator[Conversation]:
        toolbox = Toolbox(tools)
        key = (
            context.id or opening(history),
            str(context.workspace),
            str(context.cwd),
            context.domain,
            context.today,
        )
        conversation = self._recent.take(key, history, toolbox) or self._begin(toolbox, context)
        for message in history[len(conversation.messages) :]:
            conversation.add(message)
        yield conversation
        self._recent.put(key, conversation)

    def _open_last_turn(
        self, messages: Messages, tools: Iterable[Any] | None, context: Context | None
    ) -> list[Case] | Decisions:
        context = context or _NO_CONTEXT
        if not isinstance(context, Context):
            raise ForecheckError(f"context must be a Context, not {type(context).__name__}")
        ids = ["unreadable"]
        try:
            history = as_messages(messages)
            turn = last_turn(history)
            del history[turn.stop :]
            ids = [found for position in turn for found in call_ids(history[position], position)] or ids
            with self._reading(history, tools, context) as conversation:
                return [
                    self._examiner.open(step.within(context))
                    for at in turn
                    for step in conversation.steps[at]
                ]
        except Exception as error:
            reason = f"The conversation cannot be read: {error}."
            findings = [Finding("unreadable", reason, next_step="Tell the user.")]
            calls = (Call(call_id, "", {}) for call_id in ids)
            return Decisions(
                decide(call, findings, self._examiner.thresholds, watch=self._examiner.watch)
                for call in calls
            )

    def _wait(self, cases: list[Case]) -> None:
        if self.judge:
            from concurrent.futures import wait

            wait([future for case in cases for future in case.hearings.values()], self.judge.timeout)

    def _close(self, cases: list[Case]) -> Decisions:
        return Decisions(map(self._examiner.close, cases))
