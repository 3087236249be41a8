"""Fewer rows that stand for all of them, by priority sampling.

A row that is counted at least τ times is kept. One counted n < τ times is kept with the chance
n / τ, and then counts τ. Every sum over the rows keeps its expected value.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from korean_tok.corpus.hashing import draws
from korean_tok.support.jit import Array


def threshold(rows_by_count: Mapping[Any, int], most: int) -> float:
    """The τ at which about `most` rows are kept; 0 if all can be."""
    counts, rows = np.array(list(rows_by_count), float), np.array(list(rows_by_count.values()))
    if rows.sum() <= most:
        return 0
    low, high = 0.0, float(counts @ rows) / most
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if np.minimum(counts / middle, 1) @ rows > most else (low, middle)
        )
    return high


def weights(words: Any, counts: Array, level: float) -> Array:
    """What each row counts after thinning: 0 for one that is dropped. It goes by its content."""
    return np.where(draws(words, 2) * level < counts, np.maximum(counts, level), 0)
