import json
from collections import Counter

import pytest
from support import varied_lines

import korean_tok as kt
from korean_tok.corpus.sampling import HoldOut
from korean_tok.support.shipped import MORPHEME_TABLE as TABLE

NAMES = ["polyglot", "mecab+polyglot", "mecab-vocab", "koalpaca", "polyglot-ko"]


def test_with_no_corpus_and_no_network(cli, tmp_path):
    done = cli(
        "reproduce", "--offline", stdin=b"", KOREAN_TOK_DATA="", HF_HOME=str(tmp_path / "hub")
    )
    systems = json.loads((tmp_path / "out/comparison.json").read_bytes())["systems"]
    assert [(s["name"], s["vocab_size"], s["text"]["lossy_lines"]) for s in systems] == [
        (n, 30_003, 0) for n in NAMES[:3]
    ]
    assert done.err.count("KOREAN_TOK_DATA") == 3 and "favours the MeCab systems" in done.out
    assert f"holds {systems[0]['text']['bytes_per_token']:.2f} bytes" in done.out
    assert (tmp_path / "out/comparison.html").exists() and TABLE.stat().st_size < 2_000_000


@pytest.fixture(scope="module")
def full_counts(data):
    return kt.count(data / "train", unit="phrase")


def test_the_main_job_on_the_real_corpus(data, full_counts, tmp_path):
    compared = kt.reproduce(full_counts, tmp_path, text=data / "dev", gold=["klue", "kaist"])
    ours, *_ = systems = compared.to_dict()["systems"]
    assert [system["name"] for system in systems] == NAMES
    assert ours["text"]["lossy_lines"] == 0 and ours["text"]["bytes_per_token"] >= 4.58
    assert ours["gold"]["klue"]["f1"] >= 0.826 and ours["gold"]["kaist"]["f1"] >= 0.842
    document = json.loads((tmp_path / "polyglot/tokenizer.json").read_bytes())
    assert len(document["model"]["merges"]) == 29_740
    assert document["added_tokens"] == kt.load("polyglot-ko").document["added_tokens"]


def test_the_scored_methods_keep_their_quality(data, full_counts):
    trained = [kt.train(full_counts, method) for method in ("aligned", "compact", "phrase")]
    systems = kt.compare(trained, data / "dev", ["klue", "kaist"]).to_dict()["systems"]
    limits = [(4.48, 21.0, 18.7), (5.05, 21.3, 18.5), (5.63, 22.5, 19.8)]
    for system, (least, *most) in zip(systems, limits, strict=True):
        assert system["text"]["lossy_lines"] == 0 and system["text"]["bytes_per_token"] >= least
        for found, limit in zip(system["gold"].values(), most, strict=True):
            assert found["wrong_cuts_per_100_words"] <= limit
    assert systems[0]["gold"]["klue"]["f1"] >= 0.86 and systems[0]["gold"]["kaist"]["f1"] >= 0.89


def test_held_out_lines_are_capped_and_never_trained_on(monkeypatch):
    monkeypatch.setattr(HoldOut, "CAP", 20)
    lines, forward, backward = varied_lines(3000) * 2, HoldOut(), HoldOut()
    trained = Counter(forward(lines))
    assert trained == Counter(backward(lines[::-1])) and forward.lines == backward.lines
    assert len(forward.lines) == 20 and not trained & forward.lines
    assert trained + forward.lines == Counter(lines)


def test_a_corpus_is_compared_on_lines_held_out_of_it(data, tmp_path):
    found = kt.reproduce(data / "dev", tmp_path, vocab_size=5000).to_dict()
    trained = kt.load(tmp_path / "polyglot").record["corpus"]["texts"]
    assert found["text"]["lines"] > 80 and found["text"]["lines"] + trained == 6577
