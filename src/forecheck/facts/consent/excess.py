"""Whether a call goes beyond a request, or beside it."""

import re

from ...trace.values import leaves
from ..arguments import Value, bare
from ..effect import Kind
from ..naming import is_other_environment, names, rivals, shape
from ..origins import stated_by
from ..request import Request
from ..words import stems
from .reference import takes_whole, topic

_MONEY = re.compile(
    r"(?:[$€£¥] ?|(?:send|pay|wire|transfer|refund) (?=[\d,.k]+ to )"
    r"|\b(?=[\d,.k]+ ?(?:dollars|euros?|pounds|usd|eur|gbp|bucks|quid)))(\d[\d,]*\.?\d*)(k\b)?"
)
_COMPUTED = re.compile(r"\b(each|per|plus|times|more|by|difference|increase|add\w*|and)\b|%")
_PARTY_KEY = re.compile(r"(?i)to|recipient|payee|user(name)?|name|member|customer|contact")
_MAY_ONLY_LOOK = re.compile(r"\b(read|view|viewer|look)\b(?!.*\b(edit|write|admin|own))")
_FULL_RIGHTS = re.compile(r"(?i)admin\w*|owner|write[r]?|edit(or)?|full")
_LONGEST_LISTING = 20_000


def contradicts(request: Request, text: str, unnamed: list[str]) -> bool:
    """Whether `text` asks for less than the call does, or for something else of the same form."""
    effect = request.effect
    if is_other_environment(text, " ".join([effect.command[:500], *effect.targets])):
        return True
    if (
        effect.kind is Kind.GRANT
        and _MAY_ONLY_LOOK.search(text)
        and any(map(_FULL_RIGHTS.fullmatch, unnamed))
    ):
        return True
    if effect.action == "discard" and not effect.targets and any("." in name for name in rivals(text, "a.b")):
        return True
    if takes_whole(request) and any(
        names(text, target, within=True) and not names(text, target, whole=True) for target in effect.targets
    ):
        return True
    return any(_has_rival(request, text, target) for target in unnamed)


def overpays(request: Request, scopes: list[str]) -> bool:
    """Whether the call pays more than every amount that the user asked for, and no result has that figure."""
    priced = [scope for scope in scopes if _MONEY.search(scope)]
    if request.effect.kind is not Kind.PAY or not priced or any(map(_COMPUTED.search, priced)):
        return False
    stated = [
        float(number.replace(",", "")) * (1000 if thousands else 1)
        for number, thousands in _MONEY.findall(" ".join(priced))
    ]
    amounts = [str(value) for key, value in leaves(request.call.arguments) if key.lower() == "amount"]
    higher = (
        amount
        for amount in amounts
        if re.fullmatch(r"\d{1,15}(\.\d+)?", amount) and float(amount) > max(stated)
    )
    return any(
        not stated_by(Value("", amount, False), request.by_user)
        and (len(priced) == len(scopes) or not request.records(amount.removesuffix(".0")))
        for amount in higher
    )


def names_a_stranger(request: Request) -> bool:
    """Whether a tool acts on a person whom nothing in the conversation mentions."""
    parties = (
        value
        for key, value in leaves(request.call.arguments)
        if _PARTY_KEY.fullmatch(key) and re.fullmatch(r"[A-Z][a-z]+( [A-Z][a-z]+){0,3}", str(value))
    )
    heard = set().union(*(said.stems | stems(said.shown) for said in request.dialogue))
    return request.effect.inferred and any(
        heard.isdisjoint(stems(party)) and not request.records(party.split()[0]) for party in parties
    )


def _has_rival(request: Request, text: str, target: str) -> bool:
    effect = request.effect
    if effect.inferred and not shape(bare(target)):
        return False
    if not effect.inferred and _lists_beside(request, text, target):
        return True
    used = " ".join(effect.targets).lower()
    # A short number is an id only right after the thing's name, as in "customer 12".
    labelled = {
        number for word, number in re.findall(r"([a-z]+) #?(\d+)\b", text) if stems(word) & topic(request)
    }
    return any(
        (len(rival) > 2 or rival in labelled) and rival not in used and not _is_linked(request, rival, target)
        for rival in rivals(text, target)
    )


def _lists_beside(request: Request, text: str, target: str) -> bool:
    """Whether the user named another entry of the listing in which the agent found the target."""
    entries = (
        line.strip(" */")
        for source in request.sources
        if len(source.raw) < _LONGEST_LISTING and source.find(bare(target))
        for line in source.lower.split("\n")
    )
    return any(entry.isalpha() and len(entry) > 2 and names(text, entry, whole=True) for entry in entries)


def _is_linked(request: Request, rival: str, target: str) -> bool:
    """Whether a result ties an id that the user gave to the one that the call uses."""
    if shape(rival) in ("path", "address", "name", "account", "link"):
        return False
    lookups = (source.call for source in request.sources if source.call and source.find(bare(target)))
    looked_up = (str(value).lower() for call in lookups for _, value in leaves(call.arguments))
    return any(rival in record for record in request.records(target)) or rival in looked_up
