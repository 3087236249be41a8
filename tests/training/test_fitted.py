from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, any_text, learnt_texts, varied_lines

import korean_tok as kt
from korean_tok.training.learner import lattice
from korean_tok.training.learner.candidates import substrings
from korean_tok.vocabulary.reach import unreachable

SENTENCE = "학교에서 공부를 할 수 있다."


def cheapest(word, cuts, pieces):
    """By trying every way. A character that is no piece costs 3."""
    ways = (
        (0, *inner, len(word))
        for n in range(len(word))
        for inner in combinations(range(1, len(word)), n)
    )
    return min(
        sum(
            pieces.get(word[a:b], 3 if b - a == 1 else np.inf) + cuts[b - 1]
            for a, b in pairwise(way)
        )
        for way in ways
    )


@given(st.permutations("abcdef"), st.integers(1, 6), st.randoms(use_true_random=False))
def test_a_pieces_worth_is_what_the_word_costs_without_it(letters, length, chance):
    word, weights = "".join(letters[:length]), np.array([2.0])
    codes, offsets = np.array(list(map(ord, word))), np.array([0, length])
    found = substrings(codes, offsets, weights, weights, most=6, least=0, pinned=offsets[:0])
    texts = [word[at : at + size] for at, size in zip(found.example, found.length, strict=True)]
    cuts = np.array([chance.choice([0, 2, -0.5]) for _ in word], np.float32)
    prices = np.array([1 + chance.random() / 9 for _ in texts])
    kept = np.array([chance.random() < 0.5 for _ in texts])
    spelt = np.full(length, 3, np.float32)
    ways = lattice.Lattice(offsets, weights, cuts, spelt, found.longest, found.parent, found.length)
    pieces = {text: price for text, price, keep in zip(texts, prices, kept, strict=True) if keep}
    expected = [
        2
        * abs(
            cheapest(word, cuts, pieces | {text: price})
            - cheapest(word, cuts, {t: p for t, p in pieces.items() if t != text})
        )
        for text, price in zip(texts, prices, strict=True)
    ]
    assert lattice.worth(ways, prices, kept)[0] == pytest.approx(expected, abs=1e-6)
    alone = lattice.worth(ways.only(kept), prices[kept], kept[kept])[0]
    assert alone == pytest.approx(np.array(expected)[kept], abs=1e-6)


@pytest.fixture(scope="module")
def fitted(counts):
    return kt.train(counts, "fitted", 900)


@given(text=any_text | st.text())
def test_it_is_lossless(fitted, text):
    assert fitted.decode(fitted.encode(text)) == text


def test_the_costs_decide_the_cuts():
    def cut(**costs):
        lines = [SENTENCE] * 30 + SAMPLE
        return (
            kt.train(texts=lines, method="fitted", vocab_size=800, **costs)
            .tokenize(SENTENCE)
            .tokens
        )

    assert cut() == ["학교에서", "␣공부를", "␣할", "␣수", "␣있다."]
    assert cut(missed_cost=2, pattern="gpt2") == [
        "학교",
        "에서",
        "␣공부",
        "를",
        "␣할",
        "␣수",
        "␣있",
        "다",
        ".",
    ]


def test_it_is_the_same_whatever_the_workers_and_every_token_is_reachable(dev_counts):
    one, two = (kt.train(dev_counts, "fitted", 4000, workers=n) for n in (1, 2))
    assert one.files() == two.files() and unreachable(one) == []


def test_llm_options():
    required = [" 토크나이저", "구름빵집" * 6, "Zebra"]
    options = {
        "digits": 2,
        "max_token_length": 9,
        "min_count": 3,
        "pad_to_multiple": 128,
        "bos": "<s>",
    }
    lines = [*varied_lines(2000), "뷁뷁", *["2020"] * 9999]
    tokenizer = kt.train(texts=lines, method="fitted", vocab_size=800, require=required, **options)
    assert tokenizer.vocab_size == 896 and all(len(tokenizer.encode(t)) == 1 for t in required)
    learnt = learnt_texts(tokenizer) - set(required)
    assert tokenizer.tokenize("2020").tokens == ["20", "20"] and "뷁" not in learnt
    assert max(len(text.encode()) for text in learnt) == 9
    with pytest.raises(kt.InputError, match="do not fit"):
        kt.train(texts=lines, method="fitted", vocab_size=264, require=required)
    with pytest.raises(kt.InputError, match="--wrong-cost does not apply to compact"):
        kt.train(texts=lines, method="compact", wrong_cost=1)


@pytest.mark.parametrize("runtime", ["tiktoken", "gguf"])
def test_exports_that_cannot_run_it_say_so(cli, fitted, runtime):
    fitted.save("t")
    assert (
        "it is byte-level Unigram"
        in cli("export", "t", "--format", runtime, "-o", "x", status=2).err
    )
