"""Divides a corpus into work units, in the order of its texts.

Small files are grouped, and large ones are cut into byte ranges or row groups. What a worker cannot
open (a pipe), or cannot open in the middle (a large compressed file), the driver reads and sends.
"""

import io
import math
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import pyarrow.parquet as pq

from korean_tok.corpus import columns, decoding, file_layout
from korean_tok.corpus.columns import Column
from korean_tok.corpus.corpus import Corpus
from korean_tok.corpus.format_detection import PARQUET_START
from korean_tok.corpus.formats import parquet_records
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import Member, is_packed
from korean_tok.jobs.executors import Executor
from korean_tok.jobs.work_units import ByteRange, RowGroups, SentTexts, WholeFiles, WorkUnit
from korean_tok.support import progress
from korean_tok.support.batching import batched

MIN_UNIT_BYTES = 2_000_000
_MAX_SENT_BYTES = 1 << 24  # in a work unit that the driver holds in memory
_FILE_OVERHEAD = 4000  # opening a file takes as long as reading this many bytes
_FILES_COMPARED = 8  # those whose start a node must show to be the same as the driver's


def choose_work_unit_size(
    corpus: Corpus, executor: Executor, units_per_core: int, limit: int
) -> int:
    """Choose how many bytes of text go into a work unit."""
    # By the machine's cores, so that a run with a lower --workers has the same units, and resumes.
    cores = max(executor.workers, os.cpu_count() or 1)
    size = corpus.text_bytes // (units_per_core * cores)
    return min(max(size, MIN_UNIT_BYTES), limit)


def pack_texts(texts: Iterable[Column], size: int) -> Iterator[WorkUnit]:
    """Make work units of texts that the driver reads."""
    joined = columns.join_small_columns(texts)
    for batch in columns.batch_columns(joined, min(size, _MAX_SENT_BYTES)):
        yield SentTexts.from_columns(batch)


def _fingerprint_files(paths: Sequence[str]) -> list[int] | None:
    try:
        sizes = [Path(path).stat().st_size for path in paths]
        heads = [Source(path).read_head(1 << 16) for path in paths[:_FILES_COMPARED]]
    except OSError:
        return None
    return sizes + [zlib.crc32(head) for head in heads]


def _nodes_have_files(files: Sequence[Source], executor: Executor) -> bool:
    """Whether every node of a cluster has these files where the driver has them."""
    paths = [file.path for file in files if file.path]
    on_nodes = executor.call_on_each_node(_fingerprint_files, paths) if paths else []
    if not on_nodes:
        return True
    on_driver = _fingerprint_files(paths)
    if all(fingerprint == on_driver for fingerprint in on_nodes):
        return True
    progress.log.info("Some nodes do not have the files, so their text is sent from here.")
    return False


def _measure_row_group(group: pq.RowGroupMetaData) -> int:
    """Return its unpacked size. DuckDB 0.7 leaves the total at 0, so the columns are added up."""
    chunks = [group.column(index) for index in range(group.num_columns)]
    sizes = (max(chunk.total_uncompressed_size, chunk.total_compressed_size) for chunk in chunks)
    return max(1, sum(sizes))


@dataclass(frozen=True)
class _Splitter:
    reading: Reading
    size: int  # the bytes of text that a work unit should have
    max_size: int  # the most that one may have, where a file or a row group cannot be divided
    advance: progress.Advance  # it is told of the bytes that the driver reads

    def send(self, files: Iterable[Source]) -> Iterator[WorkUnit]:
        texts = (
            column
            for file in files
            for column in columns.read_columns(file, self.reading, self.advance)
        )
        return pack_texts(texts, self.size)

    def group_small_files(self, files: Iterable[Source]) -> Iterator[WorkUnit]:
        for group in batched(files, self.size, lambda file: file.text_bytes + _FILE_OVERHEAD):
            yield WholeFiles(sum(file.size or 0 for file in group), group)

    def split_large_file(self, file: Source) -> Iterable[WorkUnit]:
        head = file.read_head(decoding.BLOCK_BYTES)
        trial = Reading(replace(self.reading.options, **file.overrides))
        if head.startswith(PARQUET_START):
            units = self._split_into_row_groups(file, trial)
        elif is_packed(head):
            units = []
        else:
            units = self._split_into_ranges(file, head, trial)

        if units:
            return units
        if file.text_bytes <= self.max_size:
            return [WholeFiles(file.size or 0, [file])]
        return self.send([file])

    def _split_into_ranges(self, file: Source, head: bytes, trial: Reading) -> list[WorkUnit]:
        layout = file_layout.find_line_layout(
            Member(file.name, io.BytesIO(), head[:512]), head, trial
        )
        if layout is None:
            return []
        self.reading.add(layout.report | {"files": 1})

        total = file.size or 0
        number_of_ranges = math.ceil(total / self.size)
        step = math.ceil(total / number_of_ranges)
        return [
            ByteRange(min(step, total - start), file, layout, start)
            for start in range(0, total, step)
        ]

    def _split_into_row_groups(self, file: Source, trial: Reading) -> list[WorkUnit]:
        with file.open() as stream, parquet_records.open_parquet(stream, file.name) as parquet:
            layout = file_layout.find_parquet_layout(parquet, file.name, trial)
            metadata = parquet.metadata
        sizes = [_measure_row_group(metadata.row_group(n)) for n in range(metadata.num_row_groups)]
        if layout is None or max(sizes) > self.max_size:
            return []
        self.reading.add(layout.report | {"files": 1})

        stored_per_byte = (file.size or 0) / sum(sizes)
        units: list[WorkUnit] = []
        for groups in batched(range(len(sizes)), self.size, lambda group: sizes[group]):
            stored_bytes = round(stored_per_byte * sum(sizes[group] for group in groups))
            units.append(RowGroups(stored_bytes, file, layout, groups))
        return units


def split_corpus(
    corpus: Corpus, executor: Executor, advance: progress.Advance, size: int, max_size: int
) -> Iterator[WorkUnit]:
    """Yield work units of about `size` bytes of text, and never of more than about `max_size`."""
    splitter = _Splitter(corpus.reading, size, max_size, advance)
    is_shared = _nodes_have_files(corpus.files, executor)

    def classify(file: Source) -> tuple[bool, bool]:
        return is_shared and file.can_reopen, file.text_bytes > size

    for (workers_can_open, is_large), files in groupby(corpus.files, classify):
        if not workers_can_open:
            yield from splitter.send(files)
        elif is_large:
            for file in files:
                yield from splitter.split_large_file(file)
        else:
            yield from splitter.group_small_files(files)

    python_texts = replace(corpus, files=[]).read_columns(advance)
    yield from pack_texts(python_texts, size)
