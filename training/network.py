"""MiniLM with the gate's heads, in a form that exports to a lean ONNX graph."""

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

BASE = "sentence-transformers/all-MiniLM-L6-v2"
HEADS = {
    "voice": 4,
    "tool_kind": 8,
    "request_kind": 8,
    "delegates": 2,
    "asked": 2,
    "hazard": 9,
    "deters": 2,
    "binds": 2,
    "standing": 3,
}
_WIDTH, _ATTENTION_HEADS, _LAYERS = 384, 12, 6


class Layer(nn.Module):
    def __init__(self, weights, prefix):
        super().__init__()

        def linear(*names):
            weight, bias = (
                torch.cat([weights[f"{prefix}.{name}.{part}"] for name in names])
                for part in ("weight", "bias")
            )
            module = nn.Linear(*weight.shape[::-1])
            module.load_state_dict({"weight": weight, "bias": bias})
            return module

        self.attend = linear("attention.self.query", "attention.self.key", "attention.self.value")
        self.merge, self.widen, self.narrow = map(
            linear, ("attention.output.dense", "intermediate.dense", "output.dense")
        )
        self.first_norm = _norm(weights, f"{prefix}.attention.output")
        self.second_norm = _norm(weights, f"{prefix}.output")

    def forward(self, states, mask):
        parts = (
            self.attend(states)
            .unflatten(-1, (3, _ATTENTION_HEADS, _WIDTH // _ATTENTION_HEADS))
            .permute(2, 0, 3, 1, 4)
        )
        attended = functional.scaled_dot_product_attention(*parts.unbind(), mask).transpose(1, 2).flatten(2)
        states = self.first_norm(states + functional.dropout(self.merge(attended), 0.1, self.training))
        update = self.narrow(functional.gelu(self.widen(states)))
        return self.second_norm(states + functional.dropout(update, 0.1, self.training))


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        weights = load_file(hf_hub_download(BASE, "model.safetensors"))
        # The token table stays as it is, so that words absent from our data keep their meaning.
        self.tokens = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])
        self.register_buffer("positions", weights["embeddings.position_embeddings.weight"][:160])
        sides = weights["embeddings.token_type_embeddings.weight"]
        self.roles = nn.Embedding.from_pretrained(
            torch.cat([sides, sides + 0.02 * torch.randn(_WIDTH)]), freeze=False
        )
        self.norm = _norm(weights, "embeddings")
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{index}") for index in range(_LAYERS))
        self.heads = nn.ModuleDict({name: nn.Linear(2 * _WIDTH, size) for name, size in HEADS.items()})

    def read(self, ids, roles, mask=None):
        """The unit embedding, and the features that the heads take."""
        states = self.norm(self.tokens(ids) + self.roles(roles) + self.positions[: ids.shape[1]])
        for layer in self.layers:
            states = layer(states, None if mask is None else mask[:, None, None, :])
        mean = (
            states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        )
        return functional.normalize(mean.float()), torch.cat([mean, states[:, 0]], 1).float()

    def forward(self, ids, roles):
        embedding, features = self.read(ids, roles)
        return embedding, *(head(features).softmax(-1) for head in self.heads.values())


def _norm(weights, prefix):
    norm = nn.LayerNorm(_WIDTH, eps=1e-12)
    norm.load_state_dict({part: weights[f"{prefix}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm
