"""TOML files whose mistakes are reported by file and line."""

import re
import tomllib
from os import PathLike
from pathlib import Path
from typing import TypeVar

import msgspec

from .errors import ForecheckError

T = TypeVar("T")


class TomlFile:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        try:
            self._text = self.path.read_text(encoding="utf-8-sig")
            self.data = tomllib.loads(self._text)
        except OSError as error:
            raise ForecheckError(f"{path}: {error.strerror}") from error
        except UnicodeError as error:
            raise ForecheckError(f"{path}: the file is not UTF-8 ({error})") from error
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ForecheckError(f"{path}: {error}") from error

    def convert(self, value: object, kind: type[T], *place: str | int) -> T:
        """`value`, which stands at `place` in the file, as a `kind`."""
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at `$")
            steps = [int(step) if step.isdigit() else step for step in re.findall(r"\w+", path)]
            named = f"`{steps[-1]}`: " if steps and isinstance(steps[-1], str) else ""
            steps += re.findall(r"unknown field `(.*)`", cause)
            raise self.error(named + re.sub("^Object (contains )?", "", cause), *place, *steps) from error

    def error(self, cause: str, *place: str | int) -> ForecheckError:
        """`place` is the keys and positions that lead to the mistake."""
        start = 0
        for step, after in zip(place, [*place[1:], None], strict=False):
            if isinstance(step, str):
                key = rf"""["']?{re.escape(step)}["']?[ \t]*"""
                dotted = "" if isinstance(after, int) else "."
                header = re.compile(rf"(?m)^[ \t]*\[+ ?(?:[^\n\]]*\.)?{key}[\]{dotted}]")
                setting = re.compile(rf"(?m)(?:^|[{{,.])[ \t]*{key}[=.]")
                headers = [match.start() for match in header.finditer(self._text, start)]
                places = [match.end() for match in [setting.search(self._text, start)] if match]
                position = after if isinstance(after, int) else 0
                if headers and min([*places, headers[0]]) == headers[0]:
                    places = headers[position : position + 1]
                start = min(places, default=start)
        return ForecheckError(f"{self.path}:{self._text.count(chr(10), 0, start) + 1}: {cause}")
