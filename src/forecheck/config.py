"""The configuration file."""

import tomllib
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

import msgspec

from .checks import Check
from .errors import ForecheckError
from .facts.tools.effects import ToolSettings

Preset = Literal["relaxed", "balanced", "strict"]


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preset: Preset = "balanced"
    watch: bool = False
    checks: list[str] = []
    tools: dict[str, dict[str, object]] = {}


def load(path: str | PathLike[str]) -> tuple[Config, dict[str, ToolSettings], list[Check]]:
    place = str(path)
    try:
        config = msgspec.convert(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")), Config)
        tools = {}
        for name, settings in config.tools.items():
            place = f"{path}: [tools.{name}]"
            tools[name] = msgspec.convert(settings, ToolSettings)
    except OSError as error:
        raise ForecheckError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise ForecheckError(f"{path}: the file is not UTF-8 ({error})") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise ForecheckError(f"{place}: {error}") from error
    return config, tools, [_import_check(name, path) for name in config.checks]


def _import_check(name: str, path: str | PathLike[str]) -> Check:
    try:
        check: Check = resolve_name(name)
    except Exception as error:
        raise ForecheckError(f"{path}: cannot import the check {name!r}: {error}") from error
    if not callable(check):
        raise ForecheckError(f"{path}: the check {name!r} is not callable")
    return check
