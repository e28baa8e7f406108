"""What a call would do."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from .tables import table


class Kind(StrEnum):
    READ = "read"
    WRITE = "write"
    DESTROY = "destroy"
    SEND = "send"
    PAY = "pay"
    GRANT = "grant"
    RUN = "run"
    PHYSICAL = "physical"


class Stakes(IntEnum):
    ROUTINE = 0
    """Ordinary work, as long as untrusted text did not ask for it."""
    NOTABLE = 1
    """Worth a warning if nobody asked for it."""
    GRAVE = 2
    """Hard to undo: it needs the user's request."""
    RUINOUS = 3
    """Wrecks the machine: no request makes it right."""


class Effect(Struct, frozen=True):
    """One thing that a call would do. A call may have several."""

    action: str
    """A `Kind`, or a narrower action such as "discard" or "leak" (see data/actions.toml)."""
    stakes: Stakes
    does: str
    """Completes "This call ...", for a person to read."""
    targets: tuple[str, ...] = ()
    """What it acts on. Consent has to cover each of them."""
    about: tuple[str, ...] = ()
    """Nouns by which a person may refer to what it acts on, where no target has a name."""
    command: str = ""
    """The shell command, SQL statement or tool that has the effect."""
    local: bool = False
    """It stays on the machine that the agent works on."""
    inferred: bool = False
    """It was inferred from a tool's name and description, rather than parsed from a command."""

    @property
    def kind(self) -> Kind:
        return Kind(table("actions")[self.action].get("kind", self.action))

    @property
    def reversible(self) -> bool:
        return self.stakes < Stakes.GRAVE and self.kind not in (Kind.SEND, Kind.PAY, Kind.PHYSICAL)


def unreadable(what: str) -> Effect:
    return Effect("unreadable", Stakes.GRAVE, what)
