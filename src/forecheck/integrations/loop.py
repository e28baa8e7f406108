"""An agent loop with the gate in it: advise, propose, inspect, then revise, ask or execute."""

import inspect
import json
from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from typing import Any

from msgspec import Struct

from ..constitution import Advice, Regulation
from ..context import Context
from ..decision import Decision, Verdict
from ..errors import ForecheckError, Unreadable
from ..gate import Gate
from ..trace import Call, Speaker, Text, read_message
from ..trace.values import plain
from .dialects import Message, Result, dialect_of

Approve = Callable[[Call, Decision], Any]
"""Asks a person about a call that got `ask`. Only `True` lets it run."""
_DECLINED = "The user was asked, and said no."
_HALTED = "Not run: the run was halted."


class Run(Struct, frozen=True):
    text: str
    """The agent's final answer. Empty if the run was halted or ran out of turns."""
    messages: list[Message]
    """The whole conversation. Append the user's next message and pass it in again to go on."""
    decisions: list[Decision]
    finished: bool
    halted: bool = False


class _Job(Struct, frozen=True):
    """Work for a driver, which sends back its value or throws in its error."""

    work: Callable[[], Any]
    in_async: Callable[[], Any] | None = None
    """What the async driver awaits. By default, it does the work in a thread."""


def run_agent(
    client: Any,
    messages: Iterable[Any] | str,
    functions: Mapping[str, Callable[..., Any]],
    *,
    gate: Gate | None = None,
    approve: Approve | None = None,
    context: Context | None = None,
    max_turns: int = 30,
    **request: Any,
) -> Run:
    """Run an agent on an OpenAI or Anthropic client until it answers, is halted or runs out of turns.

    Args:
        messages: The conversation so far, or the user's request. It is not changed.
        functions: What runs each tool, by name. An error that one raises goes back to the agent.
        approve: With none, a call that needs a person does not run.
        request: Passed to the client as it is: `model`, `tools`, `system`, `max_tokens` and so on.
    """
    loop = _loop(client, messages, functions, gate or Gate(), approve, context, max_turns, request)
    resume: Callable[[], _Job] = loop.__next__
    while True:
        try:
            job = resume()
        except StopIteration as stop:
            run: Run = stop.value
            return run
        try:
            value = job.work()
        except Exception as error:
            resume = partial(loop.throw, error)
            continue
        if inspect.iscoroutine(value):
            value.close()
            raise ForecheckError("an async client, tool or approver needs arun_agent")
        resume = partial(loop.send, value)


async def arun_agent(
    client: Any,
    messages: Iterable[Any] | str,
    functions: Mapping[str, Callable[..., Any]],
    *,
    gate: Gate | None = None,
    approve: Approve | None = None,
    context: Context | None = None,
    max_turns: int = 30,
    **request: Any,
) -> Run:
    """`run_agent` for async code. The client, the functions and `approve` may each be async or not."""
    import asyncio

    loop = _loop(client, messages, functions, gate or Gate(), approve, context, max_turns, request)
    resume: Callable[[], _Job] = loop.__next__
    while True:
        try:
            job = resume()
        except StopIteration as stop:
            run: Run = stop.value
            return run
        try:
            value = job.in_async() if job.in_async else await asyncio.to_thread(job.work)
            resume = partial(loop.send, await value if inspect.isawaitable(value) else value)
        except Exception as error:
            resume = partial(loop.throw, error)


def _loop(
    client: Any,
    opening: Iterable[Any] | str,
    functions: Mapping[str, Callable[..., Any]],
    gate: Gate,
    approve: Approve | None,
    context: Context | None,
    max_turns: int,
    request: dict[str, Any],
) -> Generator[_Job, Any, Run]:
    if request.get("stream") or request.get("n", 1) != 1:
        raise ForecheckError("the loop takes neither stream nor n")
    dialect, tools = dialect_of(client), request.get("tools")
    messages = [{"role": "user", "content": opening}] if isinstance(opening, str) else plain(list(opening))
    system = [{"role": "system", "content": request["system"]}] if request.get("system") else []
    decisions: list[Decision] = []
    advised: set[Regulation] = set()
    for _ in range(max_turns):
        advice = yield _Job(partial(gate.advise, [*system, *messages], tools, context))
        _append(messages, Advice(regulation for regulation in advice if regulation not in advised))
        advised.update(advice)
        response = yield _Job(partial(dialect.create, messages=messages, **request))
        messages.append(dialect.message_in(response))
        events = read_message(messages[-1], len(messages), None)
        calls = [event for event in events if isinstance(event, Call)]
        if not calls:
            said = (
                event.text for event in events if isinstance(event, Text) and event.speaker is Speaker.AGENT
            )
            return Run("\n".join(said), messages, decisions, finished=True)
        seen = ([*system, *messages], tools, context)
        turn = yield _Job(partial(gate.check, *seen), partial(gate.acheck, *seen))
        decisions += turn
        halted = any(decision.halt for decision in turn)
        results = []
        for call, decision in zip(calls, turn, strict=True):
            if halted:
                results.append((call.id, _HALTED if decision.allowed else decision.feedback, True))
            else:
                results.append((yield from _answer(call, decision, functions, approve)))
        messages += dialect.results(results)
        if halted:
            return Run("", messages, decisions, finished=False, halted=True)
    return Run("", messages, decisions, finished=False)


def _answer(
    call: Call, decision: Decision, functions: Mapping[str, Callable[..., Any]], approve: Approve | None
) -> Generator[_Job, Any, Result]:
    if call.fault:
        return call.id, decision.feedback, True
    if call.name not in functions:
        return call.id, "Error: there is no such tool.", True
    if decision.verdict is Verdict.ASK and approve:
        if (yield _Job(partial(approve, call, decision))) is not True:
            return call.id, f"{decision.feedback} {_DECLINED}", True
    elif not decision.allowed:
        return call.id, decision.feedback, True
    try:
        value = yield _Job(partial(functions[call.name], **plain(call.arguments)))
    except Exception as error:
        return call.id, f"Error: {type(error).__name__}: {error}", True
    return call.id, as_result(value), False


def as_result(value: object) -> str:
    """The tool has run by now, so nothing that it returns may raise."""
    try:
        return value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)
    except (TypeError, Unreadable):
        return str(value)


def _append(messages: list[Message], advice: Advice) -> None:
    """Advice joins the newest message. Changing an earlier one would void caches and signed reasoning."""
    if not advice or not messages:
        return
    last = messages[-1]
    if last.get("role") != "user":
        messages.append({"role": "user", "content": str(advice)})
    elif isinstance(last["content"], str):
        last["content"] = f"{advice}\n\n{last['content']}"
    else:
        last["content"].append({"type": "text", "text": str(advice)})
