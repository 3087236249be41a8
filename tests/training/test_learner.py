import json
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import korean_tok as kt
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.learner.merging import Learner, Sequences
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.pieces import Pieces, to_offsets

FIRST = 3
pieces = st.lists(
    st.tuples(
        st.lists(st.tuples(st.integers(0, FIRST - 1), st.integers(0, 2)), min_size=1, max_size=9),
        st.integers(1, 5),
    ),
    min_size=1,
    max_size=6,
)


def naive(rows, steps, gains, likelihood):
    """Count everything again at each step. A token is (id, edge before, strongest edge inside)."""
    outer = scored_bpe.STRONG
    words = [([(s, outer if i == 0 else e, 0) for i, (s, e) in enumerate(w)], n) for w, n in rows]
    merges = []
    for new in range(FIRST, FIRST + steps):
        scores, alone = Counter(), Counter()
        for word, count in words:
            afters = [token[1] for token in word[2:]] + [outer]
            for (a, b), after in zip(pairwise(word), afters, strict=False):
                scores[a[0], b[0]] += count * Fraction(gains[a[1], max(a[2], b[2]), b[1], after])
            for token in word:
                alone[token[0]] += count
        if not scores:
            break
        if likelihood:
            scores = {(a, b): score / (alone[a] * alone[b]) for (a, b), score in scores.items()}
        merges.append(min(scores, key=lambda pair: (-scores[pair], pair)))
        for word, _ in words:
            at = 0
            while at < len(word) - 1:
                a, b = word[at : at + 2]
                if (a[0], b[0]) == merges[-1]:
                    word[at : at + 2] = [(new, a[1], max(a[2], b[1], b[2]))]
                at += 1
    return merges


@settings(max_examples=400)
@given(pieces, st.sampled_from(["bpe", "wordpiece", "aligned", "compact"]))
def test_the_learner_equals_a_naive_one(rows, rule):
    scoring = {"aligned": scored_bpe.ALIGNED, "compact": scored_bpe.COMPACT}.get(rule)
    gains = scoring.gains() if scoring else np.ones((3,) * 4)
    cells = np.array([cell for word, _ in rows for cell in word], np.uint8)
    offsets, counts = to_offsets([len(w) for w, _ in rows]), np.array([n for _, n in rows], float)
    sequences = Sequences(cells[:, 0], offsets, counts, None, cells[:, 1].copy(), gains)
    learner = Learner(sequences, FIRST, 30, likelihood=rule == "wordpiece")
    found = [chosen[:2] for _ in range(30) if (chosen := learner.step())]
    assert found == naive(rows, 30, gains, rule == "wordpiece")


def test_the_merges_are_those_of_the_stock_trainer(dev_counts):
    if not hasattr(tokenizers, "trainers"):
        pytest.skip("tokenizers 1.x has no trainer")
    table = dev_counts.to_arrow()
    units = Pieces.from_rows(table.filter(np.asarray(table["kind"]) == 0)).morphemes()
    stock = tokenizers.Tokenizer(tokenizers.models.BPE())
    stock.pre_tokenizer = level = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=20_256, initial_alphabet=level.alphabet(), show_progress=False
    )
    stock.train_from_iterator(
        np.repeat(np.array(units.texts(), object), units.counts.astype(int)), trainer
    )
    ours = kt.train(dev_counts, vocab_size=20_263)
    assert ours.merge_list() == json.loads(stock.to_str())["model"]["merges"]


def merges_of(counts, number):
    pieces = Pieces.from_texts(list(counts), list(counts.values()))
    return bpe.learn(bpe.plain_sequences(pieces), bpe.BYTES, number)


def test_counts_give_the_merges_of_their_text():
    counts = {"사과": 5, "사자": 3, "과자": 2}
    written = kt.train(texts=Counter(counts).elements(), method="bpe", vocab_size=272)
    made = [
        tuple(written.tokens[i].surface for i in pair)
        for _, pair in sorted(written.merges().items())
    ]
    assert made == merges_of(counts, 9)


def test_counts_do_not_overflow():
    assert b"".join(merges_of({"다": 4_294_967_299, "요": 7}, 2)[1]).decode() == "다"


@pytest.mark.parametrize("name", ["gpt2", "llama3", "qwen2", r"[가나]+|\d"])
@given(st.lists(st.text("가나힣a'st1.! \n\t😀ㅋ", min_size=1, max_size=12), min_size=1, max_size=4))
def test_chunks_are_those_of_the_stock_pre_tokenizer(name, texts):
    pattern = splitting.pattern_for(name, None)
    split = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")
    found = splitting.pre_tokenize(Pieces.from_texts(texts, [1] * len(texts)), pattern).texts()
    assert found == [chunk for text in texts for chunk, _ in split.pre_tokenize_str(text)]


def test_pattern_options():
    assert splitting.pattern_for("gpt2", None) == GPT2
    assert splitting.pattern_for("llama3", 1) == splitting.pattern_for("qwen2", None)
    with pytest.raises(kt.InputError, match="gpt2, llama3, qwen2"):
        splitting.pattern_for("gpt-4", None)
