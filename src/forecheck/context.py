"""What the caller knows about a conversation beyond its messages."""

from datetime import date, datetime
from os import PathLike

from msgspec import Struct


class Context(Struct, frozen=True, kw_only=True):
    """Optional circumstances of a call. Every check receives them as `step.context`."""

    id: str | None = None
    """Names the conversation, so that the gate finds what it has already read of it."""
    workspace: str | PathLike[str] | None = None
    """The folder that the agent is meant to work in."""
    cwd: str | PathLike[str] | None = None
    """Where relative paths start. Defaults to the workspace."""
    agent: str | None = None
    domain: str | None = None
    confidence: float | None = None
    """The agent's stated confidence, from 0 to 1."""
    time: datetime | None = None

    @property
    def today(self) -> date:
        return (self.time or datetime.now()).date()
