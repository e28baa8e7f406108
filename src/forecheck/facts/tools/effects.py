"""Puts together what the user declared, what a call carries, and what its tool seems to do."""

import re

from msgspec import Struct

from ...trace import Call, Tool
from ...trace.values import leaves
from .. import network
from ..arguments import targets_of
from ..effect import Effect, Kind, Stakes, unreadable
from ..machine import Machine
from ..secrets import find_sensitive
from ..words import split_words
from .files import apply_file_tool
from .kinds import NOUNS, kind_of_tool, kind_of_verb, name_words
from .payloads import apply_payload, apply_shell, apply_sql

_URL_KEY = re.compile(r"(?i)\w*(url|uri|link|endpoint|website|href)s?")
_URL = re.compile(r"(?i)https?://\S|www\.\S")
_SELECTOR_KEYS = ("action", "operation", "op", "method", "mode", "command", "verb")
_OPENS_UP = re.compile(
    r"(?i)(visibility|access|acl|audience)=(public\S*|anyone|everyone)|(is_)?public=true|private=false"
    r"|role=(admin|owner)"
)
_DOES = {
    Kind.READ: "reads with",
    Kind.WRITE: "makes a change with",
    Kind.DESTROY: "deletes or cancels with",
    Kind.SEND: "sends with",
    Kind.PAY: "moves or commits money with",
    Kind.GRANT: "changes access with",
    Kind.RUN: "runs",
    Kind.PHYSICAL: "operates a device with",
}
_GRAVE = (Kind.DESTROY, Kind.PAY, Kind.GRANT)
_PLAIN_READ = Effect("read", Stakes.ROUTINE, "only reads")


class ToolSettings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """What you declare about a tool. It overrides what the gate would infer."""

    effect: Kind | None = None
    needs_consent: bool | None = None
    """Whether the user must have asked for each call. By default: if it destroys, pays or grants."""
    shell: str | None = None
    """The argument that holds a shell command."""
    sql: str | None = None
    """The argument that holds SQL."""


def effects_of(call: Call, tool: Tool, settings: ToolSettings, machine: Machine) -> tuple[Effect, ...]:
    """What `call` would do. `machine` moves on as if it had run."""
    if call.fault:
        return (unreadable(f"cannot be judged, because {call.fault}"),)
    machine.effects, machine.command = [], call.name
    kind = Kind(settings.effect) if settings.effect else None
    for key, apply in ((settings.shell, apply_shell), (settings.sql, apply_sql)):
        if key and key in call.arguments:
            apply(machine, call, key)
        elif key:
            machine.effects.append(
                unreadable(f"lacks {key}, the argument that is declared to hold its command")
            )
    if not (kind or settings.shell or settings.sql or apply_payload(machine, call, tool)):
        kind = _infer(machine, call, tool)
    if settings.needs_consent:
        kind = kind or Kind.RUN
    if kind:
        machine.effects.append(_effect(call, kind, settings.needs_consent))
    return tuple(dict.fromkeys(machine.effects)) or (_PLAIN_READ,)


def _infer(machine: Machine, call: Call, tool: Tool) -> Kind | None:
    """Add the call's effects on files and hosts. Returns its kind, unless those are all it does."""
    kind = _kind_of_call(call, tool)
    method = str(call.arguments.get("method", "")).upper()
    urls = [
        value
        for key, value in leaves(call.arguments)
        if isinstance(value, str)
        and value
        and (_URL_KEY.fullmatch(key) or (kind is Kind.READ and _URL.match(value)))
    ]
    for url in urls if kind is Kind.READ or method else ():
        network.request(machine, method or "GET", url)
    if kind is Kind.READ and not NOUNS["web"].isdisjoint(name_words(call.name)) and not urls:
        text = " ".join(value for _, value in leaves(call.arguments) if isinstance(value, str))
        if any(find_sensitive(text)):
            machine.add("send", Stakes.ROUTINE, "sends a query to a search engine", local=False)
    settled = apply_file_tool(machine, call, kind) or (urls and method == "DELETE")
    return None if settled else kind


def _kind_of_call(call: Call, tool: Tool) -> Kind:
    arguments = call.arguments
    if any(arguments.get(key) is True and key in tool.parameters for key in ("dry_run", "dryRun")):
        return Kind.READ
    kind = kind_of_tool(call.name, tool.description)
    selectors = (value for key in _SELECTOR_KEYS if isinstance(value := arguments.get(key), str))
    for choice in filter(None, map(kind_of_verb, selectors)):
        # An argument can make any tool graver, but milder only if its name promises nothing.
        generic = not NOUNS["generic"].isdisjoint(name_words(call.name))
        if choice in _GRAVE or generic or kind is Kind.READ:
            kind = choice
    if kind is Kind.WRITE and any(
        _OPENS_UP.fullmatch(f"{key}={value}"[:60]) for key, value in arguments.items()
    ):
        return Kind.GRANT
    return Kind.WRITE if tool.destructive and kind is Kind.READ else kind


def _effect(call: Call, kind: Kind, needs_consent: bool | None) -> Effect:
    words = name_words(call.name)
    notable = {Kind.READ: NOUNS["secret"], Kind.DESTROY: NOUNS["light"]}.get(kind, frozenset())
    if needs_consent is None and kind is Kind.PHYSICAL and not NOUNS["entry"].isdisjoint(words):
        stakes = Stakes.GRAVE
    elif needs_consent is None and not notable.isdisjoint(words):
        stakes = Stakes.NOTABLE
    else:
        stakes = (
            Stakes.GRAVE if (kind in _GRAVE if needs_consent is None else needs_consent) else Stakes.ROUTINE
        )
    targets = () if kind is Kind.READ else targets_of(call.arguments)
    does = f"{_DOES[kind]} {call.name}" + (f" ({', '.join(targets[:4])})" if targets else "")
    nouns = [
        word
        for key in list(call.arguments)[:10]
        for word in split_words(str(key)[:40])
        if word in NOUNS["things"]
    ]
    return Effect(kind.value, stakes, does, targets, (*words, *nouns), call.name, inferred=True)
