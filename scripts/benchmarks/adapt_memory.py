"""Measure how much memory `adapt` needs for a model of several GB, with torch and without.

python -m scripts.benchmarks.adapt_memory WORK_FOLDER
"""

import json
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.numpy import save_file

import korean_tok as kt
from scripts.benchmarks.figures import record
from scripts.benchmarks.measuring import KOREAN_TOK, measure
from scripts.benchmarks.trained import count_if_missing

HIDE_TORCH = "import sys; sys.modules['torch'] = None; import korean_tok.cli as cli; cli.main()"
COMMANDS = {"with torch": KOREAN_TOK, "without torch": [sys.executable, "-c", HIDE_TORCH]}


def write_large_model(folder):
    """Write the first ten layers of Llama 7B, with random weights, in a shard for each."""
    config = transformers.LlamaConfig(num_hidden_layers=10, dtype="float16")
    kt.load("koalpaca").save(folder)
    config.save_pretrained(folder)
    with torch.device("meta"):
        weights = transformers.LlamaForCausalLM(config).state_dict()
    values = np.random.default_rng(0).normal(0, 0.02, 32_000 * 4096).astype(np.float16)

    shards = defaultdict(dict)
    for name, weight in weights.items():
        layer = name.split(".")[2] if ".layers." in name else "ends"
        array = values[: weight.numel()].reshape(weight.shape)
        shards[f"model-{layer}.safetensors"][name] = -array if "lm_head" in name else array
    for file_name, arrays in shards.items():
        save_file(arrays, folder / file_name, {"format": "pt"})
    weight_map = {name: file_name for file_name, arrays in shards.items() for name in arrays}
    index = {"metadata": {}, "weight_map": weight_map}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def main(work):
    model = work / "large"
    tokenizer = work / "large-tokenizer"
    output = work / "large-adapted"
    write_large_model(model)
    kt.extend("koalpaca", count_if_missing(work), add=14_336).save(tokenizer)

    model_bytes = sum(file.stat().st_size for file in model.glob("*.safetensors"))
    rows = {"model": {"size_gb": model_bytes / 1e9}}
    for name, command in COMMANDS.items():
        cost = measure(*command, "adapt", model, tokenizer, "-o", output)
        rows[name] = {"memory_gb": cost.memory_gb}
        shutil.rmtree(output)
    shutil.rmtree(model)
    record("adapt_memory", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
