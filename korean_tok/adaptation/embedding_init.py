"""Where the rows of new tokens start, from the rows of the old tokens that spell them.

An input row tells the model what it has just read, so it leans to the last piece. An output row
scores what comes next, so it leans to the first. But many new tokens share a first piece, and
each would get all of that piece's probability. So an output row is drawn towards the mean row,
which scores low: the more so for a rare token, and for one whose first piece many others have.

The constants were searched for on training text. docs/adapting.md has what they give.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from korean_tok.adaptation.checkpoint import Role
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.tensors import as_floats
from korean_tok.support.jit import Array

_AT_ONCE = 4096  # rows


class Start(NamedTuple):
    lean: float  # each piece weighs e to this power times the one before it
    reach: float  # how far a usual token's row goes from the mean row towards its pieces'
    per_rarity: float = 0  # how much less far, for each nat of these two
    per_crowding: float = 0


class Odds(NamedTuple):
    """In nats, against a usual new token."""

    rarity: float = 0
    crowding: float = 0  # how unlikely it is once its first piece is known


_OUTPUT = Start(-1.8, 0.82, 0.018, 0.023)
STARTS = {
    Role.INPUT: Start(1, 1),
    Role.OUTPUT: _OUTPUT,
    Role.BIAS: _OUTPUT,
    Role.TIED: Start(-0.25, 1.15, 0.07),
}


def mean_row(matrix: Array) -> Array:
    parts = (matrix[start : start + _AT_ONCE] for start in range(0, len(matrix), _AT_ONCE))
    mean: Array = np.sum([as_floats(part).sum(0, np.float64) for part in parts], 0) / len(matrix)
    return mean


def odds_of(ids: IdMap) -> dict[int, Odds]:
    """A vocabulary lists its common tokens first, so Zipf's law gives a frequency by the order."""
    spelt = {index: pieces for index, pieces in ids.pieces.items() if pieces}
    ranks = {index: rank for rank, index in enumerate(spelt, 10)}
    totals: dict[int, float] = defaultdict(float)
    for index, pieces in spelt.items():
        totals[pieces[0]] += 1 / ranks[index]
    return {
        index: Odds(math.log(rank / 200), math.log(totals[spelt[index][0]] * rank) - 4)
        for index, rank in ranks.items()
    }


def row_for(matrix: Array, mean: Array, pieces: list[int], odds: Odds, start: Start) -> Array:
    if not pieces:
        return mean
    powers = start.lean * np.arange(len(pieces))
    weights = np.exp(powers - powers.max())
    leaning = weights / weights.sum() @ as_floats(matrix[pieces])
    reach = start.reach - start.per_rarity * odds.rarity - start.per_crowding * odds.crowding
    row: Array = mean + (leaning - mean) * reach
    return row
