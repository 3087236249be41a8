"""The main job: train polyglot-ko's recipe, and compare it."""

import json
import runpy
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import SAMPLE, varied_lines, write

import korean_tok as kt
from korean_tok.corpus.sampling import HoldOut
from korean_tok.support.shipped import LLAMA_TOKENS, MORPHEME_TABLE

SCRIPTS = Path(__file__).parents[2] / "scripts"
TRAINED = ["polyglot", "mecab+polyglot", "mecab-vocab"]
RELEASED = ["koalpaca", "polyglot-ko"]


@pytest.fixture
def empty_hub_cache(tmp_path, monkeypatch):
    """Hide any released tokenizer that this machine has downloaded."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))


def read_systems(folder):
    return json.loads((folder / "comparison.json").read_bytes())["systems"]


def test_with_no_corpus_and_no_network(cli, tmp_path, empty_hub_cache, monkeypatch):
    monkeypatch.setattr("korean_tok.cli.printing.get_width", lambda: 80)
    run = cli("reproduce", "--offline")

    *trained, llama = read_systems(tmp_path / "out")
    assert [system["name"] for system in trained] == TRAINED
    for system in trained:
        assert system["vocab_size"] == 30_003
        assert system["text"]["lossy_lines"] == 0
        assert not system["is_recorded"]
    assert (llama["name"], llama["vocab_size"], llama["is_recorded"]) == ("koalpaca", 32_000, True)
    assert kt.load(tmp_path / "out/polyglot").vocab_size == 30_003
    assert MORPHEME_TABLE.stat().st_size < 2_000_000

    (warning,) = [line for line in run.err.splitlines() if line.startswith("warning: ")]
    assert "koalpaca (offline, and not in the cache), polyglot-ko, kaist" in warning
    assert "KOREAN_TOK_DATA" in warning and "gold/ko_kaist-ud-dev.conllu" in warning

    assert len(run.out.splitlines()) <= 24
    assert f"koalpaca (recorded) none 32,000 {llama['text']['tokens']:,}" in " ".join(
        run.out.split()
    )
    report = (tmp_path / "out/comparison.html").read_text("utf-8")
    assert "koalpaca (recorded)" in report and "favours the MeCab systems" in report


def test_with_every_download_it_still_prints_one_screen(cli, data, monkeypatch):
    monkeypatch.setattr("korean_tok.cli.printing.get_width", lambda: 80)
    run = cli("reproduce")
    assert "warning" not in run.err
    assert "kaist F1" in run.out and "polyglot-ko" in run.out and "record" not in run.out
    assert len(run.out.splitlines()) <= 24


def test_the_record_of_llama_has_no_figures_for_other_gold(cli, tmp_path, empty_hub_cache):
    write(tmp_path / "gold.txt", "학교+에 간다\n책+을 읽+었+다")
    run = cli("reproduce", "--offline", "--vocab-size", 600, "--gold", "gold.txt")

    polyglot, *_, llama = read_systems(tmp_path / "out")
    assert llama["text"]["tokens"] > 0
    assert llama["gold"]["gold"]["f1"] is None
    assert f"{polyglot['gold']['gold']['f1']:.3f}" in run.out
    assert "kaist" not in run.err


def flatten(tree, path=()):
    if isinstance(tree, list):
        tree = dict(enumerate(tree))
    if not isinstance(tree, dict):
        return {path: tree}
    return {
        leaf_path: leaf
        for key, node in tree.items()
        for leaf_path, leaf in flatten(node, (*path, key)).items()
    }


def test_the_record_scores_as_the_real_llama_does(data, tmp_path, empty_hub_cache, monkeypatch):
    def reproduce_with(data_folder):
        monkeypatch.setenv("KOREAN_TOK_DATA", str(data_folder))
        return kt.reproduce(output=tmp_path / "out", vocab_size=600, offline=True)

    shutil.copytree(data / "tokenizers/llama", tmp_path / "only-llama/tokenizers/llama")
    real = reproduce_with(tmp_path / "only-llama")
    recorded = reproduce_with(tmp_path / "nothing")

    real_entry = real.to_dict()["systems"][3]
    assert not real_entry["is_recorded"]
    expected = real_entry | {"label": "koalpaca (recorded)", "is_recorded": True}
    assert flatten(recorded.to_dict()["systems"][3]) == pytest.approx(flatten(expected))
    assert list(recorded.details()) == list(real.details())


def test_the_record_is_what_its_script_makes_from_the_real_file(data):
    make_record = runpy.run_path(str(SCRIPTS / "record_llama_tokens.py"))["make_record"]
    assert json.loads(LLAMA_TOKENS.read_bytes()) == make_record()


def test_a_corpus_is_compared_on_lines_held_out_of_it(tmp_path, empty_hub_cache):
    corpus = write(tmp_path / "corpus.txt", "\n".join(varied_lines(300)))
    result = kt.reproduce(corpus, tmp_path / "out", vocab_size=500, offline=True).to_dict()

    assert [system["name"] for system in result["systems"]] == TRAINED  # Llama has no record of it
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
