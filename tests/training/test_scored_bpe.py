"""Boundary-scored BPE: `aligned`, `compact` and `phrase`."""

from types import SimpleNamespace

import pytest
from support import SAMPLE, learnt_texts

import korean_tok as kt
from korean_tok.training import splitting
from korean_tok.training.methods import scored_bpe
from korean_tok.training.methods.scored_bpe import NONE, STRONG, WEAK
from korean_tok.training.text_rows import TextRows

SENTENCE = "학교에서 공부를 할 수 있다."


@pytest.mark.parametrize(
    ("before", "inside", "joint", "after", "gain"),
    [
        (STRONG, NONE, NONE, STRONG, 1.25),  # exactly one morpheme
        (STRONG, NONE, NONE, NONE, 1),  # inside one morpheme
        (WEAK, NONE, NONE, STRONG, 1),  # one morpheme, which may be only part of a word
        (STRONG, NONE, WEAK, STRONG, 1),  # across a weak boundary
        (NONE, NONE, WEAK, STRONG, 0.5),
        (STRONG, STRONG, NONE, WEAK, 1),  # within a morpheme that the token already reaches into
        (STRONG, STRONG, NONE, NONE, 0.5),
        (STRONG, NONE, STRONG, STRONG, 0.125),  # whole morphemes: α
        (STRONG, STRONG, WEAK, STRONG, 0.125),
        (NONE, NONE, STRONG, STRONG, -1.5),  # part of a morpheme and another: −λ
        (STRONG, NONE, STRONG, NONE, -1.5),
    ],
)
def test_the_gain_of_each_kind_of_token(before, inside, joint, after, gain):
    assert scored_bpe.COMPACT.build_gain_table()[before, inside, joint, after] == gain


@pytest.mark.parametrize(
    ("word", "analysis", "edge"),
    [
        ("가나다라", "6/NNG 6/NNG ", STRONG),
        ("가나다라", "6/NNP 6/NNG ", WEAK),
        ("가나다라", "6/NNG 6/NNP ", WEAK),
        ("가나다라", "6/NNG 3/NNG 3/JX ", WEAK),
        ("가나다라", "6/NNG 3/JX 3/JX ", STRONG),
        ("가나다라", "6/MAG 3/NNG 3/JX ", WEAK),
        ("가나다라", "6/MAG 6/NNP ", STRONG),
        ("가나다라", "6/VV 3/NNG 3/JX ", STRONG),
        (" 가다라", "3/NNG 6/NNG ", WEAK),  # the space does not make 가 long
        ("가나 다라", "6/NNP 6/NNP ", STRONG),
        ("abcdef12", "6/SL 2/SN ", NONE),
    ],
)
def test_a_boundary_beside_a_name_or_a_short_noun_is_weak(make_rows, word, analysis, edge):
    edges = scored_bpe.to_scored_sequences(make_rows((word, analysis, 1)), scored_bpe.ALIGNED).edges
    boundary = int(analysis[0]) + len(word) - len(word.lstrip())
    assert edges[boundary - 3] == NONE
    assert edges[boundary] == edge


def test_a_common_chunk_and_one_with_no_hangul_weigh_less(make_rows):
    chunks = make_rows(("길이", "6/NNG ", 768), ("길이", "3/NNG 3/JKS ", 256), ("a", "1/SL ", 1))
    # 길이 occurs 1024 times in all, and 1024 ** 0.9 is half of that.
    assert scored_bpe.to_scored_sequences(chunks, scored_bpe.COMPACT).weights.tolist() == [
        384,
        128,
        0.5,
    ]


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("학교".encode(), True),
        ("학".encode()[:2], True),
        ("학".encode()[1:], False),
        ("학교".encode()[:4], False),
    ],
)
def test_a_token_is_whole_characters_or_the_start_of_one(token, expected):
    assert scored_bpe.respects_characters(token) == expected


def test_the_words_of_sampled_phrases_are_not_counted_twice():
    data = SimpleNamespace(
        words=TextRows.from_texts([" 수", " 있다", " 집"], [100, 80, 7]),
        passages=TextRows.from_texts([" 수 있다", " 집"], [60, 5]),
    )
    pattern = splitting.resolve_pattern("gpt2", None, splitting.MORE_WORDS)
    chunks = scored_bpe.collect_phrase_chunks(data, pattern)
    assert chunks.texts() == [" 수", " 있다", " 집", " 수 있다"]
    assert chunks.counts.tolist() == [40, 20, 7, 60]


def test_the_scored_methods_differ_as_promised(school_counts):
    def cut(method, **options):
        return kt.train(school_counts, method, 700, **options).tokenize(SENTENCE).tokens

    morphemes = ["학교", "에서", "␣공부", "를", "␣할", "␣수", "␣있", "다", "."]
    assert cut("aligned") == morphemes
    assert cut("compact") == ["학교에서", "␣공부를", "␣할", "␣수", "␣있다", "."]
    assert len(cut("phrase")) < 5
    assert cut("compact", alpha=-1, lambda_=1) == morphemes


def test_the_record_has_the_scores_that_were_used(counts):
    record = kt.train(counts, "compact", 300, lambda_=2).record
    assert record["options"] == {"alpha": 0.125, "lambda": 2}


def test_a_phrase_is_bounded_in_words():
    boilerplate = ["이 글은 운영 원칙에 따라 숨김 처리되었습니다"] * 50
    counts = kt.count(texts=SAMPLE + boilerplate, unit="phrase")

    def count_most_words(**options):
        tokenizer = kt.train(counts, "phrase", 700, **options)
        return max(len(text.split()) for text in learnt_texts(tokenizer))

    assert count_most_words() == 7
    assert count_most_words(max_token_words=2) == 2
