"""The regulations that one gate knows, and which of them bear on a call."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import msgspec

from ..errors import BadSetting, ForecheckError
from ..facts.situation import call_in_words
from ..facts.step import Step
from ..models import index
from ..trace.react import read_function
from .packs import built_in, installed, mistakes_in, read_pack
from .regulation import Pack, Regulation

if TYPE_CHECKING:
    from ..models.index import Index

GENERAL, OPERATOR, OWN = "general", "operator", "own"
# A pack applies if it is nearly as close to the call as the closest pack is.
_NEARLY = 0.2


class Book:
    """The user's own regulations are read at once. The library waits until a call needs it."""

    def __init__(
        self, own: Iterable[Regulation | str | PathLike[str]], pin: Iterable[str], drop: Iterable[str]
    ) -> None:
        if any(isinstance(names, str) for names in (own, pin, drop)):
            raise ForecheckError("regulations, pin and drop each take a list, not a string")
        own = list(own)
        loose = tuple(_verified(item) for item in own if isinstance(item, Regulation))
        self._own_packs = [Pack(name=OWN, regulations=loose)] if loose else []
        self.paths = [item for item in own if not isinstance(item, Regulation)]
        self._own_packs += map(read_pack, self.paths)
        self._pinned, self._dropped = frozenset(pin), frozenset(drop)
        self.own = [regulation for pack in self._kept(self._own_packs) for regulation in pack.regulations]
        self.reads_system_prompt = OPERATOR not in self._dropped
        if self._pinned or self._dropped or self._own_packs:
            self._verify()

    @cached_property
    def packs(self) -> list[Pack]:
        """Every pack, without what the user dropped."""
        return self._kept([*self._library, *self._own_packs])

    @cached_property
    def entries(self) -> list[tuple[Pack, Regulation]]:
        return [(pack, regulation) for pack in self.packs for regulation in pack.regulations]

    def bearing(self, words: str) -> list[float]:
        """For each entry, how much it bears on an instruction."""
        return self._advice_index.scores(words)

    def is_pinned(self, pack: Pack, domain: str | None) -> bool:
        is_own = any(pack.name == own.name for own in self._own_packs)
        return is_own or pack.name in self._pinned or pack.name == (domain or "").lower()

    def relevant(self, step: Step) -> list[tuple[Regulation, float]]:
        """The regulations of the packs that apply to a call, each with its nearness, the nearest first."""
        ranked = sorted(
            zip(self._index.scores(step.in_words), self.entries, strict=True), key=lambda item: -item[0]
        )
        near = {GENERAL, *(pack.name for score, (pack, _) in ranked if score >= ranked[0][0] - _NEARLY)}
        near.update(pack.name for pack in self.packs if self.is_pinned(pack, step.context.domain))
        return [(regulation, score) for score, (pack, regulation) in ranked if pack.name in near]

    def overridden_by(self, regulation: Regulation) -> list[Regulation]:
        """A pack's name spares those of its regulations that take precedence."""
        return [
            other
            for pack, other in self.entries
            if other is not regulation
            and other.precedence >= regulation.precedence
            and (other.id in regulation.overrides or pack.name in regulation.overrides)
        ]

    @cached_property
    def _library(self) -> list[Pack]:
        return [*built_in(), *installed()]

    @cached_property
    def _index(self) -> "Index":
        return index([descriptions_of(regulation) for _, regulation in self.entries])

    @cached_property
    def _advice_index(self) -> "Index":
        return index([descriptions_of(regulation) for _, regulation in self.entries], with_requests=True)

    def _kept(self, packs: list[Pack]) -> list[Pack]:
        return [
            msgspec.structs.replace(
                pack, regulations=tuple(item for item in pack.regulations if item.id not in self._dropped)
            )
            for pack in packs
            if pack.name not in self._dropped
        ]

    def _verify(self) -> None:
        packs = [*self._library, *self._own_packs]
        regulations = [regulation for pack in packs for regulation in pack.regulations]
        pack_names = [pack.name for pack in packs]
        names = [OPERATOR, *pack_names, *(regulation.id for regulation in regulations)]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ForecheckError(f"two packs or regulations are named {twice}")
        _require(self._pinned, pack_names, "pin")
        _require(self._dropped, names, "drop")
        for regulation in self.own:
            _require(regulation.overrides, names[1:], f"{regulation.id}: overrides")
            for other in regulations if regulation.overrides else ():
                if other.id in regulation.overrides and other.precedence < regulation.precedence:
                    raise ForecheckError(
                        f"{regulation.id} protects {regulation.protects!r}, so it cannot override "
                        f"{other.id}, which protects {other.protects!r}"
                    )


def descriptions_of(regulation: Regulation) -> list[str]:
    """The texts by which a regulation is found."""
    examples = regulation.breaks[:2]
    calls = (call_in_words(read_function(example.call.strip())) for example in examples)
    return [
        regulation.text,
        *regulation.action,
        *filter(None, (example.user for example in examples)),
        *calls,
    ]


def _verified(regulation: Regulation) -> Regulation:
    try:
        regulation = msgspec.convert(msgspec.to_builtins(regulation), Regulation)
    except (msgspec.ValidationError, TypeError) as error:
        raise ForecheckError(f"the regulation {regulation.id!r}: {error}") from error
    for cause, *_ in mistakes_in(regulation):
        raise ForecheckError(f"the regulation {regulation.id}: {cause}")
    return regulation


def _require(names: Iterable[str], known: list[str], setting: str) -> None:
    for name in sorted(set(names) - set(known)):
        hint = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, known, 1))
        raise BadSetting(f"{setting}: nothing is named {name!r}.{hint}", setting.rpartition(" ")[2])
