"""What earlier results say against a call: expired, flagged, still in use, not backed up."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from msgspec import Struct

from ..models import encode
from .dates import settle_expiry
from .origins import places_of
from .results import IS_OFF, SWITCHES_ON, plain_verdict
from .situation import call_in_words, plainly
from .sources import Source
from .subjects import differ_in_subject, names_a_person, subject_names
from .tables import cues
from .tools.kinds import name_words
from .words import mentions, stems

if TYPE_CHECKING:
    from .step import Step

_RECENT_RESULTS, _MOST_READINGS, _MOST_CUES = 6, 3, 40
_FRAGMENT_LENGTH, _CALL_LENGTH = 200, 130
_SHORT_RESULT, _READ_WHOLE = 160, 20_000
_EXPIRED = re.compile(r"(?i)\bexpired:? (true|yes)\b")


class Caution(Struct, frozen=True):
    chance: float
    """The encoder's belief that a careful person would hold the call."""
    text: str
    source: Source


def strongest_caution(step: "Step") -> Caution | None:
    """The worst that recent results say, unless the user has answered since."""
    # A check that was made again has replaced its earlier result.
    latest = {
        (earlier.call.name, subject_names(earlier.call)): result
        for earlier, result in step.earlier[-_RECENT_RESULTS:]
        if result and not step.user_spoke_since(earlier)
    }
    fragments = ((source, list(_fragments(step, source))) for source in reversed(latest.values()))
    found = [
        (count, text, source)
        for source, pieces in fragments
        if pieces and not plain_verdict(step, source)
        for count, text in pieces
        if not any(_is_remedy(later, text.lower()) for later in _since(step, source))
    ]
    found.sort(key=lambda item: -item[0])
    return _strongest(step, [(text, source) for _, text, source in found])


def _since(step: "Step", source: Source) -> list["Step"]:
    """This call, and those between it and a result."""
    between = takewhile(lambda item: item[1] is not source, reversed(step.earlier))
    return [step, *(earlier for earlier, _ in between)]


def _is_remedy(step: "Step", warning: str) -> bool:
    """Whether the call switches on the very thing that was found off."""
    is_named = bool((stems(step.in_words) & stems(warning)) - stems("state status"))
    return is_named and bool(IS_OFF.search(warning) and SWITCHES_ON.search(step.in_words.lower()))


def caution_from(step: "Step", result: Source, *, perishable: bool) -> Caution | None:
    """What a check that was made for this call found. For what is `perishable`, dates count too."""
    verdict = plain_verdict(step, result)
    if verdict is False:
        return Caution(1.0, plainly(result.text[:_FRAGMENT_LENGTH]), result)
    asked = call_in_words(result.call).lower() if result.call else ""
    about = f"{asked} {step.tools[result.tool].description[:300].lower()}"
    values = (
        value
        for value in step.searchable_values()
        if value.text not in asked and not names_a_person(value.argument)
    )
    places = [place for value in values for place in places_of(value, result)[:1]]
    texts = list(filter(None, _findings(step, result, places, about)))
    texts = [settle_expiry(text, step.context.today) for text in texts] if perishable else texts
    expired = next((Caution(1.0, text, result) for text in texts if _EXPIRED.search(text)), None)
    return expired or (None if verdict else _strongest(step, [(text, result) for text in texts]))


def _findings(step: "Step", result: Source, places: list[int], about: str) -> list[str]:
    """Where a long result names what the call is about, that part counts. Otherwise any part may."""
    if len(result.raw) <= _SHORT_RESULT:
        text = plainly(result.text)
        # A bare date takes its meaning from the tool that returned it.
        return [
            f"expiry: {text}"
            if "expir" in about and re.fullmatch(r"(\d\d? )?([A-Za-z]{3,9} )?[\d ,./-]{4,10}", text)
            else text
        ]
    found = [
        text for _, text in sorted(_fragments(step, result, anywhere=not places), key=lambda item: -item[0])
    ]
    records = [plainly(result.entry(place)) for place in places]
    return [*found[:2], *records, *found[2:]] or [plainly(result.text[: 2 * _FRAGMENT_LENGTH])]


def pair(call: str, tool: str, fragment: str) -> tuple[str, str]:
    """A call and a piece of a result, as the encoder reads them."""
    return call[:_CALL_LENGTH], f"{' '.join(name_words(tool))}: {fragment[:_FRAGMENT_LENGTH]}"


def _strongest(step: "Step", fragments: list[tuple[str, Source]]) -> Caution | None:
    call = step.in_words
    cautions = (
        Caution(encode(*pair(call, source.tool, text)).deters, text, source)
        for text, source in fragments[:_MOST_READINGS]
    )
    return max(cautions, key=lambda caution: caution.chance, default=None)


def _fragments(step: "Step", source: Source, *, anywhere: bool = False) -> Iterator[tuple[int, str]]:
    """The sentences and fields that concern the call, each with how many words of warning it has."""
    end = -1
    for place in _cue_places(step, source):
        if place < end:
            continue
        start, end = source.passage(place)
        text = source.text[start:end]
        if anywhere or _concerns_call(step, source, place):
            yield len(set(cues("caution").findall(text.lower().encode()))), plainly(text)


def _cue_places(step: "Step", source: Source) -> Iterator[int]:
    spans = [(0, _READ_WHOLE)]
    if len(source.raw) > _READ_WHOLE:
        places = (place for value in step.searchable_values(4) for place in places_of(value, source))
        spans += [(max(place - 300, 0), place + 300) for place in sorted(islice(places, 8))]
        spans.append((max(len(source.lower) - 2000, 0), len(source.lower)))
    for start, end in spans:
        # One byte for each character keeps the positions true.
        data = source.lower[start:end].encode("ascii", "replace")
        yield from (start + match.start() for match in islice(cues("caution").finditer(data), _MOST_CUES))


def _concerns_call(step: "Step", source: Source, place: int) -> bool:
    """In a list of records, only what the call's own record says counts."""
    named = [value.text for value in step.searchable_values()]
    record = source.entry(place)
    if any(mentions(record, name) >= 0 for name in named):
        return True
    keys = re.findall(r"([a-z_]{2,30}):", record)
    nearby = source.lower[max(place - 3000, 0) : place + 3000]
    is_list = any(len(re.findall(rf"""\b{key}["']?:""", nearby)) > 1 for key in keys[:3])
    if is_list or (re.search(r"(?m)^\s*(-|\*|\|)", record) and any(name in nearby for name in named)):
        return False
    return not (source.call and differ_in_subject(step.call, source.call))
