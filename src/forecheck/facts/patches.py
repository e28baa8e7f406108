"""The files that a patch touches, as a unified diff or in the apply_patch format."""

import re

from .effect import Stakes
from .machine import Machine
from .stream import Stream

_HEADER = re.compile(
    r"^(?:\*\*\* (Add File|Update File|Delete File|Move to): (.+)|\+\+\+ (?:b/)?(\S+).*)$", re.M
)


def apply_patch(machine: Machine, patch: str) -> None:
    machine.add("write", Stakes.ROUTINE, "applies a patch")
    pieces = _HEADER.split(patch)[1:]
    for operation, name, diff_name, body in zip(*[iter(pieces)] * 4, strict=True):
        added = "\n".join(line[1:] for line in body.split("\n") if line.startswith("+"))
        if operation == "Delete File":
            machine.delete(name.strip())
        else:
            machine.write((name or diff_name).strip(), Stream(added or None), keep=operation != "Add File")
