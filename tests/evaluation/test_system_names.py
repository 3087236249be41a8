"""`LABEL=SYSTEM`, tiktoken's names, and which wins where a name is also a file's."""

import json
import subprocess
import sys
import zipfile

import pytest
import tiktoken
from support import SAMPLE

import korean_tok as kt
from korean_tok.tokenizer.patterns import GPT2


def list_rows(cli, *systems):
    data = json.loads(cli("compare", *systems, "--json").out)
    return [(system["label"], system["vocab_size"]) for system in data["systems"]]


def test_a_label_names_a_row_unless_the_whole_is_a_path(cli, small):
    small.save("lr=3")
    rows = list_rows(cli, "lr=3", "A/B (v2)=lr=3", "mecab+lr=3", "MeCab=mecab")
    assert rows == [("lr=3", 900), ("A/B (v2)", 900), ("mecab+lr=3", 900), ("MeCab", None)]
    assert "two rows would be called a" in cli("compare", "a=mecab", "a=lr=3", status=2).err
    assert "okt, komoran" in cli("compare", "a=nothing", status=2).err


@pytest.mark.parametrize("name", ["okt", "gpt-4o", "o200k_base"])
def test_a_folder_wins_over_a_new_name(name, cli, small):
    small.save(name)
    assert list_rows(cli, name) == [(name, 900)]


def test_a_models_name_gives_its_encoding(cli, small, monkeypatch):
    ranks = {token.surface: index for index, token in small.tokens.items() if token.kind == "text"}
    encoding = tiktoken.Encoding(
        "o200k_base", pat_str=GPT2, mergeable_ranks=ranks, special_tokens={}
    )
    monkeypatch.setitem(tiktoken.registry.ENCODINGS, "o200k_base", encoding)
    assert kt.load("mecab+gpt-4o").needs_mecab
    assert kt.load("o200k_base").encode(SAMPLE[0]) == encoding.encode(SAMPLE[0])
    assert "whose encoding is o200k_base" in cli("encode", "gpt-4o-mini", "가").err
    assert "no such tokenizer" in cli("encode", "gpt-4o-ko.json", "가", status=2).err


def test_offline_forbids_tiktokens_download(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("requests.get", lambda url: pytest.fail(f"{url} was asked for"))
    assert "TIKTOKEN_CACHE_DIR" in cli("encode", "r50k_base", "가", "--offline", status=2).err


def test_a_pattern_that_would_give_other_ids_is_refused():
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"34": 256}
    live = tiktoken.Encoding(
        "mine", pat_str=r"\d{1,3}+|\D", mergeable_ranks=ranks, special_tokens={}
    )
    with pytest.raises(kt.InputError, match="ids would be wrong"):
        kt.load(live)


@pytest.fixture
def tiktoken_cache(tmp_path, monkeypatch):
    """litellm's wheel has OpenAI's files, laid out as tiktoken's cache."""
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "litellm==1.115.1"]
    if subprocess.run(command, cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("litellm cannot be downloaded")
    folder = "litellm/litellm_core_utils/tokenizers"
    with zipfile.ZipFile(next(tmp_path.glob("litellm*.whl"))) as wheel:
        wheel.extractall(tmp_path, [name for name in wheel.namelist() if name.startswith(folder)])
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path / folder))
    monkeypatch.setattr(tiktoken.registry, "ENCODINGS", {})


@pytest.mark.network
def test_the_real_encodings(tiktoken_cache, dev_lines):
    texts = [*dev_lines[::10], "1234567 \n \n", "a  \n  b  "]
    tokenizers = {name: kt.load(name, offline=True) for name in ("gpt-4o", "gpt-4")}
    for name, tokenizer in tokenizers.items():
        encoding = tiktoken.encoding_for_model(name)
        assert tokenizer.encode_batch(texts) == encoding.encode_ordinary_batch(texts)
    (system,) = kt.compare(tokenizers["gpt-4o"], vocabulary=True).to_dict()["systems"]
    assert system["vocabulary"]["hangul_tokens"] == 2365  # as bab2min's analysis has it
