"""The verdict on whether morphemes shaped a vocabulary."""

import pytest

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.support import hangul
from korean_tok.training.methods.catalogue import METHODS
from korean_tok.vocabulary.morpheme_use import judge_morpheme_use


def judge_without_record(tokenizer):
    tokenizer.record = {}
    verdict, _ = judge_morpheme_use(tokenizer, Mecab())
    return verdict


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        (["가", "word"], "none"),
        (["학교"] * 99, "unknown"),
        (["학교"] * 100, "vocabulary"),
        (["학교"] * 199 + ["바다"], "vocabulary"),  # 99.5% are in the dictionary
        (["학교"] * 198 + ["바다"], "pretokenizer"),
        (["학교"] * 200 + ["ing"], "vocabulary"),  # 0.5% as many fragments
        (["학교"] * 199 + ["ing"], "pretokenizer"),
        (["학교"] * 99 + ["학교에서"], "pretokenizer"),
        (["학교"] * 98 + ["학교에서"] * 2, "unknown"),
        (["학교"] * 96 + ["학교에서"] * 4, "unknown"),
        (["학교"] * 95 + ["학교에서"] * 5, "none"),
    ],
)
def test_the_verdict_from_tokens(vocabulary_of, mecab_knowing, tokens, expected):
    verdict, _ = judge_morpheme_use(vocabulary_of(tokens), mecab_knowing(["학교"]))
    assert verdict == expected


def test_the_evidence(vocabulary_of, mecab_knowing):
    long_tokens = ["학교", "학교에서", " 학교에서", "먹었다", "에서는"]
    fragments = [" ing", b"\xeb\xb0"]
    others = ["가", "학교.", "a", "12", "TV", b"\xeb"]
    tokenizer = vocabulary_of(long_tokens + fragments + others)
    _, evidence = judge_morpheme_use(tokenizer, mecab_knowing(["학교", "TV"]))
    assert evidence == {
        "reason": "Only 5 tokens have two or more syllables: too few to tell.",
        "multi_syllable_tokens": 5,
        "noun_particle_share": pytest.approx(2 / 5),
        "dictionary_share": pytest.approx(1 / 5),
        "learnt_fragments": 2,
        "noun_particle_examples": ["학교에서"],
        "not_in_dictionary_examples": ["학교에서", "먹었다", "에서는"],
    }


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        *[
            (name, "pretokenizer")
            for name in ("polyglot", "aligned", "compact", "phrase", "fitted")
        ],
        ("mecab-vocab", "vocabulary"),
        *[(name, "none") for name in ("bpe", "jamo-bpe", "wordpiece", "unigram")],
        *[(name, "none") for name in ("sentencepiece-bpe", "jamo", "syllable", "word")],
    ],
)
def test_a_record_from_an_earlier_release_gives_a_verdict(
    vocabulary_of, mecab_knowing, method, expected
):
    tokenizer = vocabulary_of([])
    tokenizer.record = {"method": method, "options": {}}
    verdict, evidence = judge_morpheme_use(tokenizer, mecab_knowing())
    assert evidence["reason"] == f"Its record says that the method {method} made it."
    assert evidence["noun_particle_share"] is evidence["dictionary_share"] is None
    assert verdict == METHODS[method].morpheme_use == expected


def test_a_new_method_needs_no_entry_here(counts, mecab_knowing):
    tokenizer = kt.train(counts, "compact", 300)
    tokenizer.record["method"] = "newer"
    verdict, evidence = judge_morpheme_use(tokenizer, mecab_knowing())
    assert verdict == "pretokenizer"
    assert "the method newer made it" in evidence["reason"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"boundaries": "none"}, "none"),
        ({"boundaries": "particle,random"}, "none"),
        ({"boundaries": "none", "method": "bpe", "morphemes": True}, "none"),
        ({"boundaries": "particle"}, "pretokenizer"),
    ],
)
def test_the_verdict_heeds_the_boundaries(counts, mecab_knowing, tmp_path, options, expected):
    trained = kt.train(counts, vocab_size=300, **options)
    trained.save(tmp_path / "t")
    for tokenizer in (trained, kt.load(tmp_path / "t")):
        assert judge_morpheme_use(tokenizer, mecab_knowing())[0] == expected


def test_tokens_of_jamo_are_composed_before_they_are_judged(vocabulary_of, mecab_knowing):
    tokens = [hangul.decompose(text) for text in ["학교"] * 95 + ["학교에서"] * 5]
    verdict, evidence = judge_morpheme_use(vocabulary_of(tokens), mecab_knowing(["학교"]))
    assert (verdict, evidence["multi_syllable_tokens"]) == ("none", 100)
    assert evidence["noun_particle_examples"] == ["학교에서"]


def test_a_classic_algorithm_inside_morphemes(vocabulary_of, mecab_knowing):
    tokenizer = vocabulary_of([])
    tokenizer.record = {"method": "bpe", "options": {"morphemes": True}}
    assert judge_morpheme_use(tokenizer, mecab_knowing())[0] == "pretokenizer"


def test_verdicts_on_other_released_tokenizers(data, hub):
    assert judge_without_record(kt.load(data / "tokenizers/kortok-mecab-sp-32k")) == "pretokenizer"
    assert judge_without_record(hub("FacebookAI/xlm-roberta-base")) == "none"
    assert judge_without_record(hub("google-bert/bert-base-multilingual-cased")) == "none"


@pytest.mark.parametrize(
    ("method", "expected"),
    [("polyglot", "pretokenizer"), ("mecab-vocab", "vocabulary"), ("bpe", "none")],
)
def test_verdicts_on_our_own(dev_counts, method, expected):
    assert judge_without_record(kt.train(dev_counts, method, 8000)) == expected
