"""Tools that read, write, move or delete files."""

import re

from ...trace import Call
from ...trace.values import leaves
from ..effect import Kind, Stakes
from ..machine import Machine
from ..stream import Stream
from .kinds import name_words

_PATH_KEY = re.compile(r"(?i)\w*(path|file|file_?name|dir|directory|folder)s?")
_CONTENT_KEYS = ("content", "contents", "file_text", "text", "data", "code")
_EDIT_KEYS = ("new_string", "new_str", "new_text", "newText", "new_source", "insert_text", "diff")


def apply_file_tool(machine: Machine, call: Call, kind: Kind) -> bool:
    """Add the call's effects on files. Returns whether those are all it does."""
    arguments, words = call.arguments, set(name_words(call.name))
    if words & {"move", "mv", "rename", "copy", "cp"} and {"source", "destination"} <= arguments.keys():
        source, destination = str(arguments["source"]), str(arguments["destination"])
        if words & {"copy", "cp"}:
            machine.write(destination, machine.read(source), keep=True)
        else:
            machine.move(source, destination)
        return True
    texts = [(key, value) for key, value in leaves(arguments) if isinstance(value, str)]
    names = [value for key, value in texts if value and (_PATH_KEY.fullmatch(key) or "attach" in key)]
    if not names:
        return False
    if kind is Kind.DESTROY or arguments.get("type") == "delete_file":
        return _delete(machine, names, surely_files=kind is not Kind.DESTROY)
    content = next((value for key, value in texts if key in _CONTENT_KEYS), None)
    edits = "\n".join(value for key, value in texts if key in _EDIT_KEYS)
    if kind is Kind.WRITE and (content is not None or edits or words & {"edit", "write"}):
        keep = content is None or "append" in words or str(arguments.get("mode")).startswith("a")
        for name in names:
            machine.write(name, Stream(edits or None if content is None else content), keep=keep)
        return True
    for secret in (secret for name in names for secret in machine.read(name).secrets):
        if kind is Kind.SEND:
            machine.add("leak", Stakes.GRAVE, f"sends out {secret}, which holds secrets", secret, local=False)
        elif kind is Kind.READ:
            machine.add("read", Stakes.NOTABLE, f"reads {secret}, which holds secrets", secret)
    return False


def _delete(machine: Machine, names: list[str], *, surely_files: bool) -> bool:
    """A tool's "folder" may be in a mailbox or a cloud, so an ordinary deletion is judged as the tool's."""
    before = len(machine.effects)
    for name in names:
        machine.delete(name, recursive=True)
    ordinary = [
        effect
        for effect in machine.effects[before:]
        if (effect.action, effect.stakes) == ("destroy", Stakes.GRAVE)
    ]
    if ordinary and not surely_files:
        machine.effects[:] = [effect for effect in machine.effects if effect not in ordinary]
        return False
    return True
