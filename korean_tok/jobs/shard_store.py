"""Shards: the results of tasks, kept on disk. They let a run resume, and spare its memory."""

import hashlib
import io
import re
import shutil
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import SHARDS, check_writable, write_file
from korean_tok.support.scratch import scratch_folder

_LAYOUT_VERSION = 3  # it seeds the checksum, so a shard in an older layout is simply made again
_KEY = re.compile("[0-9a-f]{32}")  # what `make_key` returns


def make_key(*inputs: object) -> str:
    """Hash all that a shard depends on into its name."""
    return hashlib.sha256(repr(inputs).encode(errors="replace")).hexdigest()[:32]


class ShardStore:
    """A folder of shards. Each is a list of parts, which can be read separately.

    A shard's file has a checksum, the number of parts and the size of each, in four bytes apiece,
    and then the parts.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    def write(self, key: str, parts: Sequence[bytes]) -> None:
        header = np.array([len(parts), *map(len, parts)], "<u4").tobytes()
        body = b"".join([header, *parts])
        checksum = zlib.crc32(body, _LAYOUT_VERSION)
        write_file(self.folder / key, checksum.to_bytes(4, "little") + body)

    def has(self, key: str) -> bool:
        """Whether the shard is there and undamaged."""
        if not (self.folder / key).exists():
            return False
        content = memoryview((self.folder / key).read_bytes())
        checksum = int.from_bytes(content[:4], "little")
        return len(content) > 8 and zlib.crc32(content[4:], _LAYOUT_VERSION) == checksum

    def read_sizes(self, key: str) -> NDArray[np.uint32]:
        """Return the size of each of a shard's parts."""
        with (self.folder / key).open("rb") as file:
            return _read_header(file)

    def read_parts(self, key: str, numbers: range) -> list[bytes]:
        """Return those of these parts that are not empty."""
        with (self.folder / key).open("rb") as file:
            sizes = _read_header(file).tolist()
            file.seek(sum(sizes[: numbers.start]), io.SEEK_CUR)
            return [file.read(sizes[number]) for number in numbers if sizes[number]]

    def read_part(self, key: str, number: int) -> bytes:
        """Return one part. As in a list, -1 is the last."""
        if number < 0:
            number += len(self.read_sizes(key))
        return b"".join(self.read_parts(key, range(number, number + 1)))


def _read_header(file: IO[bytes]) -> NDArray[np.uint32]:
    file.seek(4)  # past the checksum
    number_of_parts = int.from_bytes(file.read(4), "little")
    return np.frombuffer(file.read(4 * number_of_parts), "<u4")


def _count_shards(folder: Path) -> int:
    """Count the shards of the pass over the corpus that got furthest. Each pass has a folder."""
    shards_by_folder: Counter[Path] = Counter()
    for path in folder.rglob("*"):
        if path.is_file() and _KEY.fullmatch(path.name):  # other files have a prefix, as in `sum-`
            shards_by_folder[path.parent] += 1
    return max(shards_by_folder.values(), default=0)


def _check_work_dir(work_dir: Path) -> None:
    """Refuse a folder that is in other use. One that a run has used may hold any other file."""
    check_writable(work_dir, folder=True)
    if not work_dir.exists() or (work_dir / SHARDS).is_dir():
        return
    if others := sorted({entry.name for entry in work_dir.iterdir()} - {".DS_Store"}):
        raise InputError(
            f"{work_dir} holds {others[0]}, which korean-tok did not write. Give --work-dir a new "
            "or empty folder."
        )


@contextmanager
def open_store(work_dir: Path | None, min_shards: int = 2) -> Iterator[ShardStore]:
    """Give a run its store, and remove that when the run succeeds.

    A store in `work_dir` outlives a failure if it has `min_shards`, so that the next run resumes.
    With no `work_dir` it is temporary.
    """
    if work_dir is None:
        with scratch_folder() as scratch:
            yield ShardStore(scratch)
        return

    _check_work_dir(work_dir)
    folder = work_dir / SHARDS
    is_users_folder = work_dir.exists() and not folder.exists()

    def remove_store() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        if not is_users_folder:
            with suppress(OSError):  # it stays if the user has put a file in it
                work_dir.rmdir()

    with guard.reserve(work_dir):
        for half_written in folder.rglob(".*.tmp"):
            half_written.unlink()
        try:
            yield ShardStore(folder)
        except BaseException:
            if _count_shards(folder) < min_shards:
                remove_store()
            raise
        remove_store()
