"""A column of texts as raw bytes, which can be searched and hashed with no step in Python."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.support import hangul
from korean_tok.support.arrays import BoolArray, ByteArray, IntArray

# The odd constants of the SplitMix64 generator, which spread a change over all 64 bits.
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
GOLDEN_RATIO = 0x9E3779B97F4A7C15

_VOWEL_OR_FINAL_JAMO = rb"\xe1[\x85-\x87]"  # how U+1140 to U+11FF start in UTF-8


def flatten(column: pa.Array | pa.ChunkedArray) -> tuple[ByteArray, IntArray]:
    """Return a column's bytes end to end, and the offsets at which its texts start and end."""
    array = column.cast(pa.large_binary())
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()

    if len(array) == 0:
        offsets = np.zeros(1, np.int64)
        data = np.zeros(0, np.uint8)
    else:
        # An array may be a slice of larger buffers.
        _, offset_buffer, data_buffer = array.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64)[array.offset :][: len(array) + 1]
        data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    data.flags.writeable = False  # or numba would compile each function for both kinds of array
    return data, offsets - offsets[0]


def unflatten(data: ByteArray, offsets: IntArray) -> pa.Array:
    """Undo `flatten`, without copying. The result is a column of bytes."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def find_matching(column: pa.Array, pattern: bytes) -> BoolArray:
    """Return which texts match a regular expression over bytes."""
    data, offsets = flatten(column)
    # Most columns have no match at all, which one search through all their bytes shows quickly.
    as_one_text = unflatten(data, offsets[[0, -1]])
    if not pc.match_substring_regex(as_one_text, pattern)[0].as_py():
        return np.zeros(len(column), bool)
    return np.asarray(pc.match_substring_regex(unflatten(data, offsets), pattern), bool)


def compose_hangul(column: pa.Array) -> pa.Array:
    """Apply `hangul.compose` to each text. Only those that need it pass through Python."""
    is_decomposed = find_matching(column, _VOWEL_OR_FINAL_JAMO)
    if not is_decomposed.any():
        return column
    composed = [hangul.compose(text) for text in column.filter(is_decomposed).to_pylist()]
    return pc.replace_with_mask(column, pa.array(is_decomposed), pa.array(composed, column.type))
