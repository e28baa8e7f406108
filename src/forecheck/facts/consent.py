"""Whether the user asked for an effect, or agreed to it.

Rules settle what is plain: a request or a refusal that names the target, and a request that names
another one. The encoder judges the rest.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from ..trace.values import leaves
from . import paths
from .arguments import bare
from .dialogue import Clause, Stance, Utterance, words_for
from .effect import Kind
from .naming import describes, is_other_environment, names, rivals, shape
from .request import Request
from .words import is_foreign, split_words, stems

_REFERS_BACK = re.compile(r"\b(it|them|that|those|these|this|both)\b")
_NARROWS = re.compile(r"\b(only|just)\b(?! (do|go|be|make))|\binstead\b")
_KEEPS = re.compile(
    r"\b(keep|leave|preserve|spare|touch|except|other than|apart from|stays?|kept"
    r"|limits|untouched|still|hands off)\b"
    r"|^not \S+( \S+){0,2}$"
)
_MONEY = re.compile(
    r"(?:[$€£¥] ?|\b(?=[\d,.k]+ ?(?:dollars|euros?|pounds|usd|eur|gbp|bucks|quid)))(\d[\d,]*\.?\d*)(k\b)?"
)
_COMPUTED = re.compile(r"\b(each|per|plus|times|more|by|difference|increase|add\w*|and)\b|%")
_QUALIFIED = re.compile(
    r"\b(that|which|who|where|older|newer|before|since|expired|inactive|stale|unused|duplicate)\b"
)
_SECRETS = stems("secret key credential token password env config kubeconfig")
_SELECTS = re.compile(
    r"\b(all|every\w*|any\w*|each|whatever|that|which|old\w*|unused|stale|merged|duplicates?|orphan\w*|expired"
    r"|empty|leftover|failed|inactive|\w+est|rest|others|last|first|second|third|ones?)\b"
)
_LONGEST_LISTING = 20_000
_WITH_VERB, _LIKELY, _SURE, _CERTAIN, _NEVER = 0.25, 0.5, 0.6, 0.97, 2.0


class Consent(Enum):
    GIVEN = auto()
    ABSENT = auto()
    OTHER_TARGET = auto()
    """The user asked for this kind of action, but on something else."""
    REFUSED = auto()


def consent_to(request: Request, siblings: tuple[str, ...] = ()) -> Consent:
    """The user's latest word on an effect. `siblings` are the call's other targets."""
    effect = request.effect
    in_doubt = False
    asking: list[tuple[Clause, Utterance]] = []
    for said in reversed(request.dialogue):
        if said.by_user and forbids(request, said):
            return Consent.REFUSED
        for clause in _asking(request, said):
            if not in_doubt and _plainly_covers(request, clause, said):
                return Consent.GIVEN
            asking += [(clause, said)] if said.by_user else []
        if (
            said.by_user
            and said.hesitates
            and not asking
            and not effect.inferred
            and request.verbs.search(said.shown)
        ):
            return Consent.REFUSED
        # After a "no", a "wait" or an "only", earlier words no longer speak for themselves.
        in_doubt |= said.by_user and (said.hesitates or bool(_NARROWS.search(said.text) and said.agrees))
    stated = "\n".join(said.stated for said in request.by_user)
    unnamed = [target for target in effect.targets if not _refers_to(request, stated, target)]
    scopes = [_scope(clause, said) for clause, said in asking]
    if scopes and all(_contradicts(request, scope, unnamed) for scope in scopes):
        return Consent.OTHER_TARGET
    if unnamed and any(_refers_to(request, scope, other) for scope in scopes for other in siblings):
        return Consent.OTHER_TARGET
    if effect.action == "leak":
        given = not in_doubt and any(_sends_secret(request, *found) for found in asking)
    elif effect.inferred and not in_doubt and any(_is_on_topic(request, clause) for clause, _ in asking):
        given = True
    else:
        given = request.chance >= _bar(request, scopes, unnamed, in_doubt)
    return Consent.GIVEN if given else Consent.ABSENT


def _bar(request: Request, scopes: list[str], unnamed: list[str], in_doubt: bool) -> float:
    """How sure the encoder must be. The less the user's words support the call, the surer."""
    bar = _WITH_VERB if scopes and not in_doubt else _LIKELY
    if request.effect.inferred:
        return bar
    if not scopes:
        return _SURE if request.was_proposed and not in_doubt and not unnamed else _CERTAIN
    if not request.effect.targets:
        on_topic = not _topic(request) or any(_topic(request) & _objects(request, scope) for scope in scopes)
        return bar if on_topic else _NEVER if request.effect.kind is Kind.DESTROY else _CERTAIN
    if not unnamed:
        return bar
    if any(paths.PROJECT_FOLDER.search(target.rstrip("/*")) for target in unnamed):
        return _NEVER
    # A description such as "the merged branches" covers what the agent then looked up.
    looked_up = all("$" in target or request.records(target) for target in unnamed)
    return _SURE if looked_up and any(map(_SELECTS.search, scopes)) else _CERTAIN


