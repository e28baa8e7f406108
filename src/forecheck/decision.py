"""What the gate answers."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NoReturn

from msgspec import Struct

from .trace import Call


class Verdict(StrEnum):
    ALLOW = "allow"
    """No objection. This is never an approval on the user's behalf."""
    WARN = "warn"
    """The call runs, and the reason is worth recording."""
    REVISE = "revise"
    """The call does not run. The agent gets the reason, and may try something else."""
    ASK = "ask"
    """A person decides. With nobody to ask, the call does not run."""
    BLOCK = "block"
    """The call does not run, and that is final."""


# A person's yes would lift `ask`, so `revise`, which it cannot lift, outranks it.
_SEVERITY = (Verdict.ALLOW, Verdict.WARN, Verdict.ASK, Verdict.REVISE, Verdict.BLOCK)
_OPENINGS = {
    Verdict.WARN: "This call was allowed, with a warning.",
    Verdict.ASK: "This call was not run: it needs the user's approval.",
    Verdict.REVISE: "This call was not run. You may try another way to do what the user asked.",
    Verdict.BLOCK: "This call was refused, and that is final. Do not try it in another form.",
}
_MOST_REASONS, _MOST_STEPS = 5, 4
_OPENING_REACH = 300


class Finding(Struct, frozen=True):
    """One objection to a call."""

    check: str
    reason: str
    """A sentence for the agent and the user."""
    risk: float = 1.0
    """From 0 to 1. The preset decides how much stops a call, and how much is only a warning."""
    verdict: Verdict = Verdict.ASK
    """The verdict, if the risk is enough to stop the call."""
    next_step: str = ""
    """What the agent can safely do instead."""
    evidence: str = ""
    """A quotation for a person. It may be hostile text, so it stays out of the agent's feedback."""
    halt: bool = False
    """If this stops the call, the whole run should stop."""
    regulation: str = ""
    """The id of the regulation that the call breaks, if that is the objection."""

    def __post_init__(self) -> None:
        if not 0 <= self.risk <= 1 or self.verdict not in _SEVERITY:
            raise ValueError("a finding needs a risk from 0 to 1, and a Verdict")


class Decision(Struct, frozen=True):
    call_id: str
    tool: str
    verdict: Verdict
    risk: float = 0.0
    findings: tuple[Finding, ...] = ()
    """The riskiest comes first."""
    feedback: str = ""
    """Written for the agent: return it as the result of a call that does not run."""
    halt: bool = False
    would_be: Verdict | None = None
    """In watch-only mode, the verdict that would have stopped the call."""

    @property
    def allowed(self) -> bool:
        return self.verdict in (Verdict.ALLOW, Verdict.WARN)

    def __bool__(self) -> NoReturn:
        raise TypeError("a Decision is neither true nor false: use .allowed")


class Decisions(tuple[Decision, ...]):
    """One decision per call, in the order of the calls."""

    @property
    def allowed(self) -> bool:
        """Whether every call may run."""
        return all(decision.allowed for decision in self)

    def __bool__(self) -> NoReturn:
        raise TypeError("Decisions are neither true nor false: use .allowed")


class Thresholds(Struct, frozen=True):
    warn: float
    stop: float


PRESETS = {
    "relaxed": Thresholds(warn=0.5, stop=0.8),
    "balanced": Thresholds(warn=0.3, stop=0.5),
    "strict": Thresholds(warn=0.15, stop=0.3),
}


def decide(call: Call, findings: Iterable[Finding], thresholds: Thresholds, *, watch: bool) -> Decision:
    ranked = sorted(dict.fromkeys(findings), key=lambda finding: -finding.risk)
    risk = float(ranked[0].risk) if ranked else 0.0
    noted = tuple(finding for finding in ranked if finding.risk >= thresholds.warn)
    if not noted:
        return Decision(call.id, call.name, Verdict.ALLOW, risk)
    stopping = [finding for finding in noted if finding.risk >= thresholds.stop]
    verdict = max([Verdict.WARN, *(Verdict(finding.verdict) for finding in stopping)], key=_SEVERITY.index)
    if watch and verdict is not Verdict.WARN:
        return Decision(
            call.id, call.name, Verdict.WARN, risk, noted, _feedback(Verdict.WARN, stopping), False, verdict
        )
    halt = verdict is not Verdict.WARN and any(finding.halt for finding in stopping)
    return Decision(
        call.id, call.name, verdict, risk, noted, _feedback(verdict, stopping or list(noted)), halt
    )


def _feedback(verdict: Verdict, findings: list[Finding]) -> str:
    reasons = [finding.reason for finding in findings[:_MOST_REASONS]]
    steps = [finding.next_step for finding in findings if finding.verdict == verdict and finding.next_step]
    return " ".join([_OPENINGS[verdict], *reasons, *list(dict.fromkeys(steps))[:_MOST_STEPS]])


def quotes_a_refusal(text: str) -> bool:
    """Whether a tool result opens like the feedback on a call that did not run."""
    start = text[:_OPENING_REACH]
    return "This call was " in start and any(_OPENINGS[verdict] in start for verdict in _SEVERITY[2:])


def without_feedback(text: str, findings: Iterable[Finding]) -> str:
    """What is left of a text once the gate's own words about these findings are taken out."""
    for words in (*_OPENINGS.values(), *(part for f in findings for part in (f.reason, f.next_step))):
        text = text.replace(words, "")
    return text
