"""Finished shards on disk. They let a run resume, and keep the counts out of memory."""

import io
import shutil
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from korean_tok.support import guard
from korean_tok.support.files import SHARDS, check_replaceable, write_file
from korean_tok.support.scratch import scratch_folder

_LAYOUT = 2  # seeds the checksum, so that a shard in an older layout is made again


class ShardStore:
    """A shard is a list of parts, named by a hash of all that made it.

    Its file has a checksum, the number of parts, their sizes, and then the parts.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()

    def put(self, key: str, parts: Sequence[bytes]) -> None:
        body = b"".join([np.array([len(parts), *map(len, parts)], "<u4").tobytes(), *parts])
        write_file(self._folder / key, zlib.crc32(body, _LAYOUT).to_bytes(4, "little") + body)

    def has(self, key: str) -> bool:
        if not (self._folder / key).exists():
            return False
        content = memoryview((self._folder / key).read_bytes())
        checksum = int.from_bytes(content[:4], "little")
        return len(content) > 8 and zlib.crc32(content[4:], _LAYOUT) == checksum

    def sizes(self, key: str) -> NDArray[np.uint32]:
        with (self._folder / key).open("rb") as file:
            return _sizes(file)

    def get(self, key: str, parts: range) -> list[bytes]:
        """Those of these parts that are not empty."""
        with (self._folder / key).open("rb") as file:
            sizes = _sizes(file).tolist()
            file.seek(sum(sizes[: parts.start]), io.SEEK_CUR)
            return [file.read(sizes[part]) for part in parts if sizes[part]]

    def part(self, key: str, number: int) -> bytes:
        return b"".join(self.get(key, range(number, number + 1)))


def _sizes(file: IO[bytes]) -> NDArray[np.uint32]:
    return np.frombuffer(file.read(4 * int.from_bytes(file.read(8)[4:], "little")), "<u4")


def _most_shards(folder: Path) -> int:
    """Of any one pass. A unit's shard is named by its hash alone; other files have a hyphen."""
    places = Counter(
        path.parent for path in folder.rglob("*") if path.is_file() and "-" not in path.name
    )
    return max(places.values(), default=0)


@contextmanager
def workspace(folder: Path | None, worth_keeping: int = 2) -> Iterator[Path]:
    """A place for shards. A named one outlives a failure, if it has `worth_keeping` shards."""
    if folder is None:
        with scratch_folder() as scratch:
            yield scratch
        return
    check_replaceable(folder, [SHARDS])
    shards = folder / SHARDS
    with guard.lock_outputs(folder, folder=True, is_own=lambda: True):
        for unfinished in shards.rglob(".*.tmp"):
            unfinished.unlink()
        try:
            yield shards
        except BaseException:
            if shards.exists() and _most_shards(shards) < worth_keeping:
                shutil.rmtree(folder)
            raise
        shutil.rmtree(folder, ignore_errors=True)
