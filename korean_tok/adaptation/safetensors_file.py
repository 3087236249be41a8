"""Reading and writing safetensors files as bytes, a tensor at a time.

The safetensors library holds all of a file's tensors in memory to write them, and needs torch for
bfloat16. The format itself is simple: eight bytes that give the length of a header, the header in
JSON, and then the tensors' bytes end to end.
"""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from korean_tok.support import guard
from korean_tok.support.arrays import FloatArray
from korean_tok.support.errors import InputError

# The numpy type of each of safetensors' floats. numpy has no bfloat16, so we keep its bits.
FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
StoredArray = NDArray[Any]  # an array of one of those types

_METADATA_KEY = "__metadata__"
_LENGTH_BYTES = 8
_HEADER_ALIGNMENT = 8  # bytes
_MAX_HEADER_BYTES = 100_000_000
_BLOCK_BYTES = 1 << 23


@dataclass(frozen=True)
class StoredTensor:
    """Where a tensor lies on disk. Its values are read only when they are asked for."""

    file: Path
    name: str
    dtype: str  # as safetensors names it, such as BF16
    shape: tuple[int, ...]
    start: int  # the offset of its first byte in the file
    byte_count: int

    def read_matrix(self, row_count: int) -> StoredArray:
        """Return its values as a matrix of `row_count` rows. A bias becomes a single column."""
        value_count = math.prod(self.shape)
        values = np.fromfile(self.file, FLOAT_TYPES[self.dtype], value_count, offset=self.start)
        return values.reshape(row_count, -1)

    def read_blocks(self) -> Iterator[bytes]:
        """Yield its bytes, a few megabytes at a time."""
        with self.file.open("rb") as stream:
            stream.seek(self.start)
            for offset in range(0, self.byte_count, _BLOCK_BYTES):
                yield stream.read(min(_BLOCK_BYTES, self.byte_count - offset))

    def overwrite_rows(self, row_count: int, ids: Iterable[int], rows: FloatArray) -> None:
        """Replace the rows of `ids` in the file itself. The tensor has `row_count` rows in all."""
        row_bytes = self.byte_count // row_count
        with self.file.open("rb+") as stream:
            for index, row in zip(ids, convert_to_stored(rows, self.dtype), strict=True):
                stream.seek(self.start + index * row_bytes)
                stream.write(row.tobytes())


class Header(NamedTuple):
    tensors: list[StoredTensor]  # in the order of their bytes
    metadata: dict[str, Any]


def convert_to_float32(stored: StoredArray) -> FloatArray:
    if stored.dtype == np.uint16:  # a bfloat16 is the upper half of a float32
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32)


def convert_to_stored(values: FloatArray, dtype: str) -> StoredArray:
    """Return the values in a safetensors type, rounded as torch would round them."""
    if dtype != "BF16":
        return values.astype(FLOAT_TYPES[dtype])
    # Adding just under half of the last kept place rounds to the nearest. Adding the last kept
    # bit as well sends a tie to the even neighbour.
    bits = values.astype(np.float32).view(np.uint32)
    last_kept_bit = (bits >> 16) & 1
    rounded: StoredArray = (bits + 0x7FFF + last_kept_bit) >> 16
    return rounded.astype("<u2")


def _parse_header(path: Path) -> Header:
    with path.open("rb") as stream:
        header_bytes = int.from_bytes(stream.read(_LENGTH_BYTES), "little")
        entries = json.loads(stream.read(min(header_bytes, _MAX_HEADER_BYTES)))
    metadata = entries.pop(_METADATA_KEY, None) or {}
    data_start = _LENGTH_BYTES + header_bytes

    tensors = []
    for name, entry in entries.items():
        start, stop = map(int, entry["data_offsets"])
        shape = tuple(map(int, entry["shape"]))
        dtype = entry["dtype"]
        tensors.append(StoredTensor(path, name, dtype, shape, data_start + start, stop - start))
    _check_sizes(tensors, path)
    return Header(sorted(tensors, key=lambda tensor: tensor.start), metadata)


def _check_sizes(tensors: list[StoredTensor], path: Path) -> None:
    for tensor in tensors:
        if tensor.dtype in FLOAT_TYPES:
            value_bytes = np.dtype(FLOAT_TYPES[tensor.dtype]).itemsize
            if tensor.byte_count != value_bytes * math.prod(tensor.shape):
                raise ValueError(f"{tensor.name} does not fill its shape")
    data_end = max((tensor.start + tensor.byte_count for tensor in tensors), default=0)
    if data_end > path.stat().st_size:
        raise ValueError("it is cut short")


def read_header(path: Path) -> Header:
    """Return a file's tensors and its metadata, or refuse a file that is damaged."""
    guard.check_input(path)
    try:
        return _parse_header(path)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole safetensors file ({error}). Download it again; if it is a Git "
            "LFS pointer, run git lfs pull."
        ) from error


def write_header(
    stream: IO[bytes], tensors: Iterable[StoredTensor], metadata: Mapping[str, Any]
) -> None:
    """Start a file. The caller must then write the bytes of `tensors`, in this order."""
    entries: dict[str, Any] = {_METADATA_KEY: {"format": "pt", **metadata}}
    start = 0
    for tensor in tensors:
        stop = start + tensor.byte_count
        entries[tensor.name] = {
            "dtype": tensor.dtype,
            "shape": tensor.shape,
            "data_offsets": [start, stop],
        }
        start = stop
    header = json.dumps(entries, separators=(",", ":")).encode()
    header += b" " * (-len(header) % _HEADER_ALIGNMENT)
    stream.write(len(header).to_bytes(_LENGTH_BYTES, "little") + header)
