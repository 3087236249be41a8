"""Counting words with no analysis: a compiled hash table, with no Python for a text or a word.

It is a table with open addressing. The words' bytes lie end to end in `storage`. A slot has two
64-bit numbers: a word's key, or 0 if the slot is empty, and its count. The key is

    where the word is in `storage` (32 bits) | its length (19 bits) | some of its hash (13 bits)

so most other words are told apart by the key alone, without a look at their bytes.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from korean_tok.corpus.column_bytes import flatten, unflatten
from korean_tok.corpus.columns import Column
from korean_tok.corpus.compiled_steps import IS_SPACE, measure_space, mix_hash
from korean_tok.corpus.counts_file import GUESSED
from korean_tok.counting import rows
from korean_tok.support.arrays import BoolArray, ByteArray, IntArray
from korean_tok.support.jit import inlined, jit

_MAX_SLOTS = 1 << 22  # 64 MB, and as much again for the words
_MIN_SLOTS = 1 << 18  # with room for the words of the longest passage
_TEXT_BYTES_PER_SLOT = 24
_STORAGE_PER_SLOT = 16  # bytes
_MAX_LOAD = 0.7  # the share of the slots that may be filled
_BATCH_BYTES = 1 << 17  # of text
_PREFETCH = 16  # words whose slots are fetched together, so that the waits for memory overlap
_HASH_BITS = 13
_PLACE_SHIFT = 32
_LENGTH_AND_HASH_MASK = (1 << _PLACE_SHIFT) - 1
_SPACE = ord(" ")
_MULTIPLIER = 0x2545F4914F6CDD1D

_KEY, _COUNT = range(2)  # the columns of `slots`
_WORDS, _BYTES = range(2)  # the entries of `used`
_U64 = np.uint64  # with an unsigned index, numba does not check for a negative one


@inlined
def _is_word_break(data: ByteArray, start: int, at: int, end: int, is_space: BoolArray) -> bool:
    """Whether the space at `at` stands alone between two characters that are not whitespace."""
    if at == start or at + 1 == end or measure_space(data, at + 1, is_space):
        return False
    before = at - 1
    while data[before] & 0xC0 == 0x80:  # back to the first byte of that character
        before -= 1
    return not measure_space(data, before, is_space)


@jit
def _find_word_edges(data: ByteArray, offsets: IntArray, is_space: BoolArray) -> IntArray:
    """Return where each word starts, as `notation.split_words` cuts, and where the last ends."""
    edges = np.empty(offsets[-1] - offsets[0] + len(offsets) + 1, np.int64)
    words = 0
    for row in range(len(offsets) - 1):
        start = offsets[row]
        end = offsets[row + 1]
        edges[words] = start
        words += 1

        # List every space, and then keep those that part two words. Both loops write each place
        # and advance by a comparison's 0 or 1, as a processor would often mispredict an `if`.
        spaces_end = words
        for at in range(start, end):
            edges[spaces_end] = at
            spaces_end += data[_U64(at)] == _SPACE
        for place in range(words, spaces_end):
            edges[words] = edges[place]
            words += _is_word_break(data, start, edges[place], end, is_space)
    edges[words] = offsets[-1]
    return edges[: words + 1]


@jit
def _hash_words(data: ByteArray, edges: IntArray) -> IntArray:
    hashes = np.empty(len(edges) - 1, np.int64)
    for word in range(len(hashes)):
        state = _U64(0)
        for at in range(edges[word], edges[word + 1]):
            rotated = state << _U64(9) | state >> _U64(55)
            state = rotated + data[_U64(at)]
        state = mix_hash(state, _U64(1), _MULTIPLIER)
        hashes[word] = mix_hash(state, _U64(2), _MULTIPLIER) >> _U64(1)
    return hashes


@inlined
def _is_stored_at(storage: ByteArray, place: int, data: ByteArray, start: int, length: int) -> bool:
    differences = 0
    for i in range(length):
        differences |= storage[_U64(place + i)] ^ data[_U64(start + i)]
    return differences == 0


@jit
def _add_words(
    data: ByteArray,
    edges: IntArray,
    hashes: IntArray,
    slots: IntArray,
    storage: ByteArray,
    used: IntArray,
) -> int:
    """Count each word, by linear probing. `used` has the numbers of words and bytes stored."""
    slot_mask = len(slots) - 1
    prefetched = 0
    for word in range(len(hashes)):
        if word % _PREFETCH == 0:
            for later in range(word, min(word + _PREFETCH, len(hashes))):
                prefetched += storage[slots[hashes[later] & slot_mask, _KEY] >> _PLACE_SHIFT]

        start = edges[word]
        length = edges[word + 1] - start
        length_and_hash = length << _HASH_BITS | hashes[word] >> (63 - _HASH_BITS)
        slot = hashes[word] & slot_mask
        while True:
            key = slots[slot, _KEY]
            if key == 0:  # a new word
                slots[slot, _KEY] = used[_BYTES] << _PLACE_SHIFT | length_and_hash
                for i in range(length):
                    storage[_U64(used[_BYTES] + i)] = data[_U64(start + i)]
                used[_WORDS] += 1
                used[_BYTES] += length
                break
            if key & _LENGTH_AND_HASH_MASK == length_and_hash and _is_stored_at(
                storage, key >> _PLACE_SHIFT, data, start, length
            ):
                break
            slot = (slot + 1) & slot_mask
        slots[slot, _COUNT] += 1
    return prefetched  # nothing needs it, but the compiler would otherwise drop the fetching


class _WordTable:
    def __init__(self, expected_bytes: int) -> None:
        power_of_two = 1 << (expected_bytes // _TEXT_BYTES_PER_SLOT).bit_length()
        size = min(_MAX_SLOTS, max(_MIN_SLOTS, power_of_two))
        self._slots = np.zeros((size, 2), np.int64)
        self._storage = np.empty(_STORAGE_PER_SLOT * size, np.uint8)
        self._used = np.zeros(2, np.int64)

    def has_room_for(self, edges: IntArray) -> bool:
        """Whether these words fit even if every one of them is new."""
        words = self._used[_WORDS] + len(edges)
        size = self._used[_BYTES] + edges[-1] - edges[0]
        return bool(words <= _MAX_LOAD * len(self._slots) and size <= len(self._storage))

    def add(self, data: ByteArray, edges: IntArray) -> None:
        _add_words(data, edges, _hash_words(data, edges), self._slots, self._storage, self._used)

    def take_rows(self) -> pa.Table:
        """Return the words with their counts, and empty the table."""
        keys, counts = self._slots[self._slots[:, _KEY] != 0].T
        order = np.argsort(keys)  # which is the order in `storage`
        size = self._used[_BYTES]
        offsets = np.append(keys[order] >> _PLACE_SHIFT, size)
        words = unflatten(self._storage[:size].copy(), offsets).view(pa.large_string())
        self._slots[:] = 0
        self._used[:] = 0
        return rows.make_table(words, None, GUESSED, counts[order])


def count_words(passages: Iterable[Column], expected_bytes: int) -> Iterator[pa.Table]:
    """Yield the rows of the passages' words: one table, and one more each time it fills up."""
    table = _WordTable(expected_bytes)
    for column in passages:
        data, offsets = flatten(column)
        start = 0
        while start < len(column):
            last_that_fits = int(np.searchsorted(offsets, offsets[start] + _BATCH_BYTES)) - 1
            stop = max(start + 1, last_that_fits)
            edges = _find_word_edges(data, offsets[start : stop + 1], IS_SPACE)
            if not table.has_room_for(edges):
                yield table.take_rows()
            table.add(data, edges)
            start = stop
    yield table.take_rows()
