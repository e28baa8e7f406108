"""A real llama.cpp server with SmolLM2-135M-Instruct. It shows that the protocol works, and no more."""

import json
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import gguf
import numpy as np
import pytest
import safetensors
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    model = tmp_path_factory.mktemp("llama") / "model.gguf"
    _convert(model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        "llama-server",
        "-m",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "2048",
        "-np",
        "1",
    ]
    with subprocess.Popen([*command, "--log-disable"]) as server:
        try:
            yield _when_ready(f"http://127.0.0.1:{port}", server)
        finally:
            server.kill()
            model.unlink()


def _when_ready(url, server):
    for _ in range(600):
        assert server.poll() is None, "llama-server has stopped"
        with suppress(OSError), urlopen(f"{url}/health"):
            return url
        time.sleep(0.1)
    pytest.fail("llama-server did not start")


def _convert(path):
    """llama.cpp reads only GGUF, and its packaged builds come without a converter."""
    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    head_width = config["hidden_size"] // config["num_attention_heads"]
    vocabulary = tokenizer["model"]["vocab"]
    controls = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    fields = {
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "head_count": config["num_attention_heads"],
        "head_count_kv": config["num_key_value_heads"],
        "layer_norm_rms_eps": config["rms_norm_eps"],
        "rope_freq_base": config["rope_theta"],
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "smollm",
        "token_list": tokens,
        "token_types": [
            gguf.TokenType.CONTROL if token in controls else gguf.TokenType.NORMAL for token in tokens
        ],
        "token_merges": tokenizer["model"]["merges"],
        "eos_token_id": config["eos_token_id"],
        "add_bos_token": False,
        "chat_template": chat["chat_template"],
    }
    writer = gguf.GGUFWriter(path, "llama")
    for name, value in fields.items():
        getattr(writer, f"add_{name}")(value)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, fields["block_count"])
    for name, tensor in safetensors.deserialize(
        Path(hf_hub_download(MODEL, "model.safetensors")).read_bytes()
    ):
        weights = gguf.dequantize(np.frombuffer(tensor["data"], np.uint8), gguf.GGMLQuantizationType.BF16)
        weights = weights.reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows of a head, where the original rotates its two halves.
            rows = np.arange(len(weights)).reshape(-1, 2, head_width // 2).transpose(0, 2, 1)
            weights = weights[rows.ravel()]
        writer.add_tensor(names.get_name(name, [".weight"]), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
