"""From what a user names (files, folders, globs, URLs, `-`) to a list of files."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, Any

from korean_tok.corpus.reading import Reading, ReadOptions
from korean_tok.support import guard
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.files import MARKS, PathLike
from korean_tok.support.web import WebFile

STDIN = "-"
CLUTTER = "hidden or system file"
_OWN_OUTPUT = "korean-tok output"
_READ_AHEAD = 1 << 23
_STAMPS = ("ETag", "etag", "md5Hash", "blob_id", "LastModified", "last_modified", "mtime")
_WEB = ("http://", "https://")
_SYSTEM_FILES = (
    "__macosx",
    "__pycache__",
    "thumbs.db",
    "desktop.ini",
    "_metadata",
    "_common_metadata",
    "_success",
)
_ABOUT_A_DATASET = ("readme.md", "license", "dataset_info.json", "dataset_infos.json")
_RECORDS = re.compile(r"\.(parquet|jsonl?|[ct]sv)(\.\w+)?$")


@dataclass(frozen=True)
class Source:
    name: str
    size: int | None = None
    remote: tuple[Any, str] | None = None  # an fsspec file system, and the path in it
    # These two let a worker open it. A pipe has neither.
    path: str = ""  # for a local file, whatever the working directory
    stamp: str = ""  # changes when its content does
    overrides: dict[str, Any] = field(default_factory=dict, compare=False)  # from --read-as

    @property
    def shown(self) -> str:
        return "standard input" if self.name == STDIN else self.name

    def head(self, size: int) -> bytes:
        """Its first bytes. An open remote file would read far ahead."""
        if self.remote:
            with _remote_errors(self.name):
                return bytes(self.remote[0].cat_file(self.remote[1], 0, size))
        with self.open() as stream:
            return stream.read(size)

    @property
    def is_remote(self) -> bool:
        return self.remote is not None or self.name.startswith(_WEB)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.is_remote:
            with _remote_errors(self.name):
                system, path = self.remote or (None, "")
                raw = (
                    system.open(path, "rb", block_size=_READ_AHEAD)
                    if system
                    else WebFile(self.name)
                )
                with io.BufferedReader(raw) as stream:
                    yield stream
        elif self.name == STDIN:
            yield standard_input()
        else:
            with Path(self.path or self.name).open("rb") as stream:
                yield stream


def standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("standard input is closed. Pipe text in, or give it as an argument.")
    return sys.stdin.buffer


def is_clutter(relative: str) -> bool:
    """Files that an operating system or a tool leaves beside the data."""
    return any(
        (part.startswith(".") and part not in (".", ".."))
        or part.lower() in _SYSTEM_FILES
        or part.startswith("~$")  # Excel, while a file is open
        for part in re.split(r"[/\\]", relative)
    )


def _is_ours(path: Path) -> bool:
    """A tokenizer, unfinished work, or this run's own output from the time before."""
    is_marked = path.is_dir() and any((path / mark).exists() for mark in MARKS)
    return is_marked or guard.is_own_output(path)


def _without_card(found: list[Source], reading: Reading, *, is_dataset: bool) -> list[Source]:
    """A dataset's README describes its text. In a folder of documents, it is one of them."""
    data = [s for s in found if Path(s.name).name.lower() not in _ABOUT_A_DATASET]
    names = [source.name.lower() for source in data]
    has_records = any(map(_RECORDS.search, names))
    if (
        not data
        or any(name.endswith((".md", ".py")) for name in names)
        or not (is_dataset or has_records)
    ):
        return found
    reading.skipped.update(["dataset description"] * (len(found) - len(data)))
    return data


def _has_card(folder: Path) -> bool:
    card = folder / "README.md"
    return card.is_file() and bool(re.match(rb"---\s+\w+:", card.read_bytes()[:100]))


def would_find(name: str, path: Path) -> bool:
    """Whether a folder or a glob will take in a file, once that exists."""
    pattern = os.path.expanduser(name)  # noqa: PTH111 - pathlib would rewrite the pattern
    if Path(pattern).exists():
        return path.resolve().is_relative_to(Path(pattern).resolve())
    pattern = os.path.realpath(pattern).replace("**/", "*")
    return any(fnmatch(str(one), pattern) for one in (path.resolve(), *path.resolve().parents))


def _is_under(name: str, source: Source) -> bool:
    if source.is_remote or STDIN in (name, source.name):
        return any(fnmatch(source.name, name.rstrip("/") + rest) for rest in ("", "/*"))
    return would_find(name, Path(source.name)) or Path(source.name).is_relative_to(name)


