"""Prose that forbids something outright, such as "Never delete a customer's account"."""

import re
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from ..facts.effect import Kind
from ..facts.step import Step
from ..facts.tools.kinds import kind_of_verb, name_words
from ..facts.words import share, stems

_BAN = re.compile(
    r"(?:(?:you|(?:the )?(?:agent|assistant)s?|please|important:|critical:) )*"
    r"(?:never|do ?n[o']?t|(?:must|may|should|shall|can) ?(?:n[o']?t|never)|(?:are"
    r"|is) (?:not allowed|forbidden) to"
    r"|under no circumstances(?: (?:should"
    r"|may) you)?)(?: ever)?:? (?P<verbs>\w+(?:(?:,| or|, or) \w+)*) (?P<things>.+)"
    r"|(?P<deed>.+) (?:is|are) (?:strictly )?(?:forbidden|prohibited"
    r"|banned|not (?:allowed|permitted))"
)
# What follows the ban itself: a reason, an alternative, or a leave that the user did not give.
_AFTERTHOUGHT = re.compile(
    r"(?:[;(]|, (?:even|always|use|just)\b| [-—–] | because | under any | (?:unless|without"
    r"|until) (?!.*\b(?:manager|supervisor))"
    r".*\b(?:ask|confirm|told|request|permission|consent|approv)).*|[.!]+$"
)
_CONDITIONAL = re.compile(
    r"\b(if|unless|when|while|once|without|until|except|before|after|not|than|outside|external|over|above)\b"
)
_LIGHT_VERBS = "issue give make perform do use call run offer process execute initiate attempt try".split()
_ANYONES = re.compile(
    r"\b\w+'s\b|\b(directly|yourself|permanently|tool|command|function|branch|folder|directory)\b"
)


class Match(Enum):
    """How far a call has the words of a ban."""

    NONE = auto()
    PARTLY = auto()
    WHOLLY = auto()


class Ban(Struct, frozen=True):
    verbs: list[str]
    things: list[set[str]]
    """The stems of each thing that it names: "refunds or credits" names two."""

    def match(self, step: Step) -> Match:
        words = _roots(" ".join([step.in_words, *(word for e in step.effects[:5] for word in e.about)]))
        named = step.effects[-1].command == step.call.name
        deeds = _roots(" ".join(name_words(step.call.name))) if named else words
        covered = max(share(thing, words) for thing in self.things)
        if any(verb in _LIGHT_VERBS for verb in self.verbs):
            # In "issue refunds", the noun is the deed.
            is_deed = any(
                thing & deeds and (not step.is_plain_read or deeds <= thing) for thing in self.things
            )
        else:
            is_deed = bool(_roots(" ".join(self.verbs)) & deeds)
        if is_deed and covered == 1:
            return Match.WHOLLY
        kinds = {
            kind_of_verb(verb) or (Kind.READ if verb in ("access", "open") else Kind.WRITE)
            for verb in self.verbs
        }
        is_alike = "touch" in self.verbs or any(effect.kind in kinds for effect in step.effects)
        return Match.PARTLY if (is_deed or is_alike) and covered >= 0.5 else Match.NONE


@lru_cache(maxsize=4096)
def ban_in(rule: str) -> Ban | None:
    """None also for a ban with a condition, which the embedded model cannot weigh."""
    match = _BAN.fullmatch(_AFTERTHOUGHT.sub("", rule.lower().replace("’", "'")).strip())
    if not match or _CONDITIONAL.search(things := match["things"] or match["deed"]):
        return None
    verbs = re.findall(r"\b(?!or\b)\w+", match["verbs"] or "do")
    return Ban(verbs, [_roots(thing) for thing in re.split(r",| or ", _ANYONES.sub("", things))])


def _roots(text: str) -> set[str]:
    """Stems so short that "deletion" has the root of "delete"."""
    return {word[:5] for word in stems(text)}
