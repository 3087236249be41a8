"""Compiles user words into a binary MeCab dictionary, which is kept in the cache folder."""

import csv
import functools
import hashlib
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.mecab import bindings, dictionary
from korean_tok.support.errors import InputError
from korean_tok.support.files import get_cache_folder, write_file
from korean_tok.support.scratch import scratch_folder

_ANY = "*"  # a feature that is not specified

# Columns of MeCab CSV.
_LEFT_ID = 1
_RIGHT_ID = 2
_TAG = 4
_SEMANTIC_CLASS = 5
_FINAL_FLAG = 6


class _Context(NamedTuple):
    """A line of left-id.def or right-id.def: a kind of word, and its id in the cost matrix."""

    id: str
    tag: str
    semantic_class: str
    final_flag: str
    reading: str


def build_user_dictionary(rows: Sequence[str], system_folder: Path) -> Path:
    """Return the path of a dictionary of these rows of MeCab CSV, which every binding can read.

    It is compiled for the system dictionary in `system_folder`, unless the cache already has it.
    """
    source = "".join(f"{row}\n" for row in rows) + dictionary.hash_dictionary(system_folder)
    cache_key = hashlib.sha256(source.encode()).hexdigest()[:32]
    path = get_cache_folder() / "user-dictionaries" / f"{cache_key}.dic"
    checksum_path = path.with_suffix(".sha256")
    if _is_intact(path, checksum_path):
        return path

    try:
        content = _compile(csv.reader(rows), system_folder)
    except InputError:
        # MeCab may have found no context id for some word. Try again with ids of our choice.
        if not (system_folder / "left-id.def").exists():
            raise
        content = _compile(_fill_in_context_ids(rows, system_folder), system_folder)
    write_file(path, content)
    write_file(checksum_path, _compute_checksum(content))
    return path


def _is_intact(path: Path, checksum_path: Path) -> bool:
    """A damaged dictionary makes MeCab crash the process, so each has a checksum beside it."""
    if not path.exists() or not checksum_path.exists():
        return False
    return checksum_path.read_bytes() == _compute_checksum(path.read_bytes())


def _compute_checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _compile(table: Iterable[Sequence[str]], system_folder: Path) -> bytes:
    """Run MeCab's compiler in a process of its own, and return the dictionary that it writes."""
    with scratch_folder() as scratch:
        with (scratch / "words.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(table)
        command = [
            *(sys.executable, "-m", bindings.__name__, bindings.find_default_binding()),
            *("-d", system_folder.as_posix()),
            *("-m", (system_folder / "model.bin").as_posix()),
            *("-u", "words.dic"),  # the output
            *("-f", "utf-8", "-t", "utf-8"),  # the encodings of the input and the output
            "words.csv",
        ]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        output_path = scratch / "words.dic"
        if result.returncode != 0 or not output_path.exists():
            message = (result.stderr or result.stdout).decode(errors="replace").strip()[-200:]
            raise InputError(
                f"MeCab could not compile the user words ({message}). Give each word with only its "
                "tag, and check that the dictionary folder has its .def files."
            )
        return output_path.read_bytes()


def _fill_in_context_ids(rows: Sequence[str], system_folder: Path) -> list[list[str]]:
    """Return the rows' cells, with context ids for every word but a plain noun.

    A word's left and right context ids decide what it costs beside its neighbours. MeCab knows
    particles, endings and bound nouns one by one, and so has no id for a new one.
    """
    find_id = functools.cache(_find_context_id)
    table = list(csv.reader(rows))
    for cells in table:
        is_plain_noun = cells[_TAG] in ("NNG", "NNP") and cells[_SEMANTIC_CLASS] == _ANY
        if not is_plain_noun:
            tags = cells[_TAG].split("+")
            cells[_LEFT_ID] = find_id(system_folder / "left-id.def", tags[0], _ANY)
            cells[_RIGHT_ID] = find_id(system_folder / "right-id.def", tags[-1], cells[_FINAL_FLAG])
    return table


def _find_context_id(definitions: Path, tag: str, final_flag: str) -> str:
    """Return the id of the commonest kind of word with this tag, or failing that of a noun.

    The file lists the commonest kind first, or with `*` for its reading and its semantic class.
    """
    contexts = _read_contexts(definitions)
    candidates = [
        context
        for context in contexts
        if context.tag == tag and context.final_flag in (final_flag, _ANY)
    ]
    if not candidates:
        candidates = [context for context in contexts if context.tag in (tag, "NNG")]
    most_general = min(
        candidates, key=lambda context: (context.reading != _ANY, context.semantic_class != _ANY)
    )
    return most_general.id


def _read_contexts(definitions: Path) -> list[_Context]:
    contexts = []
    for line in definitions.read_text("utf-8").splitlines():
        context_id, features = line.split(" ", 1)
        contexts.append(_Context(context_id, *features.split(",")[:4]))
    return contexts
