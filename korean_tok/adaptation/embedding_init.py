"""Embedding initialisation: a new token's rows, from the rows of the old tokens that spell it.

Say that the new token 학교 was the two pieces 학 and 교. Its row starts as

    mean + (blend - mean) * scale

where `mean` is the mean of all old rows, and `blend` is a weighted mean of the pieces' rows.

An input row tells the model what it has just read, so its blend leans to the last piece, 교. An
output row scores what comes next, so it leans to the first, 학. But many new tokens share a first
piece, and each would get all of that piece's probability. So an output row has a scale below 1,
which draws it towards the mean row, and that scores low. The scale is lower still for a rare
token, and for one whose first piece many others have.

A piece may be only a part of a character, which needs more care: `syllable_init` builds on this
module for that. The constants were searched for on training text, with small models: SmolLM2,
GPT-2 and the transformer of `probe`.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from korean_tok.adaptation.safetensors_file import StoredArray, convert_to_float32
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.support.arrays import FloatArray

_BLOCK_ROWS = 4096  # converted to float32 at once

_FIRST_RANK = 10  # the rank that Zipf's law is given for the first new token
_TYPICAL_RANK = 200
_TYPICAL_CROWDING = 4  # nats


class InitRule(NamedTuple):
    """How the new rows of one kind of matrix start."""

    position_bias: float  # each piece weighs e to this power times the piece before it
    scale: float  # for a typical token: 0 would give the mean row, and 1 the blend
    rarity_penalty: float = 0  # taken off the scale for each nat of rarity
    crowding_penalty: float = 0  # and for each nat of crowding


class RarityEstimate(NamedTuple):
    """How much less likely a new token is than a typical one, in nats."""

    rarity: float = 0  # in any context
    crowding: float = 0  # given its first piece, which other new tokens may start with too


_OUTPUT_RULE = InitRule(
    position_bias=-1.8, scale=0.82, rarity_penalty=0.018, crowding_penalty=0.023
)
RULES = {
    TensorKind.INPUT: InitRule(position_bias=1, scale=1),
    TensorKind.OUTPUT: _OUTPUT_RULE,
    TensorKind.BIAS: _OUTPUT_RULE,
    TensorKind.TIED: InitRule(position_bias=-0.25, scale=1.15, rarity_penalty=0.07),
}


def convert_in_blocks(matrix: StoredArray) -> Iterator[FloatArray]:
    """Yield a matrix's rows in float32, a few thousand at a time."""
    for start in range(0, len(matrix), _BLOCK_ROWS):
        yield convert_to_float32(matrix[start : start + _BLOCK_ROWS])


def compute_mean_row(matrix: StoredArray) -> FloatArray:
    block_sums = [block.sum(axis=0, dtype=np.float64) for block in convert_in_blocks(matrix)]
    mean: FloatArray = np.sum(block_sums, axis=0) / len(matrix)
    return mean


def estimate_rarities(pieces_by_id: Mapping[int, list[int]]) -> dict[int, RarityEstimate]:
    """Estimate how rare each new token is, if it has pieces.

    No corpus is needed. A vocabulary lists its common tokens first, and by Zipf's law a token's
    frequency is about one over its rank.
    """
    first_pieces = {index: pieces[0] for index, pieces in pieces_by_id.items() if pieces}
    ranks = {index: rank for rank, index in enumerate(first_pieces, _FIRST_RANK)}

    # The summed frequency of all new tokens that start with each old one.
    piece_frequencies: dict[int, float] = defaultdict(float)
    for index, first_piece in first_pieces.items():
        piece_frequencies[first_piece] += 1 / ranks[index]

    estimates = {}
    for index, first_piece in first_pieces.items():
        rank = ranks[index]
        estimates[index] = RarityEstimate(
            rarity=math.log(rank / _TYPICAL_RANK),
            crowding=math.log(piece_frequencies[first_piece] * rank) - _TYPICAL_CROWDING,
        )
    return estimates


def blend_rows(
    piece_rows: FloatArray, mean: FloatArray, estimate: RarityEstimate, rule: InitRule
) -> FloatArray:
    """Return the row of a new token from those of its pieces. With none, it is the mean."""
    if len(piece_rows) == 0:
        return mean
    exponents = rule.position_bias * np.arange(len(piece_rows))
    weights = np.exp(exponents - exponents.max())
    blend = (weights / weights.sum()) @ piece_rows
    scale = (
        rule.scale
        - rule.rarity_penalty * estimate.rarity
        - rule.crowding_penalty * estimate.crowding
    )
    row: FloatArray = mean + (blend - mean) * scale
    return row


class PiecesInit:
    """The new rows of one matrix, as `--embedding-init pieces` makes them.

    Args:
        matrix: The rows of the old tokens, without any padding.
        pieces: For each new id, the old ids that spell it.
    """

    def __init__(
        self, matrix: StoredArray, kind: TensorKind, pieces: Mapping[int, list[int]]
    ) -> None:
        self.mean = compute_mean_row(matrix)
        self._matrix = matrix
        self._kind = kind
        self._pieces = pieces
        self._rarities = defaultdict(RarityEstimate, estimate_rarities(pieces))

    def make_row(self, new_id: int) -> FloatArray:
        piece_rows = convert_to_float32(self._matrix[self._pieces[new_id]])
        return blend_rows(piece_rows, self.mean, self._rarities[new_id], RULES[self._kind])
