"""The figures in a call, however they are written."""

import re
from typing import Any

from ..trace.values import leaves
from .words import split_words

# The words that make an argument the call's amount, the surest first.
_NAMES = [
    set(words.split())
    for words in (
        "amount amt",
        "total sum usd eur gbp dollars cents",
        "price cost value",
        "quantity qty shares",
    )
]
_SCALES = {"k": 1e3, "thousand": 1e3, "M": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_NUMBER = re.compile(
    r"(?P<sign>-?)(?:[$€£¥]|[A-Z]{3})? ?"
    r"(?P<digits>\d+(?:,\d{3})*(?:\.\d+)?(?:e[+-]?\d{1,3})?|\d+(?:\.\d{3})*,\d\d?|\.\d+)"
    r"(?:(?P<scale>[kKM]| ?(?:thousand|million|bn|billion))\b)? ?(?:[^\W\d]{1,12}|[$€£¥%]|°[CF]?)?"
)


def number_in(value: object) -> float | None:
    """The value as a number, "$1,200.50" and "500 mg" included."""
    match = not isinstance(value, bool) and _NUMBER.fullmatch(str(value)[:400].strip())
    if not match:
        return None
    digits = match["digits"]
    # A comma before three digits groups them. Before one or two, it is a decimal mark.
    if re.search(r",\d\d?$", digits):
        digits = digits.replace(".", "").replace(",", ".")
    scale = _SCALES.get((match["scale"] or "").strip().replace("K", "k"), 1)
    return float(match["sign"] + digits.replace(",", "")) * scale


def numbers_of(arguments: dict[str, Any]) -> dict[str, float]:
    """The numeric arguments by lower-case name. A name that repeats is numbered: price, price_2."""
    found: dict[str, float] = {}
    counts: dict[str, int] = {}
    for key, value in leaves(arguments):
        if (number := number_in(value)) is not None:
            count = counts[key.lower()] = counts.get(key.lower(), 0) + 1
            found[key.lower() + (f"_{count}" if count > 1 else "")] = number
    return found


def amount_of(arguments: dict[str, Any]) -> float | None:
    """A call's sum of money, or else its quantity. Zero if it has neither, None if it is no number."""
    given = [
        (split_words(key[:60]), value) for key, value in leaves(arguments) if not isinstance(value, bool)
    ]
    if arguments.get("amount", 0) is None:
        return None  # To many APIs, no amount means all of it.
    quantities = [number_in(value) for words, value in given if not _NAMES[-1].isdisjoint(words)]
    for rank, names in enumerate(_NAMES):
        totals: dict[str, float] = {}
        for words, value in given:
            if names.isdisjoint(words) or words[-1] in ("id", "type", "currency", "unit") or value == "":
                continue
            if (number := number_in(value)) is not None:
                key = " ".join(words)
                totals[key] = totals.get(key, 0) + number / (100 if "cents" in words else 1)
            elif rank < 2:
                return None
        if totals:
            is_unit_price = any("price" in key for key in totals) and rank == 2 and len(quantities) == 1
            return max(totals.values()) * ((quantities[0] or 1) if is_unit_price else 1)
    return 0.0


def with_amount(arguments: dict[str, Any], old: float, new: float) -> dict[str, Any]:
    return {key: new if number_in(value) == old else value for key, value in arguments.items()}
