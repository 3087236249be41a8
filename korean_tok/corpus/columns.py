"""The fast reader: a file's texts as Arrow columns, a few megabytes at a time.

Three kinds of file are read with no step in Python for each text: lines of UTF-8, and JSON Lines or
Parquet with the text in one plain field. A file's `FileLayout` tells whether it is one of those.
Any other file, and any block that holds something unusual, goes to the plain reader's functions,
which decide what it means and word the errors.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import IO, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from korean_tok.corpus import column_bytes, decoding, format_detection, texts
from korean_tok.corpus.file_layout import FileLayout, find_line_layout, find_parquet_layout
from korean_tok.corpus.formats import fields, parquet_records
from korean_tok.corpus.formats.json_records import read_jsonl_records
from korean_tok.corpus.formats.korean_by_field import KoreanByField
from korean_tok.corpus.formats.readers import read_valid_lines
from korean_tok.corpus.reading import MAX_RECORD, Reading, make_too_long_error
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import Member, rewind
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.progress import Advance

Column: TypeAlias = pa.Array  # of texts, none of which is null or empty
TEXT = pa.large_string()

COLUMN_BYTES = 1 << 22
_PARQUET_ROWS = 50_000  # in a column
_SAMPLED_RECORDS = 60  # of each block that Arrow parses, to see what its other fields hold
_TOO_SMALL = 1 << 17  # bytes; the plain reader is done with these before a layout is found
_MAX_LINE_BYTES = 4 * MAX_RECORD + 8  # a character takes up to four bytes
_BOM = b"\xef\xbb\xbf"
_NEWLINE = ord("\n")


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


def check_nfd(columns: Iterable[Column], name: str, reading: Reading) -> Iterator[Column]:
    """Pass columns on, composed if --compose is set. Texts in NFD are reported either way."""
    for column in columns:
        composed = column_bytes.compose_hangul(column)
        if composed is not column and (changed := pc.not_equal(composed, column).true_count):
            reading.note_decomposed(name, changed)
        yield composed if reading.options.compose else column


def read_parquet(
    file: pq.ParquetFile,
    layout: FileLayout,
    reading: Reading,
    row_groups: Sequence[int] | None = None,
) -> Iterator[Column]:
    for batch in parquet_records.read_row_batches(
        file, [str(layout.key)], row_groups, _PARQUET_ROWS
    ):
        column = batch.column(0).cast(TEXT)
        column.validate(full=True)
        if column.nbytes > MAX_RECORD and pc.max(pc.utf8_length(column)).as_py() > MAX_RECORD:
            raise make_too_long_error(f"the column {layout.key}")
        reading.fields_read.update(layout.paths)
        yield _tally_column(column, reading)


def _has_lone_cr(block: bytes) -> bool:
    return b"\r" in block and block.count(b"\r") != block.count(b"\r\n")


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
    if len(block) > MAX_RECORD or (data[line_starts] != ord("{")).any() or _has_lone_cr(block):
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
            block += stream.readline(_MAX_LINE_BYTES)
        size -= len(block)
        yield block


@lru_cache(maxsize=1)  # a worker reads many ranges of one file in a row
def _read_first_non_ascii(source: Source) -> bytes:
    with source.open() as stream:
        return decoding.read_first_non_ascii(stream)


class LineReader:
    """Reads plain lines or JSON Lines, from the line at which a stream stands.

    A reader that starts in the middle of a file is given its `source`. If the file begins in ASCII,
    the first other byte decides its encoding, and that may come before the reader's start.
    """

    def __init__(
        self,
        name: str,
        layout: FileLayout,
        reading: Reading,
        first_line: int = 1,
        source: Source | None = None,
    ) -> None:
        self._name = name
        self._layout = layout
        self._reading = reading
        self._source = source
        self._encoding = layout.encoding
        self.next_line = first_line  # its number in the file, for errors
        self.korean_by_field = KoreanByField()

    def _settle_encoding(self, block: bytes, stream: IO[bytes]) -> bytes:
        """Find the encoding at the first block that is not ASCII. Return it, perhaps extended."""
        if self._source:
            deciding_block = _read_first_non_ascii(self._source)
        else:
            block += stream.read(decoding.SAMPLE_BYTES) + stream.readline(_MAX_LINE_BYTES)
            deciding_block = block
        warn = self._reading.warn_of_encoding
        self._encoding = decoding.detect_late_encoding(deciding_block, self._name, warn)
        return block

    def _parse_with_arrow(self, block: bytes) -> Column | None:
        layout = self._layout
        if self._encoding == "cp949" or (layout.paths and layout.key is None):
            return None
        try:
            column = _parse_lines(block) if layout.key is None else _parse_jsonl(block, layout.key)
            if column is not None:
                column.validate(full=True)  # that it is UTF-8
        except pa.ArrowInvalid:
            return None
        return column

    def _sample_records(self, block: bytes, records: int) -> None:
        """Measure the fields of some records of a block, of which Arrow has read only the text."""
        line_ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _NEWLINE)
        bounds = np.concatenate([[0], line_ends + 1, [len(block)]])
        step = records // _SAMPLED_RECORDS | 1  # odd, in case two shapes take turns
        trial = Reading(deferred_warnings=[])
        for row in range(0, records, step):
            line = decoding.decode_block(block[bounds[row] : bounds[row + 1]], "utf-8")
            with suppress(InputError):
                for _, record in read_jsonl_records([line], self._name, trial):
                    self.korean_by_field.add(record, self._layout.paths, min(step, records - row))
        self._reading.fields_read.update(self._layout.paths)

    def _parse_with_plain_reader(self, block: bytes) -> Iterator[str]:
        decoded = [decoding.decode_block(block, self._encoding or "ascii")]
        if not self._layout.paths:
            lines = read_valid_lines(decoded, self._name, self._reading, self.next_line)
            return (line for _, line in lines)
        records = read_jsonl_records(decoded, self._name, self._reading, self.next_line)
        return fields.read_texts(records, self._layout.paths, self._reading, self.korean_by_field)

    def read(self, stream: IO[bytes], size: float = np.inf) -> Iterator[Column]:
        """Yield the texts of the lines that start within the next `size` bytes."""
        for block in _read_blocks(stream, size):
            if self._encoding is None and not block.isascii():
                block = self._settle_encoding(block, stream)

            column = self._parse_with_arrow(block)
            if column is None:
                block_texts = self._parse_with_plain_reader(block)
                yield from to_columns(texts.tally_texts(block_texts, self._reading))
                self.next_line += block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")
                continue
            if self._layout.paths:
                self._sample_records(block, len(column))
            self.next_line += len(column)
            yield _tally_column(column, self._reading)


def _read_parquet_member(member: Member, reading: Reading) -> Iterator[Column]:
    with parquet_records.open_parquet(member.stream, member.name) as file:
        if layout := find_parquet_layout(file, member.name, reading):
            reading.add(layout.report)
            yield from read_parquet(file, layout, reading)
        else:
            record_texts = parquet_records.read_open_parquet(file, member.name, reading)
            yield from to_columns(texts.check_file_texts(record_texts, member.name, reading))


def _read_member(member: Member, reading: Reading) -> Iterator[Column]:
    if member.head.startswith(format_detection.PARQUET_START):
        yield from _read_parquet_member(member, reading)
        return

    head = member.stream.read(decoding.BLOCK_BYTES)
    member = rewind(member, head)
    if len(head) > _TOO_SMALL and (layout := find_line_layout(member, head, reading)):
        reading.add(layout.report)
        reader = LineReader(member.name, layout, reading)
        yield from reader.read(member.stream)
        reader.korean_by_field.report(member.name, reading)
    else:
        yield from to_columns(texts.read_member(member, reading))


def read_columns(
    source: Source, reading: Reading, advance: Advance = lambda amount: None
) -> Iterator[Column]:
    """Yield the texts of one source, as `texts.read` does, but in columns."""
    columns = texts.read_each_member(source, reading, advance, _read_member)
    return check_nfd(columns, source.display_name, reading)
