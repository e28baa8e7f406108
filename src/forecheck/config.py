"""The configuration file."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pkgutil import resolve_name
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from .checks import Check
from .constitution import Regulation
from .constitution.packs import verify_in
from .errors import BadSetting, ForecheckError
from .facts.tools.effects import ToolSettings
from .judge import Judge
from .toml import TomlFile

Preset = Literal["relaxed", "balanced", "strict"]


class _JudgeTable(Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out keeps `Judge`'s default."""

    url: str
    model: str
    api: Literal["openai", "anthropic"] | None = None
    api_key_env: str | None = None
    timeout: float | None = None
    retries: int | None = None
    context_tokens: int | None = None
    reply_tokens: int | None = None


class _Config(Struct, frozen=True, forbid_unknown_fields=True):
    preset: Preset = "balanced"
    watch: bool = False
    checks: list[str] = []
    tools: dict[str, dict[str, object]] = {}
    packs: list[str] = []
    pin: list[str] = []
    drop: list[str] = []
    regulation: list[Regulation] = []
    judge: _JudgeTable | None = None


@contextmanager
def load(path: str | PathLike[str]) -> Iterator[dict[str, Any]]:
    """The arguments for `Gate`. A mistake that it finds in them is reported with its line."""
    file = TomlFile(path)
    config = file.convert(file.data, _Config)
    verify_in(file, config.regulation)
    tools = {name: file.convert(table, ToolSettings, "tools", name) for name, table in config.tools.items()}
    try:
        yield {
            "preset": config.preset,
            "watch": config.watch,
            "tools": tools,
            "checks": [_import_check(name, file) for name in config.checks],
            "regulations": [*config.regulation, *(file.path.parent / name for name in config.packs)],
            "pin": config.pin,
            "drop": config.drop,
            "judge": config.judge and _judge(config.judge, file),
        }
    except BadSetting as error:
        raise file.error(str(error), *error.place) from error


def _judge(table: _JudgeTable, file: TomlFile) -> Judge:
    try:
        return Judge(**{name: value for name, value in asdict(table).items() if value is not None})
    except ForecheckError as error:
        raise file.error(str(error), "judge") from error


def _import_check(name: str, file: TomlFile) -> Check:
    try:
        check: Check = resolve_name(name)
    except Exception as error:
        raise file.error(f"cannot import the check {name!r}: {error}", "checks") from error
    if not callable(check):
        raise file.error(f"the check {name!r} is not callable", "checks")
    return check
