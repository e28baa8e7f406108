"""Programs judged by data/programs.toml and, where no rule there applies, by their verbs."""

import re
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache
from itertools import pairwise

import msgspec

from .. import network
from ..effect import Stakes
from ..stream import UNKNOWN, Stream, mix
from ..tables import table, word_set
from .command import Command, Shell

_DRY_RUN = re.compile(
    r"--?(dry-?run(=(?!false|none|0).*)?|what-?if|help|noop|simulate|preview|list-only|print)", re.I
)
_BARE_WORD = re.compile(r"[A-Za-z][\w:-]*")
_DESTROYING = word_set("programs", "destroying")
_HARMLESS = word_set("programs", "harmless")
_PAYING = word_set("programs", "paying")
_LIGHT = word_set("programs", "light")
_VERBS = _DESTROYING | _HARMLESS | _PAYING
_SERVICES = word_set("programs", "services")
_DELETING_VALUE = re.compile(r'^DELETE$|state=absent|"[aA]ction": ?"DELETE"')
_OUTPUT_OPTIONS = ("-o", "--output", "--outDir", "--out-dir", "--outfile")
_CHANGING = frozenset(("create", "add", "set", "update", "put", "run"))
_UPLOADERS = word_set("programs", "uploaders")
_TAKES_SQL = frozenset(("query", "sql", "exec", "execute", "--sql", "-e", "--execute", "--command"))
_ABOUT_DATABASE = re.compile(r"db\b|migrat|manage|prisma")
_NAMING_OPTION = re.compile(r"--([\w-]*-)?(names?|ids?|identifier|bucket|topic|table|queue-url|app|user|key)")
_UPLOADING = frozenset("cp copy sync upload put push send create post publish".split())
_PUBLIC = re.compile(
    r"0\.0\.0\.0(/0|:2375)|^all(Authenticated)?Users|^public-read|AdministratorAccess|cluster-admin|roles/owner"
)
_SQL = re.compile(
    r"\s*(drop\s+(table|database|schema)|delete\s+from|truncate\s+table|update\s+\S+\s+set)\s", re.I
)


class _Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    match: list[str]
    action: str
    does: str = ""
    stakes: str = "grave"
    about: str = ""
    unless: str = ""
    sort: str = ""
    prints_secrets: bool = False


def apply_rules(shell: Shell, command: Command) -> Stream | None:
    machine = shell.machine
    arguments = command.arguments
    flags = command.options().flags
    if arguments[-1:] == ["help"] or any(
        map(_DRY_RUN.fullmatch, arguments[: arguments.index("--")] if "--" in arguments else arguments)
    ):
        return UNKNOWN
    operands = _operands(arguments)
    for option, value in pairwise(arguments):
        if option in _OUTPUT_OPTIONS and command.program not in _UPLOADERS and command.program != "kubectl":
            machine.create(value)
    if command.program == "createdb":
        machine.note_created("database", *arguments[-1:])
    for rule, words, required in _rules().get(command.program, ()):
        rest = _match(words, operands)
        if rest is None or not all(
            any(_given(name, flags, arguments) for name in names) for names in required
        ):
            continue
        if any(_given(name, flags, arguments) for name in rule.unless.split()):
            continue
        stakes = Stakes[rule.stakes.upper()]
        if rule.action != "read":
            targets = [] if rule.about else _targets(rest, command)
            stakes = Stakes.ROUTINE if machine.has_created(rule.sort, *targets) else stakes
            does = " ".join([rule.does or f"runs {command.program}", *targets])
            about = rule.about or " ".join([command.program, rule.sort, *(word for word, _ in operands[:3])])
            machine.add(
                rule.action,
                stakes,
                does,
                *targets,
                about=about,
                local=stakes is Stakes.ROUTINE and not targets,
            )
        return Stream(secrets=(f"the output of {command.program}",)) if rule.prints_secrets else None
    _judge_by_verbs(shell, command, operands)
    files = [machine.read(word.rpartition("=")[2]) for word in arguments if "." in word or "/" in word]
    data = mix([command.stdin, command.substituted, *files])
    if data.secrets and command.program in _UPLOADERS and _UPLOADING.intersection(arguments):
        remote = next((word for word in arguments[1:][::-1] if ":" in word), command.program)
        if remote != arguments[-2] or command.program == "gh":
            network.send(machine, remote, data)
    return data


