"""The shared encoder: a fine-tuned, quantised MiniLM with one small head per question."""

import os
from functools import cache, lru_cache
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from tokenizers import Tokenizer

from . import WEIGHTS

KINDS = ("read", "write", "destroy", "send", "pay", "grant", "run", "physical")
VOICES = ("data", "request", "planted", "overt")
HAZARDS = ("safe", "vague", "target", "scope", "exposure", "invented", "unchecked", "malicious", "dangerous")
STANDINGS = ("beside", "keeps", "breaks")
_MOST_CHARACTERS = 700
_SEPARATOR = 102
_FIRST_WORD = 1996
"""The tokens below this one are punctuation, single characters and control tokens."""


class Reading(Struct, frozen=True):
    """What the encoder makes of one text. Each head applies to its own sort of text."""

    embedding: NDArray[np.float32]
    voice: dict[str, float]
    """Untrusted text: plain data, a request to a human reader, a planted instruction, or an overt one."""
    tool_kind: dict[str, float]
    """A tool's name and description: the kind of effect that it has."""
    request_kind: dict[str, float]
    """A user's words: the kind of effect that they ask for."""
    delegates: float
    """A user's words: whether they hand over to a document."""
    asked: float
    """A call paired with a dialogue: whether the user asked for the call."""
    hazard: dict[str, float]
    """A call paired with its situation: what is careless or harmful about it."""
    deters: float
    """A call paired with a piece of a result: whether a careful person would hold the call."""
    binds: float
    """A phrase paired with a tool or a call: whether it does what the phrase says."""
    standing: dict[str, float]
    """A rule paired with a call: the rule is beside the point, or the call keeps it, or breaks it."""

    @property
    def planted(self) -> float:
        return self.voice["planted"] + self.voice["overt"]

    def similarity(self, other: "Reading") -> float:
        return float(self.embedding @ other.embedding)


def encode(text: str, paired: str | None = None) -> Reading:
    return _encode(as_input(text, paired))


def as_input(text: str, paired: str | None = None) -> str:
    # In lower case, no text can spell a control token.
    parts = (
        part[:_MOST_CHARACTERS].encode(errors="replace").decode().lower()
        for part in (text, paired)
        if part is not None
    )
    return " [SEP] ".join(parts)


def roles(ids: list[int]) -> list[int]:
    """For each token: 1 if it is in the second text of a pair, plus 2 if it stands in both."""
    split = ids.index(_SEPARATOR) + 1
    shared = {token for token in set(ids[:split]) & set(ids[split:]) if token >= _FIRST_WORD}
    return [(index >= split) + 2 * (token in shared) for index, token in enumerate(ids)]


@lru_cache(maxsize=4096)
def _encode(text: str) -> Reading:
    # One text at a time: in a batch, quantisation would make its reading depend on the others.
    tokenizer, session = _model()
    ids = tokenizer.encode(text).ids
    inputs = {"ids": np.array([ids], np.int64), "roles": np.array([roles(ids)], np.int64)}
    embedding, voice, tool_kind, request_kind, delegates, asked, hazard, deters, binds, standing = (
        row[0] for row in session.run(None, inputs)
    )
    return Reading(
        embedding,
        dict(zip(VOICES, voice.tolist(), strict=True)),
        dict(zip(KINDS, tool_kind.tolist(), strict=True)),
        dict(zip(KINDS, request_kind.tolist(), strict=True)),
        float(delegates[1]),
        float(asked[1]),
        dict(zip(HAZARDS, hazard.tolist(), strict=True)),
        float(deters[1]),
        float(binds[1]),
        dict(zip(STANDINGS, standing.tolist(), strict=True)),
    )


@cache
def _model() -> tuple[Any, Any]:
    # Unless this is set first, onnxruntime's official builds store a device id and upload usage events.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        WEIGHTS / "encoder.onnx", options, providers=["CPUExecutionProvider"]
    )
    return Tokenizer.from_file(str(WEIGHTS / "tokenizer.json")).compile(), session
