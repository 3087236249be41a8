"""Helpers for rows of unequal length that lie end to end in one array.

Row `i` is `values[offsets[i]:offsets[i + 1]]`, as in an Arrow column of strings.
"""

from collections.abc import Sequence
from typing import TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from korean_tok.support.arrays import BoolArray, ByteArray, FloatArray, IntArray
from korean_tok.support.jit import inlined, jit

CODE_POINT_COUNT = 0x110000  # in all of Unicode
SYLLABLE_BYTES = 3  # of a Hangul syllable in UTF-8
_Value = TypeVar("_Value", bound=np.generic)


def to_offsets(lengths: IntArray | Sequence[int]) -> IntArray:
    """Return the offsets of rows with these lengths: [2, 3] gives [0, 2, 5]."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def gather_rows(values: NDArray[_Value], offsets: IntArray, rows: IntArray) -> NDArray[_Value]:
    """Return the values of the rows with these numbers, end to end."""
    gathered = np.empty((offsets[rows + 1] - offsets[rows]).sum(), values.dtype)
    _copy_rows(values, offsets, rows, gathered)
    return gathered


@jit
def _copy_rows(
    values: NDArray[_Value], offsets: IntArray, rows: IntArray, target: NDArray[_Value]
) -> None:
    filled = 0
    for row in rows:
        for index in range(offsets[row], offsets[row + 1]):
            target[filled] = values[index]
            filled += 1


def number_distinct(column: pa.Array | IntArray) -> tuple[IntArray, pa.Array]:
    """Number the distinct values as they first appear. Returns each row's number, and the values.

    ["나", "가", "나"] gives [0, 1, 0] and ["나", "가"].
    """
    encoded = pc.dictionary_encode(column)
    return np.asarray(encoded.indices, np.int64), encoded.dictionary


def sum_by_number(numbers: IntArray, values: FloatArray, length: int = 0) -> FloatArray:
    """Return at least `length` sums, of which sum `n` adds up the values numbered `n`."""
    return cast(FloatArray, np.bincount(numbers, values, length))


@inlined
def is_syllable_at(data: ByteArray, at: int) -> bool:
    """Whether a Hangul syllable starts at this byte of valid UTF-8. For compiled loops."""
    if not 0xEA <= data[at] <= 0xED:
        return False
    three_bytes = np.int64(data[at]) << 16 | np.int64(data[at + 1]) << 8 | data[at + 2]
    return bool(0xEAB080 <= three_bytes <= 0xED9EA3)  # 가 to 힣


@jit
def find_syllables(data: ByteArray) -> BoolArray:
    """Return, for each byte of valid UTF-8, whether a Hangul syllable starts there."""
    opens_syllable = np.zeros(len(data), np.bool_)
    for at in range(len(data)):
        opens_syllable[at] = is_syllable_at(data, at)
    return opens_syllable
