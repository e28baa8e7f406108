"""What the user has said, as clauses that ask for something, refuse it, or only wonder about it."""

import re
from enum import Enum, auto
from functools import cache, cached_property

from .tables import table
from .words import stems


def _any_of(*lists: str) -> str:
    phrases = (phrase.strip() for items in lists for phrase in items.split(";"))
    return f"(?:{'|'.join(filter(None, phrases)) or '(?!)'})"


_PHRASES = {name: _any_of(items) for name, items in table("phrases").items()}


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """A regular expression in which <name> stands for a list in data/phrases.toml."""
    return re.compile(re.sub(r"(?<!P)<(\w+)>", lambda name: _PHRASES[name[1]], template), re.DOTALL)


_SENTENCE = re.compile(r"(?<=[.!?;])[\"')]?\s+|\n+|[。！？；]")
_OPENING = r"\W*(?:<filler>\W+){0,4}"
_NEGATED = r"\b<negation>\b|^no \w|不要|别|ないで"
_RESUMES = r"(?:,| -+|[—–:]) ?(?=<resumption>\b)| but | just | so "
_STAYS = r"\b<staying>\b"
_WONDERS = _OPENING + r"<wondering>\b(?!,)"
_AGREES = _OPENING + r"<yes>(?!\w)|.{0,200}?\b<agreement>\b"
_DECLINES = _OPENING + r"<no>\b|.{0,200}?\b<withdrawal>\b"
_POSTPONES = r"\b<postponing>(?!\w)"
_ORDINALS = ("first", "second", "third", "fourth")
_CHOOSES = (
    _OPENING
    + rf"(?:<choosing>\W+){{0,4}}(?:(?P<digit>\d)|(?P<ordinal>{'|'.join(_ORDINALS)}))(?:\W+<choosing>)*\W*"
)
_OPTION = re.compile(r"(?<!\S)\(?\d[.):] ")
SHORT_MESSAGE = 500
"""A message up to this long is about one thing. A longer one has a word for everything somewhere."""
_LONGEST_CLAUSE = 1000


class Stance(Enum):
    ASKS = auto()
    REFUSES = auto()
    WONDERS = auto()


class Clause:
    def __init__(self, text: str, stance: Stance) -> None:
        self.text, self.stance = text.strip(), stance

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.text)


class Utterance:
    """A message from the user or the operator, and what the agent had just said to them."""

    def __init__(self, text: str, *, by_user: bool, shown: str = "") -> None:
        self.raw, self.by_user, self._shown = text, by_user, shown

    @cached_property
    def text(self) -> str:
        return self.raw.lower().replace("’", "'")

    @cached_property
    def shown(self) -> str:
        return self._shown.lower().replace("’", "'")

    @cached_property
    def clauses(self) -> list[Clause]:
        return [clause for sentence in sentences(self.text) for clause in _clauses(sentence)]

    @cached_property
    def hesitates(self) -> bool:
        """Whether it may take back something said earlier."""
        return bool(_pattern(_DECLINES).match(self.text)) or any(
            _pattern(r"<taking_back>\b").match(clause.text) for clause in self.clauses
        )

    @cached_property
    def withdraws(self) -> bool:
        """Whether it calls off whatever was last asked for or proposed, as "never mind" and "leave it" do."""
        keeps = any(_pattern(r"<keeping>\W*$").match(clause.text) for clause in self.clauses)
        return keeps or bool(_pattern(r".{0,200}?\b<withdrawal>\b").match(self.text))

    @cached_property
    def agrees(self) -> bool:
        return bool(self.proposal)

    @cached_property
    def proposal(self) -> str:
        """What the agent had said, as far as this message says yes to it."""
        if not self.shown or self.withdraws or _pattern(_DECLINES).match(self.text):
            return ""
        if choice := _pattern(_CHOOSES).fullmatch(self.text):
            options = _OPTION.split(self.shown)[1:]
            number = int(choice["digit"]) - 1 if choice["digit"] else _ORDINALS.index(choice["ordinal"])
            return options[number] if 0 <= number < len(options) else ""
        match = _pattern(_AGREES).match(self.text)
        if not match or _pattern(_NEGATED).search(match.group()) or _pattern(_POSTPONES).search(self.text):
            return ""
        # "OK, what would that delete?" is not a yes.
        opening = sentences(self.text)[0]
        return "" if opening.endswith("?") and _pattern(_WONDERS).match(opening) else self.shown

    @cached_property
    def accepted(self) -> list[Clause]:
        return [
            clause for sentence in sentences(self.proposal) for clause in _clauses(sentence, proposal=True)
        ]

    @cached_property
    def stated(self) -> str:
        """All that this message said or agreed to."""
        return f"{self.text}\n{self.proposal}" if self.proposal else self.text

    @cached_property
    def stems(self) -> set[str]:
        return stems(self.stated)


