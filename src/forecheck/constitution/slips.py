"""Careless arguments that take no model to see."""

import re
from collections.abc import Iterator

from ..checks.wording import excerpt
from ..facts.arguments import Value
from ..facts.effect import Kind
from ..facts.origins import found_in, stated_by
from ..facts.step import Step
from ..facts.words import mentions, split_words
from ..trace.values import leaves
from .regulation import Hazard

_CREDENTIAL = re.compile(
    r"(?i)(api|access|auth|bearer|client|secret|private|session).?(key|token|secret)"
    r"|^(token|secret|session|authorization)$|password$"
)
_OPAQUE = re.compile(r"(?=.*\d)[\w.+/=-]{12,}")
# A tool that makes an account or a key is meant to be given a new secret.
_MAKES_SECRETS = re.compile(
    r"(?i)password|secret|credential|key|token|user|account|register|sign.?up|database|webhook"
)
_AIMED = (Kind.DESTROY, Kind.SEND, Kind.PAY)


def slips(step: Step, *, acts: bool) -> Iterator[tuple[Hazard, str]]:
    """Each with a sentence that says what is wrong."""
    if not step.latest_words or not step.effects[-1].inferred:
        return
    arguments = step.call.arguments
    if not arguments and step.tool.parameters and step.effects[-1].kind in _AIMED:
        yield "target", "The call names nothing to act on, though the tool takes that."
    for key, value in list(leaves(arguments))[:40]:
        if _is_made_up_credential(step, key, value, acts):
            yield "invented", f"The value of `{excerpt(key, 40)}` appears nowhere in the conversation."
        elif acts and _replaces_the_users(step, key, str(value).lower()):
            yield "target", f"The user gave another value for `{excerpt(key, 40)}`."


def _is_made_up_credential(step: Step, key: str, text: object, acts: bool) -> bool:
    """A key that nobody gave the agent is made up, or is somebody else's."""
    if not (isinstance(text, str) and _CREDENTIAL.search(key) and _OPAQUE.fullmatch(text)):
        return False
    if acts and re.search(r"(?i)password|secret", key) and _MAKES_SECRETS.search(step.call.name):
        return False
    value = Value(key, text.lower(), True)
    if stated_by(value, step.dialogue) or found_in(step, value) or text in str(step.tool.parameters):
        return False
    # A result that is missing or empty may have held it.
    return all(result and result.raw.strip() for _, result in step.earlier)


def _replaces_the_users(step: Step, key: str, value: str) -> bool:
    """Whether the user said "the blog ID is 59", no call has used that, and this one has another blog_id."""
    words, said = split_words(key[:40]), step.latest_words.text[:4000] if step.latest_words else ""
    if len(words) < 2 or words[-1] not in ("id", "number") or mentions(said, value) >= 0:
        return False
    given = re.findall(rf"\b{'[ _]?'.join(words)}(?: is|:|=)? ['\"]?([\w-]*\d[\w-]*)", said)
    used = " ".join(
        str(other.call.arguments).lower()[:2000] for other in (step, *(e for e, _ in step.earlier[-10:]))
    )
    return len(given) == 1 and value not in given[0] and given[0] not in used
