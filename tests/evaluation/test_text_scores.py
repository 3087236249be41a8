"""The figures that need only text."""

import math
from collections import Counter

import pytest
from support import SAMPLE, write

import korean_tok as kt


def test_every_figure_of_a_text_worked_by_hand(tiny_llama):
    # 안녕하세요 OK is 18 bytes, 2 words, 7 characters and 5 syllables, and has 9 different tokens:
    # ▁ 안 <0xEB> <0x85> <0x95> 하 세 요 ▁OK. Only 녕 falls back to bytes.
    data = kt.compare([tiny_llama], texts=["안녕하세요 OK"]).to_dict()
    (entry,) = data["systems"]
    assert data["text"] == {"lines": 1, "bytes": 18}
    assert entry["vocab_size"] == 265
    assert entry["text"] == pytest.approx(
        {
            "tokens": 9,
            "bytes_per_token": 18 / 9,
            "tokens_per_word": 9 / 2,
            "oov_rate": 1 / 7,
            "whole_oov_rate": 0,
            "failed_lines": 0,
            "broken_syllable_rate": 1 / 5,
            "lossy_lines": 0,
            "vocabulary_use": 9 / 265,
            "renyi_efficiency": math.log(9) / math.log(265),  # 9 tokens, used equally
        }
    )
    assert isinstance(entry["text"]["tokens"], int)


def test_a_fallback_need_not_break_a_syllable(tiny_llama, score):
    # x is one fallback byte and é is two. The tab falls back too, but whitespace is not counted.
    figures = score(tiny_llama, texts=["안x\té하"])["text"]
    assert (figures["oov_rate"], figures["broken_syllable_rate"]) == (2 / 4, 0)


def test_vocabulary_use_and_renyi_efficiency(small, score):
    uses = Counter(token_id for line in SAMPLE for token_id in small.encode(line))
    entropy = math.log(sum((count / uses.total()) ** 2.5 for count in uses.values())) / -1.5
    entry = score(small, texts=SAMPLE)
    assert entry["text"]["vocabulary_use"] == len(uses) / 900
    assert entry["text"]["renyi_efficiency"] == pytest.approx(entropy / math.log(900))
    for key, value in entry["text"].items():
        low, high = entry["intervals"]["text"][key]
        assert low <= value <= high


def test_files_add_up_and_losses_are_counted(tiny_llama, score, tmp_path):
    # A ▁ in the text decodes as a space.
    files = [write(tmp_path / "a.txt", "안▁하\n세요"), write(tmp_path / "b.txt", "하세요")]
    entry = score(tiny_llama, files)
    by_file = entry["by_file"].values()
    assert [figures["lossy_lines"] for figures in by_file] == [1, 0]
    assert [figures["tokens"] for figures in by_file] == [4 + 3, 4]
    assert (entry["text"]["tokens"], entry["text"]["lossy_lines"]) == (11, 1)


def test_a_function_has_no_vocabulary_and_may_drop_only_whitespace(score):
    entry = score(lambda text: text.replace("!", "").split(), texts=["가 나", "다 라!", "마 바"])
    assert (entry["vocab_size"], entry["text"]["lossy_lines"]) == (None, 1)
    for key in ("oov_rate", "broken_syllable_rate", "vocabulary_use", "renyi_efficiency"):
        assert entry["text"][key] is None


def test_many_small_files_share_batches_and_keep_their_own_figures(
    small, score, tmp_path, monkeypatch
):
    for number, line in enumerate(SAMPLE):
        write(tmp_path / f"{number}.txt", line)
    batches = []
    place_many = small.place_many

    def record_batch(texts):
        batches.append(texts)
        return place_many(texts)

    monkeypatch.setattr(small, "place_many", record_batch)
    entry = score(small, tmp_path)
    assert 0 < len(batches) < 10
    for number, line in enumerate(SAMPLE):
        assert entry["by_file"][f"{number}.txt"]["tokens"] == len(small.encode(line))
