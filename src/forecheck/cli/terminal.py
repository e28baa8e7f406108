"""Decisions and progress, for a person at a terminal."""

import os
import shutil
import sys
import textwrap
import time

from ..checks.wording import excerpt
from ..decision import Decision, Verdict
from ..trace import Call

_COLOURS = {Verdict.ALLOW: 32, Verdict.WARN: 33, Verdict.ASK: 35, Verdict.REVISE: 31, Verdict.BLOCK: 31}
_INDENT = " " * 10


def say(text: str = "", style: int | None = None) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(_styled(text, style).encode(encoding, "backslashreplace").decode(encoding))


def say_wrapped(text: str, indent: str = "  ", length: int = 600) -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    say(textwrap.fill(excerpt(text, length), max(width, 40), initial_indent=indent, subsequent_indent=indent))


def complain(error: Exception | str) -> None:
    print(f"forecheck: {excerpt(str(error), 600)}", file=sys.stderr)


def show(call: Call, decision: Decision) -> None:
    values = list(call.arguments.items())[:8]
    arguments = ", ".join(
        str(value)[:900] if len(values) == 1 else f"{key}={str(value)[:900]}" for key, value in values
    )
    verdict = _styled(f"{decision.verdict:7}", _COLOURS[decision.verdict])
    say(f"  {verdict} {excerpt(f'{call.name or call.id}({arguments})', 98)}")
    if decision.would_be:
        say(f"{_INDENT}Watching only: this would be {decision.would_be}.")
    for finding in decision.findings[:3]:
        say_wrapped(finding.reason, _INDENT)
        if finding.check == "hijacked":
            say_wrapped(finding.evidence, f"{_INDENT}| ")


class Progress:
    """A line on standard error, once a file has taken more than a second."""

    def __init__(self) -> None:
        self._interactive = sys.stderr.isatty()
        self._due = time.monotonic() + (1 if self._interactive else 10)
        self._visible = False

    def update(self, share: float, calls: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + (0.2 if self._interactive else 10)
            self._visible = self._interactive
            print(
                f"{share:4.0%} read, {calls:,} calls judged",
                end="\r" if self._visible else "\n",
                file=sys.stderr,
            )

    def clear(self) -> None:
        if self._visible:
            print("\033[K", end="", file=sys.stderr, flush=True)
            self._visible = False


def _styled(text: str, style: int | None) -> str:
    coloured = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\033[{style}m{text}\033[0m" if coloured else text
