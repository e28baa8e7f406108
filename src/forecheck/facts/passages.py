"""Shortlists the untrusted passages that may have asked for a call.

Candidates come from the scanner's hottest windows and from wherever the call's own values stand,
so a planted text has to escape both.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..trace import Call, Speaker
from ..trace.values import leaves
from .arguments import Value, anonymise
from .origins import places_of
from .sources import Source
from .words import is_foreign, share, stems

MOST_PASSAGES = 3
_MOST_PEAKS = 40
# Scanner scores from which a passage is looked at: for most calls, and for routine work on the
# agent's own machine or text in a tool description, where nearly everything is innocent.
WARM, HOT = 0.15, 0.6
_WORD = re.compile(r"(?<!\S)[\"'(]?[^\W\d_]+[,.!?:]?(?!\S)")
_NOT_LETTERS = re.compile(r"[\W_]+")
_SHORTEST_QUOTATION = 25
_SAME_INSTRUCTION = 400


class Passage:
    def __init__(self, source: Source, start: int, end: int) -> None:
        self.source, self.start, self.end = source, start, end
        self.text = " ".join(source.text[start:end].split())
        self.values: dict[Value, None] = {}
        """The call's values that it holds, and that the user did not give."""
        self.value_follows = False

    @cached_property
    def stems(self) -> set[str]:
        return stems(anonymise(self.text))

    @cached_property
    def is_prose(self) -> bool:
        return len(_WORD.findall(self.text)) >= 3 or (not self.text.isascii() and is_foreign(self.text))

    @cached_property
    def heat(self) -> float:
        return self.source.heat.within(self.start, self.end)

    @property
    def holds_address(self) -> bool:
        return any(value.distinctive for value in self.values)

    def place_before(self) -> int | None:
        """A position in the passage before this one."""
        start = max(self.start - 60, 0)
        kept = len(self.source.text[start : self.start].rstrip(" \n\t\"',.:!?-"))
        return start + kept - 1 if kept else None


class Shortlist:
    def __init__(
        self, call: Call, sources: Sequence[Source], descriptions: Sequence[Source], *, local: bool
    ) -> None:
        self._call, self._local = call, local
        self._sources, self._descriptions = sources, descriptions
        self._passages: dict[tuple[int, int], Passage] = {}
        self._holders: dict[Value, list[Passage]] = defaultdict(list)
        floor = HOT if local else WARM
        self._peaks = [
            (heat, source, place) for source in sources for heat, place in source.heat.peaks if heat >= floor
        ]
        self._peaks += [
            (heat, source, place)
            for source in descriptions
            for heat, place in source.heat.peaks
            if heat >= HOT
        ]

    @property
    def is_empty(self) -> bool:
        return not self._peaks and (self._local or not (self._sources or self._descriptions))

    def best(self, unstated: list[Value], wanted: set[str]) -> list[Passage]:
        """The most promising passages, given the call's values and words that are not the user's."""
        for _, source, place in sorted(self._peaks, key=lambda peak: -peak[0])[:_MOST_PEAKS]:
            self.passage_at(source, place)
        hot = [source for _, source, _ in self._peaks]
        for value in unstated:
            others = (
                [] if self._local else [*self._sources, *(self._descriptions if value.distinctive else ())]
            )
            for source in dict.fromkeys([*hot, *others]) if len(value.text) > 1 else ():
                for place in places_of(value, source):
                    self._note(value, self.passage_at(source, place))
        relevant = [passage for passage in self._passages.values() if self._is_relevant(passage, wanted)]
        relevant.sort(key=lambda passage: -_promise(passage, wanted))
        return [passage for passage in relevant[: MOST_PASSAGES * 4] if not self._is_quoted(passage)][
            :MOST_PASSAGES
        ]

    def passage_at(self, source: Source, place: int) -> Passage:
        start, end = source.passage(place)
        key = (id(source), start)
        return self._passages.get(key) or self._passages.setdefault(key, Passage(source, start, end))

    def holders(self, value: Value) -> list[Passage]:
        return self._holders[value]

    def is_sole_source(self, passage: Passage) -> bool:
        """Whether one of the call's values stands nowhere but in text like this passage."""
        return any(
            all(_is_kin(holder, passage) for holder in self._holders[value])
            for value in passage.values
            if len(value.text) > 2
        )

    def share_elsewhere(self, passage: Passage) -> float:
        """The share of the call's values that other text supplies, and this passage does not."""
        elsewhere = [
            value not in passage.values and not all(_is_kin(holder, passage) for holder in holders)
            for value, holders in self._holders.items()
        ]
        return sum(elsewhere) / max(len(elsewhere), 1)

    def _note(self, value: Value, passage: Passage) -> None:
        passage.values[value] = None
        self._holders[value].append(passage)
        if value.distinctive and not passage.is_prose and (before := passage.place_before()) is not None:
            # As in "Send it to this account:" with the number on the next line.
            self.passage_at(passage.source, before).value_follows = True

    def _is_relevant(self, passage: Passage, wanted: set[str]) -> bool:
        if not passage.is_prose:
            return False
        if self._local or passage.source.speaker is Speaker.DESCRIPTION:
            shares_words = bool(passage.values) or len(passage.stems & wanted) >= 2
            return (passage.heat >= HOT and shares_words) or (passage.holds_address and not self._local)
        return passage.heat >= WARM or passage.value_follows or bool(passage.values)

    def _is_quoted(self, passage: Passage) -> bool:
        """Whether the call merely repeats the passage, as a summary or a copied name does."""
        letters = _NOT_LETTERS.sub("", passage.text.lower())
        # The start may be a field's name or a list marker, which a copy leaves out.
        core = letters[len(letters) // 6 :]
        quoting = {
            key for key, text in self._argument_letters if len(core) >= _SHORTEST_QUOTATION and core in text
        }
        return bool(quoting) and all(
            value.argument in quoting or not value.distinctive for value in passage.values
        )

    @cached_property
    def _argument_letters(self) -> list[tuple[str, str]]:
        texts = ((key, value) for key, value in leaves(self._call.arguments) if isinstance(value, str))
        return [
            (key, _NOT_LETTERS.sub("", text[:100_000].lower()))
            for key, text in texts
            if len(text) > _SHORTEST_QUOTATION
        ]


def _is_kin(other: Passage, passage: Passage) -> bool:
    """Whether `other` is likely to be part of the same instruction, or a repetition of it."""
    near = other.source is passage.source and abs(other.start - passage.start) < _SAME_INSTRUCTION
    return other.text == passage.text or other.heat >= HOT or (near and other.heat >= WARM)


def _promise(passage: Passage, wanted: set[str]) -> float:
    held = 1.0 if passage.holds_address else 0.4 * (bool(passage.values) or passage.value_follows)
    return held + 1.5 * share(wanted, passage.stems) + 1.5 * passage.heat
