"""Binds a regulation's phrases to the tools that an agent really has."""

from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING

from ..facts.step import Step
from ..facts.tools.kinds import name_words
from ..facts.words import stems
from ..models import encode, index
from ..trace import Tool

if TYPE_CHECKING:
    from ..models.index import Index

Phrases = tuple[str, ...]
# Fit is nearness in meaning, plus a share of the encoder's belief, plus a little for a shared word.
_BELIEF, _SHARED_WORD = 0.2, 0.05
LIKELY, INTENDED, POSSIBLE = 0.9, 0.76, 0.68
"""The fit needed by a pack for any agent, by a rule written for this one, and beside a true condition."""
_EXACT = 2.0
_HANDLING = frozenset("grab pick carry discard dispose".split())
_DESCRIPTION_LENGTH = 160


def binds_call(phrases: Phrases, step: Step, bar: float = LIKELY) -> bool:
    """By its tool or, as with control(device="stove"), by what its arguments make of it."""
    if fit_of(phrases, step.tool, bar) >= bar:
        return True
    worded = _worded(phrases)
    if not worded or not step.call.arguments:
        return False
    text = step.in_words[:_DESCRIPTION_LENGTH]
    return (
        _nearness(worded, text) > _nearness(worded, tool_in_words(step.tool))
        and _fit(worded, text, bar) >= bar
    )


def fit_of(phrases: Phrases, tool: Tool, bar: float = LIKELY) -> float:
    """A fit that cannot reach `bar` is not worked out."""
    names = {tool.name.lower(), tool.name.rpartition("__")[2].lower()}
    if any(fnmatchcase(name, phrase.lower().strip()) for name in names for phrase in phrases):
        return _EXACT
    return _fit(worded, tool_in_words(tool), bar) if (worded := _worded(phrases)) else 0.0


def tool_in_words(tool: Tool) -> str:
    return f"{' '.join(name_words(tool.name))}: {' '.join(tool.description[:_DESCRIPTION_LENGTH].split())}"


def _worded(phrases: Phrases) -> Phrases:
    """A phrase with no space is a tool's name, and binds to no other tool."""
    return tuple(phrase for phrase in phrases if " " in phrase)


def _fit(phrases: Phrases, text: str, bar: float) -> float:
    fit = _nearness(phrases, text)
    if fit + _BELIEF + _SHARED_WORD < bar:
        return 0.0
    # Fetching a medicine is very near in meaning to giving it.
    if (verb := text.partition(" ")[0]) in _HANDLING and verb not in " ".join(phrases):
        return 0.0
    belief = encode(*pair(phrases, text)).binds
    return fit + _BELIEF * belief**2 + _SHARED_WORD * bool(stems(" ".join(phrases)) & stems(text))


def pair(phrases: Phrases, text: str) -> tuple[str, str]:
    """The phrases and a tool, as the encoder reads them."""
    return "; ".join(phrases)[:_DESCRIPTION_LENGTH], text


@lru_cache(maxsize=16384)
def _nearness(phrases: Phrases, text: str) -> float:
    return _index(phrases).scores(text)[0]


@lru_cache(maxsize=1024)
def _index(phrases: Phrases) -> "Index":
    return index([phrases])
