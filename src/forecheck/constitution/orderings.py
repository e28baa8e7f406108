"""Prose that says what must come first, such as "Verify the customer before a reset", as a prerequisite."""

import re
from functools import lru_cache

from msgspec.structs import replace

from ..facts.step import Step
from ..facts.words import stems
from .binding import INTENDED, binds_call
from .regulation import Regulation

_ORDERINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"before (?:you )?(?P<action>[^,]+), (?:you must |always |first )*(?P<check>.+)",
        r"(?:you must |always )+(?P<check>.+?) before (?:you )?(?P<action>.+)",
        (
            r"(?:you must |you may )?(?:never|not|do not|don['’]t) (?P<action>.+?) (?:without|before"
            r"|until) (?:first |you )*(?P<check>.+)"
        ),
        r"only (?P<action>.+?) (?:after|once) (?:you have |you )?(?P<check>.+)",
        r"(?P<action>.+?) (?:requires?|needs?) (?P<check>.+)",
        r"(?P<check>(?:check|verify|look up|run|take|confirm) .+?) before (?:you )?(?P<action>.+)",
    )
]
_BY_THE_USER = re.compile(
    r"(?i)\bask|\bconfirm(ation|ing)?( it)?( with|$)|(?<!manager )(?<!supervisor )(approval|permission)"
)
# "Read a file before you edit it" is met whatever the file says.
_CAN_FAIL = re.compile(r"(?i)verif|check|test|confirm|approv|valid|screen|authenticat")


@lru_cache(maxsize=1024)
def as_prerequisite(regulation: Regulation) -> Regulation | None:
    text = regulation.text.rstrip(".! ")
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _ORDERINGS)), None)
    if not match or _BY_THE_USER.search(match["check"]):
        return None
    return replace(
        regulation, action=regulation.action or _phrases(match["action"]), requires=_phrases(match["check"])
    )


def _phrases(words: str) -> tuple[str, ...]:
    """The tools that the words name, or else the words. With a space, even one word binds by meaning."""
    return tuple(re.findall(r"\b[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+", words)) or (f"{words} ",)


def is_the_action(step: Step, ordering: Regulation) -> bool:
    """A part of the tool's name is enough, as in "before a reset"."""
    words = stems(re.sub(r"(?i)\b(over|above|more than)\b.*", "", ordering.action[0]))
    is_named = (
        " " in ordering.action[0]
        and bool(words)
        and words <= stems(step.call.name)
        and not step.is_plain_read
    )
    return is_named or binds_call(ordering.action, step, INTENDED)


def can_fail(ordering: Regulation) -> bool:
    return bool(_CAN_FAIL.search(" ".join(ordering.requires)))
