"""Divides a run's files into units of a size that suits the corpus and the workers."""

import os
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from korean_tok.corpus import columns
from korean_tok.corpus.sources import Source
from korean_tok.corpus.texts import given_texts
from korean_tok.counting.inputs import Inputs
from korean_tok.jobs import work_units
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.work_units import Planner, Unit
from korean_tok.support import progress

SMALLEST = 2_000_000  # bytes of text in a unit
_LOOKED_INTO = 8  # files whose start a node must show to be the same as here


def _looks(paths: Sequence[str]) -> list[int] | None:
    try:
        found = [Path(path).stat().st_size for path in paths]
        heads = (Source(path).head(1 << 16) for path in paths[:_LOOKED_INTO])
        return found + list(map(zlib.crc32, heads))
    except OSError:
        return None


def _is_shared(files: Sequence[Source], executor: Executor) -> bool:
    """Whether every node has these files where the driver has them."""
    paths = [file.path for file in files if file.path]
    seen = executor.on_each_node(_looks, paths) if paths else []
    if seen and seen != [_looks(paths)] * len(seen):
        progress.log.info("Some nodes do not have the files, so their text is sent from here.")
        return False
    return True


def text_bytes(inputs: Inputs) -> int:
    return sum(map(work_units.text_bytes, inputs.files))


def stored_bytes(inputs: Inputs) -> int | None:
    known = inputs.texts is None and all(file.size is not None for file in inputs.files)
    return (known and sum(file.size or 0 for file in inputs.files)) or None


def unit_size(inputs: Inputs, executor: Executor, rounds: int, most: int) -> int:
    """Enough units for each core to take `rounds`. A run resumes under another --workers."""
    cores = max(executor.workers, os.cpu_count() or 1)
    return min(max(text_bytes(inputs) // (rounds * cores), SMALLEST), most)


def every_column(inputs: Inputs, advance: progress.Advance) -> Iterator[columns.Column]:
    """All the texts, read by the driver."""
    for file in inputs.files:
        yield from columns.read(file, inputs.reading, advance)
    if inputs.texts is not None:
        yield from columns.of_texts(given_texts(inputs.texts, inputs.reading))


def units_of(
    inputs: Inputs, executor: Executor, advance: progress.Advance, size: int, largest: int
) -> Iterator[Unit]:
    planner = Planner(inputs.reading, size, largest, _is_shared(inputs.files, executor), advance)
    given = every_column(replace(inputs, files=[]), advance)
    return chain(planner.units(inputs.files), work_units.sent(given, size))
