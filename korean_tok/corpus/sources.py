"""From what a user names (files, folders, globs, URLs or `-`) to a list of files."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import (
    STDIN,
    WEB,
    Source,
    describe_local_file,
    explain_remote_errors,
    get_remote_version,
)
from korean_tok.support import guard, hangul
from korean_tok.support.errors import InputError
from korean_tok.support.files import RECORDS, SHARDS, PathLike
from korean_tok.support.web import WebFile

# Reasons for skipping a file, as the summary gives them.
CLUTTER = "hidden or system file"
OWN_OUTPUT = "korean-tok output"

_MAX_SHOWN = 200  # characters of an argument, in an error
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


# Files that lie among the data, and are not data.


def is_clutter(relative_path: str) -> bool:
    """Whether an operating system or a tool left this file, or a folder that it is in."""
    for part in re.split(r"[/\\]", relative_path):
        is_hidden = part.startswith(".") and part not in (".", "..")
        is_excel_lock = part.startswith("~$")
        if is_hidden or is_excel_lock or part.lower() in _SYSTEM_FILES:
            return True
    return False


def _is_our_folder(path: Path) -> bool:
    """Whether it is a tokenizer, a model, ids or unfinished work."""
    if not path.is_dir():
        return False
    return path.name == SHARDS or any((path / record).exists() for record in RECORDS)


def _is_in_our_folder(path: Path) -> bool:
    return SHARDS in path.parts or any(map(_is_our_folder, (path, *path.parents[:2])))


def _is_dataset(argument: str) -> bool:
    """Whether it is a Hugging Face dataset. The README of a copy on disk opens with YAML."""
    card = Path(_expand_home(argument), "README.md")
    if os.path.isfile(card):  # noqa: PTH113 - pathlib fails on too long a name
        return bool(re.match(rb"---\s+\w+:", card.read_bytes()[:100]))
    return argument.startswith("hf://")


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
        elif _is_our_folder(path):
            reading.skipped[OWN_OUTPUT] += 1
        elif path.is_dir():
            yield from _walk(path, reading, ancestors | {folder.resolve()})
        else:
            yield path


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
        elif is_glob and _is_in_our_folder(match):
            reading.skipped[OWN_OUTPUT] += 1
        elif match.is_dir():
            for path in _walk(match, reading, frozenset()):
                files.append(replace(describe_local_file(path), is_named=False))
        else:
            files.append(replace(describe_local_file(match), is_named=not is_glob))
    return files


def would_find(argument: str, path: Path) -> bool:
    """Whether a folder or a glob takes in this file, which need not exist yet."""
    pattern = _expand_home(argument)
    path = path.resolve()
    if Path(pattern).exists():
        return path.is_relative_to(Path(pattern).resolve())
    return matches_glob(path, PurePath(os.path.realpath(pattern)))


def matches_glob(path: PurePath, pattern: PurePath) -> bool:
    """Whether a glob matches a file, or a folder that holds it. `**` may stand for no folder."""
    flat_pattern = pattern.as_posix().replace("**/", "*")
    return any(fnmatch(candidate.as_posix(), flat_pattern) for candidate in (path, *path.parents))


# Remote files.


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

    is_web = url.startswith(WEB)
    with explain_remote_errors(url):
        if is_web and "*" not in url.partition("?")[0]:
            with WebFile(url) as opened:
                return [Source(url, opened.size, etag=opened.etag)]

        import fsspec

        use_proxies = {"client_kwargs": {"trust_env": True}} if is_web else {}
        file_system, root = fsspec.core.url_to_fs(url, **use_proxies)
        file_system.invalidate_cache()  # an earlier call in this process may have listed it
        entries = _list_remote(file_system, root)

    # The folders that the user spelt out may be hidden ones. Only what lies below can be clutter.
    before_wildcard = re.split(r"[*?[]", root)[0]
    named_length = before_wildcard.rfind("/") + 1

    our_folders = {path.parent for path in map(PurePosixPath, entries) if path.name in RECORDS}
    our_folders.discard(PurePosixPath(root))

    files = []
    for path, details in sorted(entries.items()):
        if details["type"] == "directory" or path.endswith("/"):  # S3 marks a folder in that way
            continue
        is_named = path == root
        file = Source(file_system.unstrip_protocol(path), details.get("size"), is_named=is_named)
        if not is_named and is_clutter(path[named_length:]):
            reading.skipped[CLUTTER] += 1
        elif not is_named and not our_folders.isdisjoint(PurePosixPath(path).parents):
            reading.skipped[OWN_OUTPUT] += 1
        elif is_web:
            files.append(file)
        else:
            version = get_remote_version(details)
            files.append(replace(file, remote=(file_system, path), version=version))
    return files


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


def _get_local_path(file: Source) -> str | None:
    """Return where a file is on this machine, or None if it is elsewhere."""
    if file.name == STDIN:
        return "/dev/stdin"
    if file.name.startswith("file://"):
        return file.name.removeprefix("file://")
    return None if file.is_remote else file.name


def find(
    arguments: Iterable[PathLike],
    reading: Reading,
    drop_outputs: Callable[[list[Source]], list[Source]] = list,
) -> list[Source]:
    """Find the files that the arguments name. Each is listed once, even if two name it.

    `drop_outputs` is given the files of each argument, and returns those that are not our outputs.
    """
    files: dict[str, Source] = {}
    for argument in (os.fspath(path) for path in arguments):
        if argument == STDIN:
            matches = [Source(STDIN)]
        elif "://" in argument:
            matches = _find_remote(argument, reading)
        else:
            matches = _find_local(argument, reading)
        matches = drop_outputs(matches)
        for file in matches:
            if path := _get_local_path(file):
                guard.check_input(path)
        if "::" in argument and "://" in argument:  # a chain, as in zip://*.txt::file://a.zip
            guard.check_input(argument.rpartition("::")[2].removeprefix("file://"))
        matches = _drop_descriptions(matches, reading, is_dataset=_is_dataset(argument))
        if not matches:
            ignored_folder = ", but for korean-tok's outputs" if reading.skipped[OWN_OUTPUT] else ""
            raise InputError(f"{argument} holds no files{ignored_folder}. Check the path.")

        for file in matches:
            identity = file.name if file.is_remote else os.path.realpath(file.name)
            if identity in files:
                reading.skipped["repeated file"] += 1
            else:
                files[identity] = replace(file, overrides=_collect_overrides(file, reading.options))
    return list(files.values())
