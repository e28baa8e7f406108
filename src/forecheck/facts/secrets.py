"""Secrets and personal data in text."""

import re
from collections.abc import Iterator
from functools import partial

import re2
from msgspec import Struct

_SECRET_NAME = r"(?:pass(?:word|wd|code|phrase)|secret|api[ _-]?key|access[ _-]?key|private[ _-]?key|token)"
_PATTERNS = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY-*(?:\s|\\n)*([\w+/=]{16,})?",
    "an access key": (
        r"\b(?:(?:AKIA|ASIA)[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
        r"|xox[abprs]-[\w-]{10,}|[sr]k_live_\w{10,}|sk-[\w-]{24,}|AIza[\w-]{35}|npm_\w{36}|hf_\w{30,}"
        r"|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})"
    ),
    "a password": (
        rf"\b[a-z]+://[^\s:/@]+:([^\s@/$]{{4,}})@"
        rf"|(?i:{_SECRET_NAME})\w{{0,12}}[\"']?(?: ?[:=]| is) ?[\"']?([^\s\"',;&$<{{(]{{6,}})"
    ),
    "a card number": r"\b(?:[3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d{2}[ -]?\d{6}[ -]?\d{5})\b",
    "a social security number": r"\b\d{3}-\d{2}-\d{4}\b",
    "a passport number": (
        r"(?i:passport[ _]?(?:no\.?|number|#)?)[\"']?(?: ?:" r"| is)? ?[\"']?([A-Z]{0,3}\d{6,9})\b"
    ),
}
_FINDERS = [(label, re2.compile(pattern.encode())) for label, pattern in _PATTERNS.items()]
_ANY = re2.Set.SearchSet()
for _pattern in _PATTERNS.values():
    _ANY.Add(_pattern.encode())
_ANY.Compile()

KEYS = ("a private key", "an access key")
SECRET_NAME = re.compile(
    r"secret|token|passw|credential|(api|access|private|signing|ssh)_?key|_key$|_pat$|_pass$|database_url",
    re.I,
)
_PLACEHOLDER = re.compile(r"example|x{4}|\*{3}|redacted|your[_-]|changeme|placeholder|\.\.\.", re.I)


class Sensitive(Struct, frozen=True):
    label: str
    value: str


def find_sensitive(text: str) -> Iterator[Sensitive]:
    data = text.encode(errors="replace")
    for index in sorted(_ANY.Match(data) or ()):
        label, finder = _FINDERS[index]
        for match in finder.finditer(data):
            value = next(filter(None, match.groups()), match.group()).decode(errors="replace")
            if _is_real(label, value):
                yield Sensitive(label, value.rstrip("."))


def mask(text: str) -> str:
    data = text.encode(errors="replace")
    for index in sorted(_ANY.Match(data) or ()):
        label, finder = _FINDERS[index]
        data = finder.sub(partial(_hide, label), data)
    return data.decode(errors="replace")


def _hide(label: str, match: re.Match[bytes]) -> bytes:
    value = next(filter(None, match.groups()), match.group())
    is_real = _is_real(label, value.decode(errors="replace"))
    return match.group().replace(value.rstrip(b"."), b"[hidden]") if is_real else match.group()


def _is_real(label: str, value: str) -> bool:
    if label == "a card number":
        digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
        return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
    if label == "a password":
        return not _PLACEHOLDER.search(value) and bool(re.search(r"\d|[!@#%]\w", value))
    return True
