"""Find what a reader must know to start in the middle of a file.

The plain reader decides a file's encoding, format and text paths from its start. Here the same
functions make a trial on that start, so that the fast reader decides nothing for itself.
"""

from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from korean_tok.corpus import decoding, format_detection, unread_korean
from korean_tok.corpus.formats import fields, parquet_records
from korean_tok.corpus.formats.field_paths import has_value, normalize_name
from korean_tok.corpus.formats.json_records import read_jsonl_records
from korean_tok.corpus.formats.record_shapes import find_text_paths
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.unpacking import Member
from korean_tok.support import hangul
from korean_tok.support.errors import InputError


class FileLayout(NamedTuple):
    paths: fields.Paths  # of the text in each record; plain lines have none
    key: str | None  # the one top-level key that those come to, if so; Arrow can read that
    encoding: str | None  # None if the file's start is ASCII, which leaves that open
    report: dict[str, Any]  # the warnings met at its start, for `Reading.add`


def _collect_warnings(trial: Reading) -> dict[str, Any]:
    """The texts of a trial are read again, and counted then."""
    findings = Reading(fields_left=trial.fields_left, deferred_warnings=trial.deferred_warnings)
    return findings.to_dict()


def _find_key(paths: fields.Paths, names: list[str]) -> str | None:
    """Return the name that is a file's only text path, unless two names could be."""
    if len(paths) != 1:
        return None
    keys = [name for name in names if normalize_name(name) == normalize_name(paths[0])]
    return keys[0] if len(keys) == 1 else None


def _try_jsonl(name: str, text: str, encoding: str | None, trial: Reading) -> FileLayout | None:
    whole_lines = text[: text.rfind("\n") + 1]
    records = read_jsonl_records([whole_lines], name, trial)
    placed_records = list(islice(records, fields.SURVEYED_RECORDS))
    first_records = [record for _, record in placed_records]
    if not first_records:
        return None

    # Where the plain reader would look further than this head to decide, it must read the file.
    if user_fields := trial.options.fields:
        is_decided = all(any(has_value(r, path) for r in first_records) for path in user_fields)
    else:
        has_full_survey = len(first_records) == fields.SURVEYED_RECORDS
        is_decided = has_full_survey or bool(find_text_paths(first_records[0]))
    if not is_decided:
        return None

    paths, _ = fields.choose_paths(name, iter(placed_records), trial)
    names = list(first_records[0]) if isinstance(first_records[0], dict) else []
    return FileLayout(paths, _find_key(paths, names), encoding, _collect_warnings(trial))


def _try_lines(member: Member, head: bytes, trial: Reading) -> FileLayout | None:
    if b"\n" not in head or format_detection.detect_binary_format(member, trial):
        return None

    # In these encodings, a newline's byte is never part of another character.
    warn = trial.warn_of_encoding
    encoding = decoding.find_early_encoding(head, member.name, trial.options.encoding, warn)
    if encoding not in (None, "utf-8", "cp949"):
        return None
    text = decoding.decode_block(
        head, encoding or decoding.detect_late_encoding(head, member.name, warn)
    )
    text = text.removeprefix("\ufeff")

    file_format = format_detection.detect_format(member, text, trial)
    if file_format == "jsonl":
        return _try_jsonl(member.name, text, encoding, trial)
    if file_format != "text" or format_detection.is_one_text(member, trial):
        return None
    unread_korean.check(
        text,
        hangul.count_korean(text[: unread_korean.HEAD_CHARACTERS]),
        file_format,
        member.name,
        trial,
    )
    return FileLayout((), None, encoding, _collect_warnings(trial))


def find_line_layout(member: Member, head: bytes, reading: Reading) -> FileLayout | None:
    """Return the layout of plain lines or JSON Lines from the file's first block, or None."""
    try:
        return _try_lines(member, head, Reading(reading.options, deferred_warnings=[]))
    except InputError:
        return None  # the plain reader will meet the same error, and report it


def find_parquet_layout(file: pq.ParquetFile, name: str, reading: Reading) -> FileLayout | None:
    """Return the layout of a Parquet file whose text is one column of strings, or None."""
    trial = Reading(reading.options, deferred_warnings=[])
    paths, _ = fields.choose_paths(name, parquet_records.read_row_records(file, name, trial), trial)
    key = _find_key(paths, file.schema_arrow.names)
    if not key or file.schema_arrow.field(key).type not in (pa.string(), pa.large_string()):
        return None
    parquet_records.check_korean_by_field(file, paths, name, trial)
    return FileLayout(paths, key, None, _collect_warnings(trial))
