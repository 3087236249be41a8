import json

import pytest
from support import write

import korean_tok as kt


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    """A tokenizer in Llama's style, small enough to work by hand.

    It puts ▁ before a text and for each space. It knows 안, 하, 세, 요 and ▁OK, and any other
    character falls back to its bytes. So 안녕하세요 is ▁ 안 <0xEB> <0x85> <0x95> 하 세 요.
    """
    byte_tokens = [f"<0x{byte:02X}>" for byte in range(256)]
    tokens = [*byte_tokens, *"▁안하세요OK", "▁O", "▁OK"]
    document = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "Sequence",
            "normalizers": [
                {"type": "Prepend", "prepend": "▁"},
                {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
            ],
        },
        "pre_tokenizer": None,
        "post_processor": None,
        "decoder": {
            "type": "Sequence",
            "decoders": [
                {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
                {"type": "ByteFallback"},
                {"type": "Fuse"},
                {"type": "Strip", "content": " ", "start": 1, "stop": 0},
            ],
        },
        "model": {
            "type": "BPE",
            "byte_fallback": True,
            "vocab": {token: index for index, token in enumerate(tokens)},
            "merges": ["▁ O", "▁O K"],
        },
    }
    folder = tmp_path_factory.mktemp("tiny-llama")
    return kt.load(write(folder / "tokenizer.json", json.dumps(document)))


@pytest.fixture
def write_gold(tmp_path):
    """Writes a gold file, whose key in the results is `gold`."""
    return lambda content: write(tmp_path / "gold.txt", content)


@pytest.fixture
def score():
    """Compares one system, and returns its entry in the JSON."""

    def score_system(system, *arguments, **options):
        (entry,) = kt.compare([system], *arguments, **options).to_dict()["systems"]
        return entry

    return score_system
