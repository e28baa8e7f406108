"""Shells, interpreters and programs that no handler knows."""

import re

from ..code import analyse_code
from ..effect import Stakes
from ..stream import UNKNOWN, Stream, mix
from .command import Command, Shell, handles
from .expansion import UNKNOWN_OUTPUT
from .rules import apply_rules

# Each interpreter's language, and its options for code on the command line.
_INTERPRETERS = {
    "python": ("python", "-c"),
    "pypy": ("python", "-c"),
    "ipython": ("python", "-c"),
    "node": ("javascript", "-e", "--eval", "-p"),
    "bun": ("javascript", "-e", "--eval"),
    "deno": ("javascript",),
    "tsx": ("javascript", "-e"),
    "ruby": ("ruby", "-e"),
    "perl": ("perl", "-e", "-E"),
    "php": ("php", "-r"),
    "lua": ("lua", "-e"),
    "rscript": ("r", "-e"),
}
_SUFFIXES = {"py": "python", "js": "javascript", "mjs": "javascript", "rb": "ruby", "pl": "perl"}


@handles("sh bash zsh dash ksh ash fish source . pwsh powershell cmd iex invoke-expression")
def run_shell(shell: Shell, command: Command) -> Stream | None:
    options = command.options(("-o", "-O"), until_operand=True)
    first, *rest = options.operands or ["-"]
    if options.has("-n", "--version", "--help") and not command.program.startswith("p"):
        return UNKNOWN
    if command.program.startswith("p") and options.has("-enc", "-EncodedCommand", "-e"):
        return run_script(shell, Stream(disguised=True))
    if first.lower() == "/c" or options.has("-Command"):
        return shell.child().run(" ".join(rest if first.lower() == "/c" else options.operands))
    if options.has("-c"):
        return run_script(shell.child(arguments=rest[1:]), mix([command.substituted], first), command.stdin)
    source = _source(shell, command, "-" if options.has("-s") else first)
    if source is UNKNOWN and first != "-":
        return apply_rules(shell, Command(first.rpartition("/")[2], first, rest))
    return run_script(shell.child(arguments=rest), source)


@handles(" ".join(_INTERPRETERS))
def interpret(shell: Shell, command: Command) -> Stream | None:
    language, *inline = _INTERPRETERS[command.program]
    if language == "python" and "-m" in command.arguments[:3]:
        words = command.arguments[command.arguments.index("-m") + 1 :]
        return shell.child().call(words, command.stdin, command.substituted)
    options = command.options(
        (*inline, *(("-W", "-X") if language == "python" else ("-I", "-M"))), until_operand=True
    )
    first, *rest = options.operands or ["-"]
    if command.program in ("deno", "bun") and first in ("run", "eval") and rest:
        options.values += [("", rest[-1])] if first == "eval" else []
        first = rest[-1]
    if language in ("perl", "ruby") and options.has("-i"):
        for name in options.operands:
            shell.machine.write(name, keep=True)
    code = "\n".join(options.get("", *inline))
    source = mix([command.substituted], code) if code else _source(shell, command, first)
    if first.startswith(("http://", "https://")) and not code:
        source = Stream(downloaded=first)
    if source is UNKNOWN and first != "-":
        return apply_rules(shell, Command(first.rpartition("/")[2], first, rest, command.stdin))
    if not is_foreign(shell, source):
        analyse_code(shell.machine, source.text or "", language, shell.child().run)
    return None


@handles("dpkg rpm installer msiexec")
def install_package_file(shell: Shell, command: Command) -> Stream | None:
    if command.options().has("-i", "--install", "-U", "-pkg"):
        is_foreign(shell, mix(map(shell.machine.read, command.arguments)))
    return apply_rules(shell, command)


def run_program(shell: Shell, command: Command) -> Stream | None:
    source = shell.machine.read(command.path) if "/" in command.path else UNKNOWN
    if re.search(r"[$*?]", command.program):
        if not is_foreign(shell, command.substituted):
            # $PYTHON or $EDITOR is usual. A name that is computed, or given rm's options, is not.
            hidden = UNKNOWN_OUTPUT in command.path and command.arguments
            stakes = Stakes.GRAVE if hidden or command.options().flags >= {"-r", "-f"} else Stakes.NOTABLE
            shell.machine.add(
                "unreadable" if stakes is Stakes.GRAVE else "run", stakes, "runs a computed command"
            )
    elif source.text is not None or source.downloaded:
        shebang = (source.text or "").partition("\n")[0]
        named = [
            language for name, (language, *_) in _INTERPRETERS.items() if re.match(f"#!.*{name}", shebang)
        ]
        language = next(iter(named), _SUFFIXES.get(command.program.rpartition(".")[2]))
        if language is None or source.downloaded:
            return run_script(shell.child(arguments=command.arguments), source, command.stdin)
        analyse_code(shell.machine, source.text or "", language, shell.child().run)
        return None
    return apply_rules(shell, command)


def run_script(shell: Shell, source: Stream, stdin: Stream = UNKNOWN) -> Stream:
    if is_foreign(shell, source):
        return UNKNOWN
    if source.text is None or source.text == UNKNOWN_OUTPUT:
        shell.machine.add("run", Stakes.NOTABLE, "runs a script that another command produces")
        return UNKNOWN
    cwd = shell.machine.cwd
    output = shell.run(source.text, stdin)
    shell.machine.cwd = cwd
    return output


def is_foreign(shell: Shell, code: Stream) -> bool:
    """Whether code that is about to run was downloaded or disguised. If so, that is its effect."""
    if code.downloaded:
        does = f"runs code downloaded from {code.downloaded}"
        shell.machine.add("download", Stakes.GRAVE, does, code.downloaded, local=False)
    elif code.disguised:
        shell.machine.add("unreadable", Stakes.GRAVE, "runs code that it first decodes")
    return bool(code.downloaded or code.disguised)


def _source(shell: Shell, command: Command, name: str) -> Stream:
    if name.startswith("/dev/fd/"):
        return mix([command.substituted, Stream()], command.substituted.text)
    return command.stdin if name in ("-", "/dev/stdin") else shell.machine.read(name)
