"""A file's whole records, for data in which several fields belong together.

`texts.py` takes only the text out of each record. A task needs more: a text with its label, or a
query with its passage. The formats and their readers are the same.
"""

from collections.abc import Sequence
from itertools import chain

from korean_tok.corpus import decoding, format_detection, texts
from korean_tok.corpus.formats import parquet_records, workbooks
from korean_tok.corpus.formats.fields import Records
from korean_tok.corpus.formats.readers import RECORD_READERS
from korean_tok.corpus.reading import Reading
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import Member
from korean_tok.support.errors import InputError


class NoRecordsError(InputError):
    """A file is plain text, where a table or records were expected."""


def _detect_record_format(member: Member, head: str, reading: Reading) -> str:
    quiet = Reading(reading.options, deferred_warnings=[])  # the warnings are about prose
    file_format = format_detection.detect_format(member, head, quiet)
    if file_format in RECORD_READERS:
        return file_format
    # The file cannot be prose here, so a weaker sign of a table is enough.
    if not reading.options.format and "\t" in head.lstrip().partition("\n")[0]:
        return "tsv"
    raise NoRecordsError(
        f"{member.name} is not a table or a file of records. Save it as CSV, TSV, JSON or Parquet "
        "or, if it is one of those, name its --format."
    )


def _read_member(member: Member, reading: Reading) -> Records:
    match format_detection.detect_binary_format(member, reading):
        case "parquet":
            with (
                parquet_records.open_parquet(member.stream, member.name) as file,
                reading.override(fields=()),  # or else only those columns would be read
            ):
                yield from parquet_records.read_row_records(file, member.name, reading)
        case "xlsx":
            for _, records in workbooks.read_sheets(member, reading):
                yield from records
        case None:
            blocks = decoding.decode_blocks(
                member.stream, member.name, reading.options.encoding, reading.warn_of_encoding
            )
            head = next(blocks, "")
            if head.strip():
                read = RECORD_READERS[_detect_record_format(member, head, reading)]
                yield from read(chain([head], blocks), member.name, reading)


def read_records(source: Source, reading: Reading, known_names: Sequence[str]) -> Records:
    """Yield each record of a file, after its place in it.

    `known_names` are fields that the records should have. They help to find a table's header.
    """
    with reading.override(fields=tuple(known_names)):
        yield from texts.read_each_member(source, reading, lambda amount: None, _read_member)
