"""`compare --noise`."""

import re

import pytest
from hypothesis import given
from support import SAMPLE, any_text

import korean_tok as kt
from korean_tok.evaluation.noise import NoiseSettings, add_noise
from korean_tok.support import hangul

EVERY_WORD = NoiseSettings(rate=1, seed=0)


def test_each_kind_in_every_word():
    def add(kind):
        return "".join(add_noise("학교 가. 책  ab", kind, EVERY_WORD))

    assert add("spaces_left_out") == "학교가. 책  ab"
    assert add("spaces_added") == "학 교 가. 책  ab"
    assert add("nfd") == hangul.to_jamo("학교 가. 책  ab")


def test_a_typo_is_a_misspelling_or_the_next_key():
    typos = {add_noise("했", "typos", NoiseSettings(1, seed))[0] for seed in range(200)}
    assert typos == {"헸", "햇", "랬", "햤"}


@given(any_text)
def test_each_kind_changes_only_what_it_should(text):
    def add(kind):
        noisy = add_noise(text, kind, EVERY_WORD)
        assert len(noisy) == len(text)
        return "".join(noisy)

    for kind in ("spaces_left_out", "spaces_added"):
        assert add(kind).replace(" ", "") == text.replace(" ", "")
    assert re.sub("[가-힣]", "가", add("typos")) == re.sub("[가-힣]", "가", text)
    assert add("nfd") == hangul.to_jamo(text)


def test_the_rate_is_the_share_of_words_changed():
    noisy = add_noise("학교 " * 2000, "spaces_added", NoiseSettings(0.2, 0))
    assert noisy.count(" 교") / 2000 == pytest.approx(0.2, abs=0.03)


def test_the_figures_worked_by_hand(score, write_gold):
    gold = write_gold("학교+에 간다\n")

    def cut_off_particle(text):
        return text.replace("에", " 에").split()

    entry = score(cut_off_particle, gold=gold, noise=True, noise_rate=1)
    # 학교 에 간다 becomes 학교 에간다: one of its two boundaries is now missed.
    assert entry["noise"]["text"]["spaces_left_out"]["extra_tokens"] == pytest.approx(-1 / 3)
    figures = entry["noise"]["gold"]["gold"]["spaces_left_out"]
    assert figures == pytest.approx({"noisy_f1": 2 / 3, "f1_fall": 1 / 3})


def test_a_cut_at_an_added_space_is_not_wrong(score, write_gold):
    entry = score("mecab", gold=write_gold("학교 책+을.\n집+1"), noise=True, noise_rate=1)
    assert entry["gold"]["gold"]["f1"] == 1
    # Both junctions now have a space, so nothing is left to score.
    assert entry["noise"]["gold"]["gold"]["spaces_added"]["noisy_f1"] is None
    assert entry["noise"]["gold"]["gold"]["nfd"]["noisy_f1"] == 0  # it is not composed for MeCab


def test_a_word_is_recut_only_by_a_system_that_looks_at_its_neighbours(score):
    def by_length(text):
        return list(text) if len(text) > 8 else text.split()

    def count_recut(system):
        entry = score(system, texts=["학교 ab c."], noise=True, noise_rate=1)
        return entry["noise"]["text"]["spaces_added"]["recut_words"]

    assert (count_recut(str.split), count_recut(by_length)) == (0, 1)


def test_nfd_hurts_only_a_tokenizer_that_does_not_compose_it(small, counts, write_gold):
    systems = {"plain": small, "nfc": kt.train(counts, vocab_size=900, nfc=True)}
    gold = write_gold("아버지+가 방+에\n학교+에서 책+을")
    plain, nfc = kt.compare(systems, gold=gold, texts=SAMPLE, noise=True).to_dict()["systems"]
    assert plain["noise"]["text"]["nfd"]["extra_tokens"] > 2
    assert plain["noise"]["gold"]["gold"]["nfd"]["f1_fall"] > 0.3
    assert nfc["noise"]["text"]["nfd"]["extra_tokens"] == 0
    assert nfc["noise"]["gold"]["gold"]["nfd"]["f1_fall"] == 0


def test_noise_is_seeded_and_signed_and_changes_no_other_figure(small):
    def compare(texts=SAMPLE, **options):
        return kt.compare(small, texts=texts, **options).to_dict()

    clean, noisy, reseeded = compare(), compare(noise=True), compare(noise=True, noise_seed=1)
    assert noisy["signature"] == clean["signature"] + "|noise:v1-rate0.2-seed0"
    assert reseeded["signature"].endswith("seed1")
    figures = noisy["systems"][0]["noise"]
    assert figures == compare(SAMPLE[::-1], noise=True)["systems"][0]["noise"]
    assert figures != reseeded["systems"][0]["noise"]
    assert noisy["systems"][0]["text"] == clean["systems"][0]["text"]


def test_options_that_would_do_nothing_are_refused(small):
    with pytest.raises(kt.InputError, match="are for --noise"):
        kt.compare(small, noise_seed=0)
    with pytest.raises(kt.InputError, match="blank"):
        kt.compare(small, texts=[" "], noise=True)
