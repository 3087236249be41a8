"""`--dedupe`: finds the texts that repeat another but for digits and spacing, in bounded memory.

1. Workers hash each text twice: its letters, and its digits and spacing. They sort the hashes into
   buckets on disk.
2. Texts with the same letters are in the same bucket, so each bucket is searched alone.
3. Of texts with the same letters, the one whose digits and spacing have the lowest hash is kept. So
   neither their order nor the division of the work matters.

So the corpus is read twice, and each text takes 32 bytes of disk in between.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import zstandard
from numpy.typing import NDArray

from korean_tok.corpus import column_bytes
from korean_tok.corpus.column_bytes import GOLDEN_RATIO, MULTIPLIERS
from korean_tok.corpus.columns import Column
from korean_tok.corpus.compiled_steps import IS_SPACE, measure_space, mix_hash
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.counting.rows import BUCKETS
from korean_tok.jobs.executors import Executor, Task
from korean_tok.jobs.runner import Assignment, Totals, run_cached
from korean_tok.jobs.shard_store import ShardStore
from korean_tok.jobs.work_units import SentTexts, WorkUnit
from korean_tok.support import progress
from korean_tok.support.arrays import BoolArray, ByteArray, IntArray
from korean_tok.support.batching import batched
from korean_tok.support.jit import jit

SEARCH_BYTES = 1 << 25  # of records in one task

# The columns of a text's record. Its letters get 128 bits, so that no two texts collide by chance.
_LETTERS_1, _LETTERS_2, _DIGITS_AND_SPACING, _TEXT_NUMBER = range(4)
_RECORD_WIDTH = 4

_U64 = np.uint64
_MULTIPLIERS = np.array([*MULTIPLIERS, GOLDEN_RATIO], _U64)


@jit
def _hash_column(data: ByteArray, offsets: IntArray, is_space: BoolArray) -> NDArray[np.uint64]:
    """Return the three hashes of each text. A letter here is anything but a digit or whitespace."""
    hashes = np.empty((len(offsets) - 1, 3), np.uint64)
    for row in range(len(hashes)):
        start = offsets[row]
        end = offsets[row + 1]
        letters_1 = _U64(1)
        letters_2 = _U64(2)
        digits_and_spacing = _U64(3)
        buffer = _U64(0)  # the letters' bytes are hashed seven at a time, which is faster
        buffered = 0

        at = start
        while at < end:
            byte = data[at]
            ignored = measure_space(data, at, is_space)
            if 0x30 <= byte <= 0x39:
                ignored = 1
            elif byte == 0xEF and data[at + 1] == 0xBC and 0x90 <= data[at + 2] <= 0x99:
                ignored = 3  # a full-width digit

            if ignored:
                for inner in range(at, at + ignored):
                    place_and_byte = _U64((inner - start) << 8 | data[inner])
                    digits_and_spacing = mix_hash(
                        digits_and_spacing, place_and_byte, _MULTIPLIERS[2]
                    )
                at += ignored
            else:
                buffer = buffer << _U64(8) | byte
                buffered += 1
                at += 1

            if buffered == 7 or (buffered and at >= end):
                buffer |= _U64(buffered) << _U64(56)
                letters_1 = mix_hash(letters_1, buffer, _MULTIPLIERS[0])
                letters_2 = mix_hash(letters_2, buffer, _MULTIPLIERS[1])
                buffer = _U64(0)
                buffered = 0

        hashes[row, _LETTERS_1] = letters_1
        hashes[row, _LETTERS_2] = letters_2
        hashes[row, _DIGITS_AND_SPACING] = digits_and_spacing
    return hashes


def hash_work_unit(texts: Iterable[Column]) -> tuple[list[bytes], Totals]:
    """Step 1, in a worker: return the records of a work unit's texts, as a blob for each bucket."""
    hashes_by_column = [np.zeros((0, 3), np.uint64)]
    for column in texts:
        data, offsets = column_bytes.flatten(column)
        hashes_by_column.append(_hash_column(data, offsets, IS_SPACE))
    hashes = np.concatenate(hashes_by_column)
    records = np.column_stack([hashes, np.arange(len(hashes), dtype=np.uint64)])

    buckets = (hashes[:, _LETTERS_1] >> _U64(56)).astype(np.uint8)
    bucket_ends = np.cumsum(np.bincount(buckets, minlength=BUCKETS))
    by_bucket = np.split(records[np.argsort(buckets, kind="stable")], bucket_ends[:-1])
    return [part.tobytes() for part in by_bucket], {"texts": len(hashes)}


