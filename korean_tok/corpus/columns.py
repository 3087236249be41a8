"""The fast reader: a file's texts as Arrow columns, a few megabytes at a time.

Three kinds of file are read with no step in Python for each text: lines of UTF-8, and JSON Lines or
Parquet with the text in one plain field. A look at a file's start tells whether it is one of those,
and gives its `FileLayout`. Any other file, and any block that holds something unusual, goes to the
plain reader in `texts.py`, which decides what it means and words the errors.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from korean_tok.corpus import decoding, format_detection, texts
from korean_tok.corpus.formats import fields, parquet_records
from korean_tok.corpus.formats.field_paths import normalize_name
from korean_tok.corpus.formats.json_records import read_jsonl_records
from korean_tok.corpus.reading import MAX_RECORD, Reading, make_too_long_error
from korean_tok.corpus.sources import Source
from korean_tok.corpus.unpacking import Member, rewind
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.progress import Advance

Column: TypeAlias = pa.Array  # of texts, none of which is null or empty
TEXT = pa.large_string()

COLUMN_BYTES = 1 << 22
HEAD_BYTES = decoding.BLOCK_BYTES  # how much of a file is looked at to find its layout
_PARQUET_ROWS = 50_000  # in a column
_LAYOUT_TRIAL_RECORDS = 300  # those that show where a file's text is
_TOO_SMALL = 1 << 17  # bytes; the plain reader is done with these before a layout is found
_BOM = b"\xef\xbb\xbf"
_NEWLINE = ord("\n")


class FileLayout(NamedTuple):
    """What a reader must know to start in the middle of a file."""

    field: str | None  # the one that holds the text; None for plain lines
    encoding: str | None  # None if the file's start is ASCII, which leaves that open
    report: dict[str, Any]  # the fields and warnings met at its start, for `Reading.add`


def to_columns(strings: Iterable[str]) -> Iterator[Column]:
    def estimate_bytes(text: str) -> int:
        return 3 * len(text) + 8  # a syllable takes three bytes, and an offset eight

    for batch in batched(strings, COLUMN_BYTES // 4, estimate_bytes):
        yield pa.array(batch, TEXT)


def to_texts(columns: Iterable[Column]) -> Iterator[str]:
    for column in columns:
        yield from column.to_pylist()


def batch_columns(columns: Iterable[Column], size: int) -> Iterator[list[Column]]:
    return batched(columns, size, lambda column: column.nbytes)


def join_small_columns(columns: Iterable[Column]) -> Iterator[Column]:
    """Join small columns into larger ones, since each column costs some steps in Python."""
    for batch in batch_columns(columns, COLUMN_BYTES // 8):
        yield pa.concat_arrays(batch) if len(batch) > 1 else batch[0]


def _tally_column(column: Column, reading: Reading) -> Column:
    """Do for a column what `texts.tally_texts` does for texts."""
    lengths = pc.fill_null(pc.utf8_length(column), 0).to_numpy()
    filled = int(np.count_nonzero(lengths))
    reading.texts += filled
    reading.characters += int(lengths.sum())
    if filled == len(column):
        return column
    reading.skipped["empty text"] += len(column) - filled
    return column.filter(lengths > 0)


# Finding a file's layout. The plain reader makes a trial on the file's start.


def _find_text_field(name: str, records: fields.Records, trial: Reading) -> str | None:
    """Return the top-level key under which all the first records have their text, if one has."""
    placed_records = list(islice(records, _LAYOUT_TRIAL_RECORDS))
    for _ in fields.extract_texts(name, iter(placed_records), trial):
        pass  # the trial notes which fields it reads

    first_records = [record for _, record in placed_records]
    if len(trial.fields_read) != 1 or not all(isinstance(r, dict) for r in first_records):
        return None
    (path,) = trial.fields_read
    keys = [key for key in first_records[0] if normalize_name(key) == normalize_name(path)]
    if len(keys) != 1:
        return None
    key: str = keys[0]
    if all(key in record and isinstance(record[key], str | None) for record in first_records):
        return key
    return None


def _report_without_totals(trial: Reading) -> dict[str, Any]:
    """The texts of a trial are read again, and counted then."""
    findings = Reading(
        fields_read=trial.fields_read,
        fields_left=trial.fields_left,
        deferred_warnings=trial.deferred_warnings,
    )
    return findings.to_dict()


def _try_lines(member: Member, head: bytes, trial: Reading) -> FileLayout | None:
    options = trial.options
    if len(head) >= HEAD_BYTES:
        head = head[: head.rfind(b"\n") + 1]  # only whole lines
    if not head or format_detection.detect_binary_format(member, trial):
        return None

    # The file must be UTF-8, or ASCII that --encoding does not declare to be something else.
    blocks = decoding.decode_blocks(
        io.BytesIO(head), member.name, options.encoding, lambda warning: None
    )
    text = "".join(blocks)
    if text.encode(errors="replace") != head.removeprefix(_BOM):
        return None
    encoding = options.encoding if head.isascii() else "utf-8"
    if encoding and "가".encode(encoding, "replace") != "가".encode():
        return None

    file_format = format_detection.detect_format(member, text, trial)
    if file_format == "text" and not format_detection.is_one_text(member, trial):
        return FileLayout(None, encoding, _report_without_totals(trial))
    if file_format == "jsonl":
        field = _find_text_field(member.name, read_jsonl_records([text], member.name, trial), trial)
        if field is not None:
            return FileLayout(field, encoding, _report_without_totals(trial))
    return None


def find_line_layout(member: Member, head: bytes, reading: Reading) -> FileLayout | None:
    """Return the layout of a file of lines from its first `HEAD_BYTES`, or None if it has none."""
    try:
        return _try_lines(member, head, Reading(reading.options, deferred_warnings=[]))
    except InputError:
        return None  # the plain reader will meet the same error, and report it


def find_parquet_layout(file: pq.ParquetFile, name: str, reading: Reading) -> FileLayout | None:
    """Return the layout of a Parquet file whose text is one column of strings."""
    trial = Reading(reading.options, deferred_warnings=[])
    field = _find_text_field(name, parquet_records.read_row_records(file, name, trial), trial)
    if field and file.schema_arrow.field(field).type in (pa.string(), TEXT):
        return FileLayout(field, None, _report_without_totals(trial))
    return None


# Reading a file whose layout is known.


def read_parquet(
    file: pq.ParquetFile,
    layout: FileLayout,
    reading: Reading,
    row_groups: Sequence[int] | None = None,
) -> Iterator[Column]:
    for batch in parquet_records.read_row_batches(
        file, [str(layout.field)], row_groups, _PARQUET_ROWS
    ):
        column = batch.column(0).cast(TEXT)
        column.validate(full=True)
        if column.nbytes > MAX_RECORD and pc.max(pc.utf8_length(column)).as_py() > MAX_RECORD:
            raise make_too_long_error(f"the column {layout.field}")
        yield _tally_column(column, reading)


def _parse_lines(block: bytes) -> Column | None:
    """Return a block's lines, or None if it has a byte order mark or a lone CR."""
    # A search for one byte is far faster than one for several, so it comes first.
    if b"\r" in block:
        block = block.replace(b"\r\n", b"\n")
    if len(block) > MAX_RECORD or b"\r" in block or (_BOM[:1] in block and _BOM in block):
        return None

    line_ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _NEWLINE)
    if not block.endswith(b"\n"):
        line_ends = np.append(line_ends, len(block))
    # With the newlines taken out, line i ends i bytes earlier.
    offsets = np.concatenate([[0], line_ends - np.arange(len(line_ends))])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block.replace(b"\n", b""))]
    return pa.Array.from_buffers(TEXT, len(line_ends), buffers)


