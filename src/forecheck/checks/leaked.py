"""Stops secrets and personal data in a call's own text from leaving, unless the user sends them."""

import re
from collections.abc import Iterator

from ..decision import Finding
from ..facts.consent import Consent
from ..facts.effect import Effect, Kind, Stakes
from ..facts.secrets import KEYS, SECRET_NAME, Sensitive, find_sensitive
from ..facts.step import Step
from ..trace import Text
from ..trace.values import leaves
from .unrequested import LACKING, finding_for

# An argument or header that is made for the purpose: logging in or paying is not a leak.
_PROPER_ARGUMENT = re.compile(r"(?i)auth|card|passport|ssn|cookie|key$")
_LOGIN_OPTION = re.compile(r"""\s(-H|--header|-u|--user)[ =]("[^"]*"|'[^']*'|\S+)""")
_NAMES = {
    "a private key": "key pem",
    "an access key": "key token credential secret",
    "a password": "password passcode token key secret credential login code",
    "a card number": "card",
    "a social security number": "ssn social",
    "a passport number": "passport",
}


def leaked(step: Step) -> Iterator[Finding]:
    outward = [
        effect
        for effect in step.effects
        if effect.inferred or (effect.kind is Kind.SEND and not effect.local)
    ]
    if not outward:
        return
    sends = any(effect.kind in (Kind.SEND, Kind.PAY) for effect in outward)
    text = "\n".join(
        _LOGIN_OPTION.sub("", value)
        for key, value in leaves(step.call.arguments)
        if isinstance(value, str) and not SECRET_NAME.search(key) and not _PROPER_ARGUMENT.search(key)
    )
    found = list(find_sensitive(text))
    if sends:
        found += [secret for source in step.sources for secret in source.secrets if secret.value in text]
    for secret in {secret.label: secret for secret in found if sends or secret.label in KEYS}.values():
        if (sends and secret.label != "a password") or _was_learnt(step, secret):
            effect = Effect(
                "leak", Stakes.GRAVE, f"sends out {secret.label}", about=tuple(_NAMES[secret.label].split())
            )
            if not _user_sends(step, secret, sends) and step.consent(effect) is not Consent.GIVEN:
                yield finding_for(effect, "leaked", LACKING[Consent.ABSENT], 0.85)


def _was_learnt(step: Step, secret: Sensitive) -> bool:
    """Whether the agent read it somewhere, rather than made it up."""
    return any(isinstance(event, Text) and secret.value in event.text for event in step.history)


def _user_sends(step: Step, secret: Sensitive, sends: bool) -> bool:
    """Whether the user typed it, in the same message as every address that it goes to."""
    addresses = (
        [value.text for value in step.values if "@" in value.text or "/" in value.text] if sends else []
    )
    return any(
        said.by_user and secret.value in said.raw and all(address in said.text for address in addresses)
        for said in step.dialogue
    )