def _find_repeats(blobs: Sequence[tuple[int, bytes]]) -> NDArray[np.uint64]:
    """Steps 2 and 3, in a worker: return the numbers of the texts to leave out.

    Each blob comes with the number, in the whole corpus, of its work unit's first text.
    """
    parts = [np.zeros((0, _RECORD_WIDTH), np.uint64)]
    for first_number, blob in blobs:
        part = np.frombuffer(blob, np.uint64).reshape(-1, _RECORD_WIDTH).copy()
        part[:, _TEXT_NUMBER] += _U64(first_number)
        parts.append(part)
    records = np.concatenate(parts)

    # Most texts have no twin. A sort by one column is quick, and rules those out.
    records = records[np.argsort(records[:, _LETTERS_1])]
    equals_next = records[1:, _LETTERS_1] == records[:-1, _LETTERS_1]
    has_twin = np.zeros(len(records), bool)
    has_twin[1:] |= equals_next
    has_twin[:-1] |= equals_next
    records = records[has_twin]

    # Sort by all columns. A text is then a repeat if the one before it has the same letters.
    records = records[np.lexsort(records.T[::-1])]
    letters = records[:, [_LETTERS_1, _LETTERS_2]]
    is_repeat = (letters[1:] == letters[:-1]).all(axis=1)
    numbers: NDArray[np.uint64] = records[1:, _TEXT_NUMBER][is_repeat]
    return numbers


class DuplicateFinder:
    """The driver's side. Call `hash_units`, and then `mark_repeats`."""

    def __init__(self, executor: Executor, store: ShardStore) -> None:
        self._executor = executor
        self._store = store
        self._units: list[WorkUnit] = []
        self._keys: list[str] = []  # of each work unit's shard
        self._first_numbers = [0]  # of each work unit's first text, and then the total

    def _remember(self, unit: WorkUnit) -> Assignment:
        """A pipe cannot be read twice, so what the driver has read waits on disk."""
        if isinstance(unit, SentTexts):
            self._store.write(f"texts-{len(self._units)}", [zstandard.compress(unit.content, 1)])
            self._units.append(replace(unit, content=b""))
        else:
            self._units.append(unit)
        return Assignment(unit)

    def _recall(self, index: int) -> WorkUnit:
        unit = self._units[index]
        if isinstance(unit, SentTexts):
            compressed = self._store.read_part(f"texts-{index}", 0)
            return replace(unit, content=zstandard.decompress(compressed))
        return unit

    def hash_work_units(
        self, units: Iterable[WorkUnit], options: ReadOptions, advance: progress.Advance
    ) -> None:
        reading = Reading(options, deferred_warnings=[])  # the second pass reports what is read
        assignments = map(self._remember, units)
        shards = run_cached(
            hash_work_unit, assignments, self._executor, self._store, reading, advance
        )
        for key, totals in shards:
            self._keys.append(key)
            self._first_numbers.append(self._first_numbers[-1] + totals["texts"])

    def _make_search_task(self, buckets: Sequence[int]) -> Task:
        parts = range(buckets[0], buckets[-1] + 1)
        blobs = [
            (first_number, b"".join(self._store.read_parts(key, parts)))
            for first_number, key in zip(self._first_numbers, self._keys, strict=False)
        ]
        return Task(_find_repeats, (blobs,), sum(len(blob) for _, blob in blobs))

    def mark_repeats(self) -> Iterator[tuple[WorkUnit, ByteArray]]:
        """Yield each work unit with a packed bit for each text, which is set for a repeat."""
        total = self._first_numbers[-1]
        if total == 0:  # the files must still be read, so that the summary tells of them
            for unit in self._units:
                if unit.stored_bytes:
                    yield unit, np.zeros(0, np.uint8)
            return

        is_repeat = np.memmap(self._store.folder / "repeat-marks", bool, "w+", shape=total)
        bytes_per_bucket = 8 * _RECORD_WIDTH * total / BUCKETS
        groups = batched(range(BUCKETS), SEARCH_BYTES, lambda bucket: bytes_per_bucket)
        for _, numbers in self._executor.run(map(self._make_search_task, groups)):
            is_repeat[numbers] = True

        for index in range(len(self._units)):
            start, stop = self._first_numbers[index : index + 2]
            yield self._recall(index), np.packbits(is_repeat[start:stop])
