"""Outputs that appear whole or not at all, and versioned JSON."""

import glob
import json
import os
import secrets
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from korean_tok.support.errors import InputError

# A folder that has one of these entries was written by korean-tok.
RECORD = "korean_tok.json"  # in a tokenizer or a model
SHARDS = "korean-tok-shards"  # in the work folder of an unfinished run
IDS_RECORD = ".korean-tok-ids.json"  # hidden, or readers of Parquet would take it for data
MARKS = (RECORD, SHARDS, IDS_RECORD)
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


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Refuse an output path before the work, not after it."""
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
def atomic_file(path: Path) -> Iterator[Path]:
    """Give a scratch path that replaces `path` once the block succeeds."""
    check_writable(path)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = _make_scratch_path(path)
    try:
        yield scratch
        _flush_to_disk(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    """Write a file so that it appears whole or not at all."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with atomic_file(path) as scratch:
        scratch.write_bytes(content)


def check_replaceable(folder: Path, ours: Collection[str]) -> None:
    """Refuse a folder that holds anything but the entries named in `ours`."""
    check_writable(folder, folder=True)
    if folder.exists():
        others = sorted({entry.name for entry in folder.iterdir()} - {*ours, ".DS_Store"})
        if others:
            raise InputError(
                f"{folder} holds {others[0]}, which korean-tok did not write, so the folder is "
                "left as it is. Choose a new or empty folder."
            )


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Give an empty folder that replaces `folder` once the block succeeds."""
    folder = folder.resolve()
    if folder == Path.cwd():
        raise InputError(f"{folder} is the working directory. Name a folder inside it.")
    new = _make_scratch_path(folder)
    old = _make_scratch_path(folder, "old")
    try:
        new.mkdir(parents=True)
        yield new
        for path in new.iterdir():
            _flush_to_disk(path)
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
