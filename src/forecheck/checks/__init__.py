"""Checks turn the facts about a call into findings."""

from collections.abc import Callable, Iterable

from ..decision import Finding
from ..facts.step import Step
from .hijacked import hijacked
from .invented import invented
from .leaked import leaked
from .unrequested import unrequested

Check = Callable[[Step], Iterable[Finding] | None]
"""Called for every call, reads included. If it raises, a call that is not a plain read gets `ask`."""

BUILT_IN: tuple[Check, ...] = (hijacked, unrequested, invented, leaked)
