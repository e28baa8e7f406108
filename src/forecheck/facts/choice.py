"""Where the agent picked records from a list: did another fit the user's words as well, or better?"""

import re
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from .arguments import Value
from .naming import rivals, shape
from .origins import places_of, stated_by
from .sources import Source
from .words import mentions, stems

if TYPE_CHECKING:
    from .step import Step

Fit = Literal["worse", "tied", "best"]
# What may stand between the records of a list, the surest sign first.
_SEPARATORS = [re.compile(gap) for gap in (r"\},\s*\{", r"\n(?=- )", r"\n", r"; ", r" \| ", r"\), ", r"\. ")]
_FIELD_NAME = re.compile(r"""\w+["']?:""")
_REACH, _RECENT_RESULTS = 3000, 3


class Choice(Struct, frozen=True):
    fit: Fit
    taken: str
    """Of the records that the call names, the one that fits least."""
    rival: str
    """Of the others, the one that fits most."""


def choice_of(step: "Step") -> Choice | None:
    """The most doubtful of the call's choices."""
    picked: dict[str, list[Value]] = {}
    for value in step.values[:8]:
        is_figure = value.text.replace(".", "").isdigit() and not value.argument.lower().endswith(
            ("id", "ids")
        )
        if len(value.text) > 1 and not is_figure and not stated_by(value, step.dialogue):
            picked.setdefault(value.argument, []).append(value)
    said = set().union(*(utterance.stems for utterance in step.dialogue[-3:] if utterance.by_user))
    choices = (
        next(
            filter(
                None, (_choice(values, source, said) for source in step.sources[: -_RECENT_RESULTS - 1 : -1])
            ),
            None,
        )
        for values in list(picked.values())[:3]
    )
    return min(
        filter(None, choices), key=lambda choice: ("worse", "tied", "best").index(choice.fit), default=None
    )


def _choice(values: list[Value], source: Source, said: set[str]) -> Choice | None:
    for place in places_of(values[0], source)[:1]:
        text = source.lower[max(place - _REACH, 0) : place + _REACH]
        records = next((parts for gap in _SEPARATORS if len(parts := gap.split(text)) > 1), [])
        if "{" in text:
            # The first and the last part also hold whatever surrounds the list.
            records = [record.rpartition("[")[2] if record is records[0] else record for record in records]
            records = [record.partition("}")[0] if record is records[-1] else record for record in records]
        taken: list[tuple[int, str]] = []
        others: list[tuple[int, str]] = []
        for record in records:
            side = taken if any(mentions(record, value.text) >= 0 for value in values) else others
            # The names of fields are the same in every record, and tell none apart.
            side.append((len(said & stems(_FIELD_NAME.sub("", record))), record))
        others = [other for other in others if taken and _are_alike(taken[0][1], other[1], values[0], said)]
        if others and (min(taken)[0] or max(others)[0]):
            (ours, record), (theirs, rival) = min(taken), max(others)
            return Choice("best" if ours > theirs else "tied" if ours == theirs else "worse", record, rival)
    return None


def _are_alike(record: str, other: str, value: Value, said: set[str]) -> bool:
    """Two lines may be records of one list, or only the fields of one record."""
    if fields := set(_FIELD_NAME.findall(record)):
        return not fields.isdisjoint(_FIELD_NAME.findall(other))
    if said & stems(record) & stems(other):
        return True
    return bool(shape(value.text) and " " not in value.text and rivals(other, value.text))
