"""From what a user names (files, folders, globs, URLs, `-`) to a list of files."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from korean_tok.corpus.reading import Reading
from korean_tok.errors import InputError
from korean_tok.files import PathLike

STDIN = "-"
CLUTTER = "hidden or system file"


@dataclass(frozen=True)
class Source:
    name: str
    size: int | None = None
    remote: tuple[Any, str] | None = None  # an fsspec file system, and the path in it

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self.remote:
            with _remote_errors(self.name):
                stream: IO[bytes] = self.remote[0].open(self.remote[1], "rb")
            return stream
        return nullcontext(sys.stdin.buffer) if self.name == STDIN else Path(self.name).open("rb")


def is_clutter(relative: str) -> bool:
    """Files that an operating system or a tool leaves beside the data."""
    return any(
        (part.startswith(".") and part not in (".", ".."))
        or part.lower() in ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
        for part in re.split(r"[/\\]", relative)
    )


def _in_folder(folder: Path, reading: Reading, above: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in above:  # a link back to a folder that holds it
        return
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            reading.skipped[CLUTTER] += 1
        elif path.is_dir():
            yield from _in_folder(path, reading, above | {folder.resolve()})
        else:
            yield path


def _local(name: str, reading: Reading) -> Iterator[Source]:
    pattern = os.path.expanduser(name)  # noqa: PTH111 - pathlib would rewrite the pattern
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    if not name or not matches:
        raise InputError(f"{name}: no such file or folder. Check the path.")
    for match in map(Path, sorted(matches)):
        for path in _in_folder(match, reading, frozenset()) if match.is_dir() else [match]:
            yield Source(str(path), path.stat().st_size if path.is_file() else None)


@contextmanager
def _remote_errors(url: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{url}: its file system is not installed ({error}). The extras are "
            '".[s3]" and ".[http]".'
        ) from error
    except Exception as error:  # each file system raises its own kinds
        raise InputError(
            f"{url}: cannot be read ({type(error).__name__}: {error}). Check the address and "
            "your credentials."
        ) from error


def _remote(url: str, reading: Reading) -> Iterator[Source]:
    import fsspec

    with _remote_errors(url):
        system, root = fsspec.core.url_to_fs(url)
        if "*" in root:
            found = system.glob(root, detail=True)
        elif url.startswith("http") or system.isfile(root):
            found = {root: system.info(root)}
        else:
            found = system.find(root, detail=True)
    for path, info in sorted(found.items()):
        if info["type"] == "directory":
            continue
        if path != root and is_clutter(path[root.partition("*")[0].rfind("/") + 1 :]):
            reading.skipped[CLUTTER] += 1
        else:
            yield Source(system.unstrip_protocol(path), info.get("size"), (system, path))


def find(corpus: Iterable[PathLike], reading: Reading) -> list[Source]:
    """Every file once, even when two arguments name it."""
    sources: dict[str, Source] = {}
    for name in (os.fspath(item) for item in corpus):
        if name == STDIN:
            found = [Source(STDIN)]
        else:
            found = list(_remote(name, reading) if "://" in name else _local(name, reading))
        if not found:
            raise InputError(f"{name} holds no files. Check the path.")
        for source in found:
            key = source.name if source.remote else os.path.realpath(source.name)
            reading.skipped.update(["repeated file"] * (key in sources))
            sources.setdefault(key, source)
    return list(sources.values())
