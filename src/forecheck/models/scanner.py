"""The cheap model: logistic regression on hashed character n-grams, over a sliding window.

It reads all untrusted text, at tens of megabytes a second, and only says where to look closer.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from . import WEIGHTS

BUCKET_BITS = 18
BLOCK = 16
WINDOW = 4
"""A window is this many blocks of characters."""

_CHUNK = 1 << 16
_MOST_PEAKS = 64
_LEAST_PEAK = 0.15
_ONES = np.ones(BLOCK, np.float32)
_SHIFT = np.uint64(64 - BUCKET_BITS)
# Each odd multiplier is moved left until only the first 4, 6 or 8 bytes of a word affect the product.
_MULTIPLIERS = np.array(
    [
        (odd << 8 * (8 - size)) % 2**64
        for size, odd in ((4, 0x9E3779B1), (6, 0xC2B2AE3D27D5), (8, 0xD6E8FEB86659FD93))
    ],
    dtype=np.uint64,
)[:, None]


def _fold(byte: int) -> int:
    character = chr(byte).lower()
    return ord("0" if character.isdigit() else " " if character.isspace() else character) % 256


_FOLDED = bytes(map(_fold, range(256)))


class Heat:
    """How much each part of a text reads like an instruction, from 0 to 1."""

    def __init__(self, scores: NDArray[np.floating]) -> None:
        self._scores = scores
        self.peaks: list[tuple[float, int]] = []
        """The hottest windows, each with the position of its middle."""
        warm = np.flatnonzero(scores >= _LEAST_PEAK)
        taken: set[int] = set()
        for window in warm[np.argsort(-scores[warm], kind="stable")[: _MOST_PEAKS * WINDOW]].tolist():
            if window not in taken:
                taken.update(range(window - 2, window + 3))
                self.peaks.append((float(scores[window]), window * BLOCK))

    def within(self, start: int, end: int) -> float:
        """The score of the hottest window whose middle is in this range."""
        first = max(start + BLOCK // 2, 0) // BLOCK
        return float(self._scores[first : max(end // BLOCK, first) + 1].max(initial=0))


def buckets(text: str) -> NDArray[np.int64]:
    """The n-grams that start in each block, as an array of (size of n-gram, block, character)."""
    blocks = -(-len(text) // BLOCK)
    data = text.encode("ascii", "replace").translate(_FOLDED).ljust(blocks * BLOCK + 8)
    words = np.ndarray((blocks * BLOCK,), "<u8", data, strides=(1,))
    hashes: NDArray[np.uint64] = (words * _MULTIPLIERS) >> _SHIFT
    return hashes.view(np.int64).reshape(len(_MULTIPLIERS), blocks, BLOCK)


def scan(text: str) -> Heat:
    weights, bias = _model()
    margin = np.zeros(WINDOW // 2, np.float32)
    sums = [
        weights.take(buckets(text[start : start + _CHUNK])).sum(axis=0) @ _ONES
        for start in range(0, len(text), _CHUNK)
    ]
    logits = np.convolve(np.concatenate([margin, *sums, margin]), _ONES[:WINDOW], "valid") + bias
    return Heat(0.5 + 0.5 * np.tanh(logits / 2))


@cache
def _model() -> tuple[NDArray[np.float32], float]:
    with np.load(WEIGHTS / "scanner.npz") as file:
        return file["weights"].astype(np.float32), float(file["bias"])