def _parse_jsonl(block: bytes, field: str) -> Column | None:
    """Return a field's values, or None unless each line is one record with a string there."""
    from pyarrow import json

    data = np.frombuffer(block, np.uint8)
    line_starts = np.concatenate([[0], np.flatnonzero(data[:-1] == _NEWLINE) + 1])
    if len(block) > MAX_RECORD or (data[line_starts] != ord("{")).any():
        return None

    schema = pa.schema([(field, TEXT)])
    table = json.read_json(
        pa.BufferReader(block),
        json.ReadOptions(use_threads=False, block_size=len(block) + 1),
        json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
    )
    column = table[field].combine_chunks()
    if len(column) != len(line_starts) or column.null_count:
        return None
    return column


def _read_blocks(stream: IO[bytes], size: float) -> Iterator[bytes]:
    """Yield blocks of whole lines, to the end of the line that holds the last of `size` bytes."""
    while size > 0 and (block := stream.read(int(min(COLUMN_BYTES, size)))):
        if not block.endswith(b"\n"):
            block += stream.readline(4 * MAX_RECORD + 8)  # a character takes up to four bytes
        size -= len(block)
        yield block


class LineReader:
    """Reads plain lines or JSON Lines, from the line at which a stream stands."""

    def __init__(
        self, name: str, layout: FileLayout, reading: Reading, first_line: int = 1
    ) -> None:
        self._name = name
        self._layout = layout
        self._reading = reading
        self.next_line = first_line  # its number in the file, for errors

    def _parse_with_arrow(self, block: bytes) -> Column | None:
        field = self._layout.field
        try:
            column = _parse_lines(block) if field is None else _parse_jsonl(block, field)
            if column is not None:
                column.validate(full=True)  # that it is UTF-8
        except pa.ArrowInvalid:
            return None
        return column

    def _parse_with_plain_reader(self, block: bytes) -> Iterator[str]:
        decoded = decoding.decode_blocks(io.BytesIO(block), self._name, self._layout.encoding)
        if self._layout.field is None:
            lines = texts.read_valid_lines(decoded, self._name, self._reading, self.next_line)
            return (line for _, line in lines)
        records = read_jsonl_records(decoded, self._name, self._reading, self.next_line)
        return fields.extract_later_texts(records, self._layout.field, self._reading)

    def read(self, stream: IO[bytes], size: float = np.inf) -> Iterator[Column]:
        """Yield the texts of the lines that start within the next `size` bytes."""
        for block in _read_blocks(stream, size):
            column = self._parse_with_arrow(block)
            if column is not None:
                self.next_line += len(column)
                yield _tally_column(column, self._reading)
            else:
                block_texts = self._parse_with_plain_reader(block)
                yield from to_columns(texts.tally_texts(block_texts, self._reading))
                self.next_line += block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")


