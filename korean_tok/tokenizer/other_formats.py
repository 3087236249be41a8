"""Say what a published tokenizer file is, where korean-tok cannot run it, and what to give instead.

A parser's error would suggest that such a file is damaged, though it is not.
"""

import re
from collections.abc import Mapping
from typing import Any

_SAMPLE_BYTES = 1000
_NAME_THE_FOLDER = "Name the folder that holds it, or the tokenizer.json there"

# What a file is, by how it starts. The first that matches decides.
_DESCRIPTIONS_BY_START = {
    rb"version https://git-lfs": "a Git LFS pointer, not the file. Run: git lfs pull",
    rb"GGUF": "a GGUF model for llama.cpp. Give the tokenizer of the model that it was made from",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code and so is not opened. Save the "
    "tokenizer with save_pretrained",
    rb"PK\x03\x04|\x1f\x8b": "an archive, or a PyTorch checkpoint. Unpack it, and name the "
    "tokenizer in it",
    rb"(?i)\s*<(!doctype )?html": "a web page, not the file that it shows. Download the raw file",
    rb"([^\t\n]+\t-?[0-9.]+(e[-+]?\d+)?\r?\n){3}": "a list of pieces with scores, as "
    "SentencePiece writes beside a model. Give the .model file",
    rb"#version: ": "a list of BPE merges. With a byte-level vocabulary, name the two files "
    "merges.txt and vocab.json",
}
_CONFIG_KEYS = ("tokenizer_class", "model_type", "eos_token", "unk_token", "do_lower_case")


def describe_other_file(content: bytes) -> str | None:
    """Return what a file is and the fix, if its first bytes show a format that is not run here."""
    for start, description in _DESCRIPTIONS_BY_START.items():
        if re.match(start, content[:_SAMPLE_BYTES]):
            return description
    return None


def describe_other_json(stored: Mapping[str, Any]) -> str | None:
    """Return what a JSON object is and the fix, unless it may be a `tokenizer.json`."""
    decoder = stored.get("decoder")
    if isinstance(decoder, dict) and decoder.get("type") == "Kiwi":
        return (
            "a Kiwi SwTokenizer, which only Kiwi can run. In Python, pass compare a function that "
            "returns its pieces"
        )
    if isinstance(stored.get("model"), dict):
        return None
    if stored and all(type(value) is int for value in stored.values()):
        return (
            "a table of token ids, which does not say how text is cut. If it is a byte-level "
            "BPE's, name it vocab.json, with its merges.txt beside it"
        )
    if any(key in stored for key in _CONFIG_KEYS):
        return f"a file of settings, which holds no vocabulary. {_NAME_THE_FOLDER}"
    keys = ", ".join(list(stored)[:5])[:100] or "none"
    return (
        f'JSON with no "model" part, so it is no tokenizer.json (its keys: {keys}). Give a '
        "tokenizer.json, a SentencePiece model or a tiktoken file"
    )
