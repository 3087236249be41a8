"""Tokenizer folders, and the record in each of how it was made."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from korean_tok import files, guard
from korean_tok.errors import InputError
from korean_tok.version import __version__

FORMAT = 1
RECORD = files.RECORD
CONFIG = "tokenizer_config.json"
STOCK = "tokenizer.json"
MODEL = "tokenizer.model"
ROLE_MAP, ADDED, TEMPLATE = "special_tokens_map.json", "added_tokens.json", "chat_template.jinja"
COMPANIONS = (CONFIG, ROLE_MAP, ADDED, TEMPLATE)  # what transformers keeps beside a tokenizer
MODEL_CONFIG = "config.json"


def read_record(folder: Path) -> dict[str, Any]:
    """The record, or nothing for a folder that is not ours."""
    if not (folder / RECORD).is_file():
        return {}
    record = files.load_json((folder / RECORD).read_bytes(), folder / RECORD)
    files.check_format(record, FORMAT, folder / RECORD)
    listed = record.get("files", [])
    if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
        raise InputError(f"{folder / RECORD} has no list of files, so it is damaged. Restore it.")
    return record


def check_replaceable(folder: Path) -> None:
    record = read_record(folder)
    files.check_replaceable(folder, [RECORD, *record.get("files", ())] if record else [])


@contextmanager
def claimed(*folders: Path) -> Iterator[None]:
    """Guard the folders that a run will save tokenizers in."""
    for folder in folders:
        check_replaceable(folder)
    with guard.writing(*folders, folder=True, is_own=lambda: True):
        yield


def write(
    folder: Path, contents: Mapping[str, bytes], record: Mapping[str, Any], needs_mecab: bool
) -> None:
    check_replaceable(folder)
    whole = {"format": FORMAT, "korean_tok": __version__, **record}
    whole |= {"format": FORMAT, "needs_mecab": needs_mecab, "files": sorted(contents)}
    files.write_folder(folder, {**contents, RECORD: files.dump_json(whole)})
