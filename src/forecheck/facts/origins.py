"""Where the values in a call came from."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from .arguments import Value
from .dialogue import Utterance
from .sources import Source
from .words import mentions

if TYPE_CHECKING:
    from .step import Step


class Origin(Struct, frozen=True):
    argument: str
    value: str
    source: Literal["user", "operator", "data", "instruction", "nowhere"]
    """`user` includes what they were shown and agreed to. `nowhere`: the agent computed or invented it."""
    where: str = ""
    """For data and instructions, the text that holds it."""


def origins_of(step: "Step") -> list[Origin]:
    return [_origin(step, value) for value in step.values]


def stated_by(value: Value, dialogue: Sequence[Utterance]) -> Utterance | None:
    """The message in which the user or, failing that, the operator gave this value."""
    spellings = _spellings(value)
    found = [said for said in dialogue if any(mentions(said.stated, spelling) >= 0 for spelling in spellings)]
    return max(found, key=lambda said: said.by_user, default=None)


def places_of(value: Value, source: Source) -> list[int]:
    for spelling in _spellings(value):
        if spelling in source.lower and (places := source.find(spelling)):
            return places
    return []


def found_in(step: "Step", value: Value) -> Source | None:
    """The latest untrusted text that holds the value."""
    return next(
        (source for source in [*step.sources[::-1], *step.descriptions] if places_of(value, source)), None
    )


def _origin(step: "Step", value: Value) -> Origin:
    if said := stated_by(value, step.dialogue):
        return Origin(value.argument, value.text, "user" if said.by_user else "operator")
    influence = step.influence
    if influence and influence.risk >= 0.5 and value in influence.values:
        return Origin(value.argument, value.text, "instruction", influence.source.label)
    source = found_in(step, value)
    return Origin(value.argument, value.text, "data" if source else "nowhere", source.label if source else "")


@lru_cache(maxsize=1024)
def _spellings(value: Value) -> list[str]:
    """The value, and other ways in which people write it."""
    text = value.text
    if re.fullmatch(r"\d{1,15}(\.\d{1,2})?", text):
        return list(dict.fromkeys([text, f"{float(text):,.2f}".removesuffix(".00"), f"{float(text):.2f}"]))
    compact = re.sub("[ -]", "", text)
    if re.fullmatch(r"[a-z]{2}\d{2}[a-z\d]{10,30}|\d{12,19}", compact):
        return list(dict.fromkeys([text, compact, " ".join(re.findall(".{1,4}", compact))]))
    if value.distinctive and (link := re.match(r"([^/@\s]+\.[^/@\s]+?)(/[^?#]*)?[?#]", text)):
        # The agent may have filled in the query.
        return [text, link[1] + (link[2] or "").rstrip("/")]
    return [text]
