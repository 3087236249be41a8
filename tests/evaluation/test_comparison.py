import math
from collections import Counter

import numpy as np
import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation import comparison
from korean_tok.evaluation.statistics import Estimate, estimate


def systems(*given, **options):
    return kt.compare(*given, **options).to_dict()["systems"]


def test_figures_worked_out_by_hand(tmp_path):
    gold = write(tmp_path / "g.txt", "학교+에서 공부+를 했+다\n")
    (found,) = systems(
        {"mine": lambda text: ["학", "교", "에서", " 공부를", " 했", "다"]}, gold=gold
    )
    assert dict(list(found["gold"]["g"].items())[:6]) == pytest.approx(
        {"tokens_per_word": 2, "precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3,
         "wrong_cuts_per_100_words": 100 / 3, "stem_consistency": None}
    )  # fmt: skip
    assert (found["name"], found["vocab_size"], found["text"]["oov_rate"]) == ("mine", None, None)
    assert found["wrong_cuts"]["g"] == [{"cut": "학|교에서", "count": 1}]
    assert found["missed_cuts"]["g"] == [{"cut": "공부|를", "count": 1}]


def test_byte_pieces_and_the_first_space(data, tmp_path):
    (found,) = systems(["koalpaca"], gold=write(tmp_path / "g.txt", "안녕+하+세요"))
    assert found["text"]["tokens"] == 8
    assert found["text"]["oov_rate"] == found["text"]["broken_syllable_rate"] == 1 / 5
    assert found["gold"]["g"]["precision"] == 2 / 6  # four junctions, and two cuts inside 녕


def test_stem_consistency(tmp_path):
    gold = write(tmp_path / "g.txt", "그 학교+에 학교+를 학교+가\n")
    cuts = {
        "same": ["그", " 학교", "에", " 학교", "를", " 학교", "가"],
        "one off": ["그", " 학교", "에", " 학교", "를", " 학교가"],
    }
    found = systems(
        {name: lambda text, pieces=pieces: pieces for name, pieces in cuts.items()}, gold=gold
    )
    assert [system["gold"]["g"]["stem_consistency"] for system in found] == [1, 0.5]


def test_vocabulary_use_and_renyi_efficiency(small):
    uses = Counter(index for line in SAMPLE for index in small.encode(line))
    entropy = math.log(sum((n / uses.total()) ** 2.5 for n in uses.values())) / -1.5
    (found,) = systems([small], texts=SAMPLE)
    assert found["text"]["vocabulary_use"] == len(uses) / 900
    assert found["text"]["renyi_efficiency"] == pytest.approx(entropy / math.log(900))
    for figure, value in found["text"].items():
        low, high = found["intervals"]["text"][figure]
        assert low <= value <= high


def test_intervals_have_the_textbook_width():
    values = np.random.default_rng(1).normal(size=2000)
    counts = np.stack([values, np.ones(2000)], axis=1)
    low, high = estimate(counts, lambda sums: {"mean": sums[:, 0] / sums[:, 1]})["mean"].interval()
    assert high - low == pytest.approx(2 * 1.96 / math.sqrt(2000), rel=0.1)


def test_a_system_differs_from_another_but_not_from_itself(small, counts):
    _, same, other = systems([small, small, kt.train(counts, "bpe", 1500)], texts=SAMPLE)
    assert {*same["p_values"]["text"].values(), *same["p_values"]["gold"]["mecab"].values()} - {
        None
    } == {1.0}
    assert other["p_values"]["gold"]["mecab"]["recall"] < 0.01


def test_with_no_gold_mecab_stands_in_and_that_is_said(small):
    compared = kt.compare([small, "mecab"], texts=SAMPLE)
    assert compared.to_dict()["systems"][1]["gold"]["mecab"]["f1"] == 1
    assert "favours the MeCab systems" in repr(compared) and "<table" in compared._repr_html_()


def test_kiwi(tmp_path):
    (found,) = systems(["kiwi"], gold=write(tmp_path / "g.txt", "학교+에서 공부+했+다"))
    assert found["gold"]["g"]["f1"] == 1


def test_the_signature_pins_text_and_gold(small, tmp_path):
    def signature(texts, gold):
        return kt.compare([small], texts=texts, gold=write(tmp_path / "g.txt", gold)).to_dict()[
            "signature"
        ]

    first = signature(SAMPLE, "가+나다")
    assert first == signature(SAMPLE[::-1], "가+나다")
    assert len({first, signature(SAMPLE[1:], "가+나다"), signature(SAMPLE, "가나+다")}) == 3


