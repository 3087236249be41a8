"""An interpolated modified Kneser-Ney 5-gram (Chen and Goodman, 1998).

The probability of a token after a context is

    (count(context, token) - discount + discounted_mass * lower_order) / count(context)

where `discounted_mass` is the sum of the discounts of all tokens seen after the context, and
`lower_order` is the token's probability after a context that is one token shorter. Below the
highest order, an n-gram's count is its continuation count: the number of different tokens that
come before it.

No model is stored. The test n-grams, or *queries*, are known beforehand, so only the counts that
they need are kept. And from bigrams up, all the counts that one query needs come from n-grams that
have the same token before last. So the training text is counted a few of those tokens at a time,
which bounds the memory.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from korean_tok.evaluation.probes.score import Curve, Score
from korean_tok.modeling.streams import Stream
from korean_tok.support.arrays import BoolArray, FloatArray, IntArray

ORDER = 5
_GROUP_SIZE = 1_000_000  # about how many training n-grams are counted at once
# For counts of 1, of 2, and of 3 or more, where the text is too small to estimate the discounts.
_FALLBACK_DISCOUNTS = np.array([0.5, 1, 1.5])
_COUNT_CAP = 5  # estimating the discounts tells apart only the counts below this


def _sum_ranges(values: IntArray | BoolArray, starts: IntArray, stops: IntArray) -> IntArray:
    """Return the sum of `values[start:stop]` for each start and stop."""
    running_sums = np.concatenate([[0], np.cumsum(values)])
    sums: IntArray = running_sums[stops] - running_sums[starts]
    return sums


class _OrderCounts:
    """What the formula needs of one order, such as the trigrams, for each query."""

    def __init__(self, query_count: int) -> None:
        self._ngram_counts = np.zeros(query_count, np.int32)
        self._context_counts = np.zeros(query_count, np.int32)
        # How many different tokens follow the query's context once, twice, and more often.
        self._followers = np.zeros((3, query_count), np.int32)
        # Over the whole training text: how many n-grams have each count.
        self._counts_of_counts = np.zeros(_COUNT_CAP + 1, np.int64)

    @property
    def distinct_ngrams(self) -> int:
        return int(self._counts_of_counts.sum())

    def add(
        self,
        ngram_keys: IntArray,
        counts: IntArray,
        query_numbers: IntArray,
        query_keys: IntArray,
        vocab_size: int,
    ) -> None:
        """Add the counts of some training n-grams to the queries that they bear on.

        An n-gram's key is its context's number times `vocab_size`, plus its last token.
        `ngram_keys` is sorted and distinct, so the n-grams of one context lie side by side.
        """
        capped_counts = np.minimum(counts, _COUNT_CAP)
        self._counts_of_counts += np.bincount(capped_counts, minlength=_COUNT_CAP + 1)

        # One more entry, which matches no key, serves a query that sorts after every n-gram.
        positions = np.searchsorted(ngram_keys, query_keys)
        is_seen = np.append(ngram_keys, -1)[positions] == query_keys
        self._ngram_counts[query_numbers] += np.where(is_seen, np.append(counts, 0)[positions], 0)

        context_keys = query_keys - query_keys % vocab_size
        starts = np.searchsorted(ngram_keys, context_keys)
        stops = np.searchsorted(ngram_keys, context_keys + vocab_size)
        self._context_counts[query_numbers] += _sum_ranges(counts, starts, stops)
        for row, has_count in enumerate([counts == 1, counts == 2, counts > 2]):
            self._followers[row][query_numbers] += _sum_ranges(has_count, starts, stops)

    def _estimate_discounts(self) -> FloatArray:
        """Return the discounts for counts of 1, of 2, and of 3 or more.

        With n(k) n-grams of count k, Chen and Goodman's estimate for count k is

            k - (k + 1) * n(1) / (n(1) + 2 * n(2)) * n(k + 1) / n(k)
        """
        n = self._counts_of_counts
        if not n[1:_COUNT_CAP].all():
            return _FALLBACK_DISCOUNTS
        k = np.array([1, 2, 3])
        discounts: FloatArray = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
        if not (discounts > 0).all():
            return _FALLBACK_DISCOUNTS
        return discounts

    def interpolate(self, lower_order: FloatArray) -> FloatArray:
        """Return each query's probability at this order, from that at the order below."""
        discounts = self._estimate_discounts()
        discount_by_count = np.append(0, discounts)  # an unseen n-gram has nothing to give up
        query_discounts = discount_by_count[np.minimum(self._ngram_counts, 3)]
        discounted_mass = discounts @ self._followers
        smoothed_counts = self._ngram_counts - query_discounts + discounted_mass * lower_order
        probabilities = smoothed_counts / np.maximum(self._context_counts, 1)
        return np.where(self._context_counts > 0, probabilities, lower_order)


def make_ngrams(ids: IntArray, end_id: int) -> IntArray:
    """Return a row for each token: the `ORDER - 1` tokens before it, and then itself.

    Before the first token stand end-of-text tokens, as if texts had just ended.
    """
    padding = np.full(ORDER - 1, end_id, ids.dtype)
    return sliding_window_view(np.concatenate([padding, ids]), ORDER)


