"""Writes ids as Parquet, or as Megatron's indexed data set."""

import struct
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from korean_tok.support.jit import Array

Part = tuple[Array, Array]  # each text's length, and the ids end to end
FILE_TOKENS = 200_000_000
_SCHEMA = pa.schema([("input_ids", pa.list_(pa.int32()))])
_MEGATRON_TYPES = {"uint16": 8, "int32": 4}
_AT_ONCE = 1 << 18


def id_type(size: int) -> str:
    """Megatron's own rule."""
    return "uint16" if size < 65_500 else "int32"


def _parquet(parts: Iterable[Part], folder: Path) -> None:
    parts = iter(parts)
    for number, first in enumerate(parts):
        with (
            (folder / f"part-{number:05}.parquet").open("wb") as stream,
            pq.ParquetWriter(stream, _SCHEMA, use_dictionary=False, compression="zstd") as writer,
        ):
            written = 0
            for lengths, ids in chain([first], parts):
                offsets = np.append(0, np.cumsum(lengths)).astype(np.int32)
                column = pa.ListArray.from_arrays(offsets, ids.astype(np.int32))
                writer.write_table(pa.table([column], schema=_SCHEMA))
                if (written := written + len(ids)) >= FILE_TOKENS:
                    break


def _megatron(parts: Iterable[Part], folder: Path) -> None:
    """The index has a header, each text's length, its place in bytes, and the documents' edges."""
    header, texts, kind = struct.Struct("<9sQBQQ"), 0, np.dtype(np.int32)
    with (folder / "ids.bin").open("wb") as data, (folder / "ids.idx").open("wb") as index:
        index.seek(header.size)
        for lengths, ids in parts:
            data.write(ids.tobytes())
            index.write(lengths.tobytes())
            texts, kind = texts + len(lengths), ids.dtype
        index.flush()

        def stored_lengths() -> Iterator[Array]:
            for start in range(0, texts, _AT_ONCE):
                number = min(_AT_ONCE, texts - start)
                yield np.fromfile(index.name, "<i4", number, offset=header.size + 4 * start)

        place = 0
        for lengths in stored_lengths():
            ends = place + np.cumsum(lengths, dtype="<i8") * kind.itemsize
            index.write(np.append(place, ends[:-1]).astype("<i8").tobytes())
            place = int(ends[-1])
        for start in range(0, texts + 1, _AT_ONCE):
            index.write(np.arange(start, min(start + _AT_ONCE, texts + 1), dtype="<i8").tobytes())
        index.seek(0)
        index.write(header.pack(b"MMIDIDX\0\0", 1, _MEGATRON_TYPES[kind.name], texts, texts + 1))


WRITERS: dict[str, Callable[[Iterable[Part], Path], None]] = {
    "parquet": _parquet,
    "megatron": _megatron,
}
