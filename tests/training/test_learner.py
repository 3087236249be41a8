"""The merge learner, against a plain version of it and against the stock trainer."""

import json
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import korean_tok as kt
from korean_tok.corpus.counts_file import IN_CONTEXT
from korean_tok.training.flat_arrays import to_offsets
from korean_tok.training.learner.merging import MergeLearner, Sequences
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.text_rows import TextRows

ALPHABET_SIZE = 3
MAX_MERGES = 30
GAINS = {
    "bpe": np.ones((3, 3, 3, 3)),
    "wordpiece": np.ones((3, 3, 3, 3)),
    "aligned": scored_bpe.ALIGNED.build_gain_table(),
    "compact": scored_bpe.COMPACT.build_gain_table(),
}
symbol_and_edge = st.tuples(st.integers(0, ALPHABET_SIZE - 1), st.integers(0, 2))
word_and_count = st.tuples(st.lists(symbol_and_edge, min_size=1, max_size=9), st.integers(1, 5))
corpora = st.lists(word_and_count, min_size=1, max_size=6)


class Token(NamedTuple):
    id: int
    edge_before: int
    edge_inside: int = scored_bpe.NONE


def score_pairs(words, gains, likelihood):
    scores = Counter()
    token_counts = Counter()
    for word, count in words:
        edges = [token.edge_before for token in word] + [scored_bpe.STRONG]
        for at in range(len(word) - 1):
            left, right = word[at : at + 2]
            inside = max(left.edge_inside, right.edge_inside)
            gain = gains[edges[at], inside, edges[at + 1], edges[at + 2]]
            scores[left.id, right.id] += count * Fraction(gain)
        for token in word:
            token_counts[token.id] += count
    if likelihood:
        for left, right in scores:
            scores[left, right] /= token_counts[left] * token_counts[right]
    return scores


def replace_pair(word, pair, new_id):
    at = 0
    while at < len(word) - 1:
        left, right = word[at : at + 2]
        if (left.id, right.id) == pair:
            inside = max(left.edge_inside, right.edge_before, right.edge_inside)
            word[at : at + 2] = [Token(new_id, left.edge_before, inside)]
        at += 1


def learn_plainly(corpus, gains, likelihood):
    """Count everything again for each merge."""
    words = []
    for symbols, count in corpus:
        word = [Token(symbol, edge) for symbol, edge in symbols]
        word[0] = word[0]._replace(edge_before=scored_bpe.STRONG)
        words.append((word, count))
    merges = []
    for new_id in range(ALPHABET_SIZE, ALPHABET_SIZE + MAX_MERGES):
        scores = score_pairs(words, gains, likelihood)
        if not scores:
            break
        best = min(scores, key=lambda pair: (-scores[pair], pair))
        merges.append(best)
        for word, _ in words:
            replace_pair(word, best, new_id)
    return merges


@settings(max_examples=400)
@given(corpora, st.sampled_from(list(GAINS)))
def test_the_learner_equals_a_plain_one(corpus, method):
    cells = np.array([cell for word, _ in corpus for cell in word], np.uint8)
    sequences = Sequences(
        symbols=cells[:, 0],
        offsets=to_offsets([len(word) for word, _ in corpus]),
        counts=np.array([count for _, count in corpus], float),
        edges=cells[:, 1].copy(),
        gains=GAINS[method],
    )
    likelihood = method == "wordpiece"
    learner = MergeLearner(sequences, ALPHABET_SIZE, MAX_MERGES, likelihood=likelihood)
    merges = []
    while len(merges) < MAX_MERGES and (pair := learner.merge_best()):
        merges.append((pair.left, pair.right))
    assert merges == learn_plainly(corpus, GAINS[method], likelihood)


@pytest.mark.extra  # tokenizers 1.x has no trainer
@pytest.mark.parametrize(
    ("fixture", "merge_count"),
    [("counts", 1000), pytest.param("dev_counts", 20_000, marks=pytest.mark.data)],
)
def test_the_merges_are_those_of_the_stock_trainer(request, fixture, merge_count):
    counts = request.getfixturevalue(fixture)
    table = counts.to_arrow()
    morphemes = TextRows.from_table(
        table.filter(np.asarray(table["kind"]) == IN_CONTEXT)
    ).count_morphemes()
    texts = np.repeat(np.array(morphemes.texts(), object), morphemes.counts.astype(int))

    byte_level = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    stock = tokenizers.Tokenizer(tokenizers.models.BPE())
    stock.pre_tokenizer = byte_level
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=256 + merge_count, initial_alphabet=byte_level.alphabet(), show_progress=False
    )
    stock.train_from_iterator(texts, trainer)

    ours = kt.train(counts, vocab_size=7 + 256 + merge_count)
    assert ours.merge_list() == json.loads(stock.to_str())["model"]["merges"]


def learn_byte_merges(counts, merge_count, **options):
    chunks = TextRows.from_texts(list(counts), list(counts.values()))
    return bpe.learn_merges(bpe.to_byte_sequences(chunks), bpe.BYTE_TOKENS, merge_count, **options)


def learn_tokens(counts, merge_count, **options):
    merges = learn_byte_merges(counts, merge_count, **options)
    return [(left + right).decode(errors="replace") for left, right in merges]


def test_counts_give_the_merges_of_their_text():
    counts = {"사과": 5, "사자": 3, "과자": 2}
    tokenizer = kt.train(texts=Counter(counts).elements(), method="bpe", vocab_size=272)
    merges = []
    for _, (left, right) in sorted(tokenizer.merges().items()):
        merges.append((tokenizer.tokens[left].surface, tokenizer.tokens[right].surface))
    assert merges == learn_byte_merges(counts, 9)


def test_counts_do_not_overflow():
    assert learn_tokens({"다": 2**32 + 3, "요": 7}, 2)[1] == "다"


def test_a_pair_must_reach_the_least_count_and_pass_the_rule():
    counts = {"ab": 3, "cd": 2, "ef": 1}
    assert learn_tokens(counts, 9, min_count=2) == ["ab", "cd"]
    assert learn_tokens(counts, 9, rule=lambda token: token != b"ab") == ["cd", "ef"]


def test_required_tokens_take_the_last_merges():
    counts = {"ab": 3, "cd": 2, "ef": 1, "abxy": 0}
    # abxy needs three merges at first, but the commonest pair turns out to be one of them.
    assert learn_tokens(counts, 4, required=[3]) == ["ab", "cd", "abx", "abxy"]
    assert learn_tokens(counts, 9, required=[3], min_count=3) == ["ab", "abx", "abxy"]
    with pytest.raises(kt.InputError, match="do not fit"):
        learn_tokens(counts, 2, required=[3])
