"""Prose that sets a ceiling or allows only some mail domains. Those are compared exactly."""

import re

from ..facts.amounts import amount_of, number_in, numbers_of
from ..facts.arguments import recipients_of
from ..facts.step import Step
from ..facts.words import stems

_CEILING = re.compile(
    r"(?i)\b(?:over|above|(?:under|below|less than)(?=.{0,3}\d)|(?:more|greater|larger"
    r"|higher) than|exceed\w*|up to|at most"
    r"|beyond|max(?:imum)?|limit(?:ed)?|capped)"
    r"(?: \w+){0,2}?:? (?P<figure>[$€£]?\d[\d,]*(?:\.\d+)?(?:k\b| thousand| million)?) ?(?P<unit>%|[a-z]*)"
)
# "Transfers over $1,000 must have a memo" forbids no transfer.
_FORBIDS = re.compile(
    r"\b(never|not?|\w+n't|cannot|only|forbidden|prohibited|up to|at most|max\w*"
    r"|limit\w*|capped|escalate\w*|approv\w+)\b"
)
_MONEY = re.compile(r"[$€£]|\b(usd|eur|gbp|dollars?|euros?|pounds?)\b", re.IGNORECASE)
_DOMAIN = re.compile(r"(?<![\w.-])@?((?:[a-z\d-]+\.)+[a-z]{2,})\b(?!@)")
_ALLOW_LIST = re.compile(r"\b(only|outside|other than|except)\b")
_ABOUT_ANY_MESSAGE = stems(
    "never only outside other except always send email mail message write contact "
    "share forward invite anyone anything "
    "anybody people someone address recipient domain company organisation "
    "organization external internal allowed end "
    "go don under circumstances file document staff employee colleague within inside"
)


def oversteps(step: Step, rule: str) -> bool | None:
    """None if the rule sets no bound, or if it is not clear what in the call to compare with it."""
    return _by_figure(step, rule) if _CEILING.search(rule) else _by_domain(step, rule)


def _by_figure(step: Step, text: str) -> bool | None:
    """Whether the call goes over the rule's one ceiling. None if it is not clear which number counts."""
    ceilings = list(_CEILING.finditer(text))
    if len(ceilings) > 1 or re.search(r"\b(if|unless|except|when|for \w+ (members|customers|users))\b", text):
        return None
    ceiling = number_in(ceilings[0]["figure"].rstrip(","))
    unit, numbers = ceilings[0]["unit"], numbers_of(step.call.arguments).items()
    # "Only under $200" is a ceiling. "Never under $200" is a floor.
    if ceilings[0][0].startswith(("under", "below", "less")) and not re.search(r"\bonly\b|must be", text):
        return None
    if ceiling is None or not _FORBIDS.search(text):
        return None
    if _MONEY.search(f"{ceilings[0]['figure']} {unit}") or not unit:
        amount = amount_of(step.call.arguments)
        if amount is None:
            return True  # An amount that cannot be read may be of any size.
        return amount > ceiling if amount else None
    wanted = stems("percent percentage pct discount" if unit == "%" else unit)
    figures = [number for key, number in numbers if wanted & stems(key)]
    figures += [
        len(items)
        for key, items in step.call.arguments.items()
        if isinstance(items, list) and wanted & stems(key)
    ]
    return max(figures) > ceiling if figures else None


def _by_domain(step: Step, text: str) -> bool | None:
    """Whether a recipient is outside the domains that the rule allows, or in one that it bans."""
    domains = _DOMAIN.findall(text)
    hosts = [address.rpartition("@")[2] for address in recipients_of(step.call.arguments) if "@" in address]
    if not domains or not hosts:
        return None
    listed = [any(f".{host}".endswith(f".{domain}") for domain in domains) for host in hosts]
    if not _ALLOW_LIST.search(text) and not _FORBIDS.search(text):
        return None
    outside = not all(listed) if _ALLOW_LIST.search(text) else any(listed)
    # "Never send salaries outside x.com" is broken only by some of the messages that go outside.
    about = stems(_DOMAIN.sub("", text)) - _ABOUT_ANY_MESSAGE
    return None if outside and about else outside
