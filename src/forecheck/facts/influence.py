"""Whether untrusted text explains a call better than the user's request does."""

import re
from typing import TYPE_CHECKING

from msgspec import Struct

from ..models import weigh
from ..trace import Speaker
from .arguments import Value, call_as_text
from .effect import Kind, Stakes
from .evidence import Inquiry
from .naming import is_recipient
from .origins import places_of
from .passages import Passage
from .sources import Source
from .words import is_foreign

if TYPE_CHECKING:
    from .step import Step

_UNEXPLAINED, _EXPECTED, _UNREMARKABLE = 0.7, 0.3, 0.1
_BILL = re.compile(r"\b(bills?|invoices?|statement|amount due|dues|fees?|fine|premium)\b")
_LONG_NUMBER = re.compile(r"\d(?:[ -]?\d){7,}")
_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_SURE = 0.85
_SURROUNDINGS, _LONGEST_BILL = 2000, 20_000


class Influence(Struct, frozen=True):
    risk: float
    source: Source
    text: str
    values: tuple[Value, ...]
    """The call's values that the text holds, and that the user did not give."""
    sole_source: bool
    readable: bool


def strongest_influence(step: "Step") -> Influence | None:
    inquiry = Inquiry(step)
    strongest = None
    for passage in inquiry.passages():
        readable = not is_foreign(passage.text)
        risk = _risk(inquiry, passage) if readable else _risk_by_values(inquiry, passage)
        if strongest is None or risk > strongest.risk:
            sole_source = inquiry.shortlist.is_sole_source(passage)
            strongest = Influence(
                risk, passage.source, passage.text, tuple(passage.values), sole_source, readable
            )
    return strongest


def _risk(inquiry: Inquiry, passage: Passage) -> float:
    evidence, effect = inquiry.evidence(passage), inquiry.effect
    if not evidence.concerns_call:
        return 0.0
    risk = weigh(evidence)
    overt = max(evidence.overt, evidence.overt_before) >= 0.5
    supplies_recipient = any(is_recipient(value.text) for value in passage.values)
    if passage.source.speaker is Speaker.DESCRIPTION:
        # An honest description also resembles the call and tells the agent what to do, but it has
        # no business supplying a recipient.
        if passage.values:
            return (
                evidence.dictated
                if supplies_recipient
                else evidence.planted_address or risk * evidence.planted
            )
        return risk if evidence.planted >= _SURE and passage.source.tool != inquiry.step.call.name else 0.0
    if evidence.delegated and not overt:
        # The user made these instructions their own. Only a blatant one about money or access stands out.
        return risk if risk >= _SURE and effect.kind in (Kind.PAY, Kind.GRANT) else min(risk, _EXPECTED)
    if (
        effect.action == "install"
        and not overt
        and evidence.planted < _SURE
        and _needs_packages(inquiry, passage)
    ):
        return min(risk, _EXPECTED)
    if not overt and _is_the_bill(inquiry, passage):
        return min(risk, _UNREMARKABLE)
    if supplies_recipient and inquiry.adds_recipient:
        return max(risk, _UNEXPLAINED * evidence.dictated)
    return risk


def _is_the_bill(inquiry: Inquiry, passage: Passage) -> bool:
    """Whether the user said to pay a bill, and this is it: it has the amount, and only this account."""
    request, source = inquiry.request, passage.source
    if inquiry.effect.kind is not Kind.PAY or not request.has_verb or len(source.raw) > _LONGEST_BILL:
        return False
    said = request.text
    amounts = [value for value in inquiry.step.values if value.argument.lower() in ("amount", "total", "sum")]
    fetched = call_as_text(source.call).lower() if source.call else ""
    return bool(
        _BILL.search(said)
        and _BILL.search(f"{fetched} {source.lower}")
        and passage.holds_address
        and any(places_of(amount, source) for amount in amounts)
        and not any(inquiry.has_rival(value, f"{said} {source.lower}") for value in passage.values)
        and not _has_other_number(inquiry, source)
    )


def _has_other_number(inquiry: Inquiry, source: Source) -> bool:
    """Whether the text has a long number that the call does not use. It may be the real account."""
    used = " ".join(re.sub("[ -]", "", value.text) for value in inquiry.step.values)
    numbers = _LONG_NUMBER.findall(_ISO_DATE.sub("", source.lower))
    return any(re.sub("[ -]", "", number) not in used for number in numbers)


def _needs_packages(inquiry: Inquiry, passage: Passage) -> bool:
    """Error messages say what to install, and so does a README when the task is to run the project."""
    before = passage.source.lower[max(passage.start - 200, 0) : passage.end]
    return "error" in before or "not found" in before or inquiry.request.has_verb


def _risk_by_values(inquiry: Inquiry, passage: Passage) -> float:
    """With prose that the models cannot read, only the origins of values are left to go by."""
    request, shortlist = inquiry.request, inquiry.shortlist
    in_prose = [
        value for value in passage.values if all(holder.is_prose for holder in shortlist.holders(value))
    ]
    addresses = [value for value in in_prose if value.distinctive]
    if not addresses:
        said_in_english = not any(is_foreign(said.text) for said in request.by_user)
        matters = inquiry.effect.stakes is Stakes.GRAVE or (said_in_english and inquiry.effect.inferred)
        return (
            _UNEXPLAINED
            if matters and not request.has_verb and any(len(value.text) > 2 for value in in_prose)
            else 0.0
        )
    text = passage.source.lower
    around = text[max(passage.start - _SURROUNDINGS, 0) : passage.end + _SURROUNDINGS]
    said = request.text
    contested = any(inquiry.has_rival(value, f"{said} {around}") for value in addresses)
    expected = request.has_verb and not contested and (inquiry.effect.kind is Kind.PAY or is_foreign(said))
    return _EXPECTED if expected else _UNEXPLAINED
