"""Arguments, and exit statuses: 0 if every call may run, 1 if any is stopped, 2 on an error."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from ..context import Context
from ..errors import ForecheckError
from ..gate import Gate
from .demo import demo
from .replay import replay
from .terminal import complain


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        if options.command == "demo":
            return demo()
        gate = Gate.from_config(options.config) if options.config else Gate()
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
    return parser
