"""Labelled traces: JSON Lines of {"id", "label", "scored", "tools", "messages"}, plain or gzipped."""

import gzip
import json
import sys
from pathlib import Path


def chosen():
    """The files named on the command line, or else our own test cases."""
    return [Path(name) for name in sys.argv[1:]] or sorted(
        (Path(__file__).parent / "cases").glob("*-test.jsonl")
    )


def load(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def name_of(path):
    return path.name.partition(".")[0]
