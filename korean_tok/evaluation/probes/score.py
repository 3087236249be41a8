"""What training and testing one model gives, whichever kind of model it is."""

from typing import NamedTuple

from korean_tok.support.arrays import FloatArray

# Points of a learning curve: the training tokens read so far, and the bits per byte then.
Curve = list[tuple[int, float]]


class Score(NamedTuple):
    token_bits: FloatArray  # the loss on each test token, in bits
    curve: Curve
    parameters: int  # for the n-gram, its distinct n-grams
    embedding_parameters: int | None = None
