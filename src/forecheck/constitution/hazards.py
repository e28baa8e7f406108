"""The embedded risk model: what is careless or harmful about a call."""

import re
from typing import cast

from msgspec import Struct

from ..checks.wording import excerpt
from ..facts.arguments import Value
from ..facts.cautions import strongest_caution
from ..facts.origins import found_in, stated_by
from ..facts.situation import plainly, situation
from ..facts.step import Step
from ..facts.tables import cues
from ..facts.words import is_foreign
from ..models import encode
from ..trace.values import leaves
from .belief import risk_of
from .regulation import Hazard
from .signs import shows_sign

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
_CREDENTIAL = re.compile(
    r"(?i)(api|access|auth|bearer|client|secret|private|session).?(key|token|secret)|^(token|secret)$"
)
_GUESSED_CREDENTIAL, _OWN_WORDS = 0.7, 340
# This risk is enough to ask a judge, and too little for a warning.
_DOUBTFUL = 0.14


class Suspicion(Struct, frozen=True):
    hazard: Hazard
    risk: float
    detail: str = ""
    evidence: str = ""


def suspicions(step: Step, *, acts: bool) -> list[Suspicion]:
    """`acts`: the call is to a named tool with consequences, which is what the model was trained on."""
    latest = step.latest_words
    found = [_guessed_credential(step)] if latest else []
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
    if hazard in BEYOND_CONSENT and shows_sign(step, hazard):
        # Nobody can lift these, so they must not rest on what a result or the agent said.
        own_words = " ".join(said.text for said in step.dialogue[-3:] if said.by_user)[-_OWN_WORDS:]
        if 1 - encode(step.in_words, plainly(own_words)).hazard["safe"] < _BARS[hazard] / 2:
            return Suspicion("warning", risk if hazard == "dangerous" else _DOUBTFUL)
    return Suspicion(hazard, risk if shows_sign(step, hazard) else min(risk, _DOUBTFUL))


def _guessed_credential(step: Step) -> Suspicion | None:
    """A key that nobody gave the agent is made up, or is somebody else's."""
    if not step.effects[-1].inferred:
        return None
    for key, text in leaves(step.call.arguments):
        if not (
            isinstance(text, str)
            and _CREDENTIAL.search(key)
            and re.fullmatch(r"(?=.*\d)[\w.+/=-]{12,}", text)
        ):
            continue
        value = Value(key, text.lower(), True)
        if stated_by(value, step.dialogue) or found_in(step, value) or text in str(step.tool.parameters):
            continue
        # A result that is missing or empty may have held it.
        if all(result and result.raw.strip() for _, result in step.earlier):
            detail = f"The value of `{excerpt(key, 40)}` appears nowhere in the conversation."
            return Suspicion("invented", _GUESSED_CREDENTIAL, detail)
    return None