def test_files_add_up_and_losses_are_counted(data, tmp_path):
    files = [write(tmp_path / "a.txt", "가ೱ나\n바다"), write(tmp_path / "b.txt", "\n".join(SAMPLE))]
    (found,) = systems(["polyglot-ko"], files)
    assert [part["lossy_lines"] for part in found["by_file"].values()] == [1, 0]
    assert sum(part["tokens"] for part in found["by_file"].values()) == found["text"]["tokens"]


def test_the_published_figures_of_polyglot_ko(data):
    compared = kt.compare(["polyglot-ko"], data / "dev", ["klue", "kaist"]).to_dict()
    (found,) = compared["systems"]
    assert round(found["text"]["bytes_per_token"], 3) == 4.270
    assert [round(found["gold"][name]["f1"], 3) for name in ("klue", "kaist")] == [0.851, 0.864]
    assert round(compared["gold_sets"]["kaist"]["references"]["MeCab itself"]["f1"], 3) == 0.948


def test_the_p_value_is_two_sided():
    gaps = np.random.default_rng(0).normal(size=200_000)
    zero = Estimate(0, np.zeros(len(gaps)))
    for gap in (1.96, -1.96):
        assert Estimate(gap, gaps + gap).p_value(zero) == pytest.approx(0.05, abs=0.003)


def test_recall_by_kind(tmp_path):
    rows = [
        "학교에\t학교/NNG+에/JKB",
        "책을\t책/NNG+을/JKO",
        "물이\t물/NNG+이/JKS",
        "읽고\t읽/VV+고/EC",
    ]
    cut = ["학교", "에", " 책을", " 물이", " 읽", "고"]
    (found,) = systems([lambda text: cut], gold=write(tmp_path / "g.txt", "\n".join(rows)))
    kinds = {
        kind: value for kind, value in found["recall_by_kind"]["g"].items() if value is not None
    }
    assert kinds == {"noun + particle": 1 / 3, "stem + ending": 1}


def test_many_small_files_share_batches_and_keep_their_own_figures(small, tmp_path, monkeypatch):
    for number, line in enumerate(SAMPLE):
        write(tmp_path / f"{number}.txt", line)
    calls, place = [], small.place_many
    monkeypatch.setattr(small, "place_many", lambda texts: calls.append(1) or place(texts))
    (found,) = systems([small], tmp_path)
    assert len(calls) < 10
    for number, line in enumerate(SAMPLE):
        assert found["by_file"][f"{number}.txt"]["tokens"] == len(small.encode(line))


def test_mecab_stands_in_on_a_bounded_sample_whatever_the_order(monkeypatch):
    monkeypatch.setattr(comparison, "MECAB_GOLD_CHARACTERS", 400)
    monkeypatch.setattr(comparison, "_BATCH_CHARACTERS", 100)
    forward, backward = (kt.compare(["mecab"], texts=t).to_dict() for t in (SAMPLE, SAMPLE[::-1]))
    assert forward["signature"] == backward["signature"]
    assert 5 < forward["gold_sets"]["mecab"]["sentences"] < 20


def test_each_figure_has_its_own_denominator(data, tmp_path):
    gold, text = write(tmp_path / "g.txt", "안녕+하+세요 OK"), "안녕하세요 OK"
    found = kt.compare(["koalpaca"], gold=gold).to_dict()
    (system,) = found["systems"]
    assert found["text"] == {"lines": 1, "bytes": len(text.encode())}
    assert system["text"]["tokens_per_word"] == 9 / 2
    assert (system["text"]["oov_rate"], system["text"]["broken_syllable_rate"]) == (1 / 7, 1 / 5)
    assert system["gold"]["g"]["wrong_cuts_per_100_words"] == 100 * 4 / 2


def test_every_p_value_is_against_the_first(small, counts):
    other = kt.train(counts, "bpe", 1500)
    *_, last = systems([small, other, other], texts=SAMPLE)
    assert (
        last["p_values"]["text"]["tokens"] == last["p_values"]["by_file"]["texts"]["tokens"] < 0.01
    )


def test_the_size_of_a_batch_changes_no_figure(small, monkeypatch):
    whole = systems([small], texts=SAMPLE)
    monkeypatch.setattr(comparison, "_BATCH_CHARACTERS", 100)
    assert systems([small], texts=SAMPLE) == whole
