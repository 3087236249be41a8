"""The driver: batches texts into shards, has them counted, and has the shards added up."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from korean_tok import hangul, progress
from korean_tok.counting import rows, shards
from korean_tok.counting.counts import Counts, batches, write_counts
from korean_tok.counting.executors import Executor, Task
from korean_tok.counting.recipe import any_of
from korean_tok.counting.shard_parts import ShardPart
from korean_tok.counting.shards import Job
from korean_tok.counting.store import ShardStore
from korean_tok.version import __version__

SHARD_CHARACTERS = 1_000_000  # about two seconds of MeCab
SHARD_TEXTS = 50_000
SUM_BYTES = 6_000_000  # compressed rows that one task adds; some 30 times that in memory
_TASKS_PER_WORKER = 4  # in the last step, so that workers finish together
_SMALL = 200_000  # compressed bytes not worth dividing


class Tally:
    """Texts and earlier counts go in; one `Counts` comes out."""

    def __init__(self, job: Job, executor: Executor, folder: Path) -> None:
        self._job, self._executor, self._store = job, executor, ShardStore(folder)
        self._keys: list[str] = []
        self.texts = self._bytes = self._reused = 0

    def _phrase_share(self) -> float:
        return rows.phrase_share(self._bytes) if self._job.recipe.unit == "phrase" else 0.0

    def _is_new(self, key: str) -> bool:
        self._keys.append(key)
        done = self._store.has(key)
        self._reused += done
        return not done

    def _batches(self, texts: Iterable[str]) -> Iterator[Counter[str]]:
        batch: Counter[str] = Counter()
        size = 0
        for text in texts:
            self.texts += 1
            # One huge text is spread over shards too.
            for part in [text] if len(text) <= SHARD_CHARACTERS else self._parts(text):
                size += 0 if part in batch else len(part)
                batch[part] += 1
                if size >= SHARD_CHARACTERS or len(batch) >= SHARD_TEXTS:
                    yield batch
                    batch, size = Counter(), 0
        if batch:
            yield batch

    def _parts(self, text: str) -> Iterator[str]:
        return shards.passages(text, any_of(self._job.recipe.special_tokens))

    def _text_tasks(self, texts: Iterable[str]) -> Iterator[Task[str]]:
        for batch in self._batches(texts):
            digest = hashlib.sha256(f"{__version__} {self._job.recipe}".encode())
            for text, times in batch.items():
                content = hangul.compose(text).encode()
                self._bytes += len(content) * times
                digest.update(b"%d %d %b" % (times, len(content), content))
            share = self._phrase_share()
            digest.update(str(share).encode())
            if self._is_new(key := digest.hexdigest()[:32]):
                yield key, shards.count_shard, (self._job, batch, share)

    def _counts_tasks(self, earlier: Iterable[Counts]) -> Iterator[Task[str]]:
        for counts in earlier:
            self.texts += counts.texts
            self._bytes += counts.bytes
            for blob in map(shards.serialized, batches(counts)):
                if self._is_new(key := hashlib.sha256(blob).hexdigest()[:32]):
                    yield key, shards.pack_counts, (blob,)

    def _keep(self, tasks: Iterable[Task[str]]) -> None:
        for key, packed in self._executor.run(tasks):
            self._store.put(key, packed)

    def add(self, texts: Iterable[str], earlier: Iterable[Counts]) -> None:
        self._keep(self._counts_tasks(earlier))
        self._keep(self._text_tasks(texts))
        if self._reused:
            progress.log.info("Resumed: %d of %d shards were done.", self._reused, len(self._keys))

    def _bucket_groups(self) -> Iterator[range]:
        sizes = sum(map(self._store.sizes, self._keys), np.zeros(rows.BUCKETS, np.int64))
        even = int(sizes.sum()) // (_TASKS_PER_WORKER * self._executor.workers) + 1
        limit = min(SUM_BYTES, max(even, _SMALL))
        start = 0
        for stop in range(1, rows.BUCKETS + 1):
            if stop == rows.BUCKETS or sizes[start : stop + 1].sum() > limit:
                yield range(start, stop)
                start = stop

    def _blobs(self, buckets: range) -> list[bytes]:
        """The buckets' rows from every shard, added in rounds when they are too many for one."""
        held: list[bytes] = []
        size, limit = 0, SUM_BYTES
        for key in self._keys:
            blobs = self._store.get(key, buckets)
            held += blobs
            size += sum(map(len, blobs))
            if size > limit:
                held = [blob for _, blob in self._executor.run([(0, shards.add_shards, (held,))])]
                size = len(held[0])
                limit = max(SUM_BYTES, 2 * size)
        return held

    def total(
        self, path: Path | None, parts: Iterable[ShardPart], *, in_its_corpus: bool
    ) -> Counts:
        job, share = self._job, self._phrase_share()
        tasks: Iterator[Task[range]] = (
            (group, shards.finish_buckets, (job, self._blobs(group), share))
            for group in self._bucket_groups()
        )

        def tables() -> Iterator[object]:
            with progress.stage("Adding up", rows.BUCKETS) as advance:
                for group, blob in self._executor.run(tasks):
                    yield shards.unpacked(blob)
                    advance(len(group))

        return write_counts(
            tables(),
            path,
            job.recipe,
            job.analyser.user_words,
            texts=self.texts,
            size=self._bytes,
            parts=parts,
            in_its_corpus=in_its_corpus,
        )
