"""The driver: has units of text counted into shards, and has the shards added up."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from korean_tok.corpus.reading import Reading
from korean_tok.counting import rows, shards
from korean_tok.counting.choosing import Choice
from korean_tok.counting.counts import Counts, is_bounded, read_batches
from korean_tok.counting.shards import SAMPLES, Job
from korean_tok.jobs.executors import Executor, Task
from korean_tok.jobs.runner import Runner, stored
from korean_tok.jobs.shard_store import ShardStore
from korean_tok.jobs.work_units import EXPANSION, Sent, Unit
from korean_tok.support import progress
from korean_tok.support.batching import batched

SUM_BYTES = 6_000_000  # compressed rows that one task adds; some 30 times that in memory
_TASKS_PER_WORKER = 4  # in the last step, so that workers finish together
_SMALL = 200_000  # compressed bytes not worth dividing


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]


@dataclass(frozen=True)
class _Parts:
    """Some parts of some shards, which are read only where they are iterated over."""

    store: ShardStore
    keys: Sequence[str]
    parts: range

    def __iter__(self) -> Iterator[bytes]:
        return (blob for key in self.keys for blob in self.store.get(key, self.parts))


@dataclass(frozen=True)
class _Tables:
    blobs: _Parts

    def __iter__(self) -> Iterator[object]:
        return map(shards.unpacked, self.blobs)


def _in_rounds(
    blobs: Iterable[bytes], add: Callable[[list[bytes]], bytes], most: int
) -> list[bytes]:
    """Rows from every shard, added as they come when they are too many to hold."""
    held: list[bytes] = []
    size, limit = 0, most
    for blob in blobs:
        held.append(blob)
        if (size := size + len(blob)) > limit:
            held = [add(held)]
            size, limit = len(held[0]), max(most, 2 * len(held[0]))
    return held


def _finished(job: Job, blobs: Iterable[bytes], total_bytes: int, most: int) -> list[bytes]:
    return [shards.finish_buckets(job, _in_rounds(blobs, shards.add_shards, most), total_bytes)]


class Tally:
    """Texts and earlier counts go in, and the rows of their sum come out."""

    def __init__(self, job: Job, executor: Executor, folder: Path) -> None:
        self._job, self._executor, self._store = job, executor, ShardStore(folder)
        self._keys: list[str] = []
        self.totals: Counter[str] = Counter()

    def _keep(self, tasks: Iterable[Task[str]]) -> None:
        def undone() -> Iterator[Task[str]]:
            for task in tasks:
                self._keys.append(task[0])
                if not self._store.has(task[0]):
                    yield task

        for _ in stored(self._executor, self._store, undone()):
            pass

    def add_counts(self, earlier: Iterable[Counts]) -> None:
        def tasks() -> Iterator[Task[str]]:
            for counts in earlier:
                self.totals.update(texts=counts.texts, bytes=counts.bytes)
                for blob in map(shards.serialized, read_batches(counts)):
                    key = _hash(hashlib.sha256(blob).hexdigest(), is_bounded(counts))
                    yield key, shards.pack_counts, (blob, is_bounded(counts))

        self._keep(tasks())

    def add_texts(
        self, units: Iterable[tuple[Unit, Choice]], reading: Reading, advance: progress.Advance
    ) -> None:
        job = self._job

        def salted() -> Iterator[tuple[Unit, str, tuple[object, ...]]]:
            # A unit's samples are thinned by the bytes before it, so it then rests on those too.
            before = _hash(self._keys)
            for unit, choice in units:
                marks = (
                    None if choice.repeats is None else hashlib.sha256(choice.repeats.data).digest()
                )
                salt = _hash(job.recipe, job.bounded, choice._replace(repeats=None), marks)
                if job.shares(0):
                    salt = before = _hash(salt, before, unit.identity())
                size = len(unit.content) if isinstance(unit, Sent) else EXPANSION * unit.size
                yield unit, salt, (job, choice, size, self.totals["bytes"])

        runner = Runner(self._executor, self._store, reading)
        for key, totals in runner.run(shards.count_unit, salted(), advance):
            self._keys.append(key)
            self.totals.update(totals)

    def _settle_samples(self) -> None:
        job, size = self._job, self.totals["bytes"]
        sizes = {key: int(self._store.sizes(key)[SAMPLES]) for key in self._keys}
        sampled = [key for key in self._keys if sizes[key]]
        self._keep(
            (
                f"samples-{_hash(keys, number, size, job.bounded)}",
                shards.settle_samples,
                (job, [self._store.part(key, SAMPLES) for key in keys], size),
            )
            for number, keys in enumerate(batched(sampled, _SMALL, sizes.__getitem__))
        )

    def _bucket_groups(self) -> Iterator[range]:
        each = (self._store.sizes(key)[: rows.BUCKETS] for key in self._keys)
        sizes = sum(each, np.zeros(rows.BUCKETS, np.int64))
        even = int(sizes.sum()) // (_TASKS_PER_WORKER * self._executor.workers) + 1
        limit = min(SUM_BYTES, max(even, _SMALL))
        start = 0
        for stop in range(1, rows.BUCKETS + 1):
            if stop == rows.BUCKETS or sizes[start : stop + 1].sum() > limit:
                yield range(start, stop)
                start = stop

    def _blobs(self, buckets: range) -> Iterable[bytes]:
        parts, executor = _Parts(self._store, self._keys, buckets), self._executor
        if executor.shares_files:
            return parts
        return _in_rounds(parts, partial(executor.call, shards.add_shards), SUM_BYTES)

    def tables(self) -> Iterable[object]:
        """The sum's rows, which wait on disk for whoever writes them."""
        with progress.stage("Adding up", rows.BUCKETS) as advance:
            self._settle_samples()
            groups = {f"sum-{group.start}": group for group in self._bucket_groups()}
            tasks: Iterator[Task[str]] = (
                (key, _finished, (self._job, self._blobs(group), self.totals["bytes"], SUM_BYTES))
                for key, group in groups.items()
            )
            for key, _ in stored(self._executor, self._store, tasks):
                advance(len(groups[key]))
        return _Tables(_Parts(self._store, list(groups), range(1)))
