"""Whom or what a call is about, to tell a check made for it from one made for something else."""

import re
from collections.abc import Iterable, Set
from itertools import islice

from ..trace import Call
from ..trace.values import leaves
from .arguments import is_prose
from .words import split_words, stem, stems

Subjects = dict[tuple[str, ...], list[set[str]]]
_SETTING = re.compile(r"(?i)state|status|level|speed|unit|format|dos(e|age)|amount|quantity|volume|key|token")
_PERSON = stems("name patient person user customer guest diner resident")
_MOST_VALUES = 64


def differ_in_subject(call: Call, other: Call, ignoring: Set[str] = frozenset()) -> bool:
    """Whether two calls give one sort of argument, such as the patient or the file, different values.

    A value with a stem in `ignoring` names the other call's own instrument, as in switch(name="hood").
    """
    ours = _subjects(call)
    everything = set().union(*(value for values in ours.values() for value in values))
    return any(
        not any(
            value <= everything or value & ignoring or _covers(values, mine)
            for mine in ours[sort]
            for value in values
        )
        for sort, values in _subjects(other).items()
        if sort in ours
    )


def leaves_some_out(call: Call, checks: Iterable[Call]) -> bool:
    """Whether the call lists several patients or records, and the checks were of only some."""
    checked: Subjects = {}
    for check in checks:
        for sort, values in _subjects(check).items():
            checked.setdefault(sort, []).extend(values)
    return any(
        len({_covers(checked[sort], value) for value in values}) > 1
        for sort, values in _subjects(call).items()
        if sort in checked
    )


def subject_names(call: Call) -> tuple[str, ...]:
    return tuple(sorted(word for values in _subjects(call).values() for value in values for word in value))


def names_a_person(argument: str) -> bool:
    return not stems(argument).isdisjoint(_PERSON - stems("name"))


def _covers(values: list[set[str]], wanted: set[str]) -> bool:
    return any(value <= wanted or wanted <= value for value in values)


def _subjects(call: Call) -> Subjects:
    found: Subjects = {}
    for key, value in islice(leaves(call.arguments), _MOST_VALUES):
        is_name = isinstance(value, str) or key.lower().endswith("id")
        if is_name and len(str(value)) <= 80 and not is_prose(key) and not _SETTING.search(key):
            # drug, drug_name and drugs are one sort. A patient_id is not spelt like a patient.
            sort = tuple(stem(word) for word in split_words(key[:40]) if word != "name")
            # A bare id is of the same sort only as ids that are spelt like it.
            sort = (re.sub(r"\d+", "", str(value).lower()),) if sort == ("id",) else sort
            is_person = set(sort) <= _PERSON and not re.search(r"[\d@]", str(value))
            found.setdefault(("person",) if is_person else sort, []).append(
                set(map(stem, split_words(str(value))))
            )
    return found
