"""Texts as Arrow columns, a few megabytes at a time.

Lines of UTF-8, and JSON Lines or Parquet with the text in one plain field, are read with no step
in Python for each text. Any other file, and any block that holds something unusual, goes to the
readers in `texts`, which decide what it means and word the errors.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.corpus import decoding, format_detection, texts
from korean_tok.corpus.formats import fields, parquet_records
from korean_tok.corpus.formats.json_records import jsonl_records
from korean_tok.corpus.reading import MAX_RECORD, Reading, too_long
from korean_tok.corpus.sources import Source
from korean_tok.corpus.unpacking import Member, rewound
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.progress import Advance

Column = Any  # a pyarrow array of large strings, none of them null or empty
TEXT = pa.large_string()
COLUMN_BYTES, COLUMN_TEXTS = 1 << 22, 50_000
HEAD = decoding.BLOCK
_SURVEYED = 300  # records that show where a file's text is
_TOO_SMALL = 1 << 17  # bytes; the ordinary readers are done before a shape is known
_BOM = b"\xef\xbb\xbf"


class Shape(NamedTuple):
    """How a file can be read in blocks."""

    field: str | None  # None for lines of text
    encoding: str | None  # None where its start is ASCII, which leaves that open
    noticed: dict[str, Any]  # the account of looking at its start


def of_texts(given: Iterable[str]) -> Iterator[Column]:
    for batch in batched(given, COLUMN_BYTES // 4, lambda text: 3 * len(text) + 8):
        yield pa.array(batch, TEXT)


def _tallied(column: Column, reading: Reading) -> Column:
    lengths = pc.fill_null(pc.utf8_length(column), 0).to_numpy()
    present = int(np.count_nonzero(lengths))
    reading.texts += present
    reading.characters += int(lengths.sum())
    if present == len(column):
        return column
    reading.skipped["empty text"] += len(column) - present
    return column.filter(lengths > 0)


def _only_field(name: str, records: fields.Records, trial: Reading) -> str | None:
    """The one field that holds the text of all the first records, as they spell it."""
    first = list(islice(records, _SURVEYED))
    for _ in fields.texts_of(name, iter(first), trial):
        pass
    if len(trial.fields_read) != 1 or not all(isinstance(record, dict) for _, record in first):
        return None
    (path,) = trial.fields_read
    spelt = [key for key in first[0][1] if fields.key_of(key) == fields.key_of(path)]
    plain = (isinstance(record.get(spelt[0], 0), str | None) for _, record in first)
    return spelt[0] if len(spelt) == 1 and all(plain) else None


def _noticed(trial: Reading) -> dict[str, Any]:
    kept = Reading(fields_read=trial.fields_read, fields_left=trial.fields_left, held=trial.held)
    return kept.account()


def shape_of_lines(member: Member, head: bytes, reading: Reading) -> Shape | None:
    """`head` is the file's first `HEAD` bytes."""
    options, trial = reading.options, Reading(reading.options, held=[])
    whole = head if len(head) < HEAD else head[: head.rfind(b"\n") + 1]
    try:
        if not whole or format_detection.by_first_bytes(member, trial):
            return None
        blocks = decoding.decoded_blocks(
            io.BytesIO(whole), member.name, options.encoding, lambda _: None
        )
        text = "".join(blocks)
        if text.encode(errors="replace") != whole.removeprefix(_BOM):
            return None
        encoding = options.encoding if whole.isascii() else "utf-8"
        if encoding and "가".encode(encoding, "replace") != "가".encode():
            return None
        kind = format_detection.kind_of(member, text, trial)
        if kind == "text" and not format_detection.is_one_text(member, trial):
            return Shape(None, encoding, _noticed(trial))
        if kind != "jsonl":
            return None
        field = _only_field(member.name, jsonl_records([text], member.name, trial), trial)
        return None if field is None else Shape(field, encoding, _noticed(trial))
    except InputError:  # the ordinary reader will say it
        return None


def shape_of_parquet(file: Any, name: str, reading: Reading) -> Shape | None:
    trial = Reading(reading.options, held=[])
    field = _only_field(name, parquet_records.records_of(file, name, trial), trial)
    is_text = field and file.schema_arrow.field(field).type in (pa.string(), TEXT)
    return Shape(field, None, _noticed(trial)) if is_text else None


def parquet_columns(
    file: Any, shape: Shape, reading: Reading, groups: Sequence[int] | None = None
) -> Iterator[Column]:
    for batch in parquet_records.batches(file, [str(shape.field)], groups, COLUMN_TEXTS):
        column = batch.column(0).cast(TEXT)
        column.validate(full=True)
        if column.nbytes > MAX_RECORD and pc.max(pc.utf8_length(column)).as_py() > MAX_RECORD:
            raise too_long(f"the column {shape.field}")
        yield _tallied(column, reading)


