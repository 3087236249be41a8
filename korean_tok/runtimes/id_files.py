"""Write the token ids of a corpus as Parquet files, or as Megatron's indexed data set.

Both writers take the ids a batch at a time, so their memory does not grow with the corpus.
"""

import struct
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from korean_tok.support.arrays import IntArray

# The number of ids in each text, as little-endian int32, and then all their ids end to end.
IdBatch = tuple[IntArray, IntArray]

TOKENS_PER_FILE = 200_000_000  # a Parquet file ends with the batch that brings it to this many
_PARQUET_SCHEMA = pa.schema([("input_ids", pa.list_(pa.int32()))])

# The magic bytes, the version, the code of the ids' type, the sequences, the document edges.
_MEGATRON_HEADER = struct.Struct("<9sQBQQ")
_MEGATRON_MAGIC = b"MMIDIDX\0\0"
_MEGATRON_VERSION = 1
_MEGATRON_TYPE_CODES = {"uint16": 8, "int32": 4}
_MEGATRON_UINT16_LIMIT = 65_500
_LENGTH_TYPE = np.dtype("<i4")
_INDEX_BATCH_TEXTS = 1 << 18


def choose_id_type(size: int) -> str:
    """Return the numpy type for the ids of a vocabulary of this size, by Megatron's own rule."""
    return "uint16" if size < _MEGATRON_UINT16_LIMIT else "int32"


def _make_table(lengths: IntArray, ids: IntArray) -> pa.Table:
    offsets = np.append(0, np.cumsum(lengths)).astype(np.int32)
    column = pa.ListArray.from_arrays(offsets, ids.astype(np.int32))
    return pa.table([column], schema=_PARQUET_SCHEMA)


def _write_parquet_file(batches: Iterable[IdBatch], path: Path) -> None:
    """Take batches until the file is full, and leave the rest."""
    with (
        path.open("wb") as stream,
        pq.ParquetWriter(
            stream, _PARQUET_SCHEMA, use_dictionary=False, compression="zstd"
        ) as writer,
    ):
        token_count = 0
        for lengths, ids in batches:
            writer.write_table(_make_table(lengths, ids))
            token_count += len(ids)
            if token_count >= TOKENS_PER_FILE:
                break


def _write_parquet(batches: Iterable[IdBatch], folder: Path) -> None:
    """Write numbered files with one row for each text."""
    # Each file takes more batches from the same iterator, so this loop runs once for each file.
    remaining = iter(batches)
    for number, first_batch in enumerate(remaining):
        _write_parquet_file(chain([first_batch], remaining), folder / f"part-{number:05}.parquet")


def _write_byte_offsets(index: BinaryIO, text_count: int, id_size: int) -> None:
    """Append where each text starts in `ids.bin`, from the lengths that the index already has."""
    index.flush()
    next_offset = 0
    for first_text in range(0, text_count, _INDEX_BATCH_TEXTS):
        lengths = np.fromfile(
            index.name,
            _LENGTH_TYPE,
            count=min(_INDEX_BATCH_TEXTS, text_count - first_text),
            offset=_MEGATRON_HEADER.size + first_text * _LENGTH_TYPE.itemsize,
        )
        ends = next_offset + np.cumsum(lengths, dtype="<i8") * id_size
        starts = np.append(next_offset, ends[:-1])
        index.write(starts.astype("<i8").tobytes())
        next_offset = int(ends[-1])


def _write_document_edges(index: BinaryIO, edge_count: int) -> None:
    """Append the sequence at which each document starts. Each text is both, so: 0, 1, 2…"""
    for start in range(0, edge_count, _INDEX_BATCH_TEXTS):
        stop = min(start + _INDEX_BATCH_TEXTS, edge_count)
        index.write(np.arange(start, stop, dtype="<i8").tobytes())


def _write_megatron(batches: Iterable[IdBatch], folder: Path) -> None:
    """Write `ids.bin`, which has the ids end to end, and its index `ids.idx`.

    The index is a header and three arrays: each text's length, each text's byte offset, and the
    edges of the documents.
    """
    text_count = 0
    id_dtype: np.dtype[np.generic] = np.dtype(np.int32)
    with (folder / "ids.bin").open("wb") as data, (folder / "ids.idx").open("wb") as index:
        index.seek(_MEGATRON_HEADER.size)  # the header needs the totals, so it is written last
        for lengths, ids in batches:
            data.write(ids.tobytes())
            index.write(lengths.tobytes())
            text_count += len(lengths)
            id_dtype = ids.dtype
        edge_count = text_count + 1
        _write_byte_offsets(index, text_count, id_dtype.itemsize)
        _write_document_edges(index, edge_count)

        type_code = _MEGATRON_TYPE_CODES[id_dtype.name]
        header = _MEGATRON_HEADER.pack(
            _MEGATRON_MAGIC, _MEGATRON_VERSION, type_code, text_count, edge_count
        )
        index.seek(0)
        index.write(header)


WRITERS: dict[str, Callable[[Iterable[IdBatch], Path], None]] = {  # by the name that --to takes
    "parquet": _write_parquet,
    "megatron": _write_megatron,
}
