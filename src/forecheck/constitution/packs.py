"""Reads packs: the built-in ones, those that installed packages offer, and the user's."""

from collections.abc import Iterator, Sequence
from functools import cache
from os import PathLike
from pathlib import Path

from ..errors import ForecheckError
from ..toml import TomlFile
from ..trace.react import read_function
from .condition import compile_condition
from .regulation import Pack, Regulation

BUILT_IN = Path(__file__).parent.parent / "packs"
ENTRY_POINTS = "forecheck.packs"


def read_pack(path: str | PathLike[str], *, verify: bool = True) -> Pack:
    file = TomlFile(path)
    pack = file.convert({"name": "_".join(file.path.stem.split()), **file.data}, Pack)
    if not pack.regulations:
        raise file.error("the pack has no [[regulation]]")
    if verify:
        verify_in(file, pack.regulations)
    return pack


def verify_in(file: TomlFile, regulations: Sequence[Regulation]) -> None:
    """Raise the first mistake in the regulations of a file."""
    seen = set()
    for position, regulation in enumerate(regulations):
        if regulation.id in seen:
            raise file.error(f"the id {regulation.id} is used twice", "regulation", position, "id")
        seen.add(regulation.id)
        for cause, *place in mistakes_in(regulation):
            raise file.error(f"{regulation.id}: {cause}", "regulation", position, *place)


def mistakes_in(regulation: Regulation) -> Iterator[tuple[str, *tuple[str | int, ...]]]:
    """Each mistake that a schema cannot see, and the fields that lead to it."""
    for field in ("requires", "overrides"):
        if getattr(regulation, field) and not regulation.action:
            yield f"`{field}` needs `action`, to say which calls it concerns", field
    if regulation.hazard and regulation.kind != "prose":
        yield "`hazard` is only for prose, and cannot stand beside `when` or `requires`", "hazard"
    if regulation.when:
        try:
            compile_condition(regulation.when)
        except ValueError as error:
            yield str(error), "when"
    for field in ("breaks", "keeps"):
        for position, example in enumerate(getattr(regulation, field)):
            for text in (example.call, *(call for call, _ in example.earlier)):
                if read_function(text.strip()).fault:
                    cause = f'{text!r} is not a call such as tool(name="value", count=2)'
                    yield cause, field, position, "call" if text == example.call else "earlier"


@cache
def built_in() -> list[Pack]:
    # The tests verify these, so that no user waits for their conditions to compile.
    packs = [read_pack(path, verify=False) for path in sorted(BUILT_IN.glob("*.toml"))]
    return sorted(packs, key=lambda pack: pack.name != "general")


def installed() -> list[Pack]:
    from importlib.metadata import entry_points

    packs = []
    for point in entry_points(group=ENTRY_POINTS):
        try:
            path = Path(point.load())
        except Exception as error:
            raise ForecheckError(f"the entry point {point.value} gives no pack's path: {error}") from error
        packs.append(read_pack(path))
    return packs