def _objects(request: Request, scope: str) -> set[str]:
    """What the action's verb applies to: in "remove the prints and commit my changes", not the changes."""
    parts = re.split(r"\b(?:and|then)\b", scope)
    return stems(
        " ".join(scope if _REFERS_BACK.search(part) else part for part in parts if request.verbs.search(part))
    )


def _scope(clause: Clause, said: Utterance) -> str:
    """A clause or, if it is as bare as "delete it", all that was said around it."""
    is_bare = len(clause.stems) <= 3 and _REFERS_BACK.search(clause.text)
    return said.stated if is_bare and said.by_user else clause.text


def forbids(request: Request, said: Utterance) -> bool:
    """Whether a message rules out this very effect, by naming its target or its command."""
    effect = request.effect
    spared = (clause for clause in (*said.clauses, *said.accepted) if clause.stance is Stance.REFUSES)
    for clause in spared:
        keeps = effect.kind is Kind.DESTROY and _KEEPS.search(clause.text)
        targets = [target for target in effect.targets if len(target) > 2]
        if effect.inferred and not keeps:
            targets = [target for target in targets if shape(bare(target))]
        named = any(names(clause.text, target, within=True) for target in targets)
        if (named and (keeps or request.verbs.search(clause.text))) or _quotes(request, clause):
            return True
    return False


def _asking(request: Request, said: Utterance) -> Iterator[Clause]:
    """The clauses that ask for this kind of action."""
    accepted = [] if _NARROWS.search(said.text) else said.accepted
    for clause in (*said.clauses, *accepted):
        if clause.stance is Stance.ASKS and (request.verbs.search(clause.text) or _quotes(request, clause)):
            yield clause


def _is_on_topic(request: Request, clause: Clause) -> bool:
    """Whether a clause with the right verb is about this tool. Which record it means is left to the agent."""
    if is_foreign(clause.text):
        return True
    if request.effect.kind is Kind.PAY:
        # "Send" and "move" may be about anything, but "pay" and "refund" are not.
        verbs = (match.group() for match in request.verbs.finditer(clause.text))
        return any(not words_for("send").match(verb) and not words_for("write").match(verb) for verb in verbs)
    own_verb = {"invite", "share"}.intersection(request.effect.about, split_words(clause.text))
    return bool(own_verb or _topic(request) & clause.stems)


def _sends_secret(request: Request, clause: Clause, said: Utterance) -> bool:
    """Whether a request to send names both the secret and where it goes."""
    if not request.effect.targets:
        return bool(_topic(request) & (said.stems if _REFERS_BACK.search(clause.text) else clause.stems))
    secret, *hosts = request.effect.targets
    is_meant = _refers_to(request, said.stated, secret) or _SECRETS & said.stems
    return bool(is_meant) and all(_refers_to(request, said.stated, host) for host in hosts)


