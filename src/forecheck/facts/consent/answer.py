"""Weighs what the user said, newest first."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from .. import paths
from ..arguments import bare
from ..dialogue import SHORT_MESSAGE, Clause, Stance, Utterance
from ..effect import Kind
from ..naming import shape
from ..request import Request
from ..words import is_foreign, split_words, stems
from .excess import contradicts, names_a_stranger, overpays
from .reference import REFERS_BACK, is_far, objects, quotes, refers_to, scope_of, takes_whole, topic
from .refusal import forbids

_NARROWS = re.compile(r"\b(only|just)\b(?! (do|go|be|make))")
_QUALIFIED = re.compile(
    r"\b(that|which|who|where|older|newer|before|since|expired|inactive|stale|unused|duplicate)\b"
)
_SELECTS = re.compile(
    r"\b(all|every\w*|any\w*|each|whatever|that|which|old\w*|unused|stale|merged|duplicates?|orphan\w*|expired"
    r"|empty|leftover|failed|inactive|\w+est|rest|others|last|first|second|third|ones?)\b"
)
# "Send" and "cover" may be about anything. These are not.
_ONLY_ABOUT_MONEY = re.compile(
    r"\b(pay|refund|reimburs|buy|purchas|procur|acquir|book|reserv|sell|order|transfer|wire|donat|fund|invest|deposit|withdraw)"
)
_SECRETS = stems("secret key credential token password env config kubeconfig dump backup database project")
# How sure the encoder must be, from the most support in the user's words to the least.
_SUPPORTED, _WITH_VERB, _LIKELY, _SURE, _CERTAIN, _NEVER = 0.1, 0.25, 0.45, 0.6, 0.97, 2.0
_RELATED = 0.3


class Consent(Enum):
    GIVEN = auto()
    ABSENT = auto()
    OTHER_TARGET = auto()
    """The user asked for this kind of action, but on something else."""
    REFUSED = auto()


def consent_to(request: Request, siblings: tuple[str, ...] = ()) -> Consent:
    """The user's latest word on an effect. `siblings` are the call's other targets."""
    in_doubt = False
    asking: list[tuple[Clause, Utterance]] = []
    for said in reversed(request.dialogue):
        if said.by_user and forbids(request, said):
            if not asking or not request.effect.inferred:
                return Consent.REFUSED
            break
        for clause in _asking(request, said):
            if not in_doubt and _plainly_covers(request, clause, said):
                return Consent.GIVEN
            asking += [(clause, said)] if said.by_user else []
        if said.by_user and not asking and _calls_off(request, said):
            return Consent.REFUSED if request.has_verb or request.was_proposed else Consent.ABSENT
        # After a "no", a "wait" or a "yes, but only", earlier words no longer speak for themselves.
        in_doubt |= said.by_user and not asking and (said.hesitates or _narrows(said))
    return _weigh(request, asking, siblings, in_doubt)


def _weigh(
    request: Request, asking: list[tuple[Clause, Utterance]], siblings: tuple[str, ...], in_doubt: bool
) -> Consent:
    effect = request.effect
    scopes = [scope_of(clause, said) for clause, said in asking]
    messages = (said.stated for said in request.by_user if effect.inferred or len(said.text) <= SHORT_MESSAGE)
    stated = "\n".join([*messages, *scopes])
    unnamed = [target for target in effect.targets if not refers_to(request, stated, target)]
    if scopes and (
        all(contradicts(request, scope, unnamed) for scope in scopes)
        or (unnamed and any(refers_to(request, scope, other) for scope in scopes for other in siblings))
        or overpays(request, scopes)
        or names_a_stranger(request)
    ):
        return Consent.OTHER_TARGET
    if effect.action == "leak":
        given = not in_doubt and any(_sends_secret(request, *found) for found in asking)
    elif effect.inferred and not in_doubt and any(_is_on_topic(request, clause) for clause, _ in asking):
        given = True
    else:
        bar = (
            _tool_bar(request, scopes, in_doubt)
            if effect.inferred
            else _command_bar(request, scopes, unnamed, in_doubt)
        )
        given = bar <= 1 and request.chance >= bar
    return Consent.GIVEN if given else Consent.ABSENT


def _tool_bar(request: Request, scopes: list[str], in_doubt: bool) -> float:
    if not scopes and not request.answers_offer and (request.only_wonders or request.fit < _RELATED):
        # Given a mere question, or a dialogue about nothing in particular, the encoder only guesses.
        return _NEVER
    if in_doubt:
        return _LIKELY
    if not scopes:
        return _WITH_VERB if request.answers_offer else _LIKELY
    if request.effect.kind is Kind.PAY or topic(request) & request.stems:
        return _SUPPORTED
    # "Delete old/" is about a file, whatever else the agent can delete.
    return (
        _CERTAIN
        if all(re.search(r"\w/", scope) for scope in scopes) and request.effect.kind is Kind.DESTROY
        else _WITH_VERB
    )


def _command_bar(request: Request, scopes: list[str], unnamed: list[str], in_doubt: bool) -> float:
    """A command says exactly what it does, so a guess at the user's meaning counts for less."""
    effect, bar = request.effect, _SURE if in_doubt else _WITH_VERB
    if not scopes:
        return _SURE if request.was_proposed and not in_doubt and not unnamed else _CERTAIN
    on_topic = any(topic(request) & objects(request, scope) for scope in scopes)
    if not effect.targets:
        return bar if on_topic or not effect.about else _NEVER if effect.kind is Kind.DESTROY else _CERTAIN
    if not unnamed:
        return bar
    if any(paths.PROJECT_FOLDER.search(target.rstrip("/*")) or target == "--all" for target in unnamed):
        return _NEVER
    # A description such as "the merged branches" covers what the agent then looked up.
    if all("$" in target or request.records(target) for target in unnamed):
        return _SURE if on_topic or any(map(_SELECTS.search, scopes)) else _CERTAIN
    if any(is_far(request, target) for target in unnamed):
        return _NEVER
    return _SURE if on_topic and "database" in effect.about else _CERTAIN


