"""Write output folders safely, and name the files of a tokenizer folder.

Each folder that korean-tok writes has a *record*: a JSON file that says how the folder was made,
and lists its files. A folder that holds anything else has the user's work in it, and is never
replaced.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from korean_tok.support import files, guard
from korean_tok.support.errors import InputError
from korean_tok.support.version import __version__

FORMAT = 1  # the version of the record's format
RECORD = files.RECORD

TOKENIZER_JSON = "tokenizer.json"
SENTENCEPIECE_MODEL = "tokenizer.model"
MODEL_CONFIG = "config.json"

# The companions are the files that transformers keeps beside a tokenizer.
TOKENIZER_CONFIG = "tokenizer_config.json"
SPECIAL_TOKENS_MAP = "special_tokens_map.json"
ADDED_TOKENS = "added_tokens.json"
CHAT_TEMPLATE = "chat_template.jinja"
COMPANIONS = (TOKENIZER_CONFIG, SPECIAL_TOKENS_MAP, ADDED_TOKENS, CHAT_TEMPLATE)


def read_record(folder: Path, record_name: str = RECORD) -> dict[str, Any]:
    """Return a folder's record, which is empty if korean-tok did not write the folder."""
    path = folder / record_name
    if not path.is_file():
        return {}
    record = files.load_json(path.read_bytes(), path)
    files.check_format(record, FORMAT, path)
    file_names = record.get("files", [])
    if not isinstance(file_names, list) or not all(isinstance(name, str) for name in file_names):
        raise InputError(f"{path} has no list of files, so it is damaged. Restore it.")
    return record


def check_replaceable(folder: Path, record_name: str = RECORD) -> None:
    """Refuse a folder that holds a file which its record does not list."""
    record = read_record(folder, record_name)
    our_files = [record_name, *record.get("files", ())] if record else []
    files.check_replaceable(folder, our_files)


@contextmanager
def lock_folders(*folders: Path, record_name: str = RECORD) -> Iterator[None]:
    """Check, before the work starts, that a run may write these folders, and lock them."""
    for folder in folders:
        check_replaceable(folder, record_name)
    with guard.lock_outputs(*folders, folder=True, is_own=lambda: True):
        yield


@contextmanager
def write_atomically(
    folder: Path, record: dict[str, Any], record_name: str = RECORD
) -> Iterator[Path]:
    """Give an empty folder to fill, which takes the place of `folder` if the block succeeds.

    `record` is written last, so the block may still add to it.
    """
    check_replaceable(folder, record_name)
    with files.atomic_folder(folder) as new_folder:
        yield new_folder
        full_record = {"format": FORMAT, "korean_tok": __version__, **record}
        # A record that was loaded from another folder has that folder's values for these.
        full_record["format"] = FORMAT
        full_record["files"] = sorted(path.name for path in new_folder.iterdir())
        (new_folder / record_name).write_bytes(files.dump_json(full_record))


def write(
    folder: Path, contents: Mapping[str, bytes], record: Mapping[str, Any], needs_mecab: bool
) -> None:
    """Write a tokenizer folder. `contents` has the bytes of each file, by its name."""
    with write_atomically(folder, {**record, "needs_mecab": needs_mecab}) as new_folder:
        for name, content in contents.items():
            files.write_file(new_folder / name, content)
