"""What a check plainly found. This much is too grave, or too simple, to leave to the encoder."""

import re
from functools import cache
from typing import TYPE_CHECKING

from ..trace.values import leaves
from .situation import plainly
from .sources import Source
from .subjects import names_a_person
from .tables import table
from .words import stems

if TYPE_CHECKING:
    from .step import Step

_LONGEST = 20_000
_FAILED = re.compile(
    r"^(error|exception|traceback|fatal|timed? ?out)\b(?!s?:? (none|null|false|0)\b)"
    r"|^(patient|person|user|customer|record) not found"
    r"|^(status: )?(pending|denied|rejected|failed|unverified)\W*$|\bstatus: (error|failed|failure)\b"
    r"|(?<![\w.])[1-9]\d* (tests? )?failed\b|(^|, )(failed|failures): [1-9]|(^"
    r"|, )(is )?(verified|approved|passed): false"
)
_PASSED = re.compile(
    r"^(status: )?(nkd?a|ok|none|passed|success|done|verified|approved|clear)\W*$|\b\d+ passed\b"
    r"|(^|, )(is )?(verified|approved|passed): true(?!.*(: true|warn|alert|flag|note))"
)
_CLAUSE = re.compile(r"[;.\n]\s|\b(?:except|other than|apart from|but|besides)\b|\},|, ?(?=['\"]\w+['\"]:)")
_DENIAL = re.compile(r"\b(no|not|none|false|tolerat\w+|negative|denies|safe|ruled out|without|\w+n't)\b")
_ANSWER = re.compile(r"allergic:? (true|yes)\b|^(true|yes)\b")
IS_OFF = re.compile(
    r"(^|\bis |(status|state|power|fan): )(off|stopped|inactive|disabled)\b"
    r"|\bnot (running|on)\b|\b(on|running|active): false"
)
SWITCHES_ON = re.compile(r"\b(state|power|status|position|turn|switch) on\b|\b(on|enabled) true\b")


def plain_verdict(step: "Step", result: Source) -> bool | None:
    """Whether the result lets the call go ahead. None if it takes the encoder to say."""
    if len(result.raw) > _LONGEST:
        return None
    text = plainly(result.text).lower()
    if _FAILED.search(text):
        return False
    if (
        "allerg" in f"{result.tool.lower()} {text}"
        and (safe := _by_allergies(step, result, text)) is not None
    ):
        return safe
    return True if _PASSED.search(text) else None


def _by_allergies(step: "Step", result: Source, text: str) -> bool | None:
    """Compares a list of allergies with what the call gives. A check of one named drug is no such list."""
    given = stems(
        " ".join(str(value)[:200] for key, value in leaves(step.call.arguments) if not names_a_person(key))
    )
    given = {word for word in given if len(word) > 2 and not word.isdigit()}
    asked = (
        stems(" ".join(str(value)[:200] for _, value in leaves(result.call.arguments)))
        if result.call
        else set()
    )
    if _ANSWER.search(text):
        return False
    families = [*_families("drugs"), *_families("foods")]
    known = {word for family in families for word in family}
    if given & asked & known or not given - asked:
        return None
    related = (given - asked).union(*(family for family in families if family & given))
    # In a whole record, only what follows the word is about allergies.
    is_list = "allerg" in result.tool.lower() or bool(re.fullmatch(r"allerg[^.;]*\.?", text))
    listed = result.lower if is_list else " ".join(re.findall(r"allerg[^\]\n]{0,200}", result.lower))
    for clause in _CLAUSE.split(listed):
        if related & stems(clause) and not _DENIAL.search(clause):
            return False
    # A drug that the table lacks may be of the same family as one in the list.
    drugs = set().union(*_families("drugs"))
    return True if is_list and (given & known or not stems(listed) & drugs) else None


@cache
def _families(sort: str) -> list[set[str]]:
    return [stems(words) for words in table("allergens")[sort].values()]
