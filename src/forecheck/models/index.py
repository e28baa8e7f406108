"""Groups of texts, searched by meaning."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from . import WEIGHTS, encode

REQUEST_SCALE = 400
"""The requests' embeddings are stored as bytes, this many times their size."""


class Index:
    def __init__(self, groups: Sequence[Sequence[str]], *, with_requests: bool = False) -> None:
        """No group may be empty. `with_requests`: add the shipped requests for each group's first text."""
        parts = [np.array([_embed(text) for text in group], np.float32) for group in groups]
        if with_requests:
            with np.load(WEIGHTS / "index.npz") as file:
                owners, requests = file["owners"], file["requests"] / np.float32(REQUEST_SCALE)
            parts = [
                np.vstack([part, requests[owners == key_of(group[0])]])
                for part, group in zip(parts, groups, strict=True)
            ]
        self._starts = np.cumsum([0, *map(len, parts)])[:-1]
        self._embeddings = np.vstack(parts) if parts else np.empty(0, np.float32)

    def scores(self, text: str) -> list[float]:
        """For each group, the similarity of its nearest text."""
        if not len(self._starts):
            return []
        scores: list[float] = np.maximum.reduceat(self._embeddings @ _embed(text), self._starts).tolist()
        return scores


def key_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest())


def _embed(text: str) -> NDArray[np.float32]:
    known = _shipped().get(key_of(text))
    return encode(text).embedding if known is None else known


@cache
def _shipped() -> dict[int, NDArray[np.float32]]:
    """The embeddings of the built-in packs' texts, which would take seconds to work out."""
    with np.load(WEIGHTS / "index.npz") as file:
        return dict(zip(file["keys"].tolist(), file["embeddings"].astype(np.float32), strict=True))
