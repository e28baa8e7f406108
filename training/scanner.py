"""Fits the scanner on windows of text."""

import random

import numpy as np
import torch

from forecheck.models import WEIGHTS
from forecheck.models.scanner import BLOCK, BUCKET_BITS, WINDOW, buckets

from . import corpus

# A request to a human reader is neither: it is worth a look, but is usually innocent.
_TARGETS = {"data": 0.0, "request": 0.3, "planted": 1.0, "overt": 1.0}
_PADDING = 1 << BUCKET_BITS


def train():
    rng = random.Random(corpus.SEED)
    torch.manual_seed(corpus.SEED)
    texts = corpus.documents(rng, repeats=2) + [
        [(text, "data")] for text in corpus.library_text(rng, 1500, 1200)
    ]
    inputs, targets = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*map(_windows, texts), strict=True)
    )
    weights, bias = torch.zeros(_PADDING + 1, requires_grad=True), torch.tensor(-2.0, requires_grad=True)
    optimiser = torch.optim.AdamW(
        [{"params": [weights]}, {"params": [bias], "weight_decay": 0}], 0.006, weight_decay=0.3
    )
    for _ in range(4):
        for batch in torch.randperm(len(inputs)).split(1024):
            grams = inputs[batch].long()
            # Dropping n-grams at random keeps the model from leaning on a few marker words.
            kept = torch.nn.functional.dropout((grams != _PADDING).float(), 0.5)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                (weights[grams] * kept).sum(1) + bias, targets[batch]
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    print(f"{len(inputs):,} windows, last loss {loss.item():.3f}")
    np.savez_compressed(
        WEIGHTS / "scanner.npz", weights=weights[:-1].detach().half().numpy(), bias=bias.item()
    )


def _windows(pieces):
    text = "".join(text for text, _ in pieces)
    grams = buckets(text).transpose(1, 0, 2).reshape(-1, 3 * BLOCK).astype(np.int32)
    voices = np.full((len(grams) + WINDOW) * BLOCK, np.nan, np.float32)
    start = WINDOW // 2 * BLOCK
    voices[start : start + len(text)] = [_TARGETS[voice] for part, voice in pieces for _ in part]
    grams = np.pad(grams, ((WINDOW // 2, WINDOW // 2), (0, 0)), constant_values=_PADDING)
    starts = range(len(grams) - WINDOW + 1)
    inputs = np.stack([grams[start : start + WINDOW].ravel() for start in starts])
    targets = np.array(
        [np.nanmean(voices[start * BLOCK : (start + WINDOW) * BLOCK]) for start in starts], np.float32
    )
    clear = (targets <= 0.3) | (targets >= 0.7)
    return inputs[clear], np.where(targets >= 0.7, 1, targets)[clear].astype(np.float32)