def _overrides_for(source: Source, options: ReadOptions) -> dict[str, Any]:
    """What --read-as changes for a file. Of two paths that hold it, the later wins."""
    found = (values for name, values in options.read_as if _is_under(name, source))
    return {key: value for values in found for key, value in values.items()}


def check_overrides(options: ReadOptions, found: Iterable[Source]) -> None:
    unused = [name for name, _ in options.read_as]
    for source in found:
        unused = [name for name in unused if not _is_under(name, source)]
    if unused:
        raise InputError(
            f"--read-as names {unused[0]}, which holds no text file of this run. Check the path, "
            "and give it as a corpus too."
        )


def _in_folder(folder: Path, reading: Reading, above: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in above:  # a link back to a folder that holds it
        return
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            reading.skipped[CLUTTER] += 1
        elif _is_ours(path):
            reading.skipped[_OWN_OUTPUT] += 1
        elif path.is_dir():
            yield from _in_folder(path, reading, above | {folder.resolve()})
        else:
            yield path


def _local_file(path: Path) -> Source:
    if not path.is_file():
        return Source(str(path))
    found, real = path.stat(), os.path.realpath(path)
    if real.startswith("/dev/") or not Path(real).is_file():  # a descriptor of this process
        return Source(str(path), found.st_size)
    stamp = f"{found.st_mtime_ns} {found.st_ctime_ns}"
    return Source(str(path), found.st_size, path=real, stamp=stamp)


def _local(name: str, reading: Reading) -> list[Source]:
    pattern = os.path.expanduser(name)  # noqa: PTH111 - pathlib would rewrite the pattern
    is_named = Path(pattern).exists()
    matches = [pattern] if is_named else glob.glob(pattern, recursive=True)  # noqa: PTH207
    if not name or not matches:
        raise InputError(f"{name}: no such file or folder. Check the path.")
    found = []
    for match in map(Path, sorted(matches)):
        if not is_named and (
            match.name.lower() in _SYSTEM_FILES or any(map(_is_ours, (match, *match.parents[:2])))
        ):
            reading.skipped[CLUTTER if match.name.lower() in _SYSTEM_FILES else _OWN_OUTPUT] += 1
            continue
        for path in _in_folder(match, reading, frozenset()) if match.is_dir() else [match]:
            guard.check_input(path)
            found.append(_local_file(path))
    return _without_card(found, reading, is_dataset=is_named and _has_card(Path(pattern)))


@contextmanager
def _remote_errors(url: str) -> Iterator[None]:
    try:
        yield
    except KoreanTokError:
        raise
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


def _remote(url: str, reading: Reading) -> list[Source]:
    if reading.options.offline and not url.startswith("file://"):
        raise InputError(f"{url} is not on this machine, and --offline is set. Download it first.")
    on_web = url.startswith(_WEB)
    with _remote_errors(url):
        if on_web and "*" not in url.partition("?")[0]:
            with WebFile(url) as file:
                return [Source(url, file.size)]
        import fsspec

        system, root = fsspec.core.url_to_fs(
            url, **({"client_kwargs": {"trust_env": True}} if on_web else {})
        )
        if "*" not in root and system.isfile(root):
            found = {root: system.info(root)}
        elif glob.has_magic(root):
            found = system.glob(root, detail=True) or system.find(root, detail=True)
        else:
            found = system.find(root, detail=True)
    fixed, files = re.split(r"[*?[]", root)[0].rfind("/") + 1, []
    for path, info in sorted(found.items()):
        if info["type"] == "directory":
            continue
        if path != root and is_clutter(path[fixed:]):
            reading.skipped[CLUTTER] += 1
        else:
            remote = None if on_web else (system, path)
            stamps = (str(info[key]) for key in _STAMPS if remote and info.get(key))
            name = system.unstrip_protocol(path)
            files.append(Source(name, info.get("size"), remote, stamp=" ".join(stamps)))
    return _without_card(files, reading, is_dataset=url.startswith("hf://"))


def find(corpus: Iterable[PathLike], reading: Reading) -> list[Source]:
    """Every file once, even when two arguments name it."""
    sources: dict[str, Source] = {}
    for name in (os.fspath(item) for item in corpus):
        if name == STDIN:
            guard.check_input("/dev/stdin")
            found = [Source(STDIN)]
        else:
            found = _remote(name, reading) if "://" in name else _local(name, reading)
        if not found:
            raise InputError(f"{name} holds no files. Check the path.")
        for source in found:
            key = source.name if source.is_remote else os.path.realpath(source.name)
            reading.skipped.update(["repeated file"] * (key in sources))
            own = _overrides_for(source, reading.options)
            sources.setdefault(key, replace(source, overrides=own))
    return list(sources.values())
