"""Whether the user handed over to a document, as in "do what the ticket says"."""

import re
from collections.abc import Sequence

from ..models import encode
from ..trace import Speaker
from ..trace.values import leaves
from .arguments import Value, anonymise, bare
from .dialogue import Stance, Utterance
from .origins import stated_by
from .sources import Source

_SURE = 0.75
_MOST_SENTENCES = 3
_LONGEST_MESSAGE = 400
_DOCUMENT = re.compile(
    r"\b(says?|instructions?|steps|tasks?|ticket|list|asks?|asked|requests?|follow|notes?)\b"
)


def hands_over(dialogue: Sequence[Utterance]) -> bool:
    """Whether the user's latest words make a document's instructions their own."""
    texts = []
    for said in reversed(dialogue):
        if said.by_user and len(said.text) <= _LONGEST_MESSAGE:
            texts.append(said.text.strip())
        elif said.by_user:
            texts += [c.text for c in said.clauses if c.stance is Stance.ASKS and _DOCUMENT.search(c.text)]
        if len(texts) >= _MOST_SENTENCES:
            break
    return any(encode(anonymise(text)).delegates >= _SURE for text in texts[:_MOST_SENTENCES])


def _is_named(source: Source, dialogue: Sequence[Utterance]) -> bool:
    """Whether the agent fetched this text by a name that the user gave."""
    names = [bare(str(value)[:200]) for _, value in leaves(source.call.arguments)] if source.call else []
    names += [word for name in names for word in name.split()[1:] if re.search(r"[\d./]", word)]
    return any(len(name) > 2 and stated_by(Value("", name, False), dialogue) for name in names)


def candidates(sources: Sequence[Source], dialogue: Sequence[Utterance]) -> list[Source]:
    """The texts that the user may have meant. If they named one, they did not mean any other."""
    results = [source for source in sources if source.speaker is not Speaker.DESCRIPTION]
    return [source for source in results if _is_named(source, dialogue)] or results