def _lines(block: bytes) -> Column | None:
    """None unless it is plain: UTF-8, with no byte order mark and no lone CR."""
    block = block.replace(b"\r\n", b"\n") if b"\r" in block else block
    if len(block) > MAX_RECORD or b"\r" in block or (b"\xef" in block and _BOM in block):
        return None
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == 10)
    ends = ends if block.endswith(b"\n") else np.append(ends, len(data))
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block.replace(b"\n", b""))]
    return pa.Array.from_buffers(TEXT, len(ends), buffers)


def _values(block: bytes, field: str) -> Column | None:
    """None unless each line is one record, with a string in the field."""
    from pyarrow import json

    data = np.frombuffer(block, np.uint8)
    starts = np.concatenate([[0], np.flatnonzero(data[:-1] == 10) + 1])
    if len(block) > MAX_RECORD or (data[starts] != ord("{")).any():
        return None
    schema = pa.schema([(field, TEXT)])
    column = json.read_json(
        pa.BufferReader(block),
        json.ReadOptions(use_threads=False, block_size=len(block) + 1),
        json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
    )[field].combine_chunks()
    return column if len(column) == len(starts) and not column.null_count else None


def _blocks(stream: IO[bytes], left: float) -> Iterator[bytes]:
    """Whole lines, up to the end of the one that holds the last of `left` bytes."""
    while left > 0 and (block := stream.read(int(min(COLUMN_BYTES, left)))):
        if not block.endswith(b"\n"):
            block += stream.readline(4 * MAX_RECORD + 8)
        left -= len(block)
        yield block


class LineReader:
    """Reads lines from where a stream stands. Its errors number them from there."""

    def __init__(self, name: str, shape: Shape, reading: Reading) -> None:
        self._name, self._shape, self._reading = name, shape, reading
        self.lines = 0

    def _quickly(self, block: bytes) -> Column | None:
        field = self._shape.field
        try:
            column = _lines(block) if field is None else _values(block, field)
            if column is not None:
                column.validate(full=True)
        except pa.ArrowInvalid:
            return None
        return column

    def _carefully(self, block: bytes) -> Iterator[str]:
        name, reading, (field, encoding, _) = self._name, self._reading, self._shape
        blocks = decoding.decoded_blocks(io.BytesIO(block), name, encoding)
        if field is None:
            return (line for _, line in texts.sound_lines(blocks, name, reading, self.lines + 1))
        records = jsonl_records(blocks, name, reading, self.lines + 1)
        return fields.later_texts(records, field, reading)

    def columns(self, stream: IO[bytes], size: float = np.inf) -> Iterator[Column]:
        for block in _blocks(stream, size):
            if (column := self._quickly(block)) is not None:
                self.lines += len(column)
                yield _tallied(column, self._reading)
            else:
                yield from of_texts(texts.tallied(self._carefully(block), self._reading))
                self.lines += block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")


def _member_columns(member: Member, reading: Reading) -> Iterator[Column]:
    if member.head.startswith(b"PAR1"):
        with parquet_records.opened(member.stream, member.name) as file:
            if shape := shape_of_parquet(file, member.name, reading):
                reading.absorb(shape.noticed)
                yield from parquet_columns(file, shape, reading)
            else:
                records = parquet_records.records_of(file, member.name, reading)
                found = fields.texts_of(member.name, records, reading)
                yield from of_texts(texts.bounded(found, member.name, reading))
        return
    head = member.stream.read(HEAD)
    member = rewound(member, head)
    if len(head) > _TOO_SMALL and (shape := shape_of_lines(member, head, reading)):
        reading.absorb(shape.noticed)
        yield from LineReader(member.name, shape, reading).columns(member.stream)
    else:
        yield from of_texts(texts.member_texts(member, reading))


def read(
    source: Source, reading: Reading, advance: Advance = lambda amount: None
) -> Iterator[Column]:
    return texts.through_members(source, reading, advance, _member_columns)


def in_batches(columns: Iterable[Column], size: int) -> Iterator[list[Column]]:
    return batched(columns, size, lambda column: column.nbytes)


def regrouped(columns: Iterable[Column]) -> Iterator[Column]:
    """Small columns are joined, since each costs some steps in Python."""
    for batch in in_batches(columns, COLUMN_BYTES // 8):
        yield pa.concat_arrays(batch) if batch[1:] else batch[0]
