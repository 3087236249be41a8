"""The reader of each format that is decoded first, under its name for --format."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from korean_tok.corpus import decoding
from korean_tok.corpus.formats import fields, marked_up
from korean_tok.corpus.formats.json_records import read_json_records, read_jsonl_records
from korean_tok.corpus.formats.labelled import read_labelled_texts
from korean_tok.corpus.formats.marked_up import Lines
from korean_tok.corpus.formats.table_records import read_table_records
from korean_tok.corpus.reading import Reading


def _read_plain_lines(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    return (line for _, line in lines)


# Formats that hold records. Each reader takes blocks of decoded text, and yields records.
RECORD_READERS: dict[str, Callable[[Iterable[str], str, Reading], fields.Records]] = {
    "json": read_json_records,
    "jsonl": read_jsonl_records,
    "csv": partial(read_table_records, tabs=False),
    "tsv": partial(read_table_records, tabs=True),
}

# Formats that hold lines. Each reader takes numbered lines, and yields texts.
_LINE_READERS: dict[str, Callable[[Lines, str, Reading], Iterator[str]]] = {
    "text": _read_plain_lines,
    "gold": read_labelled_texts,
    "wiki": marked_up.read_wiki_texts,
    "sejong": marked_up.read_sejong_texts,
    "chat": marked_up.read_chat_texts,
}


def read_valid_lines(
    blocks: Iterable[str], name: str, reading: Reading, first: int = 1
) -> Iterator[tuple[int, str]]:
    """Yield the lines with their numbers, from `first`. One with undecodable bytes is bad."""
    for number, line in decoding.split_lines(blocks, name, first):
        if decoding.is_damaged(line):
            reading.reject_record(
                f"{name}, line {number}", decoding.BAD_BYTES, decoding.BAD_BYTES_FIX
            )
        else:
            yield number, line.lstrip("\ufeff")  # files joined with cat keep their BOMs


def read_decoded(
    file_format: str, blocks: Iterable[str], name: str, reading: Reading
) -> Iterator[str]:
    """Yield the texts of a file in this format, from blocks of its decoded text."""
    if file_format in RECORD_READERS:
        records = RECORD_READERS[file_format](blocks, name, reading)
        return fields.extract_texts(name, records, reading)
    return _LINE_READERS[file_format](read_valid_lines(blocks, name, reading), name, reading)
