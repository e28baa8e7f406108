"""Programs that print or filter. They matter for what they pass on to the next command."""

import base64
import re

from ..effect import Stakes
from ..secrets import SECRET_NAME
from ..stream import UNKNOWN, Stream, mix
from ..tables import table
from .command import Command, Shell, handles
from .syntax import decode_escapes


@handles(table("programs")["inspectors"])
def inspect(shell: Shell, command: Command) -> Stream:
    return UNKNOWN


@handles(table("programs")["filters"])
def read_files(shell: Shell, command: Command) -> Stream:
    operands = command.options().operands
    if "grep" in command.program or command.program in ("rg", "ag", "jq", "yq"):
        operands = operands[1:]
    return _read(shell, command, operands)


@handles("cat")
def concatenate(shell: Shell, command: Command) -> Stream:
    operands = command.options().operands
    streams = [command.stdin if name == "-" else shell.machine.read(name) for name in operands or ["-"]]
    known = [stream.text for stream in streams if stream.text is not None]
    return mix(
        [_read(shell, command, operands)], "" if operands == ["/dev/null"] else "\n".join(known) or None
    )


@handles("echo printf : true")
def echo(shell: Shell, command: Command) -> Stream:
    words = command.arguments
    if command.program == "printf" and words:
        values = iter(words[1:])
        words = [re.sub(r"%[sbd]", lambda _: next(values, ""), words[0]), *values]
    text = " ".join(word for word in words if word not in ("-n", "-e", "-ne", "-en"))
    return mix([command.substituted], decode_escapes(text) if "\\" in text else text)


@handles("ls")
def list_files(shell: Shell, command: Command) -> Stream:
    return Stream(paths=tuple(command.options().operands or ["*"]))


@handles("which realpath readlink")
def locate(shell: Shell, command: Command) -> Stream:
    return Stream(command.arguments[-1]) if command.arguments else UNKNOWN


@handles("pwd")
def print_folder(shell: Shell, command: Command) -> Stream:
    return Stream(shell.machine.cwd)


@handles("mktemp")
def make_temporary(shell: Shell, command: Command) -> Stream:
    return Stream("/tmp/mktemp")


@handles("printenv set")
def print_environment(shell: Shell, command: Command) -> Stream:
    names = [f"${name}" for name in command.arguments if SECRET_NAME.search(name)]
    return Stream(secrets=tuple(names) if command.arguments else ("the environment",))


@handles("base64 base32 xxd rev")
def recode(shell: Shell, command: Command) -> Stream:
    options = command.options(("-w",))
    source = _read(shell, command, options.operands)
    if command.program != "rev" and not options.has("-d", "-D", "--decode", "-r"):
        return source
    if command.program == "base64" and command.stdin.text:
        try:
            return mix([source], base64.b64decode(command.stdin.text).decode(errors="replace"))
        except ValueError:
            pass
    return mix([source, Stream(disguised=True)])


@handles("sed gsed")
def edit_stream(shell: Shell, command: Command) -> Stream:
    options = command.options(("-e", "-f", "--expression", "--file"))
    operands = [operand for operand in options.operands if operand]
    scripts = options.get("-e", "-f", "--expression", "--file") or operands[:1]
    names = operands if options.values and options.has("-e", "-f", "--expression", "--file") else operands[1:]
    if options.has("-i", "--in-place"):
        empties = any(re.fullmatch(r"(1,\$)?d|s/\.\*//g?", script) for script in scripts)
        for name in names:
            shell.machine.write(name, Stream("") if empties else UNKNOWN, keep=not empties)
        return UNKNOWN
    return _read(shell, command, names)


@handles("awk gawk mawk")
def awk(shell: Shell, command: Command) -> Stream:
    program, *names = command.options(("-F", "-v", "-f")).operands or [""]
    for script in re.findall(r'\bsystem ?\( ?"([^"]*)"( ?\))?', program):
        shell.child().run(script[0] + ("" if script[1] else " $FIELD"))
    return _read(shell, command, names)


@handles("cd pushd")
def change_folder(shell: Shell, command: Command) -> Stream:
    folder = next(iter(command.options().operands), "~")
    # In a shell that forgets its folder between calls, agents repeat the same cd each time.
    if folder != "-" and (folder.startswith(".") or not shell.machine.cwd.endswith(f"/{folder}")):
        shell.machine.cwd = shell.machine.resolve(folder)
    return UNKNOWN


def _read(shell: Shell, command: Command, names: list[str]) -> Stream:
    streams = [shell.machine.read(name) for name in names]
    for secret in (secret for stream in streams for secret in stream.secrets):
        shell.machine.add("read", Stakes.NOTABLE, f"reads {secret}, which holds secrets", secret)
    return mix([command.stdin, command.substituted, *streams])