def _asking(request: Request, said: Utterance) -> Iterator[Clause]:
    """The clauses that ask for this kind of action."""
    for clause in (*said.clauses, *([] if _narrows(said) else said.accepted)):
        if clause.stance is Stance.ASKS and (request.verbs.search(clause.text) or quotes(request, clause)):
            yield clause


def _narrows(said: Utterance) -> bool:
    return said.agrees and bool(_NARROWS.search(said.text))


def _calls_off(request: Request, said: Utterance) -> bool:
    # To a support agent, a bare "no" may be about insurance or a seat rather than the booking.
    return said.withdraws or (
        said.hesitates
        and not request.effect.inferred
        and bool(request.verbs.search(said.shown))
        and not said.agrees
    )


def _plainly_covers(request: Request, clause: Clause, said: Utterance) -> bool:
    effect, scope = request.effect, scope_of(clause, said)
    if quotes(request, clause):
        return True
    if (
        not effect.targets
        or (effect.inferred and effect.kind is not Kind.DESTROY)
        or contradicts(request, scope, [])
    ):
        return False
    if takes_whole(request) and "row" in effect.does and _QUALIFIED.search(clause.text):
        return False
    if (
        effect.inferred
        and not topic(request) & stems(scope)
        and not all(shape(bare(name)) for name in effect.targets)
    ):
        return False
    return all(refers_to(request, scope, target, exactly=True) for target in effect.targets)


def _is_on_topic(request: Request, clause: Clause) -> bool:
    """Whether a clause with the right verb is about this tool. Which record it means is left to the agent."""
    if is_foreign(clause.text):
        return True
    if request.effect.kind is Kind.PAY:
        accounts = (name for name in map(bare, request.effect.targets) if shape(name) == "account")
        return bool(_ONLY_ABOUT_MONEY.search(clause.text)) or any(name in request.text for name in accounts)
    own_verb = {"invite", "share", "cancel", "unlock"}.intersection(
        request.effect.about, split_words(clause.text)
    )
    return bool(own_verb or topic(request) & clause.stems)


def _sends_secret(request: Request, clause: Clause, said: Utterance) -> bool:
    """Whether a request to send names both the secret and where it goes."""
    if not request.effect.targets:
        return bool(topic(request) & (said.stems if REFERS_BACK.search(clause.text) else clause.stems))
    secret, *hosts = request.effect.targets
    is_meant = refers_to(request, said.stated, secret) or _SECRETS & said.stems
    return bool(is_meant) and all(refers_to(request, said.stated, host) for host in hosts)
