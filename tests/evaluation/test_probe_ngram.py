"""The Kneser-Ney model, against a case worked by hand and a plain version of its formula."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from korean_tok.evaluation.probes import ngram

END_ID = 0


def predict(train_ids, context, vocab_size):
    """Return the probability of each token after four tokens of context."""
    train = ngram.make_ngrams(np.array(train_ids), END_ID)
    queries = np.array([[*context, token] for token in range(vocab_size)])
    probabilities, _ = ngram.compute_probabilities(train, queries, vocab_size)
    return probabilities


@given(
    train_ids=st.lists(st.integers(0, 3), min_size=1, max_size=120),
    any_context=st.lists(st.integers(0, 4), min_size=4, max_size=4),
)
def test_probabilities_sum_to_one(train_ids, any_context):
    seen_context = ([END_ID] * 4 + train_ids)[-5:-1]
    for context in (any_context, seen_context):
        probabilities = predict(train_ids, context, 5)
        assert probabilities.sum() == pytest.approx(1)
        assert (probabilities > 0).all()


def test_a_case_worked_by_hand():
    # The text is too small to estimate discounts, so each is 1/2, or 1 for a count of 2.
    # Token 1 follows two different tokens, and 0 and 2 one each. Of those 4 counts, 2 are
    # discounted, and go to the 3 tokens alike.
    train_ids = [1, 2, 1, 0]
    unigram = np.array([0.5, 1, 0.5]) / 4 + 2 / 4 / 3
    bigram = np.array([0.5, 0, 0.5]) / 2 + unigram / 2  # after 1 came 2 and 0
    trigram = np.array([0.5, 0, 0]) + bigram / 2  # after 2 1 came 0
    assert predict(train_ids, [1, 1, 1, 1], 3) == pytest.approx(bigram)
    assert predict(train_ids, [2, 2, 2, 1], 3) == pytest.approx(trigram)
    assert trigram[0] == pytest.approx(67 / 96)


def count_plainly(train_ids):
    """Return the counts of each order: plain ones at the top, and continuation counts below."""
    padded = [END_ID] * 4 + train_ids
    counts = {5: Counter(tuple(padded[start : start + 5]) for start in range(len(train_ids)))}
    for order in (4, 3, 2, 1):
        counts[order] = Counter(gram[1:] for gram in counts[order + 1])
    return counts


def predict_plainly(counts, query, vocab_size):
    probability = 1 / vocab_size
    for order in range(1, 6):
        n = Counter(counts[order].values())
        y = n[1] / (n[1] + 2 * n[2])
        discounts = [0] + [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
        gram = tuple(query[-order:])
        in_context = [count for other, count in counts[order].items() if other[:-1] == gram[:-1]]
        if in_context:
            mass = sum(discounts[min(count, 3)] for count in in_context)
            count = counts[order][gram]
            probability = (count - discounts[min(count, 3)] + mass * probability) / sum(in_context)
    return probability


def test_it_follows_the_formula_however_the_text_is_grouped(monkeypatch):
    monkeypatch.setattr(ngram, "_GROUP_SIZE", 700)
    ids = np.random.default_rng(0).zipf(1.5, 6040) % 900
    train = ngram.make_ngrams(ids[:6000], END_ID)
    queries = ngram.make_ngrams(ids[6000:], END_ID)
    probabilities, ngram_count = ngram.compute_probabilities(train, queries, 900)

    counts = count_plainly(ids[:6000].tolist())
    expected = [predict_plainly(counts, query, 900) for query in queries.tolist()]
    assert probabilities == pytest.approx(expected)
    assert ngram_count == sum(len(order_counts) for order_counts in counts.values())
