"""The method `fitted`, from its parts to the whole."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import any_text, learnt_texts

import korean_tok as kt
from korean_tok.training.flat_arrays import to_offsets
from korean_tok.training.learner.candidates import NO_PIECE, find_candidates
from korean_tok.training.learner.fitting import Fitter
from korean_tok.training.learner.lattice import Lattice, measure_savings
from korean_tok.training.learner.perceptron import make_reachable, train_perceptron
from korean_tok.training.methods.fitted import collect_words
from korean_tok.training.text_rows import TextRows
from korean_tok.vocabulary.reachability import find_tokens_not_produced

SENTENCE = "학교에서 공부를 할 수 있다."
FALLBACK_COST = 3


def list_candidates(weights, max_length=9, min_weight=0, required=()):
    """Return the candidates of some weighted words, and their texts. Each word counts once."""
    text = "".join(weights)
    candidates = find_candidates(
        np.array([ord(character) for character in text]),
        to_offsets([len(word) for word in weights]),
        np.array(list(weights.values()), float),
        np.ones(len(weights)),
        max_length=max_length,
        min_weight=min_weight,
        required_words=np.array(required, np.int64),
    )
    spans = zip(candidates.example, candidates.length, strict=True)
    return candidates, [text[start : start + length] for start, length in spans]


def make_lattice(weights, cut_costs):
    """Return the lattice of every substring of some weighted words, the trie, and its texts."""
    candidates, texts = list_candidates(weights)
    lattice = Lattice(
        offsets=to_offsets([len(word) for word in weights]),
        weights=np.array(list(weights.values()), float),
        cut_costs=np.array(cut_costs, np.float32),
        fallback_costs=np.full(len(cut_costs), FALLBACK_COST, np.float32),
        longest=candidates.longest,
        parent=candidates.parent,
        length=candidates.length,
    )
    return lattice, candidates, texts


def test_candidates_are_the_characters_and_the_common_substrings():
    candidates, texts = list_candidates({"학교에": 2, "학교": 3, "집에": 1}, min_weight=5)
    assert texts == ["학", "교", "에", "집", "학교"]
    assert candidates.weight.tolist() == [5, 5, 3, 1, 5]
    assert candidates.occurrences.tolist() == [2, 2, 2, 1, 2]
    assert candidates.parent.tolist() == [NO_PIECE] * 4 + [0]
    longest = [texts[piece] for piece in candidates.longest]
    assert longest == ["학교", "교", "에", "학교", "교", "집", "에"]


def test_a_required_word_is_a_candidate_whatever_its_length_and_weight():
    _, texts = list_candidates({"학교에": 9, "구름빵": 0}, max_length=2, min_weight=5, required=[1])
    assert [text for text in texts if len(text) > 1] == ["학교", "교에", "구름", "구름빵"]


def test_words_have_the_mean_cut_costs_of_their_analyses(make_rows):
    chunks = make_rows(
        ("학교에", "6/NNG 3/JKB ", 768),
        ("학교에", "9/NNG ", 256),
        ("김밥a", "3/NNG 3/NNG 1/SL ", 1),
        ("ab", "1/SL 1/SL ", 1),
    )
    words = collect_words(chunks, TextRows.from_texts(["집"], [0]), wrong_cost=4, missed_cost=2)
    assert "".join(map(chr, words.codes)) == "ab김밥a집학교에"
    assert words.required.tolist() == [2]
    # 김|밥 is weak: 0.4 × 4 − 0.6 × 2. 학교|에 is right three times in four: (3 × −2 + 4) / 4.
    # A cut beside a Latin letter, or at the end of a word, is free.
    assert words.cut_costs == pytest.approx([0, 0, 0.4, 0, 0, 0, 4, -0.5, 0])
    # A word with no Hangul weighs half, and 1024 ** 0.9 is 512.
    assert words.weights == pytest.approx([0.5, 1, 1e-6, 512])


def find_least_cost(word, cut_costs, piece_costs):
    """Try every way to cut a word."""
    totals = []
    for cut_count in range(len(word)):
        for cuts in combinations(range(1, len(word)), cut_count):
            total = 0
            for start, end in pairwise([0, *cuts, len(word)]):
                fallback = FALLBACK_COST if end - start == 1 else np.inf
                total += piece_costs.get(word[start:end], fallback) + cut_costs[end - 1]
            totals.append(total)
    return min(totals)


@given(st.permutations("abcdef"), st.integers(1, 6), st.randoms(use_true_random=False))
def test_a_piece_saves_the_difference_between_the_costs_without_it_and_with_it(
    letters, length, random
):
    word = "".join(letters[:length])
    cut_costs = [random.choice([0, 2, -0.5]) for _ in word]
    lattice, _, texts = make_lattice({word: 2}, cut_costs)
    costs = np.array([1 + random.random() / 9 for _ in texts])
    kept = np.array([random.random() < 0.5 for _ in texts])

    vocabulary = {texts[piece]: costs[piece] for piece in np.flatnonzero(kept)}
    expected = []
    for text, cost in zip(texts, costs, strict=True):
        others = {other: vocabulary[other] for other in vocabulary if other != text}
        cost_without = find_least_cost(word, cut_costs, others)
        cost_with = find_least_cost(word, cut_costs, others | {text: cost})
        expected.append(2 * (cost_without - cost_with))

    savings, _ = measure_savings(lattice, costs, kept)
    assert savings == pytest.approx(expected, abs=1e-6)
    losses, _ = measure_savings(lattice.restrict(kept), costs[kept], np.ones(kept.sum(), bool))
    assert losses == pytest.approx(np.array(expected)[kept], abs=1e-6)


def test_the_perceptron_moves_the_costs_until_the_cut_is_right():
    # 집에 is best left whole. 집에서 is 집 + 에서, and the cut 집에·서 is wrong, at a cost of 2.
    lattice, candidates, texts = make_lattice({"집에": 6.5, "집에서": 1}, [0, 0, 0, 2, 0])
    assert texts == ["집", "에", "서", "집에", "에서", "집에서"]
    forbidden = np.array([text == "집에서" for text in texts])
    fitter = Fitter(lattice, candidates, np.zeros(6, bool), np.full(5, 3), workers=1)
    kept, costs = fitter.fit(5, forbidden)

    # The oracle paths use 집에 6.5 times, and 집 and 에서 once. With 0.5 added to each piece, the
    # usage sums to 11, and a piece starts at 1 + 0.05 × ln(11 / usage):
    #
    #                    집       에       서       집에     에서
    #     usage          1.5      0.5      0.5      7        1.5
    #     first cost     1.0996   1.1546   1.1546   1.0226   1.0996
    #
    # So 집에·서 (2.1772) beats 집·에서 (2.1992). The regret is 2, and the step 0.16 × 2 = 0.32.
    # That one update, in the first few of 200,000 draws, mends the cut for good:
    #
    #     last cost      0.7796   1.1546   1.4746   1.3426   0.7796
    #     × 256          199.6    295.6    377.49   343.7    199.6
    assert kept.tolist() == [True] * 5 + [False]
    assert (costs * 256).tolist() == [200, 296, 377, 344, 200]


def test_the_perceptron_caps_the_regret_and_returns_the_mean_costs():
    # The cut in 학·교 is wrong, at a cost of 5. Its regret is 2 + 5 − 1 = 6, which is capped at 3,
    # so each step is 0.1 × 3. The costs after each of four draws are:
    #
    #     학 and 교   1.3   1.6   1.6   1.6     mean 1.525
    #     학교        2.7   2.4   2.4   2.4     mean 2.475
    true_lattice, _, texts = make_lattice({"학교": 1}, [5, 0])
    assert texts == ["학", "교", "학교"]
    stock_lattice = true_lattice._replace(cut_costs=np.zeros(2, np.float32))
    draws = np.zeros(4, np.int64)
    costs = train_perceptron(true_lattice, stock_lattice, np.array([1.0, 1.0, 3.0]), draws, 0.1)
    assert costs == pytest.approx([1.525, 1.525, 2.475])


def test_the_perceptron_charges_byte_fallback_and_leaves_its_cost_alone():
    # At a cost of 9, the piece 집 loses to its bytes, whose true cost is 3. The regret is 3 − 1.
    lattice, _, _ = make_lattice({"집": 1}, [0])
    costs = train_perceptron(lattice, lattice, np.array([9.0]), np.zeros(1, np.int64), 0.5)
    assert costs.tolist() == [8]


def test_a_piece_that_is_never_used_is_made_just_cheap_enough():
    lattice, candidates, texts = make_lattice({"학교에": 1}, [0, 0, 0])
    assert texts == ["학", "교", "에", "학교", "교에", "학교에"]
    costs = make_reachable(lattice, np.array([1, 1, 5, 1.5, 9, 9]), candidates.example, 0.25)
    # 에 must beat its bytes (3), 교에 must then beat 교·에 (3.75), and 학교에 학교·에 (4.25).
    assert costs.tolist() == [1, 1, 2.75, 1.5, 3.5, 4]


@pytest.fixture(scope="module")
def fitted(school_counts):
    return kt.train(school_counts, "fitted", 800, workers=1)


@given(text=any_text | st.text())
def test_it_is_lossless(fitted, text):
    assert fitted.decode(fitted.encode(text)) == text


def test_the_costs_decide_the_cuts(fitted, school_counts):
    assert fitted.tokenize(SENTENCE).tokens == ["학교에서", "␣공부를", "␣할", "␣수", "␣있다."]
    assert fitted.record["options"] == {"wrong_cost": 4.5, "missed_cost": 0}
    strict = kt.train(school_counts, "fitted", 800, missed_cost=2, pattern="gpt2")
    assert " ".join(strict.tokenize(SENTENCE).tokens) == "학교 에서 ␣공부 를 ␣할 ␣수 ␣있 다 ."


def test_it_is_the_same_whatever_the_workers_and_every_token_is_reachable(fitted, school_counts):
    assert kt.train(school_counts, "fitted", 800, workers=2).files() == fitted.files()
    assert find_tokens_not_produced(fitted) == []


def test_llm_options(numbered_counts):
    required = [" 토크나이저", "구름빵집" * 6, "Zebra"]
    tokenizer = kt.train(
        numbered_counts,
        "fitted",
        800,
        require=required,
        digits=2,
        max_token_length=9,
        min_count=3,
        pad_to_multiple=128,
        bos="<s>",
    )
    assert tokenizer.vocab_size == 896
    assert [len(tokenizer.encode(text)) for text in required] == [1, 1, 1]
    assert tokenizer.tokenize("2020").tokens == ["20", "20"]
    learnt = learnt_texts(tokenizer) - set(required)
    assert "뷁" not in learnt
    assert max(len(text.encode()) for text in learnt) == 9

    with pytest.raises(kt.InputError, match="do not fit"):
        kt.train(numbered_counts, "fitted", 264, require=required)
    with pytest.raises(kt.InputError, match="--wrong-cost does not apply to compact"):
        kt.train(numbered_counts, "compact", wrong_cost=1)


@pytest.mark.parametrize("runtime", ["tiktoken", "gguf"])
def test_exports_that_cannot_run_it_say_so(cli, fitted, runtime):
    fitted.save("t")
    refusal = cli("export", "t", "--format", runtime, "-o", "x", status=2).err
    assert "it is byte-level Unigram" in refusal