def _read_parquet_member(member: Member, reading: Reading) -> Iterator[Column]:
    with parquet_records.open_parquet(member.stream, member.name) as file:
        if layout := find_parquet_layout(file, member.name, reading):
            reading.add(layout.report)
            yield from read_parquet(file, layout, reading)
        else:
            records = parquet_records.read_row_records(file, member.name, reading)
            record_texts = fields.extract_texts(member.name, records, reading)
            yield from to_columns(texts.check_file_texts(record_texts, member.name, reading))


def _read_member(member: Member, reading: Reading) -> Iterator[Column]:
    if member.head.startswith(format_detection.PARQUET_START):
        yield from _read_parquet_member(member, reading)
        return

    head = member.stream.read(HEAD_BYTES)
    member = rewind(member, head)
    if len(head) > _TOO_SMALL and (layout := find_line_layout(member, head, reading)):
        reading.add(layout.report)
        yield from LineReader(member.name, layout, reading).read(member.stream)
    else:
        yield from to_columns(texts.read_member(member, reading))


def read_columns(
    source: Source, reading: Reading, advance: Advance = lambda amount: None
) -> Iterator[Column]:
    """Yield the texts of one source, as `texts.read` does, but in columns."""
    return texts.read_each_member(source, reading, advance, _read_member)
