"""Write output folders safely, and name the files of a tokenizer folder.

Each folder that korean-tok writes has a *record*: a JSON file that says how the folder was made,
and lists its files with their hashes. By those, `support/output_kinds.py` tells whether the folder
holds any work of the user's.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from korean_tok.support import files, guard, output_kinds
from korean_tok.support.errors import InputError
from korean_tok.support.output_kinds import FolderKind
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


def read_record(folder: Path) -> dict[str, Any]:
    """Return a folder's record, which is empty if korean-tok did not write the folder."""
    path = folder / RECORD
    if not path.is_file():
        return {}
    record = files.load_json(path.read_bytes(), path)
    files.check_format(record, FORMAT, path)
    file_names = record.get("files", [])
    if not isinstance(file_names, list) or not all(isinstance(name, str) for name in file_names):
        raise InputError(f"{path} has no list of files, so it is damaged. Restore it.")
    return record


@contextmanager
def write_atomically(
    folder: Path, kind: FolderKind, record: dict[str, Any], *, overwrite: bool = False
) -> Iterator[Path]:
    """Give an empty folder to fill, which takes the place of `folder` if the block succeeds.

    `record` is written last, so the block may still add to it.
    """
    with guard.replace_folder(folder, kind, overwrite=overwrite) as new_folder:
        yield new_folder
        names = files.list_files(new_folder)
        full_record = {"format": FORMAT, "korean_tok": __version__, **record}
        # A record that was loaded from another folder has that folder's values for these.
        full_record["format"] = FORMAT
        full_record["files"] = names
        full_record["hashes"] = {name: output_kinds.hash_file(new_folder / name) for name in names}
        (new_folder / kind.record_name).write_bytes(files.dump_json(full_record))


def write(
    folder: Path,
    contents: Mapping[str, bytes],
    record: Mapping[str, Any],
    needs_mecab: bool,
    *,
    kind: FolderKind = output_kinds.TOKENIZER,
    overwrite: bool = False,
) -> None:
    """Write a tokenizer folder. `contents` has each file's bytes by its name, which may hold /."""
    full_record = {**record, "needs_mecab": needs_mecab}
    with write_atomically(folder, kind, full_record, overwrite=overwrite) as new_folder:
        for name, content in contents.items():
            files.write_file(new_folder / name, content)
