"""Counting words with no analysis: a compiled hash table over columns of texts."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from korean_tok.corpus.hashing import IS_SPACE, flatten, mix_hash, space_width, unflatten
from korean_tok.counting import rows
from korean_tok.support.jit import Array, inlined, jit

MOST_SLOTS = 1 << 22  # 64 MB, and as much again for the words
_LEAST_SLOTS = 1 << 18  # with room for the words of the longest passage
_AT_ONCE = 1 << 17  # bytes of text
_AHEAD = 16  # words whose slots are fetched together, so that the waits for memory overlap
# A slot is a key and a count. The key has the word's place, its length, and some of its hash.
_HASH_BITS = 13
_U, _ODD = np.uint64, 0x2545F4914F6CDD1D


@inlined
def _parts_words(data: Array, start: int, at: int, end: int, is_space: Array) -> bool:
    """Whether a space stands alone between two characters that are not whitespace."""
    if at == start or at + 1 == end or space_width(data, at + 1, is_space):
        return False
    before = at - 1
    while data[before] & 0xC0 == 0x80:
        before -= 1
    return not space_width(data, before, is_space)


@jit
def _word_edges(data: Array, offsets: Array, is_space: Array) -> Array:
    """Where each word starts, as `notation.words` cuts, and where the last ends."""
    edges = np.empty(offsets[-1] - offsets[0] + len(offsets) + 1, np.int64)
    found = 0
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        edges[found] = start
        found += 1
        spaces = found
        for at in range(start, end):  # with no branch, which a processor would often mispredict
            edges[spaces] = at
            spaces += data[_U(at)] == 32
        for place in range(found, spaces):
            edges[found] = edges[place]
            found += _parts_words(data, start, edges[place], end, is_space)
    edges[found] = offsets[-1]
    return edges[: found + 1]


@jit
def _hashes(data: Array, edges: Array) -> Array:
    found = np.empty(len(edges) - 1, np.int64)
    for word in range(len(found)):
        state = _U(0)
        for at in range(edges[word], edges[word + 1]):
            state = (state << _U(9) | state >> _U(55)) + data[_U(at)]
        found[word] = mix_hash(mix_hash(state, _U(1), _ODD), _U(2), _ODD) >> _U(1)
    return found


@inlined
def _is_stored(stored: Array, place: int, data: Array, start: int, length: int) -> bool:
    differs = 0
    for i in range(length):
        differs |= stored[_U(place + i)] ^ data[_U(start + i)]
    return differs == 0


@jit
def _add(data: Array, edges: Array, hashes: Array, slots: Array, stored: Array, used: Array) -> int:
    mask, fetched = len(slots) - 1, 0
    for word in range(len(hashes)):
        if word % _AHEAD == 0:
            for later in range(word, min(word + _AHEAD, len(hashes))):
                fetched += stored[slots[hashes[later] & mask, 0] >> 32]
        start, length, slot = edges[word], edges[word + 1] - edges[word], hashes[word] & mask
        tag = length << _HASH_BITS | hashes[word] >> (63 - _HASH_BITS)
        while True:
            key = slots[slot, 0]
            if key == 0:
                slots[slot, 0] = used[1] << 32 | tag
                for i in range(length):
                    stored[_U(used[1] + i)] = data[_U(start + i)]
                used[0] += 1
                used[1] += length
                break
            if key & 0xFFFFFFFF == tag and _is_stored(stored, key >> 32, data, start, length):
                break
            slot = (slot + 1) & mask
        slots[slot, 1] += 1
    return fetched  # or the compiler would leave the fetching out


def counted(columns: Iterable[Any], expected_bytes: int) -> Iterator[Any]:
    """Rows of the words of passages. There are more tables of rows only if one gets full."""
    size = min(MOST_SLOTS, max(_LEAST_SLOTS, 1 << (expected_bytes // 24).bit_length()))
    slots, stored = np.zeros((size, 2), np.int64), np.empty(16 * size, np.uint8)
    used = np.zeros(2, np.int64)  # words, and their bytes

    def emptied() -> Any:
        keys, counts = slots[slots[:, 0] != 0].T
        order = np.argsort(keys)
        offsets = np.append(keys[order] >> 32, used[1])
        words = unflatten(stored[: used[1]].copy(), offsets).view(pa.large_string())
        slots[:], used[:] = 0, 0
        return rows.make_table(words, pa.repeat("", len(words)), rows.GUESSED, counts[order])

    for column in columns:
        data, offsets = flatten(column)
        start = 0
        while start < len(column):
            stop = max(start + 1, int(np.searchsorted(offsets, offsets[start] + _AT_ONCE)) - 1)
            edges = _word_edges(data, offsets[start : stop + 1], IS_SPACE)
            if used[0] + len(edges) > 0.7 * size or used[1] + edges[-1] - edges[0] > len(stored):
                yield emptied()
            _add(data, edges, _hashes(data, edges), slots, stored, used)
            start = stop
    yield emptied()