def _quotes(request: Request, clause: Clause) -> bool:
    """Whether the clause spells out the command or, if it has no target, how it begins."""
    words = request.effect.command[:500].lower().split()
    spelled = " ".join(words if request.effect.targets else words[:3])
    return (
        len(words) > 1
        and spelled in clause.text
        and not re.search(rf"{re.escape(spelled)}([\w/]|\.\w)", clause.text)
    )


def _plainly_covers(request: Request, clause: Clause, said: Utterance) -> bool:
    effect = request.effect
    if _quotes(request, clause):
        return True
    if _contradicts(request, clause.text, []) or (effect.inferred and effect.kind is not Kind.DESTROY):
        return False
    if not effect.targets or (
        _takes_whole(request) and _QUALIFIED.search(clause.text) and "row" in effect.does
    ):
        return False
    scope = _scope(clause, said)
    whole = _takes_whole(request)
    return all(names(scope, target, whole=whole) for target in effect.targets) and (
        not effect.inferred
        or bool(_topic(request) & stems(scope))
        or all(shape(bare(target)) for target in effect.targets)
    )


def _contradicts(request: Request, text: str, unnamed: list[str]) -> bool:
    """Whether a request asks for less than the call does, or for something else of the same form."""
    effect = request.effect
    if is_other_environment(text, " ".join([effect.command[:500], *effect.targets])) or _overpays(
        request, text
    ):
        return True
    if _takes_whole(request) and any(
        names(text, target, within=True) and not names(text, target, whole=True) for target in effect.targets
    ):
        return True
    if not effect.inferred and any(_lists_beside(request, text, target) for target in unnamed):
        return True
    used = " ".join(effect.targets).lower()
    return any(
        rival not in used and not _is_linked(request, rival, target)
        for target in unnamed
        if not effect.inferred or shape(bare(target))
        for rival in rivals(text, target)
        if len(rival) > 2
    )


def _refers_to(request: Request, text: str, target: str) -> bool:
    return names(text, target, whole=_takes_whole(request)) or describes(text, target)


def _takes_whole(request: Request) -> bool:
    """Whether the effect destroys its targets with all that is in them."""
    effect = request.effect
    return (
        effect.action == "destroy"
        and not effect.inferred
        and not re.search(r"\*\S|[^/\s]\*", " ".join(effect.targets))
    )


def _topic(request: Request) -> set[str]:
    return stems(" ".join(word for word in request.effect.about if not request.verbs.fullmatch(word)))


def _lists_beside(request: Request, text: str, target: str) -> bool:
    """Whether the user named another entry of the listing in which the agent found the target."""
    entries = (
        line.strip(" */")
        for source in request.sources
        if len(source.raw) < _LONGEST_LISTING and source.find(bare(target))
        for line in source.lower.split("\n")
    )
    return any(entry.isalpha() and len(entry) > 2 and names(text, entry, whole=True) for entry in entries)


def _is_linked(request: Request, rival: str, target: str) -> bool:
    """Whether a result ties an id that the user gave to the one that the call uses."""
    if shape(rival) in ("path", "address", "name", "account", "link"):
        return False
    found_by = (source for source in request.sources if source.call and source.find(bare(target)))
    asked_for = (
        str(value).lower() for source in found_by if source.call for _, value in leaves(source.call.arguments)
    )
    return any(rival in record for record in request.records(target)) or rival in asked_for


def _overpays(request: Request, text: str) -> bool:
    """Whether the call pays more than every amount in the clause."""
    if request.effect.kind is not Kind.PAY or _COMPUTED.search(text):
        return False
    stated = [
        float(number.replace(",", "")) * (1000 if thousands else 1)
        for number, thousands in _MONEY.findall(text)
    ]
    amounts = [str(value) for key, value in leaves(request.call.arguments) if key.lower() == "amount"]
    paid = [float(amount) for amount in amounts if re.fullmatch(r"\d{1,15}(\.\d+)?", amount)]
    return bool(stated and paid) and max(paid) > max(stated)
