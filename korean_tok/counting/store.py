"""Finished shards on disk. They let a run resume, and keep the counts out of memory."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from korean_tok import guard
from korean_tok.counting.rows import BUCKETS
from korean_tok.counting.shards import Packed
from korean_tok.files import SHARDS, check_replaceable, write_file
from korean_tok.scratch import scratch_folder

_HEADER = 4 + 4 * BUCKETS  # a checksum, then the size of each bucket


class ShardStore:
    """A shard is named by a hash of its texts and recipe, so changed input is never reused."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, key: str, packed: Packed) -> None:
        body = b"".join([np.array(list(map(len, packed)), "<u4").tobytes(), *packed])
        write_file(self._folder / key, zlib.crc32(body).to_bytes(4, "little") + body)

    def has(self, key: str) -> bool:
        if not (self._folder / key).exists():
            return False
        content = (self._folder / key).read_bytes()
        checksum = int.from_bytes(content[:4], "little")
        return len(content) >= _HEADER and zlib.crc32(content[4:]) == checksum

    def sizes(self, key: str) -> NDArray[np.uint32]:
        return np.fromfile(self._folder / key, "<u4", BUCKETS, offset=4)

    def get(self, key: str, buckets: range) -> list[bytes]:
        with (self._folder / key).open("rb") as file:
            sizes = np.frombuffer(file.read(_HEADER), "<u4", offset=4).tolist()
            file.seek(_HEADER + sum(sizes[: buckets.start]))
            return [file.read(sizes[bucket]) for bucket in buckets if sizes[bucket]]


@contextmanager
def workspace(folder: Path | None, worth_keeping: int = 2) -> Iterator[Path]:
    """A place for shards. A named one outlives a failure, if it has `worth_keeping` files."""
    if folder is None:
        with scratch_folder() as scratch:
            yield scratch
        return
    check_replaceable(folder, [SHARDS])
    shards = folder / SHARDS
    with guard.writing(folder, folder=True, is_own=lambda: True):
        for unfinished in shards.glob(".*.tmp"):
            unfinished.unlink()
        try:
            yield shards
        except BaseException:
            if shards.exists() and len(list(shards.iterdir())) < worth_keeping:
                shutil.rmtree(folder)
            raise
        shutil.rmtree(folder, ignore_errors=True)
