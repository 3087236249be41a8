"""Where the rows of new tokens start, from the rows of the old tokens that spell them.

An input row tells the model what it has just read, so it leans to the last piece. An output row
scores what comes next, so it leans to the first. But many new tokens share a first piece, and
each would get all of that piece's probability. So each is drawn towards the mean row, which
scores low, by as much as it is a small part of what starts that way.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from korean_tok.adaptation.checkpoint import Role
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.tensors import as_floats
from korean_tok.jit import Array

_AT_ONCE = 4096  # rows


class Start(NamedTuple):
    lean: float  # each piece weighs e to this power times the one before it
    shrink: float  # how far towards the mean row, for each nat by which the token is unlikely


STARTS = {
    Role.INPUT: Start(1.0, 0),
    Role.OUTPUT: Start(-1.0, 0.07),
    Role.BIAS: Start(-1.0, 0.07),
    Role.TIED: Start(0.0, 0.07),
}


def mean_row(matrix: Array) -> Array:
    parts = (matrix[start : start + _AT_ONCE] for start in range(0, len(matrix), _AT_ONCE))
    mean: Array = np.sum([as_floats(part).sum(0, np.float64) for part in parts], 0) / len(matrix)
    return mean


def surprises(ids: IdMap) -> dict[int, float]:
    """How unlikely each new token is, in nats, once its first piece is known.

    A vocabulary lists its common tokens first, so Zipf's law gives a frequency from the order.
    """
    spelt = {index: pieces for index, pieces in ids.pieces.items() if pieces}
    weights = {index: 1 / rank for rank, index in enumerate(spelt, 10)}
    totals: Counter[int] = Counter()
    for index, pieces in spelt.items():
        totals[pieces[0]] += weights[index]  # type: ignore[assignment]
    return {i: 1 + float(np.log(totals[pieces[0]] / weights[i])) for i, pieces in spelt.items()}


def row_for(matrix: Array, mean: Array, pieces: list[int], surprise: float, start: Start) -> Array:
    if not pieces:
        return mean
    powers = start.lean * np.arange(len(pieces))
    weights = np.exp(powers - powers.max())
    leaning = weights / weights.sum() @ as_floats(matrix[pieces])
    row: Array = mean + (leaning - mean) * max(1 - start.shrink * surprise, 0.1)
    return row
