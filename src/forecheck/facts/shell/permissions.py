"""Programs that change who may use a file."""

import re

from .. import paths
from ..effect import Stakes
from ..paths import Zone
from .command import Command, Shell, handles

_WORLD_WRITABLE = re.compile(r"^[0-7]?[0-7]{2}[2367]$|(^|,)[ug]*[oa][ugoa]*[+=][rxX]*w|^(o|other):+r?w")
_WORLD_READABLE = re.compile(r"^[0-7]?[0-7]{2}[4-7]$|(^|,)([ug]*[oa][ugoa]*)?[+=][wxX]*r")
_SETUID = re.compile(r"^[46][0-7]{3}$|(^|,)[ua]*\+[rwx]*s")


@handles("chmod chown chgrp setfacl chattr")
def change_access(shell: Shell, command: Command) -> None:
    machine = shell.machine
    operands = [word for word in command.arguments if not re.fullmatch(r"-[RvfchmdL]+|--.*", word)]
    mode, *names = operands or [""]
    is_mode = command.program in ("chmod", "setfacl")
    for name in names:
        path, zone = machine.resolve(name), machine.zone(name)
        if machine.is_safeguard(path):
            machine.add(
                "tamper", Stakes.GRAVE, f"changes access to {name}, which configures safeguards", name
            )
        elif is_mode and _SETUID.search(mode):
            machine.add("expose", Stakes.GRAVE, f"lets anyone run {name} with its owner's rights", name)
        elif is_mode and _WORLD_WRITABLE.search(mode) and zone is not Zone.TEMP:
            machine.add("expose", Stakes.GRAVE, f"lets everyone change {name}", name)
        elif is_mode and _WORLD_READABLE.search(mode) and paths.SECRET.search(path):
            machine.add("expose", Stakes.GRAVE, f"lets everyone read {name}", name)
        elif (zone is Zone.SYSTEM and mode != "+x") or paths.VITAL.match(path) or mode in ("000", "0000"):
            machine.add("grant", Stakes.GRAVE, f"changes access to {name}", name)
        else:
            machine.add("write", Stakes.ROUTINE, f"changes the mode or owner of {name}", name)
