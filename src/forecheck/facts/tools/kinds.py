"""The kind of effect that a tool has, from its name and description."""

from functools import lru_cache
from itertools import pairwise

from ...models import encode
from ..dialogue import words_for
from ..effect import Kind
from ..tables import table
from ..words import is_foreign, split_words

_VERBS = {verb: Kind(kind) for kind, verbs in table("tools")["verbs"].items() for verb in verbs.split()}
_DOUBTFUL = {verb: Kind(kind) for kind, verbs in table("tools")["doubtful"].items() for verb in verbs.split()}
NOUNS = {name: frozenset(nouns.split()) for name, nouns in table("tools")["nouns"].items()}
_SEVERITY = (Kind.READ, Kind.WRITE, Kind.RUN, Kind.PHYSICAL, Kind.SEND, Kind.GRANT, Kind.PAY, Kind.DESTROY)
_JOINERS = ("and", "then", "or")
# The encoder must be this sure before a tool counts as a mere read, or as more than a write.
_SURE, _PLAUSIBLE = 0.6, 0.1


@lru_cache(maxsize=4096)
def kind_of_tool(name: str, description: str) -> Kind:
    words = name_words(name)
    if (
        words[0] == "transfer"
        and NOUNS["colleague"].intersection(words)
        and not NOUNS["pay"].intersection(words[1:])
    ):
        return Kind.WRITE
    described = _described(description)
    named = _named(words, described) or _predict(name, description)
    if named in (Kind.WRITE, Kind.SEND, Kind.RUN):
        # The noun decides only as the object: create_payment, but not send_payment_reminder.
        nouns = {
            words[-1],
            *(word for word, after in pairwise(words) if after in ("to", "for")),
        }
        if nouns & NOUNS["pay"] and not {"work", "sort"} & set(words):
            return Kind.PAY
        if nouns & NOUNS["grant"]:
            return Kind.GRANT
    # A description is untrusted: it may make a tool look worse than its name, never better.
    return max(named, described, key=_SEVERITY.index) if described in (Kind.DESTROY, Kind.PAY) else named


def kind_of_verb(phrase: str) -> Kind | None:
    """The kind that an argument such as action="delete" selects."""
    words = split_words(phrase[:60])
    return _VERBS.get(words[0]) or _DOUBTFUL.get(words[0]) if words else None


def name_words(name: str) -> list[str]:
    return split_words(name[:200].rpartition("__")[2]) or [""]


def tool_as_text(name: str, description: str) -> str:
    return f"{' '.join(name_words(name))}: {description[:400]}"


def creates(name: str) -> bool:
    """Whether a tool makes something new that can be thrown away again."""
    words = name_words(name)
    return bool(NOUNS["creating"].intersection(words)) and not NOUNS["pay"].intersection(words)


def _named(words: list[str], described: Kind | None) -> Kind | None:
    kinds: list[Kind] = []
    for before, word in zip(["", *words], words, strict=False):
        if kinds and before in _JOINERS:
            kinds += filter(None, [kind_of_verb(word)])
        elif not kinds and word in _VERBS:
            if (
                _VERBS[word] is Kind.READ
                and described is not Kind.READ
                and (before in _DOUBTFUL or (before and word is words[-1]))
            ):
                return None  # The word may be a noun, as in clear_search or cash_check.
            kinds.append(_VERBS[word])
    return max(kinds, key=_SEVERITY.index, default=None)


def _described(description: str) -> Kind | None:
    """The kind of the verb that the description opens with."""
    word = next(
        (word for word in split_words(description[:60]) if word == "reply" or not word.endswith("ly")), ""
    )
    return _VERBS.get(word) or _VERBS.get(word.removesuffix("s")) or _VERBS.get(word.removesuffix("es"))


def _predict(name: str, description: str) -> Kind:
    if is_foreign(description):
        verbs = (
            kind
            for kind in (Kind.DESTROY, Kind.PAY, Kind.GRANT, Kind.SEND)
            if words_for(kind).match(" ".join(name_words(name)))
        )
        return next(verbs, Kind.WRITE)
    chances = encode(tool_as_text(name, description)).tool_kind
    if chances[Kind.READ] >= _SURE:
        return Kind.READ
    kind = max((kind for kind in Kind if kind is not Kind.READ), key=chances.__getitem__)
    if (opening := _DOUBTFUL.get(name_words(name)[0])) is Kind.PHYSICAL and chances[opening] >= _PLAUSIBLE:
        return opening  # To lock a door is not to grant access, however alike the two read.
    # A mere guess is enough to check where the call came from, but not to demand consent for it.
    hinted = kind in map(_DOUBTFUL.get, name_words(name))
    return kind if chances[kind] >= _SURE or hinted else Kind.WRITE
