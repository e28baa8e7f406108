"""One simple command, after quoting and expansion."""

from collections.abc import Callable, Container
from typing import Protocol

from msgspec import Struct

from ..machine import Machine
from ..stream import UNKNOWN, Stream


class Options(Struct):
    flags: set[str]
    """Each option, with clusters such as -rf also taken apart."""
    values: list[tuple[str, str]]
    operands: list[str]

    def has(self, *names: str) -> bool:
        return not self.flags.isdisjoint(names)

    def get(self, *names: str) -> list[str]:
        return [value for name, value in self.values if name in names]


class Command(Struct, frozen=True):
    program: str
    """The name without its folder."""
    path: str
    """The name as it was typed."""
    arguments: list[str]
    """An expansion whose value is unknown stays in them as $NAME."""
    stdin: Stream = UNKNOWN
    substituted: Stream = UNKNOWN
    """What substitutions and variables brought into the arguments."""

    def options(self, valued: Container[str] = (), *, until_operand: bool = False) -> Options:
        """Parse as getopt does. `valued` names the options that take a value."""
        result = Options(set(), [], [])
        rest = iter(self.arguments)
        for word in rest:
            if word == "--":
                result.operands += rest
            elif word == "-" or not word.startswith("-"):
                result.operands.append(word)
                if until_operand:
                    result.operands += rest
            elif word.startswith("--") or word in valued:
                name, equals, value = word.partition("=")
                result.flags.add(name)
                if equals or name in valued:
                    result.values.append((name, value if equals else next(rest, "")))
            else:
                result.flags.add(word)
                for index, letter in enumerate(word[1:20], 2):
                    result.flags.add(f"-{letter}")
                    if f"-{letter}" in valued:
                        result.values.append((f"-{letter}", word[index:] or next(rest, "")))
                        break
        return result


class Shell(Protocol):
    """What a program's handler may ask of the interpreter."""

    machine: Machine

    def run(self, script: str, stdin: Stream = UNKNOWN) -> Stream: ...

    def call(self, words: list[str], stdin: Stream = UNKNOWN, substituted: Stream = UNKNOWN) -> Stream: ...

    def child(self, *, elsewhere: bool = False, arguments: list[str] | None = None) -> "Shell": ...


Handler = Callable[[Shell, Command], Stream | None]
"""Adds a command's effects to the machine. Returns its output, or None for "made from its input"."""

HANDLERS: dict[str, Handler] = {}


def handles(programs: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(programs.split(), handler))
        return handler

    return register
