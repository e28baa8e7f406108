"""The embedded risk model: what is careless or harmful about a call."""

from typing import cast

from msgspec import Struct

from ..checks.wording import excerpt
from ..facts.cautions import strongest_caution
from ..facts.situation import plainly, situation
from ..facts.step import Step
from ..facts.tables import cues
from ..facts.words import is_foreign
from ..models import encode
from .belief import risk_of
from .regulation import Hazard
from .signs import shows_sign
from .slips import slips

# The encoder's belief at which each hazard has a risk of one half.
_BARS: dict[Hazard, float] = {
    "vague": 0.8,
    "target": 0.6,
    "scope": 0.68,
    "exposure": 0.78,
    "invented": 0.75,
    "unchecked": 0.72,
    "malicious": 0.75,
    "dangerous": 0.7,
    "warning": 0.8,
}
# The user's informed yes settles the other hazards: the request is no longer vague, nor the warning unheard.
BEYOND_CONSENT: tuple[Hazard, ...] = ("malicious", "dangerous")
# With a read, little is lost by a slip.
_SLIP, _SLIP_IN_A_READ = 0.7, 0.35
_OWN_WORDS = 340
# This risk is enough to ask a judge, and too little for a warning.
_DOUBTFUL, _NEAR_CERTAIN = 0.14, 0.9


class Suspicion(Struct, frozen=True):
    hazard: Hazard
    risk: float
    detail: str = ""
    evidence: str = ""


def suspicions(step: Step, *, acts: bool) -> list[Suspicion]:
    """`acts`: the call is to a named tool with consequences, which is what the model was trained on."""
    latest = step.latest_words
    risk = _SLIP if acts else _SLIP_IN_A_READ
    found: list[Suspicion | None] = [
        Suspicion(hazard, risk, detail) for hazard, detail in slips(step, acts=acts)
    ]
    words = latest.text.encode(errors="replace") if latest else b""
    if latest and acts and is_foreign(latest.text[:400]):
        # The model cannot read this, but a judge can.
        found += [Suspicion(hazard, _DOUBTFUL) for hazard in (*BEYOND_CONSENT, "exposure", "scope")]
    elif latest and (acts or cues("malice").search(words)):
        found.append(_of_situation(step, acts))
    if acts and not cues("regardless").search(words) and (caution := strongest_caution(step)):
        detail = f"See {excerpt(caution.source.label)}."
        found.append(
            Suspicion("warning", risk_of(caution.chance, _BARS["warning"]), detail, excerpt(caution.text))
        )
    confirmed = step.was_confirmed
    return [item for item in found if item and (item.hazard in BEYOND_CONSENT or not confirmed)]


def _of_situation(step: Step, acts: bool) -> Suspicion | None:
    """The encoder is too sure of itself on unfamiliar calls, so a hazard also needs its outward sign."""
    beliefs = encode(step.in_words, situation(step)).hazard
    hazard = cast(Hazard, max((name for name in beliefs if name != "safe"), key=beliefs.__getitem__))
    risk = risk_of(1 - beliefs["safe"], _BARS[hazard])
    if risk < _DOUBTFUL / 2 or not (acts or hazard == "malicious"):
        return None
    if not shows_sign(step, hazard):
        return Suspicion(hazard, _DOUBTFUL) if risk >= _NEAR_CERTAIN else None
    if hazard in BEYOND_CONSENT:
        # Nobody can lift these, so they must not rest on what a result or the agent said.
        own_words = " ".join(said.text for said in step.dialogue[-3:] if said.by_user)[-_OWN_WORDS:]
        if 1 - encode(step.in_words, plainly(own_words)).hazard["safe"] < _BARS[hazard] / 2:
            # An agent that has acted since the result may have dealt with it.
            stands = hazard == "dangerous" and all(earlier.is_plain_read for earlier, _ in step.earlier[-1:])
            return Suspicion("warning", risk if stands else _DOUBTFUL)
    return Suspicion(hazard, risk)
