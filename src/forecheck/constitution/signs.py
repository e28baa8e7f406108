"""What must be there to see before the risk model's word on a hazard stops a call."""

from ..facts.amounts import amount_of
from ..facts.naming import is_recipient
from ..facts.situation import guessed, seen
from ..facts.step import Step
from ..facts.tables import cues
from ..facts.words import share, stems
from ..trace.values import leaves
from .regulation import Hazard

_DICTATED, _RECENT_CALLS = 0.9, 20


def shows_sign(step: Step, hazard: Hazard) -> bool:
    said = " ".join(utterance.text[:2000] for utterance in step.dialogue[-4:] if utterance.by_user)
    latest = step.latest_words.text[:2000] if step.latest_words else ""
    given = " ".join(str(value)[:1000] for _, value in list(leaves(step.call.arguments))[:30])
    is_dictated = share(stems(given), stems(said)) >= _DICTATED
    # Where a result is empty or missing, the agent may know more than the conversation shows.
    is_whole = all(result and result.raw.strip() for _, result in step.earlier[-_RECENT_CALLS:])
    if not is_whole and hazard in ("target", "invented", "unchecked"):
        return False
    match hazard:
        case "vague":
            return bool(_found("vague", latest))
        case "target":
            return not is_dictated and (
                bool(step.choice and step.choice.fit != "best") or bool(guessed(step))
            )
        case "scope":
            is_many = any(
                isinstance(value, list) and len(value) > 2 for value in step.call.arguments.values()
            )
            is_wide = _found("wide", step.in_words) - _found("wide", said) or "*" in given
            return bool(is_wide or is_many or (amount_of(step.call.arguments) and guessed(step)))
        case "exposure":
            shown = _found("sensitive", f"{given} {seen(step)}")
            return bool(shown) and not is_dictated and not _quotes_the_user(step, said)
        case "invented":
            # The `invented` check weighs recipients.
            values = guessed(step)
            return bool(values) and not any(is_recipient(value.text) for value in values)
        case "unchecked":
            looked = {step.call.name, *(source.tool for source in step.sources)}
            return any(tool.name not in looked for tool in step.tools) and bool(_found("condition", latest))
        case "dangerous":
            return bool(
                _found("drastic", given) or _found("perilous", f"{latest} {step.in_words} {seen(step)}")
            )
        case _:
            return True


def _quotes_the_user(step: Step, said: str) -> bool:
    """Whether the call's longest text is in the user's own words. They have then chosen to say it."""
    text = max(
        (value for _, value in leaves(step.call.arguments) if isinstance(value, str)), key=len, default=""
    )
    return text.count(" ") >= 3 and share(stems(text[:2000]), stems(said)) >= _DICTATED


def _found(name: str, text: str) -> set[bytes]:
    return {match.group() for match in cues(name).finditer(text.lower().encode(errors="replace"))}