def _divide_vocabulary(tokens: IntArray, vocab_size: int) -> Iterator[tuple[int, int]]:
    """Yield the first and last id of ranges that each hold about `_GROUP_SIZE` of `tokens`."""
    token_counts = np.zeros(vocab_size, np.int64)
    for part in np.array_split(tokens, len(tokens) // _GROUP_SIZE + 1):  # bincount copies its input
        token_counts += np.bincount(part, minlength=vocab_size)
    group_numbers = np.cumsum(token_counts) // _GROUP_SIZE
    group_starts = np.flatnonzero(np.diff(group_numbers)) + 1
    for start, stop in pairwise([0, *group_starts.tolist(), vocab_size]):
        yield start, stop - 1


def _group_ngrams(
    train: IntArray, queries: IntArray, vocab_size: int
) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield groups of training n-grams, each with the numbers of the queries that it bears on."""
    train_tokens = train[:, -2]
    query_tokens = queries[:, -2]
    for first, last in _divide_vocabulary(train_tokens, vocab_size):
        query_numbers = np.flatnonzero((query_tokens >= first) & (query_tokens <= last))
        group = train[np.flatnonzero((train_tokens >= first) & (train_tokens <= last))]
        # One very common token can overfill a group, which is then divided by the last token too.
        # That is safe, because a context's counts from the parts add up.
        part_count = len(group) // (2 * _GROUP_SIZE) + 1
        for part in range(part_count):
            yield group[group[:, -1] % part_count == part], query_numbers


def _number_contexts(ngrams: IntArray, vocab_size: int) -> list[IntArray]:
    """Number the rows' contexts, for each length from 1 up. Equal contexts share a number."""
    contexts: list[IntArray] = [ngrams[:, -2].astype(np.int64)]
    for length in range(2, ORDER):
        keys = contexts[-1] * vocab_size + ngrams[:, -1 - length]
        contexts.append(np.unique(keys, return_inverse=True)[1])
    return contexts


def _count_orders(train: IntArray, queries: IntArray, vocab_size: int) -> list[_OrderCounts]:
    """Return the counts of each order, from the unigrams up."""
    orders = [_OrderCounts(len(queries)) for _ in range(ORDER)]
    unigram_counts = np.zeros(vocab_size, np.int64)

    for group, query_numbers in _group_ngrams(train, queries, vocab_size):
        # The queries are numbered along with the group, so that their keys can be compared.
        ngrams = np.concatenate([group, queries[query_numbers]])
        contexts = _number_contexts(ngrams, vocab_size)

        # The highest order counts every training row. Each order below it counts one row for each
        # distinct n-gram of the order above, which gives the continuation counts.
        rows: IntArray = np.arange(len(group))
        for order in reversed(orders[1:]):
            keys = contexts.pop() * vocab_size + ngrams[:, -1]
            distinct_keys, key_numbers, counts = np.unique(
                keys[rows], return_inverse=True, return_counts=True
            )
            order.add(distinct_keys, counts, query_numbers, keys[len(group) :], vocab_size)
            distinct_rows = np.empty(len(distinct_keys), np.int64)
            distinct_rows[key_numbers] = rows
            rows = distinct_rows
        unigram_counts += np.bincount(ngrams[rows, -1], minlength=vocab_size)

    # Unigrams all have the empty context, so a token is its own key.
    seen_tokens = np.flatnonzero(unigram_counts)
    every_query = np.arange(len(queries))
    query_tokens = queries[:, -1].astype(np.int64)
    orders[0].add(seen_tokens, unigram_counts[seen_tokens], every_query, query_tokens, vocab_size)
    return orders


def compute_probabilities(
    train: IntArray, queries: IntArray, vocab_size: int
) -> tuple[FloatArray, int]:
    """Return the probability of each query's last token, and the model's number of n-grams.

    Both `train` and `queries` are rows as `make_ngrams` gives them.
    """
    orders = _count_orders(train, queries, vocab_size)
    probabilities: FloatArray = np.full(len(queries), 1 / vocab_size)
    for order in orders:
        probabilities = order.interpolate(probabilities)
    return probabilities, sum(order.distinct_ngrams for order in orders)


def train_and_score(train: Stream, token_counts: IntArray, test: Stream) -> Score:
    """Score a model of the first n tokens of `train`, for each n in `token_counts`.

    Each model gives a point of the learning curve, and the last one is the result.
    """
    train_ngrams = make_ngrams(train.ids, train.end_id)
    queries = make_ngrams(test.ids, test.end_id)
    curve: Curve = []
    for token_count in token_counts.tolist():
        probabilities, distinct_ngrams = compute_probabilities(
            train_ngrams[:token_count], queries, train.vocab_size
        )
        token_bits = -np.log2(probabilities)
        curve.append((token_count, float(token_bits.sum() / test.total_bytes)))
    return Score(token_bits, curve, parameters=distinct_ngrams)
