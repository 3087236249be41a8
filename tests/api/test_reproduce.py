"""The main job: train polyglot-ko's recipe, and compare it."""

import json
from collections import Counter

import pytest
from support import SAMPLE, varied_lines, write

import korean_tok as kt
from korean_tok.corpus.sampling import HoldOut
from korean_tok.support.shipped import MORPHEME_TABLE

TRAINED = ["polyglot", "mecab+polyglot", "mecab-vocab"]
RELEASED = ["koalpaca", "polyglot-ko"]


@pytest.fixture
def empty_hub_cache(tmp_path, monkeypatch):
    """Hide any released tokenizer that this machine has downloaded."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


def test_with_no_corpus_and_no_network(cli, tmp_path, empty_hub_cache):
    run = cli("reproduce", "--offline")

    systems = json.loads((tmp_path / "out/comparison.json").read_bytes())["systems"]
    assert [system["name"] for system in systems] == TRAINED
    for system in systems:
        assert system["vocab_size"] == 30_003
        assert system["text"]["lossy_lines"] == 0
    assert run.err.count("KOREAN_TOK_DATA") == 3  # a warning for each thing that was not downloaded
    assert "the morpheme table in the package is the corpus" in run.err
    assert "favours the MeCab systems" in run.out
    assert f"holds {systems[0]['text']['bytes_per_token']:.2f} bytes" in run.out
    assert (tmp_path / "out/comparison.html").exists()
    assert kt.load(tmp_path / "out/polyglot").vocab_size == 30_003
    assert MORPHEME_TABLE.stat().st_size < 2_000_000


def test_a_corpus_is_compared_on_lines_held_out_of_it(tmp_path, empty_hub_cache):
    corpus = write(tmp_path / "corpus.txt", "\n".join(varied_lines(300)))
    result = kt.reproduce(corpus, tmp_path / "out", vocab_size=500, offline=True).to_dict()

    held_out = result["text"]["lines"]
    trained_on = kt.load(tmp_path / "out/polyglot").record["corpus"]["texts"]
    assert 0 < held_out < 20  # about one in fifty
    assert held_out + trained_on == 300


def test_with_a_text_to_compare_on_nothing_is_held_out(cli, tmp_path, empty_hub_cache):
    write(tmp_path / "corpus.txt", "\n".join(varied_lines(300)))
    write(tmp_path / "test.txt", "\n".join(SAMPLE[:7]))
    result = kt.reproduce("corpus.txt", text="test.txt", vocab_size=500, offline=True).to_dict()

    record = kt.load("out/polyglot").record
    assert result["text"]["lines"] == 7
    assert record["corpus"]["texts"] == 300
    command = " ".join(record["command"])
    assert command == "korean-tok reproduce corpus.txt --text test.txt --vocab-size 500"


def test_held_out_lines_are_capped_and_never_trained_on(monkeypatch):
    monkeypatch.setattr(HoldOut, "MAX_TEXTS", 20)
    lines = varied_lines(3000) * 2
    forward = HoldOut()
    backward = HoldOut()

    trained_on = Counter(forward.filter(lines))
    assert trained_on == Counter(backward.filter(lines[::-1]))
    assert forward.texts == backward.texts
    assert len(forward.texts) == 20
    assert not trained_on & forward.texts
    assert trained_on + forward.texts == Counter(lines)


@pytest.mark.slow
def test_the_main_job_on_the_real_corpus(data, tmp_path):
    result = kt.reproduce(data / "train", tmp_path, text=data / "dev", gold=["klue", "kaist"])

    systems = result.to_dict()["systems"]
    assert [system["name"] for system in systems] == TRAINED + RELEASED
    polyglot = systems[0]
    assert polyglot["text"]["lossy_lines"] == 0
    assert polyglot["text"]["bytes_per_token"] >= 4.58
    assert polyglot["gold"]["klue"]["f1"] >= 0.826
    assert polyglot["gold"]["kaist"]["f1"] >= 0.842

    document = json.loads((tmp_path / "polyglot/tokenizer.json").read_bytes())
    assert len(document["model"]["merges"]) == 29_740
    assert document["added_tokens"] == kt.load("polyglot-ko").document["added_tokens"]
