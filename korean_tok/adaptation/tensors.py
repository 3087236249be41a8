"""Safetensors files, read and written as bytes.

The library holds a whole file's tensors to write them, and needs torch for bfloat16.
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.jit import Array

FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_METADATA = "__metadata__"
_BLOCK = 1 << 23


@dataclass(frozen=True)
class Tensor:
    file: Path
    name: str
    dtype: str
    shape: tuple[int, ...]
    start: int  # in the file
    size: int

    def rows(self, number: int) -> Array:
        """Its values as they are stored, in so many rows."""
        kind, count = FLOATS[self.dtype], math.prod(self.shape)
        return np.fromfile(self.file, kind, count, offset=self.start).reshape(number, -1)

    def blocks(self) -> Iterable[bytes]:
        with self.file.open("rb") as stream:
            stream.seek(self.start)
            for done in range(0, self.size, _BLOCK):
                yield stream.read(min(_BLOCK, self.size - done))

    def patch(self, rows: int, ids: Iterable[int], values: Array) -> None:
        with self.file.open("rb+") as stream:
            for index, row in zip(ids, as_stored(values, self.dtype), strict=True):
                stream.seek(self.start + index * (self.size // rows))
                stream.write(row.tobytes())


def as_floats(stored: Array) -> Array:
    """bfloat16, which is held as integers, is the upper half of a float32."""
    if stored.dtype == np.uint16:
        return (stored.astype(np.uint32) << 16).view(np.float32)
    return stored.astype(np.float32)


def as_stored(values: Array, dtype: str) -> Array:
    if dtype != "BF16":
        return values.astype(FLOATS[dtype])
    bits = values.astype(np.float32).view(np.uint32)
    rounded: Array = ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype("<u2")  # a tie to the even
    return rounded


def read_header(path: Path) -> tuple[list[Tensor], dict[str, Any]]:
    """A file's tensors in their order, and its metadata."""
    guard.check_input(path)
    try:
        with path.open("rb") as stream:
            length = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(length, 100_000_000)))
        metadata, found = header.pop(_METADATA, None) or {}, []
        for name, entry in header.items():
            begin, end = map(int, entry["data_offsets"])
            shape = tuple(map(int, entry["shape"]))
            found.append(Tensor(path, name, entry["dtype"], shape, 8 + length + begin, end - begin))
        for one in found:
            width = np.dtype(FLOATS[one.dtype]).itemsize if one.dtype in FLOATS else None
            if width and one.size != width * math.prod(one.shape):
                raise ValueError(f"{one.name} does not fill its shape")
        if max((one.start + one.size for one in found), default=0) > path.stat().st_size:
            raise ValueError("it is cut short")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a whole safetensors file ({error}). Download it again; if it is a Git "
            "LFS pointer, run git lfs pull."
        ) from error
    return sorted(found, key=lambda one: one.start), metadata


def write_header(stream: IO[bytes], tensors: Iterable[Tensor], metadata: Mapping[str, Any]) -> None:
    header: dict[str, Any] = {_METADATA: {"format": "pt", **metadata}}
    place = 0
    for one in tensors:
        offsets = [place, place := place + one.size]
        header[one.name] = {"dtype": one.dtype, "shape": one.shape, "data_offsets": offsets}
    content = json.dumps(header, separators=(",", ":")).encode()
    content += b" " * (-len(content) % 8)
    stream.write(len(content).to_bytes(8, "little") + content)
