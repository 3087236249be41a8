"""Compiled passes over a column of texts: its bytes, and hashes of each text."""

import zlib
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.corpus.sampling import MULTIPLIERS, seed_offset
from korean_tok.support import hangul
from korean_tok.support.jit import Array, inlined, jit

IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])
_U = np.uint64
_ODD = np.array([*MULTIPLIERS, 0x9E3779B97F4A7C15], _U)


def flatten(column: Any) -> tuple[Array, Array]:
    """A text column as its bytes end to end, and the offsets that part them."""
    array = column.cast(pa.large_binary())
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if not len(array):
        data, offsets = np.zeros(0, np.uint8), np.zeros(1, np.int64)
    else:
        offsets = np.frombuffer(array.buffers()[1], np.int64)[array.offset :][: len(array) + 1]
        data = np.frombuffer(array.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]
    data.flags.writeable = False  # or numba would compile each function for both kinds
    return data, offsets - offsets[0]


def unflatten(data: Array, offsets: Array) -> Any:
    """The reverse of `flat`, as a column of bytes."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


@inlined
def space_width(data: Array, at: int, is_space: Array) -> int:
    """The bytes of the whitespace character that starts here, or 0."""
    lead = np.int64(data[at])
    if lead < 0x80:
        return 1 if is_space[lead] else 0
    if lead < 0xC2 or lead > 0xE3:
        return 0
    if lead < 0xE0:
        return 2 if is_space[(lead & 0x1F) << 6 | data[at + 1] & 0x3F] else 0
    code = (lead & 0x1F) << 12 | (np.int64(data[at + 1]) & 0x3F) << 6 | data[at + 2] & 0x3F
    return 3 if code < len(is_space) and is_space[code] else 0


def find_matching(column: Any, pattern: bytes) -> Array:
    """Which texts match a regular expression over bytes. Most columns are ruled out at once."""
    data, offsets = flatten(column)
    if not pc.match_substring_regex(unflatten(data, offsets[[0, -1]]), pattern)[0].as_py():
        return np.zeros(len(column), bool)
    return np.asarray(pc.match_substring_regex(unflatten(data, offsets), pattern), bool)


def compose_hangul(column: Any) -> Any:
    """`hangul.compose` of each text."""
    decomposed = find_matching(column, rb"\xe1[\x85-\x87]")
    if not decomposed.any():
        return column
    mended = pa.array(map(hangul.compose, column.filter(decomposed).to_pylist()), column.type)
    return pc.replace_with_mask(column, pa.array(decomposed), mended)


# Row k has the CRC-32 step for a byte that k more bytes follow.
_CRC = np.array(
    [
        [zlib.crc32(bytes([b]) + bytes(k), 0xFFFFFFFF) ^ 0xFFFFFFFF for b in range(256)]
        for k in range(4)
    ],
    np.uint32,
)


@jit
def _checksums(data: Array, offsets: Array, table: Array) -> Array:
    """zlib's CRC-32 of each text, four bytes at a step."""
    found = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(found)):
        text, crc, at = data[offsets[row] : offsets[row + 1]], _U(0xFFFFFFFF), _U(0)
        for _ in range(len(text) // 4):
            crc = _U(
                table[3, (crc ^ text[at]) & _U(255)]
                ^ table[2, (crc >> _U(8) ^ text[at + _U(1)]) & _U(255)]
                ^ table[1, (crc >> _U(16) ^ text[at + _U(2)]) & _U(255)]
                ^ table[0, crc >> _U(24) ^ text[at + _U(3)]]
            )
            at += _U(4)
        for byte in text[len(text) // 4 * 4 :]:
            crc = table[0, (crc ^ byte) & _U(255)] ^ crc >> _U(8)
        found[row] = crc ^ _U(0xFFFFFFFF)
    return found


def draws(column: Any, seed: int = 0) -> Array:
    """A number from 0 to 1 for each text. `is_picked` picks it for any share above that."""
    mixed = _checksums(*flatten(column), _CRC) + _U(seed_offset(seed))
    for multiplier in MULTIPLIERS:
        mixed = (mixed ^ (mixed >> _U(29))) * _U(multiplier)
    found: Array = (mixed >> _U(32)) / (1 << 32)
    return found


@inlined
def mix_hash(state: Any, value: Any, multiplier: Any) -> Any:
    state = (state ^ value) * _U(multiplier)
    return state ^ (state >> _U(29))


@jit
def _likenesses(data: Array, offsets: Array, is_space: Array) -> Array:
    found = np.empty((len(offsets) - 1, 3), np.uint64)
    for row in range(len(found)):
        first, second, exact, at = _U(1), _U(2), _U(3), offsets[row]
        lane, filled = _U(0), 0
        while at < offsets[row + 1]:
            byte, skipped = data[at], space_width(data, at, is_space)
            if 0x30 <= byte <= 0x39:
                skipped = 1
            elif byte == 0xEF and data[at + 1] == 0xBC and 0x90 <= data[at + 2] <= 0x99:
                skipped = 3  # a full-width digit
            for inner in range(at, at + skipped):
                exact = mix_hash(exact, _U((inner - offsets[row]) << 8 | data[inner]), _ODD[2])
            if not skipped:
                lane, filled = lane << _U(8) | byte, filled + 1
            at += max(skipped, 1)
            if filled == 7 or (filled and at >= offsets[row + 1]):
                lane |= _U(filled) << _U(56)
                first, second = mix_hash(first, lane, _ODD[0]), mix_hash(second, lane, _ODD[1])
                lane, filled = _U(0), 0
        found[row, 0], found[row, 1], found[row, 2] = first, second, exact
    return found


def likenesses(column: Any) -> Array:
    """Three hashes of each text: two of all but its digits and whitespace, and one of those."""
    return _likenesses(*flatten(column), IS_SPACE)
