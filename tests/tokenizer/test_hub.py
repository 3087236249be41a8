"""The hub as its docs describe it, played by a server on loopback."""

import hashlib
import json

import pytest
from support import serving

CONFIG = json.dumps({"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|end|>"}).encode()


@pytest.fixture
def ask(cli, small, tmp_path):
    """Encode `<|end|>`, which only the config knows. `statuses` are given before each file."""
    files = small.files() | {"tokenizer_config.json": CONFIG}

    def run(statuses, *flags, status=0):
        def answer(path):
            name = path.rpartition("/")[2]
            if statuses.get(name):
                return statuses[name].pop()
            headers = {"X-Repo-Commit": "a" * 40}
            if name not in files:
                return None
            return files[name], headers | {"ETag": hashlib.sha256(files[name]).hexdigest()}

        with serving(answer) as address:
            hub = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub"), "HF_TOKEN": "dummy"}
            hub["HF_HUB_CACHE"] = str(tmp_path / "hub/hub")
            return cli(
                "encode", "me/ko", "<|end|>", "--ids", *flags, stdin=b"", status=status, **hub
            )

    return run


def test_only_a_404_means_absent_and_a_partial_cache_is_completed(ask):
    assert "answered 503" in ask({"tokenizer_config.json": [503] * 9}, status=2).err
    done = ask({}, "--offline")  # the cache now holds only tokenizer.json
    assert done.out != "900\n" and "warning: me/ko" in done.err and "tokenizer_config" in done.err
    assert ask({"tokenizer_config.json": [503]}).out == "900\n"
    assert ask({}, "--offline").out == "900\n"


@pytest.mark.parametrize(("status", "said"), [(401, "HF_TOKEN"), (403, "gated"), (429, "Wait")])
def test_a_refusal_names_its_cause(ask, status, said):
    assert said in ask({"tokenizer.json": [status] * 9}, status=2).err


@pytest.mark.parametrize("name", ["out/my--tok", "out/a..b", "out/tok.", "~nobody-here/tok"])
def test_a_missing_folder_that_is_no_hub_id(cli, name):
    assert "no such tokenizer" in cli("encode", name, "가", status=2).err
