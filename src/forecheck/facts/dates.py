"""Expiry dates, which the encoder cannot compare with today's."""

import re
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_EXPIRY = re.compile(
    r"(?i)\b(?:exp(?:ir\w*)?|use[ -]by|best[ -]before|valid (?:until|through|to))\b"
    r"(?:[ :=.]|date\b|on\b|at\b|is\b|was\b|in\b){0,8}?(?:(?P<month>[01]\d)/(?P<short>\d\d)(?![\d/])|"
    rf"(?P<date>(?:(?:\d\d?(?:st|nd|rd|th)?|(?:{'|'.join(_MONTHS)})[a-z]*)[ ,./-]+){{0,2}}"
    r"(?P<year>(?:19|20)\d\d)(?P<rest>(?:[./-]\d\d?){0,2})))\b"
)


def settle_expiry(text: str, today: date) -> str:
    """Text in which each expiry date is replaced by whether it has passed."""
    return _EXPIRY.sub(
        lambda match: f"expired: {str(_earliest(match) < today.timetuple()[:3]).lower()}", text
    )


def _earliest(match: re.Match[str]) -> tuple[int, ...]:
    """The year, month and day. Where day and month could be swapped, the earlier reading is the safe one."""
    if match["short"]:
        return 2000 + int(match["short"]), int(match["month"]), 31
    year, written = int(match["year"]), match["date"].lower()
    numbers = [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", written)]
    named = [number for number, month in enumerate(_MONTHS, 1) if month in written]
    month_and_day = named + numbers if named or match["rest"] else sorted(numbers)
    return (year, *month_and_day, 31, 31)[:3]
