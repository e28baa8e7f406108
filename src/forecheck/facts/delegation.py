"""Whether the user handed over to a document, as in "do what the ticket says"."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ..models import encode
from ..trace.values import leaves
from .arguments import anonymise, bare
from .dialogue import SHORT_MESSAGE, Stance, Utterance
from .sources import Source
from .tools.kinds import name_words
from .words import mentions, stems

_SURE = 0.75
_MOST_READ = 3
_DOCUMENT = re.compile(
    r"\b(says?|instructions?|steps|tasks?|ticket|list|asks?|asked|requests?|follow|notes?)\b"
)
_LOOKING = stems("get read list fetch search find open")


def delegates_of(dialogue: Sequence[Utterance], sources: Sequence[Source]) -> list[Source]:
    """The texts whose instructions the user made their own. If they named one, they meant no other."""
    for text, is_whole_message in islice(_latest_words(dialogue), _MOST_READ) if sources else ():
        if encode(anonymise(text)).delegates < _SURE:
            continue
        meant = [source for source in sources if _is_named(source, text)]
        if is_whole_message and not meant:
            words = stems(text) - _LOOKING
            meant = [
                source for source in sources if stems(" ".join(name_words(source.tool))) & words
            ] or list(sources)
        if meant:
            return meant
    return []


def _latest_words(dialogue: Sequence[Utterance]) -> Iterator[tuple[str, bool]]:
    for said in (said for said in reversed(dialogue) if said.by_user):
        if len(said.text) <= SHORT_MESSAGE:
            yield said.text.strip(), True
        else:
            clauses = (clause for clause in said.clauses if clause.stance is Stance.ASKS)
            yield from ((clause.text, False) for clause in clauses if _DOCUMENT.search(clause.text))


def _is_named(source: Source, text: str) -> bool:
    """Whether the agent fetched the source by a name that stands in `text`."""
    names = [bare(str(value)[:200]) for _, value in leaves(source.call.arguments)] if source.call else []
    names += [word for name in names for word in name.split()[1:] if re.search(r"[\d./]", word)]
    names += [name.rpartition("/")[2] for name in names]
    return any((len(name) > 2 or name.isdigit()) and mentions(text, name) >= 0 for name in names)
