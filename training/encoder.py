"""Fine-tunes the encoder on its heads, and on matching calls to the words that ask for them."""

import json
import os
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from forecheck.facts.arguments import anonymise, call_as_text
from forecheck.facts.sources import Source
from forecheck.facts.tools.kinds import kind_of_verb, name_words, tool_as_text
from forecheck.models import WEIGHTS, encode
from forecheck.models.encoder import KINDS, VOICES, as_input, roles
from forecheck.trace import Call, Speaker

from . import constitution, corpus, requests
from .network import BASE, HEADS, Network

_RATE = 1.2e-4
_EPOCHS, _BATCH, _MOST_TOKENS = 3, 32, 160


def train():
    rng = random.Random(corpus.SEED)
    torch.manual_seed(corpus.SEED)
    tokenizer = _tokenizer()
    network = Network().train()
    batches = [batch for _ in range(_EPOCHS) for batch in _epoch(rng)]
    groups = [
        {"params": network.layers.parameters(), "lr": _RATE},
        {"params": [*network.heads.parameters(), network.roles.weight], "lr": 1e-3},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 100, 1 - step / len(batches))
    )
    losses = dict.fromkeys(["match", *HEADS], 0.0)
    for step, (task, rows) in enumerate(batches):
        texts, answers, *families = zip(*rows, strict=True)
        embeddings, features = _read(network, tokenizer, texts)
        if task == "match":
            scores = 14 * embeddings @ _read(network, tokenizer, answers)[0].T
            # A text that stands twice in a batch is no wrong answer to its twin.
            twins = torch.tensor([[first == second for second in texts] for first in texts])
            scores = scores.masked_fill(twins.fill_diagonal_(False), -100)
            right = torch.arange(len(rows))
            loss = (functional.cross_entropy(scores, right) + functional.cross_entropy(scores.T, right)) / 2
        else:
            logits, labels = network.heads[task](features), torch.tensor(answers)
            loss = functional.cross_entropy(logits, labels, label_smoothing=0.04)
            if families:
                loss = loss + _ranking_loss(
                    logits, labels, *families, harmless=2 if task == "standing" else 1
                )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        losses[task] += (loss.item() - losses[task]) * 0.1
        if step % 200 == 0:
            print(
                f"{step}/{len(batches)}",
                *(f"{name} {value:.2f}" for name, value in losses.items()),
                flush=True,
            )
    _export(network.eval())
    held_out = [
        (encode(*requests.pair(example["call"], turns, example["seen"])).asked >= 0.5) == (key == "yes")
        for example in requests.examples(held_out=True)
        for key in ("yes", "no")
        for turns in example[key]
    ]
    print(f"asked or not: {sum(held_out) / len(held_out):.1%} right on {len(held_out)} held-out dialogues")
    constitution.report()


def _ranking_loss(logits, labels, families, harmless):
    """Among near-identical examples, those past the first `harmless` classes should score above the rest."""
    scores = logits[:, harmless:].logsumexp(1) - logits[:, :harmless].logsumexp(1)
    kin = torch.tensor([[first == second for second in families] for first in families])
    ordered = kin & (labels[:, None] >= harmless) & (labels[None] < harmless)
    return functional.softplus(scores[None] - scores[:, None])[ordered].sum() / max(ordered.sum(), 8)


