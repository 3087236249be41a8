"""From what a user names (files, folders, globs, URLs or `-`) to a list of files."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, Any

from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.support import guard, hangul
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.files import MARKS, PathLike
from korean_tok.support.web import WebFile

STDIN = "-"
COMPRESSION_RATIO = 3  # how much larger than a compressed file its text is taken to be

# Reasons for skipping a file, as the summary gives them.
CLUTTER = "hidden or system file"
_OWN_OUTPUT = "korean-tok output"

_WEB = ("http://", "https://")
_COMPRESSED = ("gz", "zst", "bz2", "xz", "zip", "parquet")
_MAX_SHOWN = 200  # characters of an argument, in an error
_REMOTE_BLOCK = 1 << 23  # bytes that are fetched at once
# The keys under which remote file systems say which version of a file they have.
_VERSION_KEYS = ("ETag", "etag", "md5Hash", "blob_id", "LastModified", "last_modified", "mtime")
_SYSTEM_FILES = (
    "__macosx",
    "__pycache__",
    "thumbs.db",
    "desktop.ini",
    "_metadata",
    "_common_metadata",
    "_success",
)
_DATASET_DESCRIPTIONS = ("readme.md", "license", "dataset_info.json", "dataset_infos.json")
_FILE_OF_RECORDS = re.compile(r"\.(parquet|jsonl?|[ct]sv)(\.\w+)?$")


@dataclass(frozen=True)
class Source:
    """One file of a corpus: local, remote or a pipe. It can be sent to a worker."""

    name: str  # as the user would write it
    size: int | None = None
    remote: tuple[Any, str] | None = None  # an fsspec file system, and the path in it
    path: str = ""  # a local file's absolute path; a pipe has none
    version: str = ""  # it changes when the content does; a pipe has none
    overrides: dict[str, Any] = field(default_factory=dict, compare=False)  # from --read-as

    @property
    def display_name(self) -> str:
        return "standard input" if self.name == STDIN else self.name

    @property
    def is_remote(self) -> bool:
        return self.remote is not None or self.name.startswith(_WEB)

    @property
    def can_reopen(self) -> bool:
        """Whether a worker can open it too, and a later run can tell that it is unchanged."""
        return bool(self.version)

    @property
    def text_bytes(self) -> int:
        """A guess at how much text it holds, from its name and size."""
        if self.name.lower().endswith(_COMPRESSED):
            return (self.size or 0) * COMPRESSION_RATIO
        return self.size or 0

    def read_head(self, size: int) -> bytes:
        """Read its first bytes."""
        if self.remote:  # opening it would fetch a whole block
            file_system, path = self.remote
            with _explain_remote_errors(self.name):
                return bytes(file_system.cat_file(path, 0, size))
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.is_remote:
            with _explain_remote_errors(self.name), io.BufferedReader(self._connect()) as stream:
                yield stream
        elif self.name == STDIN:
            yield get_standard_input()
        else:
            with Path(self.path or self.name).open("rb") as stream:
                yield stream

    def _connect(self) -> Any:
        if self.remote is None:
            return WebFile(self.name)
        file_system, path = self.remote
        return file_system.open(path, "rb", block_size=_REMOTE_BLOCK)


def get_standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise InputError("standard input is closed. Pipe text in, or give it as an argument.")
    return sys.stdin.buffer


# Files that lie among the data, and are not data.


def is_clutter(relative_path: str) -> bool:
    """Whether an operating system or a tool left this file, or a folder that it is in."""
    for part in re.split(r"[/\\]", relative_path):
        is_hidden = part.startswith(".") and part not in (".", "..")
        is_excel_lock = part.startswith("~$")
        if is_hidden or is_excel_lock or part.lower() in _SYSTEM_FILES:
            return True
    return False


def _is_our_output(path: Path) -> bool:
    """Whether it is a tokenizer, unfinished work, or this run's own output from the time before."""
    if path.is_dir() and any((path / mark).exists() for mark in MARKS):
        return True
    return guard.is_own_output(path)


