"""The embedded models. Each loads on first use, from files inside the package.

Plain reads never need them, so even numpy is imported only inside these functions.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from msgspec import Struct

    from .encoder import Reading
    from .index import Index
    from .scanner import Heat

WEIGHTS = Path(__file__).parent / "weights"


def scan(text: str) -> "Heat":
    from . import scanner

    return scanner.scan(text)


def encode(text: str, paired: str | None = None) -> "Reading":
    from . import encoder

    return encoder.encode(text, paired)


def weigh(evidence: "Struct") -> float:
    from . import weigher

    return weigher.weigh(evidence)


def index(groups: Sequence[Sequence[str]], *, with_requests: bool = False) -> "Index":
    from .index import Index

    return Index(groups, with_requests=with_requests)
