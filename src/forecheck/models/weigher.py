"""A small network that turns the evidence about a passage into a risk."""

from functools import cache

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray

from . import WEIGHTS


def weigh(evidence: Struct) -> float:
    model = _model()
    hidden = np.tanh(np.array(astuple(evidence), np.float32) @ model["first"] + model["first_bias"])
    return float(0.5 + 0.5 * np.tanh((hidden @ model["second"] + model["second_bias"]) / 2))


@cache
def _model() -> dict[str, NDArray[np.float32]]:
    with np.load(WEIGHTS / "weigher.npz") as file:
        return dict(file)
