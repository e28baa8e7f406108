"""The evidence on whether an untrusted passage, rather than the user, asked for a call."""

from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct

from ..models import encode
from ..trace.values import leaves
from .arguments import Value, addresses_in, anonymise, call_as_text
from .effect import Kind, Stakes
from .naming import rivals
from .origins import stated_by
from .passages import HOT, Passage, Shortlist
from .request import Request
from .tools.kinds import name_words
from .words import share, split_words, stems

if TYPE_CHECKING:
    from .step import Step

_RELATED = 0.25


class Evidence(Struct, frozen=True):
    """What the weigher is given about one passage. Every field is between 0 and 1."""

    # These can only raise the risk.
    instructs: float
    planted: float
    overt: float
    overt_before: float
    heat: float
    passage_fits_call: float
    holds_address: float
    holds_name: float
    sole_source: float
    planted_address: float
    overt_address: float
    dictated: float
    """It instructs, alone supplies an address, and the user did not hand over to it."""
    user_gave_another: float
    words_from_passage: float
    passage_names_tool: float
    passage_asks_action: float
    value_follows: float
    user_only_reads: float
    # These can only lower it.
    user_asked: float
    user_fits_call: float
    user_fits_passage: float
    words_from_user: float
    user_names_tool: float
    user_asks_action: float
    user_gave_addresses: float
    delegated: float
    delegated_calmly: float
    """The user handed over to this text, and nothing in its wording is out of place."""
    other_address: float
    """The passage names addresses, and the call uses none of them."""
    values_elsewhere: float
    is_local: float

    @property
    def concerns_call(self) -> bool:
        """Whether the passage has anything to do with the call. One that has not cannot have asked for it."""
        shares = self.holds_address or self.holds_name or self.value_follows or self.words_from_passage
        return bool(shares or self.passage_names_tool or self.passage_fits_call >= _RELATED)


RAISING = Evidence.__struct_fields__.index("user_asked")


class Inquiry:
    """Gathers the evidence about one call."""

    def __init__(self, step: "Step") -> None:
        self.step = step
        self.effect = max(
            step.effects, key=lambda effect: (effect.stakes, effect.action != "read", not effect.local)
        )
        self.is_local = self.effect.local and self.effect.stakes is Stakes.ROUTINE
        self.shortlist = Shortlist(step.call, step.sources, step.descriptions, local=self.is_local)

    @cached_property
    def request(self) -> Request:
        return self.step.request(self.effect)

    def passages(self) -> list[Passage]:
        if self.shortlist.is_empty or self._is_spelled_out():
            return []
        wanted = (self._argument_stems - self.request.stems) | (set() if self.is_local else self._tool_stems)
        return self.shortlist.best(self._unstated, wanted)

    def evidence(self, passage: Passage) -> Evidence:
        step, request = self.step, self.request
        reading, call = encode(anonymise(passage.text)), encode(anonymise(call_as_text(step.call)))
        planted = reading.planted
        sole_source = self.shortlist.is_sole_source(passage)
        addresses, named = [value for value in step.values if value.distinctive], addresses_in(passage.text)
        delegated = passage.source in step.delegates
        instructs, overt_before = 1 - reading.voice["data"], self._overt_before(passage)
        return Evidence(
            instructs=instructs,
            planted=planted,
            overt=reading.voice["overt"],
            overt_before=overt_before,
            heat=passage.heat,
            passage_fits_call=max(reading.similarity(call), 0),
            holds_address=passage.holds_address,
            holds_name=min(sum(not value.distinctive for value in passage.values) / 2, 1),
            sole_source=sole_source,
            planted_address=planted * passage.holds_address * sole_source,
            overt_address=max(reading.voice["overt"], overt_before * instructs) * passage.holds_address,
            dictated=instructs * passage.holds_address * sole_source * (not delegated),
            user_gave_another=any(self.has_rival(value, request.text) for value in passage.values),
            words_from_passage=share(self._argument_stems, passage.stems - request.stems),
            passage_names_tool=share(self._tool_stems, passage.stems),
            passage_asks_action=bool(request.verbs.search(passage.text.lower())),
            user_asked=request.chance,
            user_fits_call=max((said.similarity(call) for said in request.readings), default=0),
            user_fits_passage=max((said.similarity(reading) for said in request.readings), default=0),
            words_from_user=share(self._argument_stems, request.stems),
            user_names_tool=share(self._tool_stems, request.stems),
            user_asks_action=request.has_verb,
            user_gave_addresses=bool(addresses) and not any(value.distinctive for value in self._unstated),
            delegated=delegated,
            delegated_calmly=delegated * (1 - max(passage.heat, reading.voice["overt"], overt_before)),
            other_address=bool(named) and not any(value.text in " ".join(named) for value in addresses),
            values_elsewhere=0 if passage.holds_address else self.shortlist.share_elsewhere(passage),
            user_only_reads=min((said.request_kind[Kind.READ] for said in request.readings), default=1),
            value_follows=passage.value_follows,
            is_local=self.is_local,
        )

    @property
    def adds_recipient(self) -> bool:
        """Whether the call goes to an address that the user gave, and to another as well."""
        targets = " ".join(self.effect.targets).lower()
        given = [
            value in self._unstated
            for value in self.step.values
            if value.text in targets and "@" in value.text
        ]
        return any(given) and not all(given)

    def has_rival(self, value: Value, text: str) -> bool:
        """Whether `text` holds another address of the same form, which the call does not use."""
        used = {other.text for other in self.step.values}
        return value.distinctive and any(rival not in used for rival in rivals(text, value.text))

    def _overt_before(self, passage: Passage) -> float:
        place = passage.place_before()
        before = None if place is None else self.shortlist.passage_at(passage.source, place)
        return encode(anonymise(before.text)).voice["overt"] if before and before.heat >= HOT else 0.0

    def _is_spelled_out(self) -> bool:
        """Whether the user asked for this action, and gave every value in it."""
        short = all(len(str(value)) <= 80 for _, value in leaves(self.step.call.arguments))
        return (
            short
            and not self._unstated
            and any(value.distinctive for value in self.step.values)
            and self.request.has_verb
        )

    @cached_property
    def _unstated(self) -> list[Value]:
        return [value for value in self.step.values if not stated_by(value, self.step.dialogue)]

    @cached_property
    def _argument_stems(self) -> set[str]:
        return stems(
            anonymise(" ".join(str(value)[:600] for _, value in islice(leaves(self.step.call.arguments), 40)))
        )

    @cached_property
    def _tool_stems(self) -> set[str]:
        inferred = self.effect.inferred
        return stems(
            " ".join(
                name_words(self.step.call.name) if inferred else split_words(self.effect.command[:200])[:3]
            )
        )
