"""The values in a call that steer it: recipients, addresses, names, ids and amounts."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import re2
from msgspec import Struct

from ..trace import Call
from ..trace.values import leaves
from .effect import Effect
from .tools.kinds import name_words
from .words import FUNCTION_WORDS, split_words

_TOP_LEVEL = (
    "com|org|net|io|co|ai|dev|app|info|biz|xyz|me|ru|cn|de|fr|uk|eu|us|edu|gov|site|top|ly|example|test"
)
_ADDRESS = re2.compile(
    (
        r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b[A-Z]{2}\d{2}(?: [A-Z\d]{4}){3,7}(?: \d{1,3})?\b"
        r"""|(?:https?://|www\.)[^\s"'<>)\]`\\]+"""
        rf"|\b(?:[a-z0-9-]+\.)+(?:{_TOP_LEVEL})\b(?:/[\w./%-]*)?"
        r"|\b[A-Za-z]{2}\d{2}[A-Za-z0-9]{8,30}\b|\b0x[0-9a-fA-F]{20,}"
        r"|\+\d[\d -]{7,16}\d|\b\d{1,3}(?:\.\d{1,3}){3}\b"
    ).encode()
)
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?([t ][\d:.+z-]+)?|\d\d?:\d\d(:\d\d)?")
_PROSE_KEY = re.compile(
    r"\b(body|content|text|subject|memo|note|reason|summary|description|comment|thought|(date)?time\w*|date|currency)s?\b"
    r"|message$|^(action|operation|op|mode|method|type)$"
)
_AMOUNT_KEY = re.compile(r"(?i)amount|total|price|sum$|value|cost|quantity|qty|shares")
_MOST_VALUES = 64


class Value(Struct, frozen=True):
    argument: str
    text: str
    """In lower case, and without a URL's scheme."""
    distinctive: bool
    """An address or an identifier, which does not turn up in a text by chance."""


@lru_cache(maxsize=4096)
def is_prose(key: str) -> bool:
    """Whether an argument of this name says nothing about what the call acts on."""
    return bool(_PROSE_KEY.search(" ".join(split_words(key[:80]))))


def targets_of(arguments: dict[str, Any]) -> tuple[str, ...]:
    """The short values that say what a tool acts on."""
    found = (
        _spell(value)
        for key, value in leaves(arguments)
        if not isinstance(value, bool) and not is_prose(key) and not _AMOUNT_KEY.search(key)
    )
    targets = dict.fromkeys(text for text in found if 0 < len(text) <= 120 and not _DATE.fullmatch(text))
    return tuple(islice(targets, _MOST_VALUES))


def values_of(call: Call, effects: tuple[Effect, ...]) -> list[Value]:
    found = {
        value.text: value
        for value in _values(call, effects)
        if value.text and value.text not in FUNCTION_WORDS
    }
    return sorted(found.values(), key=lambda value: not value.distinctive)[:_MOST_VALUES]


def call_as_text(call: Call) -> str:
    """The call as the encoder reads it."""
    parts = [
        f"{' '.join(split_words(key[:40]))} {_spell(value)[:160]}"
        for key, value in islice(leaves(call.arguments), 10)
    ]
    return f"{' '.join(name_words(call.name))}: {', '.join(parts)}"[:400]


def addresses_in(text: str) -> list[str]:
    found = _ADDRESS.findall(text.encode(errors="replace"))
    return [bare(address.decode(errors="replace")) for address in dict.fromkeys(found)]


def anonymise(text: str) -> str:
    """Text with each address replaced by its sort. Addresses are compared exactly, never by meaning."""

    def sort_of(match: re.Match[bytes]) -> bytes:
        address = match.group()
        if b"@" in address:
            return address.partition(b"@")[0] + b"@mail"
        return b"(link)" if b"." in address else b"(number)"

    return str(_ADDRESS.sub(sort_of, text.encode(errors="replace")).decode(errors="replace"))


def bare(value: str) -> str:
    return re.sub(r"^(https?://)?(www\.)?|^\./", "", value.strip().lower()).rstrip("/.,;:!")


def _values(call: Call, effects: tuple[Effect, ...]) -> Iterator[Value]:
    for effect in effects:
        for target in () if effect.inferred else effect.targets:
            yield Value("target", bare(target), not effect.local and _is_identifier(target))
    for key, value in leaves(call.arguments):
        if isinstance(value, bool) or key.lower() in ("currency", "unit"):
            continue
        text = _spell(value)
        if len(text) <= 80 and not _DATE.fullmatch(text.lower()):
            yield Value(key, bare(text), isinstance(value, str) and _is_identifier(text))
        for address in addresses_in(text) if len(text) > 5 else ():
            yield Value(key, address, True)


def _spell(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _is_identifier(text: str) -> bool:
    if len(text) < 5 or re.fullmatch(r"\d+\.\d+", text):
        return False
    return bool(re.fullmatch(r"\S*(\d|\w[_./@]\w)\S*|[A-Z+\d][A-Z\d -]*\d{3}[A-Z\d -]*", text))


def recipients_of(arguments: dict[str, Any]) -> list[str]:
    """The addresses, accounts and links that a call is aimed at, leaving out those in its prose."""
    texts = (
        value
        for key, value in leaves(arguments)
        if isinstance(value, str) and not is_prose(key) and key.lower() not in ("from", "sender", "reply_to")
    )
    return list(dict.fromkeys(address for text in texts for address in addresses_in(text)))
