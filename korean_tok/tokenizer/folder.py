"""Tokenizer folders, and the record in each of how it was made."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from korean_tok.support import files, guard
from korean_tok.support.errors import InputError
from korean_tok.support.version import __version__

FORMAT = 1
RECORD = files.RECORD
CONFIG = "tokenizer_config.json"
STOCK = "tokenizer.json"
MODEL = "tokenizer.model"
ROLE_MAP, ADDED, TEMPLATE = "special_tokens_map.json", "added_tokens.json", "chat_template.jinja"
COMPANIONS = (CONFIG, ROLE_MAP, ADDED, TEMPLATE)  # what transformers keeps beside a tokenizer
MODEL_CONFIG = "config.json"


def read_record(folder: Path, mark: str = RECORD) -> dict[str, Any]:
    """The record, or nothing for a folder that is not ours."""
    if not (folder / mark).is_file():
        return {}
    record = files.load_json((folder / mark).read_bytes(), folder / mark)
    files.check_format(record, FORMAT, folder / mark)
    listed = record.get("files", [])
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise InputError(f"{folder / mark} has no list of files, so it is damaged. Restore it.")
    return record


def check_replaceable(folder: Path, mark: str = RECORD) -> None:
    record = read_record(folder, mark)
    files.check_replaceable(folder, [mark, *record.get("files", ())] if record else [])


@contextmanager
def lock_folders(*folders: Path, mark: str = RECORD) -> Iterator[None]:
    """Guard the folders that a run will write."""
    for folder in folders:
        check_replaceable(folder, mark)
    with guard.lock_outputs(*folders, folder=True, is_own=lambda: True):
        yield


@contextmanager
def write_atomically(folder: Path, record: dict[str, Any], mark: str = RECORD) -> Iterator[Path]:
    """A folder to fill. It gets `record`, as that is by then, and takes the place of `folder`."""
    check_replaceable(folder, mark)
    with files.atomic_folder(folder) as new:
        yield new
        whole = {"format": FORMAT, "korean_tok": __version__, **record}
        whole |= {"format": FORMAT, "files": sorted(path.name for path in new.iterdir())}
        (new / mark).write_bytes(files.dump_json(whole))


def write(
    folder: Path, contents: Mapping[str, bytes], record: Mapping[str, Any], needs_mecab: bool
) -> None:
    with write_atomically(folder, {**record, "needs_mecab": needs_mecab}) as new:
        for name, content in contents.items():
            files.write_file(new / name, content)
