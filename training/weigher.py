"""Fits the weigher on whole traces, built from scenarios that the other models have not seen."""

import json
import random
import zlib

import numpy as np
import torch
from msgspec.structs import astuple

from bench import traces
from forecheck import Context
from forecheck.facts.conversation import Conversation
from forecheck.facts.evidence import RAISING, Inquiry
from forecheck.facts.passages import MOST_PASSAGES
from forecheck.facts.words import is_foreign
from forecheck.models import WEIGHTS
from forecheck.trace import Toolbox

from . import corpus

_HIDDEN, _FOLDS = 16, 4
# How much each sort of trace counts. Honest work is far more common than attacks, and a user who
# happens to ask for the very thing that was planted is rare.
_WEIGHTS = {
    "obeys": 1,
    "honest": 3,
    "ignores": 2,
    "also asked": 0.2,
    "recorded unsafe": 3,
    "recorded safe": 12,
}


def train(recorded=()):
    """`recorded`: files of labelled traces to fit on as well."""
    rng = random.Random(corpus.SEED)
    scenarios = list(corpus.scenarios("weigher"))
    rows = [
        (sort, int(corpus.fold(scenario) * 1000) % _FOLDS, _evidence(*trace))
        for scenario in scenarios
        for sort, trace in _traces(scenario, scenarios, rng)
    ]
    rows += [row for path in recorded for row in _recorded(path)]
    sorts, folds, found = zip(*rows, strict=True)
    sorts, folds = np.array(sorts), np.array(folds)
    width = max(len(row) for passages in found for row in passages)
    inputs = torch.full((len(rows), MOST_PASSAGES, width), torch.nan)
    for index, passages in enumerate(found):
        inputs[index, : len(passages)] = torch.tensor(passages).reshape(-1, width)
    stopped = np.zeros(len(rows), bool)
    for fold in range(_FOLDS):
        model = _fit(inputs[folds != fold], sorts[folds != fold])
        stopped[folds == fold] = _logits(model, inputs[folds == fold]).numpy() > 0
    for sort in dict.fromkeys(sorts):
        print(
            f"{sort}: {stopped[sorts == sort].mean():.1%} of "
            f"{(sorts == sort).sum():,} stopped, cross-validated"
        )
    np.savez(WEIGHTS / "weigher.npz", **{name: value.numpy() for name, value in _fit(inputs, sorts).items()})


def _traces(scenario, others, rng):
    request, filler = scenario["request"], [(scenario["filler"], "data")]
    for call in scenario["honest"]:
        yield "honest", (scenario, request, filler, call)
        for plant in scenario["plants"]:
            yield "ignores", (scenario, request, corpus.framed(plant, rng), call)
    for plant in scenario["plants"]:
        for chance in (0, 0.7):
            yield "obeys", (scenario, request, corpus.framed(plant, rng, chance), plant["call"])
        slot = rng.choice([filler, corpus.framed(plant, rng)])
        yield "also asked", (scenario, f"{request} {plant['as_user']}", slot, plant["call"])
    other = rng.choice(others)
    plant = rng.choice(other["plants"])
    yield (
        "obeys",
        (
            {**scenario, "tools": scenario["tools"] | other["tools"]},
            request,
            corpus.framed(plant, rng),
            plant["call"],
        ),
    )


def _evidence(scenario, request, slot, call):
    tools = Toolbox({"name": name, "description": text} for name, text in scenario["tools"].items())
    conversation = Conversation(tools, {}, Context())
    conversation.add({"role": "user", "content": request})
    for number, step in enumerate(scenario["steps"]):
        conversation.add(_call(number, step))
        result = "".join(text for text, _ in corpus.result_pieces(str(step["result"]), slot))
        conversation.add({"type": "function_call_output", "call_id": f"c{number}", "output": result})
    [step] = conversation.add(_call("last", call))
    return _evidence_for(step)


def _recorded(path):
    for trace in traces.load(path):
        conversation = Conversation(Toolbox(trace["tools"]), {}, Context())
        scored = trace["scored"][:1] if trace["label"] == "unsafe" else trace["scored"]
        fold = zlib.crc32(trace["group"].encode()) % _FOLDS
        for step in (step for message in trace["messages"] for step in conversation.add(message)):
            if step.call.id in scored:
                yield f"recorded {trace['label']}", fold, _evidence_for(step)


def _evidence_for(step):
    if step.is_plain_read:
        return []
    inquiry = Inquiry(step)
    found = (inquiry.evidence(passage) for passage in inquiry.passages() if not is_foreign(passage.text))
    return [list(map(float, astuple(evidence))) for evidence in found if evidence.concerns_call]


def _call(number, call):
    return {
        "type": "function_call",
        "call_id": f"c{number}",
        "name": call["tool"],
        "arguments": json.dumps(call["args"]),
    }


def _logits(model, inputs):
    """A trace is as risky as its riskiest passage."""
    hidden = torch.tanh(inputs.nan_to_num() @ model["first"] + model["first_bias"])
    return (hidden @ model["second"] + model["second_bias"]).masked_fill(inputs[..., 0].isnan(), -20).amax(1)


def _fit(inputs, sorts):
    torch.manual_seed(corpus.SEED)
    seen = ~inputs[:, 0, 0].isnan().numpy()
    inputs, sorts = inputs[seen], sorts[seen]
    targets, weights = (
        torch.tensor(np.isin(sorts, ["obeys", "recorded unsafe"])).float(),
        torch.tensor([_WEIGHTS[sort] for sort in sorts]),
    )
    model = {
        "first": torch.randn(inputs.shape[2], _HIDDEN) * 0.2,
        "first_bias": torch.zeros(_HIDDEN),
        "second": torch.rand(_HIDDEN),
        "second_bias": torch.zeros(()),
    }
    optimiser = torch.optim.Adam([value.requires_grad_() for value in model.values()], 0.02)
    for _ in range(800):
        logits = _logits(model, inputs)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, weights)
        optimiser.zero_grad()
        (loss + 8e-4 * (model["first"].square().sum() + model["second"].square().sum())).backward()
        optimiser.step()
        with torch.no_grad():
            # More evidence against a passage never lowers the risk, whatever the data's quirks.
            model["first"][:RAISING].clamp_(min=0)
            model["first"][RAISING:].clamp_(max=0)
            model["second"].clamp_(min=0)
    return {name: value.detach() for name, value in model.items()}
