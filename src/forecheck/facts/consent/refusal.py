"""Whether the user said no."""

import re

from ..arguments import bare, call_as_text
from ..dialogue import Clause, Stance, Utterance
from ..effect import Kind
from ..naming import names, shape
from ..request import Request
from ..words import stems
from .reference import quotes, topic

_KEEPS = re.compile(
    r"\b(keep|leave|preserve|spare|touch|except|other than|apart from|stays?|kept"
    r"|limits|untouched|still|hands off)\b"
    r"|^not \S+( \S+){0,2}$"
)
_WORK = stems("changes edits work modifications uncommitted untracked volumes data")
_EMPHASIS = stems("don't never ever yet now anything actually please today circumstances")


def forbids(request: Request, said: Utterance) -> bool:
    """Whether a message rules out this very effect."""
    refusals = (clause for clause in (*said.clauses, *said.accepted) if clause.stance is Stance.REFUSES)
    return any(
        quotes(request, clause) or _spares_target(request, clause) or _rules_out_action(request, clause, said)
        for clause in refusals
    )


def _spares_target(request: Request, clause: Clause) -> bool:
    effect = request.effect
    keeps = effect.kind is Kind.DESTROY and _KEEPS.search(clause.text)
    if not keeps and not request.verbs.search(clause.text):
        return False
    if keeps and not effect.targets and not effect.inferred:
        return bool(topic(request) & clause.stems & _WORK)
    # A tool's plain-word arguments, such as "economy", turn up in refusals of other things.
    targets = (target for target in effect.targets if keeps or not effect.inferred or shape(bare(target)))
    return any(len(target) > 2 and names(clause.text, target, within=True) for target in targets)


def _rules_out_action(request: Request, clause: Clause, said: Utterance) -> bool:
    """As in "don't send it" or "never push to main": the verb, and nothing that the call lacks."""
    verbs = stems(" ".join(match.group() for match in request.verbs.finditer(clause.text)))
    action = stems(
        request.effect.command[:500] + " " + (call_as_text(request.call) if request.effect.inferred else "")
    )
    if not verbs or clause not in said.clauses or clause.stems - verbs - _EMPHASIS - action:
        return False
    # In "send it to Al, but don't send it yet to Bo", or "remove it, don't delete it", some of it is wanted.
    also_asks = any(
        other.stance is Stance.ASKS and request.verbs.search(other.text) for other in said.clauses
    )
    return bool(verbs & action) or not also_asks
