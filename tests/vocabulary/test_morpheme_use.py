"""The verdict on whether morphemes shaped a vocabulary."""

import pytest

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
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


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_verdict_from_its_record(vocabulary_of, mecab_knowing, method):
    tokenizer = vocabulary_of([])
    tokenizer.record = {"method": method, "options": {}}
    verdict, evidence = judge_morpheme_use(tokenizer, mecab_knowing())
    assert evidence["reason"] == f"Its record says that the method {method} made it."
    assert evidence["noun_particle_share"] is evidence["dictionary_share"] is None
    if method == "mecab-vocab":
        assert verdict == "vocabulary"
    else:
        assert verdict == ("pretokenizer" if METHODS[method].needs.morphemes else "none")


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