def _has_dataset_card(folder: Path) -> bool:
    """Whether its README opens with YAML, as that of a Hugging Face dataset does."""
    card = folder / "README.md"
    return card.is_file() and bool(re.match(rb"---\s+\w+:", card.read_bytes()[:100]))


def _drop_descriptions(files: list[Source], reading: Reading, *, is_dataset: bool) -> list[Source]:
    """Leave out a dataset's README and licence. Among documents or code, they are text too."""
    data = [file for file in files if Path(file.name).name.lower() not in _DATASET_DESCRIPTIONS]
    names = [file.name.lower() for file in data]
    if not data or any(name.endswith((".md", ".py")) for name in names):
        return files
    if not is_dataset and not any(_FILE_OF_RECORDS.search(name) for name in names):
        return files
    if len(data) < len(files):
        reading.skipped["dataset description"] += len(files) - len(data)
    return data


# Local files.


def _expand_home(pattern: str) -> str:
    return os.path.expanduser(pattern)  # noqa: PTH111 - pathlib would rewrite a glob


def _walk(folder: Path, reading: Reading, ancestors: frozenset[Path]) -> Iterator[Path]:
    if folder.resolve() in ancestors:  # a link back to a folder that holds it
        return
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            reading.skipped[CLUTTER] += 1
        elif _is_our_output(path):
            reading.skipped[_OWN_OUTPUT] += 1
        elif path.is_dir():
            yield from _walk(path, reading, ancestors | {folder.resolve()})
        else:
            yield path


def _describe_local_file(path: Path) -> Source:
    if not path.is_file():  # a pipe
        return Source(str(path))
    status = path.stat()
    real_path = os.path.realpath(path)
    if real_path.startswith("/dev/") or not Path(real_path).is_file():
        return Source(str(path), status.st_size)  # a descriptor, which only this process can open
    version = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return Source(str(path), status.st_size, path=real_path, version=version)


def _find_local(argument: str, reading: Reading) -> list[Source]:
    pattern = _expand_home(argument)
    is_glob = not os.path.exists(pattern)  # noqa: PTH110 - pathlib fails on too long a name
    matches = glob.glob(pattern, recursive=True) if is_glob else [pattern]  # noqa: PTH207
    looks_like_text = " " in argument and hangul.count_korean(argument) > 0
    if not matches and looks_like_text:
        raise InputError(
            f"{argument[:_MAX_SHOWN]}: no such file or folder. Check the path. If this is the text "
            "itself, save it as a file, or in Python pass it as texts=."
        )
    if not argument or not matches:
        raise InputError(f"{argument}: no such file or folder. Check the path.")

    files = []
    for match in map(Path, sorted(matches)):
        # What the user names outright is always read. A glob may match more than was meant.
        if is_glob and match.name.lower() in _SYSTEM_FILES:
            reading.skipped[CLUTTER] += 1
        elif is_glob and any(_is_our_output(path) for path in (match, *match.parents[:2])):
            reading.skipped[_OWN_OUTPUT] += 1
        else:
            paths = _walk(match, reading, frozenset()) if match.is_dir() else [match]
            for path in paths:
                guard.check_input(path)
                files.append(_describe_local_file(path))
    is_dataset = not is_glob and _has_dataset_card(Path(pattern))
    return _drop_descriptions(files, reading, is_dataset=is_dataset)


def would_find(argument: str, path: Path) -> bool:
    """Whether a folder or a glob takes in this file, which need not exist yet."""
    pattern = _expand_home(argument)
    path = path.resolve()
    if Path(pattern).exists():
        return path.is_relative_to(Path(pattern).resolve())
    pattern = os.path.realpath(pattern).replace("**/", "*")
    return any(fnmatch(str(candidate), pattern) for candidate in (path, *path.parents))


# Remote files.


