"""Which texts are counted, under --shard, --dedupe, --sample and a hold-out.

The driver divides the corpus into work units, and gives each a `Selection`. The worker applies that
to the texts as it reads them.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from korean_tok.corpus import columns, sampling
from korean_tok.corpus.columns import Column
from korean_tok.corpus.reading import Reading
from korean_tok.counting import rows
from korean_tok.counting.duplicates import DuplicateFinder
from korean_tok.counting.fast_analysis import Mode
from korean_tok.counting.plan import CountPlan
from korean_tok.counting.shard_flag import ShardPart
from korean_tok.jobs import planning
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.shard_store import ShardStore
from korean_tok.jobs.work_units import WorkUnit
from korean_tok.support import progress
from korean_tok.support.arrays import BoolArray, ByteArray

# The reasons for leaving a text out, as the summary gives them.
OTHER_SHARD = "other --shard's text"
REPEATED = "repeated text"
UNSAMPLED = "unsampled text"

_MIN_FILES_PER_SHARD = 4  # with so many, each --shard job takes whole files
_MAX_UNDIVIDED_BYTES = 1 << 30  # of text that one worker may be left to read


@dataclass(frozen=True)
class Selection:
    """Which of a work unit's texts are counted."""

    sample: float | None
    seed: int
    shard: ShardPart | None = None  # whose texts are picked by their content
    repeats: ByteArray | None = None  # a packed bit for each text, which is set for a repeat

    @property
    def cache_key(self) -> str:
        repeats = None if self.repeats is None else hashlib.sha256(self.repeats.data).hexdigest()
        return repr((self.sample, self.seed, self.shard, repeats))

    def apply(self, texts: Iterable[Column], totals: Counter[str]) -> Iterator[Column]:
        """Yield the selected texts.

        `totals` gets their `texts` and `bytes`, and the same for each reason to leave one out.
        """
        is_repeat = None if self.repeats is None else np.unpackbits(self.repeats).view(bool)
        position = 0
        for column in texts:
            left_out: dict[str, BoolArray] = {}
            if self.shard:
                jobs = sampling.assign_shards(column, self.shard.jobs)
                left_out[OTHER_SHARD] = jobs != self.shard.number
            if is_repeat is not None:
                left_out[REPEATED] = is_repeat[position : position + len(column)]
            if self.sample:
                left_out[UNSAMPLED] = ~sampling.pick_sample(column, self.sample, self.seed)
            position += len(column)

            sizes = rows.to_integers(pc.binary_length(column))
            is_kept = np.ones(len(column), bool)
            for reason, applies in left_out.items():  # a text counts under its first reason
                totals[reason] += int((is_kept & applies).sum())
                totals[f"{reason} bytes"] += int(sizes[is_kept & applies].sum())
                is_kept &= ~applies
            totals["texts"] += int(is_kept.sum())
            totals["bytes"] += int(sizes[is_kept].sum())
            yield column if is_kept.all() else column.filter(is_kept)


def _take_every_nth(
    texts: Iterable[Column], shard: ShardPart, reading: Reading
) -> Iterator[Column]:
    """Yield the texts that this --shard job takes by their position, and count the others."""
    position = 0
    for column in texts:
        is_own = np.arange(position, position + len(column)) % shard.jobs == shard.number
        position += len(column)
        reading.skipped[OTHER_SHARD] += int((~is_own).sum())
        yield column.filter(is_own)


def _divide(plan: CountPlan, executor: Executor, advance: progress.Advance) -> Iterator[WorkUnit]:
    """Divide the corpus into work units. Under --shard, they have every Nth text."""
    corpus = plan.corpus
    if plan.setup.mode is Mode.EXACT:  # slow, so units are small and a stopped run loses little
        size = planning.choose_work_unit_size(corpus, executor, units_per_core=16, limit=1 << 25)
    else:
        size = planning.choose_work_unit_size(corpus, executor, units_per_core=2, limit=1 << 27)

    if plan.shard is None and plan.hold_out is None:
        max_size = planning.choose_work_unit_size(
            corpus, executor, units_per_core=4, limit=_MAX_UNDIVIDED_BYTES
        )
        return planning.split_corpus(corpus, executor, advance, size, max(size, max_size))

    # These two must see all the texts in one place, so the driver reads them.
    texts = corpus.read_columns(advance)
    if plan.shard:
        texts = _take_every_nth(texts, plan.shard, corpus.reading)
    if plan.hold_out:
        texts = columns.to_columns(plan.hold_out.filter(columns.to_texts(texts)))
    return planning.pack_texts(texts, size)


class Selector:
    """Makes the work units of a plan, each with its selection.

    A --shard job picks its texts in one of three ways. Under --dedupe it goes by their hashes. With
    enough files it takes whole files. Otherwise it takes every Nth text.

    Under --dedupe, making a `Selector` takes a first pass over the corpus, to find the repeats.
    """

    def __init__(self, plan: CountPlan, executor: Executor, store: ShardStore) -> None:
        self._executor = executor
        self._selection = Selection(plan.sample, plan.seed)
        self._duplicates: DuplicateFinder | None = None

        corpus = plan.corpus
        shard = plan.shard if plan.shard and plan.shard.jobs > 1 else None
        if plan.dedupe:
            # Every job looks at every text, so that all agree on which are repeats. Only then
            # does each pick its own, by their content.
            self._selection = replace(self._selection, shard=shard)
            corpus = corpus.sort_files()
            shard = None
        elif (
            shard
            and corpus.texts is None
            and len(corpus.files) >= _MIN_FILES_PER_SHARD * shard.jobs
        ):
            own_files = corpus.sort_files().files[shard.number :: shard.jobs]
            corpus = replace(corpus, files=own_files)
            shard = None
        self._plan = replace(plan, corpus=corpus, shard=shard)
        self.stored_bytes = corpus.stored_bytes

        if plan.dedupe:
            self._duplicates = DuplicateFinder(executor, ShardStore(store.folder / "dedupe"))
            with progress.track_stage(
                "Finding repeats", self.stored_bytes, in_bytes=True
            ) as advance:
                units = _divide(self._plan, executor, advance)
                self._duplicates.hash_work_units(units, corpus.reading.options, advance)

    def make_work_units(self, advance: progress.Advance) -> Iterator[tuple[WorkUnit, Selection]]:
        if self._duplicates is None:
            for unit in _divide(self._plan, self._executor, advance):
                yield unit, self._selection
        else:
            for unit, repeats in self._duplicates.mark_repeats():
                yield unit, replace(self._selection, repeats=repeats)


def log_selection(plan: CountPlan, totals: Counter[str]) -> None:
    """Say what was read and what was left out, from the totals of all the work units."""
    reading = plan.corpus.reading
    # Adding a Counter also drops the reasons that no text had.
    reading.skipped += Counter({key: totals[key] for key in (OTHER_SHARD, REPEATED, UNSAMPLED)})
    reading.log_summary()
    if plan.dedupe:
        removed_bytes = totals[f"{REPEATED} bytes"]
        distinct_bytes = totals["bytes"] + totals[f"{UNSAMPLED} bytes"]
        progress.log.info(
            "Dedupe removed %s texts that repeat another: %s bytes, %.1f%% of the text.",
            f"{totals[REPEATED]:,}",
            f"{removed_bytes:,}",
            100 * removed_bytes / max(removed_bytes + distinct_bytes, 1),
        )
