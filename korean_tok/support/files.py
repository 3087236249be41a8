"""Outputs that appear whole or not at all, and versioned JSON."""

import errno
import glob
import json
import os
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from korean_tok.support.errors import InputError

# A folder that has one of these files was written by korean-tok.
RECORD = "korean_tok.json"  # in a tokenizer or a model
IDS_RECORD = ".korean-tok-ids.json"  # hidden, or readers of Parquet would take it for data
RECORDS = (RECORD, IDS_RECORD)
SHARDS = "korean-tok-shards"  # our folder inside the work folder of an unfinished run
PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def get_cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("KOREAN_TOK_CACHE") or platformdirs.user_cache_dir("korean-tok"))


def make_hidden_path(path: Path, ending: str) -> Path:
    """Return a hidden path beside `path`. It is short for any file system, and unique to `path`."""
    checksum = zlib.crc32(os.fsencode(path.name))
    return path.with_name(f".{path.name[:40]}.{checksum:08x}.{ending}")


def _make_scratch_path(path: Path, ending: str = "tmp") -> Path:
    return make_hidden_path(path, f"{secrets.token_hex(4)}.{ending}")


def clear_unfinished(path: Path) -> None:
    """Remove what a killed run left half written beside `path`."""
    prefix = make_hidden_path(path, "").name
    for leftover in path.parent.glob(glob.escape(prefix) + "*.tmp"):
        if leftover.is_dir():
            shutil.rmtree(leftover, ignore_errors=True)
        else:
            leftover.unlink(missing_ok=True)


def _flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _is_loop_of_links(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return error.errno == errno.ELOOP
    return False


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Refuse an output path before the work, not after it."""
    if _is_loop_of_links(path):
        raise InputError(f"{path} leads into a loop of symbolic links. Choose another output path.")
    if path.exists() and path.is_dir() != folder:
        kind = "a folder" if path.is_dir() else "a file"
        raise InputError(f"{path} is {kind}. Choose another output path.")
    if path.exists() and not folder and not path.is_file():
        raise InputError(f"{path} is not a regular file. Choose another output path.")
    existing_parents = [parent for parent in path.resolve().parents if parent.exists()]
    parent = existing_parents[0] if existing_parents else path
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"cannot write {path}: {parent} is not a writable folder.")


@contextmanager
def atomic_file(path: Path, before_replacing: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Give a scratch path that replaces `path` once the block succeeds."""
    check_writable(path)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _make_scratch_path(path)
    try:
        yield scratch
        _flush_to_disk(scratch)
        before_replacing()
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    """Write a file so that it appears whole or not at all. A user's path goes through `guard`."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with atomic_file(path) as scratch:
        scratch.write_bytes(content)


def list_files(folder: Path) -> list[str]:
    """Return the files at any depth in a folder, by names such as `templates/chat.jinja`."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


@contextmanager
def atomic_folder(folder: Path, before_replacing: Callable[[], None]) -> Iterator[Path]:
    """Give an empty folder that replaces `folder` once the block succeeds."""
    folder = folder.resolve()
    new = _make_scratch_path(folder)
    old = _make_scratch_path(folder, "old")
    try:
        new.mkdir(parents=True)
        yield new
        for name in list_files(new):
            _flush_to_disk(new / name)
        before_replacing()
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():  # stopped between the two renames
            old.rename(folder)
        shutil.rmtree(new, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def dump_json(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, indent=1) + "\n"
    return text.encode(errors="backslashreplace")


def load_json(content: bytes, name: object) -> dict[str, Any]:
    """Parse a file that must hold one JSON object."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). Restore the file.") from error
    if not isinstance(value, dict):
        raise InputError(f"{name} does not hold a JSON object. Check that it is the right file.")
    return value


def check_format(stored: Mapping[str, Any], newest: int, name: object) -> None:
    """Refuse a stored file whose format is newer than this release reads."""
    version = stored.get("format")
    if not isinstance(version, int):
        raise InputError(f"{name} has no format version, so it is damaged. Make it again.")
    if version > newest:
        raise InputError(
            f"{name} has format {version}, and this release reads up to {newest}. "
            "Upgrade korean-tok."
        )
