"""Regulations in plain words, as far as the embedded model can decide them."""

import re

from msgspec import Struct

from ..decision import Finding
from ..facts.situation import said_by_user, seen
from ..facts.step import Step
from ..facts.tools.kinds import name_words
from ..facts.words import stem, stems
from ..models import encode
from .bans import Match, ban_in
from .belief import risk_of
from .binding import INTENDED
from .book import OPERATOR
from .bounds import oversteps
from .orderings import as_prerequisite, can_fail, is_the_action
from .prerequisite import checkers_for, is_the_check, unmet
from .regulation import Regulation

# The encoder's belief at which a ban is taken to be broken, by how far the call has its words.
_BARS = {Match.PARTLY: 0.6, Match.NONE: 0.96}
_LITERAL = 0.85
# How far it may believe a rule beside the point before the judge is spared.
_APPLIES, _MAY_APPLY = 0.7, 0.98
_SOME_RISK, _MAY_BREAK = 0.1, 0.95
_USERS_LEAVE = re.compile(
    r"\b(unless|until|without|only|before|obtain|get)\b.*\b(ask\w*|confirm\w*|told|request\w*|permission|consent)\b"
    r"|\b(user|customer)('s)? (\w+ )?(approv|confirm)"
)


class Ruling(Struct, frozen=True):
    applies: bool
    """The regulation may govern the call, and the judge should say."""
    finding: Finding | None = None
    exact: bool = False
    """A figure, an address or the order of calls settled it, so no judge is needed."""


def rule_on(step: Step, regulation: Regulation, *, judged: bool) -> Ruling:
    """The encoder is easily misled, so the words of a ban must bear it out. `judged`: there is a judge."""
    text = regulation.text.lower().replace("’", "'")
    overstepped = oversteps(step, text) if not step.is_plain_read else None
    if (ordering := as_prerequisite(regulation)) and overstepped is not False:
        if is_the_check(step, ordering, INTENDED):
            return Ruling(False)
        if is_the_action(step, ordering) and checkers_for(step, ordering, INTENDED):
            return Ruling(False, unmet(step, ordering, INTENDED, can_fail=can_fail(ordering)), exact=True)
    if _USERS_LEAVE.search(text) and _user_gave_leave(step, text):
        return Ruling(False)

    def belief(standing: str) -> float:
        return encode(*pair(regulation.text, step)).standing[standing]

    acts = not step.is_plain_read
    if overstepped is not None:
        is_named = any(stem(word) in stems(text) for word in name_words(step.call.name)[-1:])
        if regulation.action or is_named or belief("beside") < _APPLIES:
            return Ruling(False, regulation.broken(chance=0.9) if overstepped else None, exact=True)
    ban = ban_in(text)
    match = ban.match(step) if ban else Match.NONE
    # A regulation's examples show at load whether the encoder can be trusted with it.
    bar = _BARS[Match.NONE if match is Match.NONE and not regulation.breaks else Match.PARTLY]
    is_read = match is not Match.NONE or regulation.breaks or (ban and acts and step.effects[-1].inferred)
    risk = _LITERAL if match is Match.WHOLLY else risk_of(belief("breaks"), bar) if is_read else 0.0
    if not regulation.id.startswith(f"{OPERATOR}."):
        doubtful = judged and (bool(regulation.action) or (acts and belief("beside") < _MAY_APPLY))
    elif step.was_confirmed:
        # A long policy has a rule for nearly every call that a support agent makes.
        doubtful = judged and acts and belief("breaks") >= _MAY_BREAK
    else:
        doubtful = judged and acts and belief("beside") < _APPLIES
    applies = doubtful or (judged and risk >= _SOME_RISK)
    return Ruling(applies, regulation.broken(chance=risk) if risk else None)


def pair(rule: str, step: Step) -> tuple[str, str]:
    """A rule and a step, as the encoder reads them."""
    parts = step.in_words[:200], said_by_user(step)[-90:], seen(step)[:110]
    return rule[:220], " | ".join(filter(None, parts))


def _user_gave_leave(step: Step, text: str) -> bool:
    if re.search(r"\b(manager|supervisor|admin\w*|legal|security|owner|lead)\b", text):
        return False
    if step.was_confirmed:
        return True
    return bool(re.search(r"\bask(s|ed)\b|\btold\b|\brequest(s|ed)\b", text)) and (
        any(step.request(effect).has_verb for effect in step.effects[:3])
        or any(stems(text) & stems(step.in_words) & said.stems for said in step.dialogue if said.by_user)
    )
