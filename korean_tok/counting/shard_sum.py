"""The driver's side of a sum: it has workers make shards, and then has them add the shards up."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from korean_tok.corpus.counts_file import Counts, get_metadata, read_batches
from korean_tok.corpus.reading import Reading
from korean_tok.counting import rows, shards
from korean_tok.counting.plan import CountingSetup
from korean_tok.counting.selection import Selection
from korean_tok.jobs.executors import Executor, Task
from korean_tok.jobs.runner import Assignment, run_cached, run_into_store
from korean_tok.jobs.shard_store import ShardStore, make_key
from korean_tok.jobs.work_units import WorkUnit
from korean_tok.support import progress
from korean_tok.support.batching import batched

# Sizes of packed rows, which take some 30 times as much memory once they are unpacked.
MAX_TASK_BYTES = 6_000_000
_MIN_TASK_BYTES = 200_000
_TASKS_PER_WORKER = 4  # in the last step, so that the workers finish together

# What a task costs, in bytes of text to analyse. It only decides whether a pool is worth starting.
_SAMPLE_COST = 3  # for each packed byte
_ADDING_COST = 0.1  # for each byte of the corpus


@dataclass(frozen=True)
class _StoredBlobs:
    """Some parts of some shards. It is small to send, and reads them where it is iterated over."""

    store: ShardStore
    keys: Sequence[str]
    parts: range

    def __iter__(self) -> Iterator[bytes]:
        for key in self.keys:
            yield from self.store.read_parts(key, self.parts)


@dataclass(frozen=True)
class _StoredTables:
    """The same, unpacked."""

    blobs: _StoredBlobs

    def __iter__(self) -> Iterator[pa.Table]:
        return map(rows.unpack, self.blobs)


def _condense(
    blobs: Iterable[bytes], add_up: Callable[[list[bytes]], bytes], max_bytes: int
) -> list[bytes]:
    """Collect blobs. Whenever they grow past `max_bytes`, replace them with their sum."""
    collected: list[bytes] = []
    size = 0
    limit = max_bytes
    for blob in blobs:
        collected.append(blob)
        size += len(blob)
        if size > limit:
            collected = [add_up(collected)]
            size = len(collected[0])
            limit = max(max_bytes, 2 * size)  # or a large sum would be added again for each blob
    return collected


def _finish_group(
    setup: CountingSetup, blobs: Iterable[bytes], total_bytes: int, max_bytes: int
) -> list[bytes]:
    condensed = _condense(blobs, shards.sum_blobs, max_bytes)
    return [shards.finish_buckets(setup, condensed, total_bytes)]


class ShardSum:
    """Earlier counts and work units of text go in, and the rows of their sum come out."""

    def __init__(self, setup: CountingSetup, executor: Executor, store: ShardStore) -> None:
        self._setup = setup
        self._executor = executor
        self._store = store
        self._keys: list[str] = []  # of the shards in the sum
        self.totals: Counter[str] = Counter()

    def _add_shards(self, tasks: Iterable[Task]) -> None:
        """Take each task's shard into the sum. Those that the store has are not made again."""

        def skip_stored() -> Iterator[Task]:
            for task in tasks:
                self._keys.append(task.key)
                if not self._store.has(task.key):
                    yield task

        for _ in run_into_store(skip_stored(), self._executor, self._store):
            pass

    def add_counts(self, earlier: Iterable[Counts]) -> None:
        def make_tasks() -> Iterator[Task]:
            for counts in earlier:
                self.totals.update(texts=counts.texts, bytes=counts.bytes)
                is_bounded = get_metadata(counts).is_bounded
                for batch in read_batches(counts):
                    blob = rows.pack(batch)
                    key = f"counts-{make_key(hashlib.sha256(blob).hexdigest(), is_bounded)}"
                    yield Task(shards.repack_counts, (blob, is_bounded), len(blob), key)

        self._add_shards(make_tasks())

    def add_texts(
        self,
        units: Iterable[tuple[WorkUnit, Selection]],
        reading: Reading,
        advance: progress.Advance,
    ) -> None:
        setup = self._setup
        has_samples = len(shards.compute_sample_shares(setup, total_bytes=0)) > 0

        def assign() -> Iterator[Assignment]:
            previous_key = make_key(self._keys)
            for unit, selection in units:
                cache_key = make_key(setup.recipe, setup.mode, selection.cache_key)
                if has_samples:
                    # A sample's share depends on the bytes before it, so the keys are chained.
                    cache_key = make_key(cache_key, previous_key, unit.cache_key)
                    previous_key = cache_key
                arguments = (setup, selection, unit.text_bytes, self.totals["bytes"])
                yield Assignment(unit, arguments, cache_key)

        for key, totals in run_cached(
            shards.count_work_unit, assign(), self._executor, self._store, reading, advance
        ):
            self._keys.append(key)
            self.totals.update(totals)

    def _finish_samples(self) -> None:
        store = self._store
        total_bytes = self.totals["bytes"]
        sizes = {key: int(store.read_sizes(key)[shards.SAMPLES_PART]) for key in self._keys}
        keys_with_samples = [key for key in self._keys if sizes[key]]

        def make_tasks() -> Iterator[Task]:
            groups = batched(keys_with_samples, _MIN_TASK_BYTES, lambda key: sizes[key])
            for number, keys in enumerate(groups):
                blobs = [store.read_part(key, shards.SAMPLES_PART) for key in keys]
                yield Task(
                    shards.finish_samples,
                    (self._setup, blobs, total_bytes),
                    text_bytes=_SAMPLE_COST * sum(map(len, blobs)),
                    key=f"samples-{make_key(keys, number, total_bytes, self._setup.mode)}",
                )

        self._add_shards(make_tasks())

    def _group_buckets(self) -> Iterator[range]:
        """Divide the buckets into runs that each make one task."""
        sizes = np.zeros(rows.BUCKETS, np.int64)
        for key in self._keys:
            sizes += self._store.read_sizes(key)[: rows.BUCKETS]
        even_share = int(sizes.sum()) // (_TASKS_PER_WORKER * self._executor.workers) + 1
        limit = min(MAX_TASK_BYTES, max(even_share, _MIN_TASK_BYTES))

        start = 0
        for stop in range(1, rows.BUCKETS + 1):
            if stop == rows.BUCKETS or sizes[start : stop + 1].sum() > limit:
                yield range(start, stop)
                start = stop

    def _make_last_task(self, key: str, buckets: range) -> Task:
        blobs: Iterable[bytes] = _StoredBlobs(self._store, self._keys, buckets)
        if not self._executor.shares_files:  # so the driver reads them, and must hold them
            blobs = _condense(blobs, partial(self._executor.call, shards.sum_blobs), MAX_TASK_BYTES)
        total_bytes = self.totals["bytes"]
        cost = _ADDING_COST * total_bytes * len(buckets) / rows.BUCKETS
        return Task(_finish_group, (self._setup, blobs, total_bytes, MAX_TASK_BYTES), cost, key)

    def add_up(self) -> Iterable[pa.Table]:
        """Return the sum's rows in order. They wait on disk for whoever writes them."""
        with progress.track_stage("Adding up", rows.BUCKETS) as advance:
            self._finish_samples()
            groups = {f"sum-{buckets.start}": buckets for buckets in self._group_buckets()}
            tasks = (self._make_last_task(key, buckets) for key, buckets in groups.items())
            for key, _ in run_into_store(tasks, self._executor, self._store):
                advance(len(groups[key]))
        return _StoredTables(_StoredBlobs(self._store, list(groups), range(1)))
