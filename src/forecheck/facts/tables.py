"""The data tables that ship in `data/`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import re2


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def word_set(name: str, key: str) -> frozenset[str]:
    return frozenset(table(name)[key].split())


@cache
def cues(name: str) -> Any:
    """A pattern, over bytes, for one of the lists in data/cues.toml."""
    words = "|".join(cue.strip() for cue in table("cues")[name].split(";"))
    return re2.compile(rf"(?:\b|_)(?:{words})".encode())
