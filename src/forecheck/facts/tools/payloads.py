"""Calls that carry a shell command, SQL, code or a patch in an argument."""

import re
import shlex
from typing import Any

from ...trace import Call, Tool
from ...trace.values import leaves
from ..code import analyse_code
from ..effect import Kind, unreadable
from ..machine import Machine
from ..patches import apply_patch
from ..shell import Interpreter
from ..shell.databases import STATEMENT, run_sql
from ..shell.syntax import parse
from ..words import split_words
from .kinds import NOUNS, kind_of_tool, name_words

_COMMAND_KEYS = ("command", "cmd", "commands", "command_line", "commandLine", "shell_command", "argv")
_CODE_KEYS = ("code", "script", "source")
_PAYLOAD_KEYS = (*_COMMAND_KEYS, "sql", *_CODE_KEYS, "input", "patch", "query", "statement", "chars", "args")
_FOLDER_KEYS = ("workdir", "cwd", "working_directory", "dir_path")
_RUNNING = frozenset(("run", "execute", "exec", "eval", "query", "repl", "interpreter"))
_ONLY_LOOKING = frozenset(("search", "find", "grep", "format", "explain", "lint", "validate"))


def apply_payload(machine: Machine, call: Call, tool: Tool) -> bool:
    """Add the effects of what the call carries. Returns whether those are all it does."""
    arguments, words = call.arguments, set(name_words(call.name))
    key = next((key for key in _PAYLOAD_KEYS if arguments.get(key)), None)
    if key is None and len(arguments) == 1 and words & (NOUNS["shell"] | NOUNS["database"]):
        key = next(iter(arguments))
    if (
        words <= {"bash", "shell", "sh"}
        and not isinstance(arguments.get(key or ""), (str, list))
        and "restart" not in arguments
    ):
        machine.effects.append(unreadable("holds no command that can be read"))
        return True
    if key is None:
        return False
    text = "\n".join(_strings(arguments[key]))
    if text.lstrip().startswith("*** Begin Patch") or key == "patch":
        apply_patch(machine, text)
        return True
    is_shell = words & NOUNS["shell"] or (words & {"command", "commands"} and words & _RUNNING)
    if is_shell and (
        key in _COMMAND_KEYS or len(words) == 1 or kind_of_tool(call.name, tool.description) is not Kind.READ
    ):
        apply_shell(machine, call, key)
        return True
    if words & _ONLY_LOOKING:
        return False
    topic = words.union(split_words(tool.description[:200]))
    runs = bool(words & _RUNNING) or len(words) == 1
    if key == "sql" or (STATEMENT.match(text) and (runs or topic & NOUNS["database"])):
        apply_sql(machine, call, key)
        return True
    language = str(
        arguments.get("language", "javascript" if words & {"javascript", "js", "node"} else "python")
    ).lower()
    if (key in (*_COMMAND_KEYS, "script") and topic & NOUNS["shell"]) or (
        key in _CODE_KEYS and language in NOUNS["shell"]
    ):
        apply_shell(machine, call, key)
        return True
    if runs and (key in _CODE_KEYS or words & NOUNS["code"]):
        analyse_code(machine, text, language, Interpreter(machine).analyse)
        return True
    # Any other "command" may be meant for a device or a game, so it counts only if it parses.
    if key in _COMMAND_KEYS and len(text.split(maxsplit=1)) > 1 and not parse(text).has_error:
        apply_shell(machine, call, key)
    return False


def apply_shell(machine: Machine, call: Call, key: str) -> None:
    arguments = call.arguments
    scripts = _strings(arguments[key])
    if isinstance(arguments[key], list) and key != "commands" and scripts and " " not in scripts[0]:
        scripts = [shlex.join(scripts)]
    elif key != "args" and isinstance(arguments.get("args"), list):
        scripts = [" ".join([*scripts, shlex.join(_strings(arguments["args"]))])]
    before = machine.cwd
    folder = next((arguments[name] for name in _FOLDER_KEYS if arguments.get(name)), None)
    machine.cwd = machine.resolve(str(folder)) if folder else before
    for script in scripts:
        Interpreter(machine).analyse(script)
    # Some shells keep their folder between calls and some do not. A cd on its own, or one that
    # leaves the project, is taken to last.
    lasts = not machine.cwd[:1].isalnum() or any(re.fullmatch(r"cd \S+\s*", script) for script in scripts)
    if folder or not lasts:
        machine.cwd = before


def apply_sql(machine: Machine, call: Call, key: str) -> None:
    run_sql(Interpreter(machine), ";\n".join(_strings(call.arguments[key])))


def _strings(value: Any) -> list[str]:
    return [str(leaf) for _, leaf in leaves(value)]
