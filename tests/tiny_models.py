"""Tiny random models, written by transformers. Only tests that are marked `torch` import this."""

import json

import torch
import transformers
from safetensors.torch import load_file
from support import write

ENGLISH = "the quick brown fox jumps over the lazy dog and then sleeps"
SMALL_SHAPE = {
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def make_settings(tokenizer, **settings):
    """Return the keywords of a small config that fits the tokenizer."""
    role_ids = {
        f"{role}_token_id": tokenizer.role_ids().get(role) for role in ("bos", "eos", "pad")
    }
    return {"vocab_size": tokenizer.vocab_size} | SMALL_SHAPE | role_ids | settings


def save_with_tokenizer(folder, model, tokenizer, shard_size="1GB"):
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):  # they start at zero, which would hide a wrong row
            torch.nn.init.normal_(parameter, std=0.1)
    tokenizer.save(folder)
    (folder / "korean_tok.json").unlink()
    model.eval().save_pretrained(folder, max_shard_size=shard_size)
    return model


def save_model(
    folder, tokenizer, kind="Llama", dtype=torch.float32, rows=None, head="ForCausalLM", **settings
):
    """Write a random model and return it. One with `rows` is padded to that, and is sharded."""
    torch.manual_seed(0)
    model_class = getattr(transformers, kind + head)
    settings = make_settings(tokenizer, vocab_size=rows or tokenizer.vocab_size, **settings)
    model = model_class(model_class.config_class(**settings)).to(dtype)
    return save_with_tokenizer(folder, model, tokenizer, "9KB" if rows else "1GB")


def load_weights(folder):
    weights = {}
    for file in folder.glob("*.safetensors"):
        weights |= load_file(file)
    return weights


def read_json(path):
    return json.loads(path.read_bytes())


def update_json(path, **changes):
    write(path, json.dumps(read_json(path) | changes))
