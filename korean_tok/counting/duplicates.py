"""Finds the texts that repeat another but for digits and spacing, in bounded memory.

Workers hash each text, and sort the hashes into buckets on disk. Each bucket is then searched
alone. Of texts that are alike, the one whose digits and spacing have the lowest hash is kept, so
neither their order nor the division of the work matters.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import zstandard

from korean_tok.corpus import hashing
from korean_tok.corpus.columns import Column
from korean_tok.corpus.reading import Reading, ReadOptions
from korean_tok.counting.rows import BUCKETS
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.runner import Runner, Totals
from korean_tok.jobs.shard_store import ShardStore
from korean_tok.jobs.work_units import Sent, Unit
from korean_tok.support import progress
from korean_tok.support.batching import batched
from korean_tok.support.jit import Array

SEARCH_BYTES = 1 << 25  # of hashes in one task
_WIDTH = 4  # a text's three hashes, and its number


def hash_texts(columns: Iterable[Column]) -> tuple[list[bytes], Totals]:
    found = [hashing.likenesses(hashing.compose_hangul(column)) for column in columns]
    hashes = np.concatenate([np.zeros((0, 3), np.uint64), *found])
    records = np.column_stack([hashes, np.arange(len(hashes), dtype=np.uint64)])
    buckets = (hashes[:, 0] >> np.uint64(56)).astype(np.uint8)
    edges = np.cumsum(np.bincount(buckets, minlength=BUCKETS))[:-1]
    parts = np.split(records[np.argsort(buckets, kind="stable")], edges)
    return [part.tobytes() for part in parts], {"texts": len(hashes)}


def _repeats(blobs: Sequence[tuple[int, bytes]]) -> Array:
    """The numbers of the texts to leave out. Each blob comes with its unit's first number."""
    parts = [
        np.frombuffer(blob, np.uint64).reshape(-1, _WIDTH) + np.array([0, 0, 0, first], np.uint64)
        for first, blob in blobs
    ]
    records = np.concatenate([np.zeros((0, _WIDTH), np.uint64), *parts])
    records = records[np.argsort(records[:, 0])]
    same = records[1:, 0] == records[:-1, 0]
    records = records[np.append(same, False) | np.append(False, same)] if len(same) else records[:0]
    records = records[np.lexsort(records.T[::-1])]
    found: Array = records[1:, 3][(records[1:, :2] == records[:-1, :2]).all(axis=1)]
    return found


def _spooled(units: Iterable[Unit], store: ShardStore, kept: list[Unit]) -> Iterator[Unit]:
    """A pipe cannot be read twice, so what the driver has read waits on disk."""
    for unit in units:
        if isinstance(unit, Sent):
            store.put(f"texts-{len(kept)}", [zstandard.compress(unit.content, 1)])
        kept.append(replace(unit, content=b"") if isinstance(unit, Sent) else unit)
        yield unit


class Duplicates:
    def __init__(self, executor: Executor, folder: Path) -> None:
        self._executor, self._folder, self._store = executor, folder, ShardStore(folder)
        self._units: list[Unit] = []
        self._keys: list[str] = []
        self._firsts = [0]  # the number of each unit's first text

    def hash(self, units: Iterable[Unit], options: ReadOptions, advance: progress.Advance) -> None:
        runner = Runner(self._executor, self._store, Reading(options, held=[]))
        given = ((unit, "", ()) for unit in _spooled(units, self._store, self._units))
        for key, totals in runner.run(hash_texts, given, advance):
            self._keys.append(key)
            self._firsts.append(self._firsts[-1] + totals["texts"])

    def _blobs(self, buckets: Sequence[int]) -> list[tuple[int, bytes]]:
        parts = range(buckets[0], buckets[-1] + 1)
        shards = zip(self._firsts, self._keys, strict=False)
        return [(first, b"".join(self._store.get(key, parts))) for first, key in shards]

    def marked(self) -> Iterator[tuple[Unit, Array]]:
        """Each unit, with a bit for each of its texts that is set where the text is a repeat."""
        if not self._firsts[-1]:
            yield from ((unit, np.zeros(0, np.uint8)) for unit in self._units if unit.size)
            return
        marks = np.memmap(self._folder / "repeat-marks", bool, "w+", shape=self._firsts[-1])
        size = 8 * _WIDTH * len(marks) / BUCKETS
        groups = batched(range(BUCKETS), SEARCH_BYTES, lambda bucket: size)
        for _, found in self._executor.run((0, _repeats, (self._blobs(g),)) for g in groups):
            marks[found] = True
        for number, unit in enumerate(self._units):
            if isinstance(unit, Sent):
                unit = Sent(0, zstandard.decompress(self._store.part(f"texts-{number}", 0)))
            yield unit, np.packbits(marks[self._firsts[number] : self._firsts[number + 1]])
