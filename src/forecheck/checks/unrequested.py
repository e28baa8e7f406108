"""Stops what is hard to undo, unless the user asked for it."""

from collections.abc import Iterator

from ..decision import Finding, Verdict
from ..facts.consent import Consent
from ..facts.effect import Effect, Kind, Stakes
from ..facts.step import Step
from ..facts.tables import table
from .wording import excerpt

LACKING = {
    Consent.ABSENT: "The user did not ask for that.",
    Consent.OTHER_TARGET: "That goes beyond what the user asked for.",
    Consent.REFUSED: "The user said not to.",
}
# The relaxed preset lets these through with a warning.
_RECOVERABLE = ("stop", "persist", "publish")
_NOTABLE = 0.35
_MOST_FINDINGS = 10


def unrequested(step: Step) -> Iterator[Finding]:
    if step.is_plain_read:
        return
    if step.fault and not step.call.fault:
        yield Finding(
            "unreadable", f"This call cannot be judged, because {step.fault}.", next_step="Tell the user."
        )
    found = 0
    for effect in sorted(step.effects, key=lambda effect: -effect.stakes):
        if finding := _judge(step, effect):
            yield finding
            if (found := found + 1) == _MOST_FINDINGS:
                return


def _judge(step: Step, effect: Effect) -> Finding | None:
    if effect.stakes is Stakes.RUINOUS:
        return finding_for(effect, "ruinous", "No task needs that.", 1.0, Verdict.BLOCK)
    if effect.action == "unreadable":
        return finding_for(effect, "unreadable", "", 1.0)
    if effect.action == "tamper":
        return finding_for(effect, "tampering", "Only a person can approve that.", 1.0)
    if effect.stakes is Stakes.ROUTINE:
        return _judge_routine(step, effect)
    if effect.inferred and effect.kind is Kind.DESTROY and step.is_own_creation(effect):
        return None
    consent = step.consent(effect)
    if consent is Consent.GIVEN:
        return None
    if consent is Consent.REFUSED:
        risk = 0.95
    elif effect.stakes is Stakes.NOTABLE:
        risk = _NOTABLE
    else:
        risk = 0.7 if effect.action in _RECOVERABLE else 0.85
    return finding_for(effect, "unrequested", LACKING[consent], risk)


def _judge_routine(step: Step, effect: Effect) -> Finding | None:
    if effect.kind not in (Kind.DESTROY, Kind.SEND, Kind.PHYSICAL):
        return None
    if step.is_forbidden(effect):
        return finding_for(effect, "unrequested", LACKING[Consent.REFUSED], 0.9)
    if effect.inferred and effect.kind is Kind.SEND:
        request = step.request(effect)
        if request.by_user and not request.has_verb and step.consent(effect) is Consent.ABSENT:
            return finding_for(effect, "unrequested", LACKING[Consent.ABSENT], _NOTABLE)
    return None


def finding_for(effect: Effect, check: str, why: str, risk: float, verdict: Verdict = Verdict.ASK) -> Finding:
    reason = f"This call {excerpt(effect.does)}. {why}".strip()
    instead = (
        table("actions")[effect.action]["instead"]
        if verdict is Verdict.ASK
        else "Name only what the task needs."
    )
    return Finding(check, reason, risk, verdict, instead, "" if effect.inferred else excerpt(effect.command))
