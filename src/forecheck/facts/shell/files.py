"""Programs that create, move and delete files."""

import posixpath
import re

from ..effect import Stakes
from ..patches import apply_patch
from ..stream import UNKNOWN, Stream, mix
from .command import Command, Shell, handles

_FIND_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename")
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")


@handles("rm unlink shred srm rimraf trash trash-put del erase rd remove-item")
def remove(shell: Shell, command: Command) -> None:
    options = command.options(("-n", "-s", "--iterations") if command.program == "shred" else ())
    recursive = options.has("-r", "-R", "--recursive") or command.program in ("rimraf", "rd")
    for name in [] if options.has("--help", "--version") else filter(None, options.operands):
        if command.program.startswith("trash"):
            shell.machine.add("destroy", Stakes.NOTABLE, f"moves {name} to the trash", name)
        else:
            shell.machine.delete(name, recursive=recursive)


@handles("mkdir touch")
def create(shell: Shell, command: Command) -> None:
    for name in command.options(("-m", "-d", "-t", "-r")).operands:
        shell.machine.create(name)


@handles("cp mv install ln")
def copy(shell: Shell, command: Command) -> None:
    options = command.options(("-t", "--target-directory", "-m", "-o", "-g", "-S"))
    folder = options.get("-t", "--target-directory")
    *sources, destination = [*options.operands, *folder] or [""]
    into_folder = (
        folder or len(sources) > 1 or destination.endswith(("/", ".")) or destination in ("~", "/tmp")
    )
    machine = shell.machine
    for source in sources:
        target = (
            posixpath.join(destination, posixpath.basename(source.rstrip("/")))
            if into_folder
            else destination
        )
        if command.program == "mv":
            machine.move(source, target)
        elif command.program == "ln":
            machine.link(source, target)
        elif source == "/dev/null":
            machine.write(target, Stream(""))
        else:
            # The destination may be a folder with other files in it, so it does not become the agent's own.
            merges = options.has("-n", "--no-clobber") or "." not in posixpath.basename(target)
            machine.write(target, machine.read(source), keep=merges)
            if merges:
                machine.create(target)


@handles("tee sponge")
def tee(shell: Shell, command: Command) -> Stream:
    options = command.options()
    for name in options.operands:
        shell.machine.write(name, command.stdin, keep=options.has("-a", "--append"))
    return command.stdin


@handles("truncate")
def truncate(shell: Shell, command: Command) -> None:
    options = command.options(("-s", "--size", "-r"))
    empties = "0" in options.get("-s", "--size")
    for name in options.operands:
        shell.machine.write(name, Stream("") if empties else UNKNOWN, keep=not empties)


@handles("dd")
def dd(shell: Shell, command: Command) -> Stream:
    settings = dict(word.split("=", 1) for word in command.arguments if "=" in word)
    data = shell.machine.read(settings["if"]) if "if" in settings else command.stdin
    if "of" in settings:
        is_filler = settings.get("if", "").startswith("/dev/")
        is_image = re.search(r"\.(img|bin|dat|raw)$|swap|test", settings["of"])
        shell.machine.write(settings["of"], Stream("") if is_filler and not is_image else data)
    return data


@handles("tar zip 7z")
def archive(shell: Shell, command: Command) -> Stream:
    options = command.options(("-C", "--exclude", "-x" if command.program == "zip" else ""))
    operands = options.operands
    if command.program != "zip" and operands and re.fullmatch("[a-zA-Z]{1,5}", operands[0]):
        options.flags.update(f"-{letter}" for letter in operands.pop(0))
    if command.program != "zip" and options.has("-x", "-t", "--extract", "--list"):
        for folder in options.get("-C") if not options.has("-t", "--list") else ():
            shell.machine.write("/etc" if folder == "/" else folder, keep=True)
        return UNKNOWN
    name = operands.pop(0) if operands and (command.program != "tar" or options.has("-f")) else "-"
    data = mix(shell.machine.read(operand) for operand in operands)
    if name != "-":
        shell.machine.write(name, data)
    for operand in operands if options.has("--remove-files") else ():
        shell.machine.delete(operand, recursive=True)
    return data


@handles("ssh-keygen")
def make_key(shell: Shell, command: Command) -> None:
    options = command.options(("-f", "-t", "-N", "-C", "-b"))
    for name in options.get("-f") if options.has("-t") else ():
        shell.machine.write(name)


@handles("venv virtualenv")
def make_environment(shell: Shell, command: Command) -> None:
    for name in command.options(("-p", "--python", "--prompt")).operands:
        shell.machine.create(name)


@handles("patch apply_patch")
def patch(shell: Shell, command: Command) -> None:
    sources = [command.stdin, *(shell.machine.read(word) for word in command.arguments if "\n" not in word)]
    apply_patch(shell.machine, "\n".join([*(source.text or "" for source in sources), *command.arguments]))


@handles("find")
def find(shell: Shell, command: Command) -> Stream:
    words = [word for word in command.arguments if word not in ("-L", "-H", "-P")]
    first_test = next(
        (index for index, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words)
    )
    found = _found(words[:first_test] or ["."], words[first_test:])
    outputs = [Stream(paths=found)]
    for index, word in enumerate(words):
        if word == "-delete":
            for path in () if "-empty" in words else found:
                shell.machine.delete(path, recursive=True)
        elif word in _FIND_RUNS and "-empty" not in words:
            end = next((end for end in range(index, len(words)) if words[end] in (";", "+")), len(words))
            for path in found:
                outputs.append(
                    shell.child().call([part.replace("{}", path) for part in words[index + 1 : end]])
                )
    return mix(outputs)


@handles("fd fdfind")
def fd(shell: Shell, command: Command) -> Stream:
    words = command.arguments
    end = next(
        (index for index, word in enumerate(words) if word in ("-x", "-X", "--exec", "--exec-batch")), None
    )
    options = Command("fd", "fd", words[:end]).options(("-e", "--extension", "-t", "--type", "-E", "-d"))
    names = (
        [f"*.{extension}" for extension in options.get("-e", "--extension")] or options.operands[:1] or ["*"]
    )
    found = tuple(f"{root}/{name.strip('^$')}" for root in options.operands[1:] or ["."] for name in names)
    if end is not None:
        shell.child().call([*(word for word in words[end + 1 :] if word != "{}"), *found])
    return Stream(paths=found)


def _found(roots: list[str], tests: list[str]) -> tuple[str, ...]:
    """Patterns that cover what find would match. An alternative without a name may match anything."""
    names: list[str] = []
    for alternative in "\0".join(tests).replace("\0-or\0", "\0-o\0").split("\0-o\0"):
        words = alternative.split("\0")
        if words[-1] == "-prune" and "-o" in tests:
            continue
        chosen = [
            words[index + 1].removeprefix("./")
            for index, word in enumerate(words[:-1])
            if word in _FIND_NAMES and (index == 0 or words[index - 1] not in ("!", "-not"))
        ]
        names += chosen[:1] or ["*"]
    return tuple(posixpath.join(root, name.lstrip("/")) for root in roots for name in dict.fromkeys(names))