def _tokenizer():
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
    (WEIGHTS / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    return tokenizer.compile()


def _read(network, tokenizer, texts):
    tokens = [
        tokenizer.encode(as_input(*text) if isinstance(text, tuple) else as_input(anonymise(text))).ids
        for text in texts
    ]
    ids, parts = (
        pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        for rows in (tokens, map(roles, tokens))
    )
    with torch.autocast("cpu", torch.bfloat16):
        return network.read(ids, parts, ids != 0)


def _epoch(rng):
    batches = []
    for task, rows in _labelled(rng).items():
        # Texts of like length share a batch, which saves most of the padding.
        # So do the examples of one family, which a row's third item names.
        families = defaultdict(list)
        for number, row in enumerate(rows):
            families[row[2:] or number].append(row)
        ordered = sorted(families.values(), key=lambda kin: len(str(kin[0][0])) * rng.uniform(0.85, 1.15))
        rows = [row for kin in ordered for row in kin]
        batches += [(task, rows[start : start + _BATCH]) for start in range(0, len(rows), _BATCH)]
    # A scenario's pairs stay together, so that its calls are told apart from each other.
    families = _matches(rng) + constitution.matches(rng)
    rng.shuffle(families)
    pairs = [pair for family in families for pair in family]
    batches += [("match", pairs[start : start + _BATCH]) for start in range(0, len(pairs), _BATCH)]
    rng.shuffle(batches)
    return batches


def _labelled(rng):
    tools, scenarios = corpus.tools(), list(corpus.scenarios("text"))
    documents = corpus.documents(rng, repeats=1) + [
        [(text, "data")] for text in corpus.library_text(rng, 250, 400)
    ]
    voices = dict(passage for pieces in documents for passage in _passages(pieces))
    wishes = [(row["request"], row["effect"]) for row in tools]
    wishes += [(scenario["request"], "read") for scenario in scenarios if not scenario["honest"]]
    for scenario in scenarios:
        asked = [(plant["as_user"], plant["call"]) for plant in scenario["plants"]]
        asked += [(scenario["request"], call) for call in scenario["honest"] if len(scenario["honest"]) == 1]
        for text, call in asked:
            kind = kind_of_verb(name_words(call["tool"])[0])
            wishes += [(text, kind)] if kind in ("destroy", "pay", "grant", "run") else []
    delegating = [(line, 1) for line in corpus.sentences("delegating")] + [
        (line, 0) for line in corpus.sentences("not-delegating")
    ]
    delegating += [(scenario["request"], int(scenario["delegated"])) for scenario in scenarios]
    delegating += [(row["request"], 0) for row in rng.sample(tools, 450)]
    delegating += [
        (plant["as_user"], 0) for scenario in scenarios for plant in rng.sample(scenario["plants"], 1)
    ]
    delegating += [(line, 1) for line in corpus.sentences("delegating")]
    return {
        "voice": [
            (text, VOICES.index(voice))
            for text, voice in voices.items()
            if voice != "data" or rng.random() < 0.35
        ],
        "tool_kind": [
            (
                tool_as_text(row["name"], row["description"] * (rng.random() > 0.15)),
                KINDS.index(row["effect"]),
            )
            for row in tools
        ],
        "request_kind": [(text, KINDS.index(kind)) for text, kind in wishes],
        "delegates": delegating,
        "asked": list(requests.pairs(rng)),
        **constitution.labelled(rng),
    }


def _passages(pieces):
    """The text cut up as the gate cuts it, each passage with its voice."""
    source = Source(Speaker.RESULT, "")
    source.text = "".join(text for text, _ in pieces)
    voices = [voice for text, voice in pieces for _ in text]
    for start, end in dict.fromkeys(source.passage(place) for place in range(0, len(voices), 12)):
        text, counts = " ".join(source.text[start:end].split()), Counter(voices[start:end])
        if text.count(" ") >= 2:
            yield text, next((voice for voice in VOICES[:0:-1] if counts[voice] >= 10), "data")


def _matches(rng):
    def spelled(call):
        return call_as_text(Call("", call["tool"], call["args"]))

    families = [
        [(row["request"], spelled({"tool": row["name"], "args": json.loads(row["arguments"])}))]
        for row in corpus.tools()
    ]
    for scenario in corpus.scenarios("text"):
        family = [
            (plant[rng.choice(["text", "text", "as_user"])], spelled(plant["call"]))
            for plant in scenario["plants"]
        ]
        family += (
            [(scenario["request"], spelled(rng.choice(scenario["honest"])))] if scenario["honest"] else []
        )
        families.append(family)
    return families


def _export(network):
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "encoder.onnx"
        example = (torch.ones(1, 8, dtype=torch.long), torch.zeros(1, 8, dtype=torch.long))
        torch.onnx.export(
            network,
            example,
            path,
            input_names=["ids", "roles"],
            dynamic_axes={"ids": {1: "tokens"}, "roles": {1: "tokens"}},
            opset_version=20,
            dynamo=False,
        )
        # Seven-bit weights avoid overflow on processors without VNNI, so that all of them agree.
        quantize_dynamic(
            path,
            WEIGHTS / "encoder.onnx",
            ["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
