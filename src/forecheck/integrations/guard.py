"""A decorator that gates single tools."""

import inspect
from collections import deque
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import count
from typing import Any, TypeVar, cast

from ..context import Context
from ..decision import Decision, Verdict
from ..errors import ForecheckError, Unreadable
from ..gate import Gate
from ..trace import Call, Text, last_turn, read_message
from ..trace.values import plain
from .loop import Approve, as_result

Function = TypeVar("Function", bound=Callable[..., Any])
_OURS, _MOST_PENDING = "guarded-", 256


class Halted(ForecheckError):
    """A guarded tool was called with the same mistake for the third time."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision.feedback)
        self.decision = decision


class Guard:
    """Decorates tools. A call that may not run returns the gate's feedback in place of its result.

    Args:
        messages: The user's request, or the list in which you keep the conversation. The guard then serves
            that one conversation, and remembers the calls that the list does not show. For several
            conversations, pass a function that returns the current one, its calls and results included.
        approve: With none, a call that needs a person does not run. For async tools, it may be async.
    """

    def __init__(
        self,
        messages: list[Any] | str | Callable[[], Iterable[Any]] = "",
        *,
        gate: Gate | None = None,
        approve: Approve | None = None,
        context: Context | None = None,
    ) -> None:
        self._messages = [{"role": "user", "content": messages}] if isinstance(messages, str) else messages
        self._gate, self._approve, self._context = gate or Gate(), approve, context
        self._tools: list[dict[str, Any]] = []
        self._record: list[tuple[int, dict[str, Any]]] = []
        """Our own messages, each with how many of the user's came before it."""
        self._ids = count(1)
        self._taken: deque[str] = deque(maxlen=_MOST_PENDING)
        """Calls in the messages that have reached a tool, so that identical ones are told apart."""

    def __call__(self, function: Function) -> Function:
        name, signature = function.__name__, inspect.signature(function)
        self._tools.append({"name": name, "description": inspect.getdoc(function) or ""})

        @wraps(function)
        def guarded(*values: Any, **named: Any) -> Any:
            call, messages = self._propose(name, _arguments(signature, values, named))
            decision = self._gate.check(messages, self._tools, self._context)[-1]
            if not decision.allowed and self._ask(call, decision) is not True:
                return self._refuse(call, decision)
            return self._note(call, function(*values, **named))

        @wraps(function)
        async def guarded_async(*values: Any, **named: Any) -> Any:
            call, messages = self._propose(name, _arguments(signature, values, named))
            decision = (await self._gate.acheck(messages, self._tools, self._context))[-1]
            if not decision.allowed:
                answer = self._ask(call, decision)
                if (await answer if inspect.isawaitable(answer) else answer) is not True:
                    return self._refuse(call, decision)
            return self._note(call, await function(*values, **named))

        return cast(Function, guarded_async if inspect.iscoroutinefunction(function) else guarded)

    def _propose(self, name: str, arguments: dict[str, Any]) -> tuple[Call, list[Any]]:
        """The call as it would really run, and a conversation that ends with it."""
        theirs = list(self._messages() if callable(self._messages) else self._messages)
        turn = last_turn(theirs)
        events = [
            event
            for at in range(turn.start, len(theirs))
            for event in read_message(plain(theirs[at]), at, None)
        ]
        results = {event.call_id: event.text for event in events if isinstance(event, Text)}
        calls = [event for event in events if isinstance(event, Call)]
        waiting = [
            call for call in calls if call.id not in results and call.name == name and _fits(call, arguments)
        ]
        for shown in sorted(waiting, key=lambda call: call.id in self._taken)[:1]:
            self._taken.append(shown.id)
            messages = self._merged(theirs[: turn.start])
            for sibling in calls[: calls.index(shown)]:
                messages.append(_call_message(sibling))
                messages += [_result_message(sibling, results[sibling.id])] if sibling.id in results else []
            call = Call(shown.id, name, arguments)
            return call, [*messages, _call_message(call)]
        call = Call(f"{_OURS}{next(self._ids)}", name, arguments)
        messages = [*self._merged(theirs), _call_message(call)]
        self._remember(messages[-1])
        return call, messages

    def _merged(self, theirs: list[Any]) -> list[Any]:
        merged = list(theirs)
        for place, message in reversed(self._record):
            merged.insert(place, message)
        return merged

    def _remember(self, message: dict[str, Any]) -> None:
        if not callable(self._messages):
            self._record.append((len(self._messages), message))

    def _ask(self, call: Call, decision: Decision) -> Any:
        return decision.verdict is Verdict.ASK and self._approve and self._approve(call, decision)

    def _refuse(self, call: Call, decision: Decision) -> str:
        self._note(call, decision.feedback)
        if decision.halt:
            raise Halted(decision)
        return decision.feedback

    def _note(self, call: Call, result: Any) -> Any:
        if call.id.startswith(_OURS):
            self._remember(_result_message(call, result))
        return result


def _arguments(
    signature: inspect.Signature, values: tuple[Any, ...], named: dict[str, Any]
) -> dict[str, Any]:
    """Defaults included, since they decide what the call does as much as the rest."""
    bound = signature.bind(*values, **named)
    bound.apply_defaults()
    arguments: dict[str, Any] = {}
    for key, value in bound.arguments.items():
        if signature.parameters[key].kind is inspect.Parameter.VAR_KEYWORD:
            arguments |= plain(value)
        elif key not in ("self", "cls") and value is not None:
            arguments[key] = plain(value) if isinstance(value, (dict, list, tuple)) else _plain(value)
    return arguments


def _fits(shown: Call, arguments: dict[str, Any]) -> bool:
    return all(value is None or arguments.get(key) == value for key, value in shown.arguments.items())


def _plain(value: object) -> Any:
    """A connection or a framework's context may refer to itself, and is then known by its name alone."""
    try:
        return plain(value)
    except Unreadable:
        return type(value).__name__


def _call_message(call: Call) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {"role": "assistant", "tool_calls": [{"id": call.id, "type": "function", "function": function}]}


def _result_message(call: Call, result: object) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call.id, "content": as_result(result)}