@contextmanager
def _explain_remote_errors(url: str) -> Iterator[None]:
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


def _list_remote(file_system: Any, root: str) -> dict[str, dict[str, Any]]:
    """Return fsspec's details of each entry that a file's name, a glob or a folder stands for."""
    if "*" not in root and file_system.isfile(root):
        return {root: file_system.info(root)}
    if glob.has_magic(root) and (matches := file_system.glob(root, detail=True)):
        return dict(matches)
    return dict(file_system.find(root, detail=True))


def _find_remote(url: str, reading: Reading) -> list[Source]:
    if reading.options.offline and not url.startswith("file://"):
        raise InputError(f"{url} is not on this machine, and --offline is set. Download it first.")

    is_web = url.startswith(_WEB)
    with _explain_remote_errors(url):
        if is_web and "*" not in url.partition("?")[0]:
            with WebFile(url) as file:
                return [Source(url, file.size)]

        import fsspec

        use_proxies = {"client_kwargs": {"trust_env": True}} if is_web else {}
        file_system, root = fsspec.core.url_to_fs(url, **use_proxies)
        entries = _list_remote(file_system, root)

    # The folders that the user spelt out may be hidden ones. Only what lies below can be clutter.
    before_wildcard = re.split(r"[*?[]", root)[0]
    named_length = before_wildcard.rfind("/") + 1

    files = []
    for path, details in sorted(entries.items()):
        if details["type"] == "directory":
            continue
        name = file_system.unstrip_protocol(path)
        if path != root and is_clutter(path[named_length:]):
            reading.skipped[CLUTTER] += 1
        elif is_web:
            files.append(Source(name, details.get("size")))
        else:
            version = " ".join(str(details[key]) for key in _VERSION_KEYS if details.get(key))
            files.append(Source(name, details.get("size"), (file_system, path), version=version))
    return _drop_descriptions(files, reading, is_dataset=url.startswith("hf://"))


# --read-as, which gives some files other options.


def _is_under(argument: str, source: Source) -> bool:
    """Whether a path of --read-as names this file, or a folder or a glob that holds it."""
    if source.is_remote or STDIN in (argument, source.name):
        prefix = argument.rstrip("/")
        return fnmatch(source.name, prefix) or fnmatch(source.name, f"{prefix}/*")
    return would_find(argument, Path(source.name)) or Path(source.name).is_relative_to(argument)


def _collect_overrides(source: Source, options: ReadOptions) -> dict[str, Any]:
    """Return what --read-as changes for a file. Of two paths that hold it, the later wins."""
    overrides: dict[str, Any] = {}
    for argument, changes in options.read_as:
        if _is_under(argument, source):
            overrides.update(changes)
    return overrides


def check_overrides(options: ReadOptions, files: Sequence[Source]) -> None:
    """Refuse a path of --read-as that would have no effect."""
    for argument, _ in options.read_as:
        if not any(_is_under(argument, file) for file in files):
            raise InputError(
                f"--read-as names {argument}, which holds no text file of this run. Check the "
                "path, and give it as a corpus too."
            )


def find(arguments: Iterable[PathLike], reading: Reading) -> list[Source]:
    """Find the files that the arguments name. Each is listed once, even if two name it."""
    files: dict[str, Source] = {}
    for argument in (os.fspath(path) for path in arguments):
        if argument == STDIN:
            guard.check_input("/dev/stdin")
            matches = [Source(STDIN)]
        elif "://" in argument:
            matches = _find_remote(argument, reading)
        else:
            matches = _find_local(argument, reading)
        if not matches:
            raise InputError(f"{argument} holds no files. Check the path.")

        for file in matches:
            identity = file.name if file.is_remote else os.path.realpath(file.name)
            if identity in files:
                reading.skipped["repeated file"] += 1
            else:
                files[identity] = replace(file, overrides=_collect_overrides(file, reading.options))
    return list(files.values())