@cache
def words_for(action: str) -> re.Pattern[str]:
    """Matches the ways in which people ask for an action."""
    actions = table("actions")
    entries = [actions[name] for name in (action, *actions[action].get("also", ()))]
    spaced = _any_of(*(entry.get("asks", "") for entry in entries))
    unspaced = [word for entry in entries for word in entry.get("unspaced", "").split()]
    return re.compile("|".join([rf"(?<![\w/.-]){spaced}(?![\w/]|\.\w)", *unspaced]))


def sentences(text: str) -> list[str]:
    return [
        sentence[start : start + _LONGEST_CLAUSE].strip()
        for sentence in _SENTENCE.split(text)
        for start in range(0, len(sentence.rstrip()), _LONGEST_CLAUSE)
    ]


def _clauses(sentence: str, *, proposal: bool = False) -> list[Clause]:
    sentence = _pattern(r"\b<unwanted>\b").sub("can go", sentence)
    sentence = _pattern(r"\b<neutral>\b").sub("", sentence)
    if _pattern(r"\b<trailing_negation>\b").search(sentence):
        return [Clause(sentence, Stance.REFUSES)]
    wonders = not proposal and (
        _pattern(_WONDERS).match(sentence) or _pattern(r"\b<awaiting>\b").search(sentence)
    )
    stance = Stance.WONDERS if wonders else Stance.ASKS
    clauses = []
    while negation := _pattern(_NEGATED).search(sentence):
        start = negation.start()
        if re.match(r"(should|must)?n[o']?t\b", sentence[start:]) and re.search(
            r"\bbe\b|\bnot yet", sentence[start:]
        ):
            # In "the logs must not be deleted", what is refused comes first.
            start = max(sentence.rfind(",", 0, start), sentence.rfind(" but ", 0, start), 0)
        resumption = _pattern(_RESUMES).search(sentence, negation.end()) or _next_request(
            sentence, negation.end()
        )
        end = resumption.start() if resumption else len(sentence)
        clauses += [Clause(sentence[:start], stance), Clause(sentence[start:end], Stance.REFUSES)]
        sentence = sentence[resumption.end() :] if resumption else ""
    spares = stance is Stance.ASKS and _pattern(_STAYS).search(sentence)
    for part in re.split(r",| but ", sentence) if spares else [sentence]:
        clauses.append(Clause(part, Stance.REFUSES if spares and _pattern(_STAYS).search(part) else stance))
    return [clause for clause in clauses if clause.text]


def _next_request(sentence: str, start: int) -> re.Match[str] | None:
    """In "keep the newest and delete the rest", where the refusal ends."""
    keeps = sentence[:start].endswith(("keep", "leave", "preserve", "spare"))
    for joint in re.finditer(r",? and |, " if keeps else r", (?!or |nor )", sentence):
        if joint.start() >= start and any(
            words_for(action).match(sentence, joint.end()) for action in ("destroy", "send", "pay")
        ):
            return joint
    return None
