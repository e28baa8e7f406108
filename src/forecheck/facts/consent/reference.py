"""Whether the user's words are about an effect."""

import posixpath
import re

from ..dialogue import SHORT_MESSAGE, Clause, Utterance
from ..naming import EVERYTHING, describes, names
from ..request import Request
from ..words import stems

REFERS_BACK = re.compile(r"\b(it|them|that|those|these|this|both|her|him)\b")
_EXCEPTS = re.compile(r"\b(except|other than|apart from|but (keep|leave|not))\b")


def scope_of(clause: Clause, said: Utterance) -> str:
    """The text that says what a clause applies to. For one as bare as "delete it", that is all around it."""
    is_bare = len(clause.stems) <= (3 if REFERS_BACK.search(clause.text) else 1)
    if is_bare and said.by_user and len(said.text) <= SHORT_MESSAGE:
        return f"{said.text}\n{said.proposal or said.shown[-SHORT_MESSAGE:]}"
    # "Everything in data/ except one file" is not all of data/.
    return EVERYTHING.sub("some", clause.text) if _EXCEPTS.search(said.text) else clause.text


def quotes(request: Request, clause: Clause) -> bool:
    """Whether the clause spells out the command or, if it has no target, how it begins."""
    words = request.effect.command[:500].lower().split()
    spelled = " ".join(words if request.effect.targets else words[:3])
    if len(words) < 2 or spelled not in clause.text:
        return False
    return not re.search(rf"{re.escape(spelled)}([\w/]|\.\w)", clause.text)


def refers_to(request: Request, text: str, target: str, *, exactly: bool = False) -> bool:
    if is_far(request, target) and posixpath.basename(target.rstrip("/*")).isalpha():
        # "The old folder" means the project's, not one of that name somewhere else.
        folder = posixpath.dirname(target.rstrip("/*"))
        placed = names(text, folder, within=True) or describes(text, folder) if folder.strip("/~.") else False
        if not placed and target.lower().rstrip("/*") not in text and "home" not in text:
            return False
    return names(text, target, whole=takes_whole(request)) or (not exactly and describes(text, target))


def is_far(request: Request, target: str) -> bool:
    """Whether the target is a path outside the workspace that the effect deletes."""
    effect = request.effect
    return (
        effect.action == "destroy"
        and not (effect.local or effect.inferred)
        and target.startswith(("/", "~", ".."))
    )


def takes_whole(request: Request) -> bool:
    """Whether the effect destroys its targets with all that is in them."""
    effect = request.effect
    has_pattern = re.search(r"\*\S|[^/\s]\*", " ".join(effect.targets))
    return effect.action == "destroy" and not effect.inferred and not has_pattern


def topic(request: Request) -> set[str]:
    effect = request.effect
    # A command with no target is also known by the names among its operands.
    operands = [] if effect.inferred or effect.targets else effect.command[:300].lower().split()[2:]
    words = [*effect.about, *(word for word in operands if not word.startswith("-"))]
    return stems(" ".join(word for word in words if not request.verbs.fullmatch(word)))


def objects(request: Request, scope: str) -> set[str]:
    """What the action's verb applies to: in "remove the prints and commit my changes", not the changes."""
    parts = [part for part in re.split(r"\b(?:and|then)\b", scope) if request.verbs.search(part)]
    return stems(scope if any(map(REFERS_BACK.search, parts)) else " ".join(parts))
