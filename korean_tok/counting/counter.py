"""Counting a corpus, step by step.

Analysis is the slow part of training, so a corpus is reduced once to counts: each distinct word
with its analysis, and how often it occurs. Counts add up. So resuming a run, spreading it over
workers or machines, and adding new text to old counts are all one thing: a sum of shards.
"""

import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from korean_tok.corpus import counts_file
from korean_tok.corpus.corpus import make_no_text_error
from korean_tok.corpus.counts_file import Counts, CountsMetadata, get_metadata, get_source
from korean_tok.corpus.source import describe_local_file
from korean_tok.counting import selection, shard_flag
from korean_tok.counting.fast_analysis import Mode
from korean_tok.counting.plan import CountPlan
from korean_tok.counting.shard_sum import ShardSum
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.shard_store import ShardStore, open_store
from korean_tok.jobs.work_options import WorkOptions
from korean_tok.support import guard, output_kinds, progress
from korean_tok.support.errors import InputError
from korean_tok.support.scratch import scratch_folder

_EXACT_SPEED = 1_000_000  # bytes a second, for one worker
_LONG_RUN = 3600  # seconds


def count(
    plan: CountPlan, executor: Executor, store: ShardStore, output: Path | None = None
) -> Counts:
    """Count a corpus into the file `output`, or into one that lasts as long as the result."""
    corpus = plan.corpus
    parts = [part for counts in corpus.counts for part in get_metadata(counts).parts]
    shard_flag.warn_of_gaps(parts)
    if len(corpus.counts) == 1 and not corpus.has_text and not output:
        return corpus.counts[0]
    is_deduped = _check_dedupe(plan)
    _warn_of_counts_among_text(plan)

    # 1. Counts files in the corpus become shards as they are.
    total = ShardSum(plan.setup, executor, store)
    total.add_counts(corpus.counts)

    # 2. The text is divided into work units, and a worker counts each into a shard.
    if corpus.has_text:
        _warn_of_long_run(plan, executor)
        selector = selection.Selector(plan, executor, store)
        with progress.track_stage("Counting", selector.stored_bytes, in_bytes=True) as advance:
            total.add_texts(selector.make_work_units(advance), corpus.reading, advance)
        selection.log_selection(plan, total.totals)
    _check_not_empty(plan, total.totals["texts"])

    # 3. Workers add the shards up, a few buckets at a time.
    tables = total.add_up()

    # 4. The sums stream into the file. The whole table is never in memory.
    if plan.shard and plan.shard.jobs > 1:
        parts = [plan.shard]
    metadata = CountsMetadata(
        recipe=plan.setup.recipe,
        user_words=plan.setup.analyser.user_words,
        texts=total.totals["texts"],
        bytes=total.totals["bytes"],
        parts=tuple(parts),
        is_bounded=plan.setup.mode is Mode.BOUNDED,
        is_deduped=is_deduped,
        in_its_corpus=output is not None and corpus.would_include(output),
    )
    return _write(tables, metadata, output, executor)


def start_and_count(plan: CountPlan, work: WorkOptions, output: Path | None = None) -> Counts:
    """Count with workers and a store that the run has no other use for."""
    with open_store(work.work_dir) as store, work.start_workers() as executor:
        return count(plan, executor, store, output)


def _check_dedupe(plan: CountPlan) -> bool:
    """Return whether every part of the sum is deduped. Warn that the whole still may not be."""
    corpus = plan.corpus
    earlier = [get_metadata(counts) for counts in corpus.counts]
    deduped = [metadata.is_deduped for metadata in earlier]
    if corpus.has_text:
        deduped.append(plan.dedupe)

    # The --shard jobs of one run agree on which texts are repeats, so their sum has none.
    is_one_run = not corpus.has_text and all(metadata.parts for metadata in earlier)
    if len(deduped) > 1 and any(deduped) and not (is_one_run and all(deduped)):
        progress.log.warning(
            "Repeats were removed within %d of the %d parts of this sum, but never across them: a "
            "text that is in two counts twice. To have it once, count all the text in one run.",
            sum(deduped),
            len(deduped),
        )
    return all(deduped)


def _warn_of_counts_among_text(plan: CountPlan) -> None:
    """A folder or a glob may bring the counts of a file along with that file."""
    found = [file for file in map(get_source, plan.corpus.counts) if not file.is_named]
    if found and plan.corpus.files:
        progress.log.warning(
            "%s holds counts, which are added to those of the text. If it was counted from that "
            "text, move it elsewhere, or the text counts twice.",
            found[0].name,
        )


def _warn_of_long_run(plan: CountPlan, executor: Executor) -> None:
    share = (plan.sample or 1) / (plan.shard.jobs if plan.shard else 1)
    seconds = plan.corpus.text_bytes * share / _EXACT_SPEED / executor.workers
    if plan.setup.mode is Mode.EXACT and seconds > _LONG_RUN:
        progress.log.warning(
            "Exact analysis of this corpus will take about %s. With --analysis fast it takes a "
            "small part of that, and gives nearly the same tokenizer.",
            progress.format_duration(seconds),
        )


def _check_not_empty(plan: CountPlan, counted_texts: int) -> None:
    if plan.shard:  # one of many jobs may well get no text
        return
    read_texts = plan.corpus.reading.texts
    if read_texts == 0 and not plan.corpus.counts:
        raise make_no_text_error()
    if plan.sample and counted_texts == 0 and plan.hold_out is None:
        raise InputError(
            f"--sample {plan.sample} picked none of the {read_texts:,} texts. "
            "Raise it, or leave it out."
        )


def _write(
    tables: Iterable[pa.Table], metadata: CountsMetadata, output: Path | None, executor: Executor
) -> Counts:
    with ExitStack() as cleanup:
        path = output or cleanup.enter_context(scratch_folder()) / "counts.parquet"
        with guard.replace_file(path, output_kinds.COUNTS) as scratch:
            if executor.shares_files:  # a worker does it, which spares the driver's memory
                executor.call(counts_file.write_rows, tables, scratch, metadata)
            else:
                counts_file.write_rows(tables, scratch, metadata)

        source = describe_local_file(path.resolve())
        counts = Counts(source, metadata, is_temporary=output is None)
        weakref.finalize(counts, cleanup.pop_all().close)
    return counts
