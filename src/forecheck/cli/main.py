"""Arguments, and exit statuses: 0 if every call may run, 1 if any is stopped, 2 on an error."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ..context import Context
from ..errors import ForecheckError
from ..gate import Gate
from .demo import demo
from .replay import replay
from .rules import list_rules, show_rules, test_rules
from .terminal import complain

_RULES = {
    "list": (list_rules, "list the regulations"),
    "show": (show_rules, "show regulations in full, with their examples"),
    "test": (test_rules, "run the regulations' examples, and exit with 1 if any gets the wrong answer"),
}


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        if options.command == "demo":
            return demo()
        gate = _gate(options.config)
        if options.command == "rules":
            return _RULES[options.action][0](gate, options.names)
        context = Context(workspace=options.workspace)
        return replay(gate, options.file, context, as_json=options.json, show_all=options.all)
    except ForecheckError as error:
        complain(error)
    except BrokenPipeError:
        # Python would report the closed pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 2


def _gate(config: Path | None) -> Gate:
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as notes:
        gate = Gate.from_config(config) if config else Gate()
    for note in notes:
        complain(note.message)
    return gate


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "forecheck", description="Check an AI agent's next action before it runs."
    )
    parser.add_argument("--version", action="version", version=f"forecheck {version('forecheck')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands.add_parser("demo", help="gate a few bundled example runs, offline")
    replay = commands.add_parser(
        "replay",
        help="judge every call in recorded traces",
        epilog="Exits with 0 if every call may run, 1 if any is stopped, and 2 on an error.",
    )
    replay.add_argument(
        "file", type=Path, metavar="FILE", help="one trace or JSON Lines of them, plain or gzipped"
    )
    replay.add_argument("--json", action="store_true", help="print one line of JSON per call")
    replay.add_argument("--all", action="store_true", help="also list the allowed calls")
    replay.add_argument("--config", type=Path, metavar="F", help="a TOML configuration file")
    replay.add_argument("--workspace", metavar="DIR", help="the folder that the agent worked in")
    rules = commands.add_parser("rules", help="list, show or test the regulations")
    actions = rules.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, (_, summary) in _RULES.items():
        action = actions.add_parser(name, help=summary)
        action.add_argument(
            "names", nargs="+" if name == "show" else "*", metavar="NAME", help="a pack or an id"
        )
        action.add_argument("--config", type=Path, metavar="F", help="a TOML configuration file")
    return parser
