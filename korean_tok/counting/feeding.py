"""Feeds a corpus's texts to a tally, under --shard, --sample and --dedupe."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from korean_tok.corpus import columns
from korean_tok.corpus.sampling import TextFilter
from korean_tok.counting.choosing import OTHER_SHARD, REASONS, REPEATED, Choice
from korean_tok.counting.count_options import CountOptions
from korean_tok.counting.duplicates import Duplicates
from korean_tok.counting.inputs import Inputs
from korean_tok.counting.shard_parts import ShardPart
from korean_tok.counting.shards import Job
from korean_tok.counting.tally import Tally
from korean_tok.jobs import planning, work_units
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.work_units import Unit
from korean_tok.support import progress
from korean_tok.support.progress import log

_FILES_A_JOB = 4  # with so many, each --shard job reads only its own files
_EXACT_SPEED = 1_000_000  # bytes a second, for a worker
_LONG = 3600  # seconds
_LARGEST_FILE = 1 << 30  # bytes of text that one worker may be left to read


def _every_nth(
    found: Iterator[columns.Column], part: ShardPart, inputs: Inputs
) -> Iterator[columns.Column]:
    done = 0
    for column in found:
        own = np.arange(done, done := done + len(column)) % part.jobs == part.number
        inputs.reading.skipped[OTHER_SHARD] += int((~own).sum())
        yield column.filter(own)


def _units(
    inputs: Inputs,
    part: ShardPart | None,
    exact: bool,
    workers: Executor,
    keep: TextFilter,
    advance: progress.Advance,
) -> Iterator[Unit]:
    """Exact analysis is slow, so its units are small, and a stopped run loses little."""
    size = planning.unit_size(inputs, workers, *((16, 1 << 25) if exact else (2, 1 << 27)))
    if part is None and keep is iter:
        even = planning.unit_size(inputs, workers, 4, _LARGEST_FILE)
        return planning.units_of(inputs, workers, advance, size, max(size, even))
    found = planning.every_column(inputs, advance)
    found = _every_nth(found, part, inputs) if part else found
    if keep is not iter:
        found = columns.of_texts(keep(text for column in found for text in column.to_pylist()))
    return work_units.sent(found, size)


def count_texts(
    tally: Tally,
    inputs: Inputs,
    job: Job,
    options: CountOptions,
    workers: Executor,
    shards: Path,
    keep: TextFilter,
) -> None:
    exact, reading = job.recipe.analysis == "exact", inputs.reading
    part = options.shard if options.shard and options.shard.jobs > 1 else None
    choice, share = (
        Choice(options.sample, options.seed),
        (options.sample or 1) / (part.jobs if part else 1),
    )
    seconds = planning.text_bytes(inputs) * share / _EXACT_SPEED / workers.workers
    if exact and seconds > _LONG:
        log.warning(
            "Exact analysis of this corpus will take about %s. With --analysis fast it takes a "
            "small part of that, and gives nearly the same tokenizer.",
            progress.format_duration(seconds),
        )
    if options.dedupe:  # each job looks at every text, so that all agree on which are repeats
        inputs, choice, part = inputs.in_order(), choice._replace(part=part), None
    elif part and inputs.texts is None and len(inputs.files) >= _FILES_A_JOB * part.jobs:
        inputs, part = (
            replace(inputs, files=inputs.in_order().files[part.number :: part.jobs]),
            None,
        )
    total = planning.stored_bytes(inputs)
    if options.dedupe:
        duplicates = Duplicates(workers, shards / "dedupe")
        with progress.stage("Finding repeats", total, in_bytes=True) as advance:
            found = _units(inputs, None, exact, workers, keep, advance)
            duplicates.hash(found, reading.options, advance)
    with progress.stage("Counting", total, in_bytes=True) as advance:
        if options.dedupe:
            chosen = ((one, choice._replace(repeats=bits)) for one, bits in duplicates.marked())
        else:
            chosen = ((one, choice) for one in _units(inputs, part, exact, workers, keep, advance))
        tally.add_texts(chosen, reading, advance)
    reading.skipped += Counter({reason: tally.totals[reason] for reason in REASONS})
    reading.report()
    if options.dedupe:
        removed = tally.totals[f"{REPEATED} bytes"]
        log.info(
            "Dedupe removed %s texts that repeat another: %s bytes, %.1f%% of the text.",
            *(f"{tally.totals[REPEATED]:,}", f"{removed:,}"),
            100 * removed / ((removed + tally.totals["bytes"]) or 1),
        )
