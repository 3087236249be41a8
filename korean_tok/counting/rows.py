"""Rows of counts as Arrow tables: making them, adding them up, and packing them into bytes.

`corpus/counts_file.py` says what a row holds. Each row belongs to one of 256 buckets, by a hash of
its word. All rows of a word are then in one bucket, so buckets can be added up separately.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from korean_tok.corpus import sampling
from korean_tok.corpus.column_bytes import flatten
from korean_tok.corpus.counts_file import PHRASE_SAMPLE, SCHEMA, Counts, read_batches
from korean_tok.support.arrays import ByteArray, IntArray
from korean_tok.support.jit import jit

BUCKETS = 256
PHRASE_SAMPLE_BYTES = 32_000_000

_KEYS = ["word", "analysis", "kind"]  # rows that agree in these are one row
_BYTE_HASHES = np.array([zlib.crc32(bytes([byte])) & 0xFF for byte in range(256)], np.uint8)
_WRITE_OPTIONS = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)

_Strings: TypeAlias = pa.Array | pa.ChunkedArray | Sequence[str]
_Numbers: TypeAlias = pa.Array | pa.ChunkedArray | IntArray


def to_integers(column: _Numbers) -> NDArray[np.int64]:
    return np.asarray(column, dtype=np.int64)


def make_table(words: _Strings, analyses: _Strings | None, kind: int, counts: _Numbers) -> pa.Table:
    """Make rows of one kind. With no `analyses`, each is empty."""
    if analyses is None:
        analyses = pa.repeat("", len(words))
    return pa.table([words, analyses, np.full(len(words), kind, np.int8), counts], schema=SCHEMA)


def replace_column(rows: pa.Table, name: str, values: pa.Array) -> pa.Table:
    return rows.set_column(SCHEMA.get_field_index(name), name, values)


def concatenate(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables([SCHEMA.empty_table(), *tables])


def sum_rows(tables: Iterable[pa.Table]) -> pa.Table:
    """Add tables up, so that each word has one row for each analysis and kind."""
    summed = concatenate(tables).group_by(_KEYS, use_threads=False).aggregate([("count", "sum")])
    return summed.select([*_KEYS, "count_sum"]).rename_columns(SCHEMA.names)


def select_kind(rows: pa.Table, kind: int) -> pa.Table:
    return rows.filter(pc.equal(rows["kind"], kind))


def select_words(rows: pa.Table) -> pa.Table:
    """Return the rows of words, without the samples of whole texts."""
    return rows.filter(pc.less(rows["kind"], PHRASE_SAMPLE))


def select_samples(rows: pa.Table) -> pa.Table:
    """Return the rows of whole texts."""
    return rows.filter(pc.greater_equal(rows["kind"], PHRASE_SAMPLE))


def read_words(counts: Counts) -> Iterator[pa.Table]:
    """Yield a counts file's rows of words, a batch at a time."""
    for batch in read_batches(counts):
        yield select_words(batch)


def compute_phrase_share(total_bytes: int) -> float:
    """Return the share of the texts that is in the phrase sample. More text only lowers it."""
    return min(1.0, PHRASE_SAMPLE_BYTES / max(total_bytes, 1))


def shrink_sample(sample: pa.Table, share: float) -> pa.Table:
    """Keep those whole texts that a sample of this share of the corpus has."""
    return sample.filter(sampling.hash_to_fraction(sample["word"]) < share)


@jit
def _hash_to_buckets(data: ByteArray, offsets: IntArray, byte_hashes: ByteArray) -> ByteArray:
    buckets = np.empty(len(offsets) - 1, np.uint8)
    for row in range(len(buckets)):
        total = 0
        for byte in data[offsets[row] : offsets[row + 1]]:
            total += byte_hashes[byte]
        buckets[row] = total & 0xFF
    return buckets


def _find_buckets(rows: pa.Table) -> ByteArray:
    return _hash_to_buckets(*flatten(rows["word"]), _BYTE_HASHES)


def sort_rows(rows: pa.Table) -> pa.Table:
    """Put rows in the one order that a counts file has, however the work was divided."""
    with_buckets = rows.append_column("bucket", pa.array(_find_buckets(rows)))
    order = pc.sort_indices(with_buckets, [(key, "ascending") for key in ["bucket", *_KEYS]])
    return rows.take(order)


def pack(rows: pa.Table) -> bytes:
    """Compress rows into bytes. Several such blobs may be joined, and unpacked as one."""
    if len(rows) == 0:
        return b""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, SCHEMA, options=_WRITE_OPTIONS) as writer:
        writer.write_table(rows)
    return bytes(sink.getvalue())


def unpack(blob: bytes) -> pa.Table:
    tables = []
    source = pa.BufferReader(blob)
    options = pa.ipc.IpcReadOptions(use_threads=False)
    while source.tell() < len(blob):
        tables.append(pa.ipc.open_stream(source, options=options).read_all())
    return concatenate(tables)


def pack_by_bucket(rows: pa.Table) -> list[bytes]:
    """Return a blob for each bucket."""
    buckets = _find_buckets(rows)
    rows = rows.take(np.argsort(buckets, kind="stable"))
    edges = [0, *np.cumsum(np.bincount(buckets, minlength=BUCKETS)).tolist()]
    return [pack(rows[edges[bucket] : edges[bucket + 1]]) for bucket in range(BUCKETS)]