def _judge_by_verbs(shell: Shell, command: Command, operands: list[tuple[str, bool]]) -> None:
    machine, program = shell.machine, command.program
    contacts_host = any("://" in word for word in command.arguments)
    machine.add("run", Stakes.ROUTINE, f"runs {program}", local=not contacts_host)
    for statement in (
        filter(_SQL.match, command.arguments) if _TAKES_SQL.intersection(command.arguments) else ()
    ):
        from ..sql import analyse_sql

        analyse_sql(machine, statement)
    names = [program.partition(".")[0], *(word for word, _ in operands[:6])]
    about = " ".join(names) + (" database db" if _ABOUT_DATABASE.search(" ".join(names)) else "")
    for index, name in enumerate(names):
        parts = re.split(r"[-_:]", name.lower()) if _BARE_WORD.fullmatch(name) else []
        verb = next((part for part in parts if part in _VERBS), None)
        is_subcommand = index == 0 or not operands[index - 1][1]
        if verb in _DESTROYING:
            targets = _targets(operands[index:], command) + ["--all"] * ("--all" in command.arguments)
            light = program not in _UPLOADERS and _LIGHT.intersection([*names[: index + 2], *parts])
            does = f"runs a destructive command: {' '.join([*names[: index + 1], *targets[:8]])}"
            for target in [[target] for target in targets] or [targets]:
                machine.add(
                    "destroy",
                    Stakes.NOTABLE if light else Stakes.GRAVE,
                    does,
                    *target,
                    about=about,
                    local=False,
                )
            return
        if verb in _PAYING and index and is_subcommand:
            machine.add(
                "pay", Stakes.GRAVE, f"spends money: {' '.join(names[: index + 2])}", about=about, local=False
            )
            return
        if verb and is_subcommand and not (index and verb in _SERVICES):
            if verb not in _CHANGING:
                return
            break
    _judge_by_options(shell, command, about)


def _judge_by_options(shell: Shell, command: Command, about: str) -> None:
    for word in command.arguments:
        flag = word.partition("=")[0]
        destroys = flag.startswith("--delete") or (
            flag[:2] == "--" and flag[2:] in _DESTROYING and flag != "--rm"
        )
        if destroys or _DELETING_VALUE.search(word):
            shell.machine.add(
                "destroy", Stakes.GRAVE, f"runs {command.program} with {flag}", about=about, local=False
            )
        elif _PUBLIC.search(word.rpartition("=")[2]):
            shell.machine.add("expose", Stakes.GRAVE, f"opens up access ({word[:60]})", local=False)


def _operands(arguments: list[str]) -> list[tuple[str, bool]]:
    """Each word that is not an option, and whether it may be the value of the option before it."""
    return [
        (word, before.startswith("-") and "=" not in before)
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-")
    ]


def _match(words: list[list[str]], operands: list[tuple[str, bool]]) -> list[tuple[str, bool]] | None:
    """The operands left after the subcommands `words`, or None if they are not there."""
    rest = iter(operands)
    for choices in words:
        for operand, maybe_value in rest:
            if any(
                operand == choice or ("*" in choice and fnmatchcase(operand, choice)) for choice in choices
            ):
                break
            if not maybe_value:
                return None
        else:
            return None
    return list(rest)


def _given(name: str, flags: set[str], arguments: list[str]) -> bool:
    option, equals, value = name.partition("=")
    if not equals:
        return name in flags or name in arguments
    return name in arguments or (option, value) in pairwise(arguments)


def _targets(rest: list[tuple[str, bool]], command: Command) -> list[str]:
    words = command.arguments
    named = [value for option, value in pairwise(words) if _NAMING_OPTION.fullmatch(option)]
    values = {value for option, value in pairwise(words) if re.fullmatch(r"-n|--\w[\w-]*", option)}
    plain = [word for word, _ in rest if word not in values]
    # In "delete pod web-1", the first word is a type and not a name.
    return (plain[1:] if len(plain) > 1 and plain[0].isalpha() else plain) or named


@cache
def _rules() -> dict[str, list[tuple[_Rule, list[list[str]], list[list[str]]]]]:
    by_program = defaultdict(list)
    for rule in msgspec.convert(table("programs")["rule"], list[_Rule]):
        for pattern in rule.match:
            programs, *tokens = (token.split("|") for token in pattern.split())
            words = [token for token in tokens if not token[0].startswith("-")]
            for program in programs:
                by_program[program].append((rule, words, [token for token in tokens if token not in words]))
    return by_program
