"""An interpolated modified Kneser-Ney 5-gram (Chen and Goodman, 1998).

A token's probability after a context is its count there, less a discount, plus its share of all
that was discounted. The shares are the probabilities after a context one token shorter. Below the
highest order, an n-gram's count is the number of different tokens that come before it.

No model is stored. All n-grams that end in the same two tokens share the token before last, so the
text is counted a few of those at a time, and only what the test text asks for is kept.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from korean_tok.evaluation.probes.streams import Score, Stream
from korean_tok.support.jit import Array

ORDER = 5
_AT_ONCE = 1_000_000  # n-grams
_FALLBACK = np.array([0.5, 1, 1.5])  # discounts, where the text is too small to estimate them


class _Level(NamedTuple):
    """One order's counts, for each n-gram that is asked about."""

    own: Array
    total: Array  # of all n-grams with its context
    kinds: Array  # how many of those have a count of 1, of 2, and of 3 or more
    of_counts: Array  # over all n-grams, how many have each count up to 4, and then any more

    @classmethod
    def empty(cls, asked: int) -> "_Level":
        zeros = np.zeros((5, asked), np.int32)
        return cls(zeros[0], zeros[1], zeros[2:], np.zeros(6, np.int64))

    def fill(self, where: Array, grams: Array, counts: Array, asked: Array, size: int) -> None:
        """`grams` is sorted. Each is its context's number times `size`, plus its last token."""
        self.of_counts[:] += np.bincount(np.minimum(counts, 5), minlength=6)
        first, last, at = (
            np.searchsorted(grams, key)
            for key in (asked - asked % size, asked - asked % size + size, asked)
        )
        self.own[where] += np.append(counts, 0)[at] * (np.append(grams, -1)[at] == asked)
        for row, values in zip(
            (self.total, *self.kinds), (counts, counts == 1, counts == 2, counts > 2), strict=True
        ):
            running = np.concatenate([[0], np.cumsum(values)])
            row[where] += running[last] - running[first]

    def discounts(self) -> Array:
        n, k = self.of_counts[1:5], np.arange(1, 4)
        if not n.all():
            return _FALLBACK
        found: Array = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        return found if (found > 0).all() else _FALLBACK

    def interpolated(self, shorter: Array) -> Array:
        discounts = self.discounts()
        kept = self.own - np.append(0, discounts)[np.minimum(self.own, 3)]
        mixed = (kept + discounts @ self.kinds * shorter) / np.maximum(self.total, 1)
        return np.where(self.total > 0, mixed, shorter)


def windows(ids: Array, end: int) -> Array:
    """Each token after those before it, as rows. The stream starts as if texts had just ended."""
    return sliding_window_view(np.concatenate([np.full(ORDER - 1, end, ids.dtype), ids]), ORDER)


def _groups(seen: Array, asked: Array, size: int) -> Iterator[tuple[Array, Array]]:
    """About `_AT_ONCE` seen windows, and the numbers of the asked ones that they bear on."""
    before_last = seen[:, -2]
    parts = np.array_split(before_last, len(seen) // _AT_ONCE + 1)
    running = np.cumsum(sum(np.bincount(part, minlength=size) for part in parts))
    edges = [0, *(np.flatnonzero(np.diff(running // _AT_ONCE)) + 1).tolist(), size]
    for low, high in pairwise(edges):
        where = np.flatnonzero((asked[:, -2] >= low) & (asked[:, -2] <= high - 1))
        ours = seen[np.flatnonzero((before_last >= low) & (before_last <= high - 1))]
        # After a very common token, divide by the last token too. A context's totals add up.
        shares = len(ours) // (2 * _AT_ONCE) + 1
        yield from ((ours[ours[:, -1] % shares == share], where) for share in range(shares))


def probabilities(seen: Array, asked: Array, size: int) -> tuple[Array, int]:
    """The probability of each asked window's last token, and how many n-grams the model has."""
    levels = [_Level.empty(len(asked)) for _ in range(ORDER)]
    unigrams = np.zeros(size, np.int64)
    for ours, where in _groups(seen, asked, size):
        both = np.concatenate([ours, asked[where]])
        contexts = [both[:, -2].astype(np.int64)]  # numbered, for each length from 1
        for column in range(ORDER - 3, -1, -1):
            contexts.append(
                np.unique(contexts[-1] * size + both[:, column], return_inverse=True)[1]
            )
        rows = np.arange(len(ours))  # all at first; then one for each distinct longer n-gram
        for level in levels[:0:-1]:
            keys = contexts.pop() * size + both[:, -1]
            grams, number, counts = np.unique(keys[rows], return_inverse=True, return_counts=True)
            level.fill(where, grams, counts, keys[len(ours) :], size)
            examples = np.empty(len(grams), np.int64)
            examples[number] = rows
            rows = examples
        unigrams += np.bincount(both[rows, -1], minlength=size)
    used = np.flatnonzero(unigrams)
    levels[0].fill(np.arange(len(asked)), used, unigrams[used], asked[:, -1].astype(np.int64), size)
    found = np.full(len(asked), 1 / size)
    for level in levels:
        found = level.interpolated(found)
    return found, int(sum(level.of_counts.sum() for level in levels))


def score(train: Stream, stops: Array, test: Stream) -> Score:
    """A model for each of the `stops`, which count training tokens. The last is the result."""
    seen, asked, curve = windows(train.ids, train.end), windows(test.ids, test.end), []
    for stop in stops.tolist():
        found, parameters = probabilities(seen[:stop], asked, train.vocabulary)
        bits = -np.log2(found)
        curve.append((stop, float(bits.sum() / test.sizes.sum())))
    return Score(bits, curve, parameters)
