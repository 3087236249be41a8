"""A file's texts, one at a time: the file is unpacked, decoded and sent to its format's reader.

This is the plain reader, which alone decides what a file means. `columns.py` is a fast path
that gives the same texts.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from korean_tok.corpus import decoding, format_detection, unread_korean
from korean_tok.corpus.formats.parquet_records import read_parquet_texts
from korean_tok.corpus.formats.readers import RECORD_READERS, read_decoded
from korean_tok.corpus.formats.readers import read_valid_lines as read_valid_lines
from korean_tok.corpus.formats.workbooks import read_workbook_texts
from korean_tok.corpus.reading import MAX_RECORD, Reading, make_too_long_error
from korean_tok.corpus.source import Source
from korean_tok.corpus.unpacking import DAMAGE_ERRORS, Member, make_damage_error, unpack_members
from korean_tok.support import hangul
from korean_tok.support.progress import Advance

Item = TypeVar("Item")
_TEXTS_PER_PROGRESS_STEP = 256


def _join_lines(lines: Iterable[str], name: str) -> str:
    kept = []
    size = 0
    for line in lines:
        kept.append(line)
        size += len(line) + 1
        if size > MAX_RECORD:
            raise make_too_long_error(f"{name} (one text under --document file)")
    return "\n".join(kept)


def _read_by_format(member: Member, reading: Reading) -> Iterable[str]:
    name = member.name

    # Binary formats are known by their first bytes.
    match format_detection.detect_binary_format(member, reading):
        case "parquet":
            return read_parquet_texts(member, reading)
        case "xlsx":
            return read_workbook_texts(member, reading)
        case "unreadable":
            return ()

    # Any other file is decoded, and known by its first block of text.
    blocks = decoding.decode_blocks(
        member.stream, name, reading.options.encoding, reading.warn_of_encoding
    )
    first_block = next(blocks, "")
    file_format = format_detection.detect_format(member, first_block, reading)
    blocks = chain([first_block], blocks)
    if file_format in RECORD_READERS:
        return read_decoded(file_format, blocks, name, reading)

    texts: Iterable[str]
    if not format_detection.is_one_text(member, reading):
        texts = read_decoded(file_format, blocks, name, reading)
    elif file_format != "text":
        texts = [_join_lines(read_decoded(file_format, blocks, name, reading), name)]
    else:
        # Add a dot at the end, so that a final newline survives the join, and then remove it.
        with_added_dot = _join_lines(read_decoded("text", chain(blocks, "."), name, reading), name)
        texts = [with_added_dot[:-1]]
    return unread_korean.watch(texts, first_block, file_format, name, reading)


def tally_texts(texts: Iterable[str], reading: Reading) -> Iterator[str]:
    """Enter the texts in the report, and pass on those that are not empty."""
    for text in texts:
        if text:
            reading.texts += 1
            reading.characters += len(text)
            yield text
        else:
            reading.skipped["empty text"] += 1


def check_file_texts(texts: Iterable[str], name: str, reading: Reading) -> Iterator[str]:
    """Tally a file's texts, and refuse one that is too long."""
    for number, text in enumerate(tally_texts(texts, reading), 1):
        if len(text) > MAX_RECORD:
            raise make_too_long_error(f"{name}, text {number}")
        yield text


def check_nfd(texts: Iterable[str], name: str, reading: Reading) -> Iterator[str]:
    """Pass texts on, composed if --compose is set. Those in NFD are reported either way."""
    for text in texts:
        composed = hangul.compose(text)
        if composed != text:
            reading.note_decomposed(name, 1)
        yield composed if reading.options.compose else text


def check_python_texts(texts: Iterable[str], reading: Reading) -> Iterator[str]:
    """Tally texts that were passed from Python. Anything but valid Unicode is a bad record."""
    if isinstance(texts, str):
        texts = [texts]
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            reading.reject_record(
                f"text {number}", f"it is a {type(text).__name__}", "Pass strings"
            )
        elif decoding.is_damaged(text):
            reading.reject_record(f"text {number}", "it holds half a surrogate pair", "Repair it")
        else:
            yield from check_nfd(tally_texts([text], reading), "texts=", reading)


def read_member(member: Member, reading: Reading) -> Iterator[str]:
    """Yield the texts of one plain file, which may have come out of an archive."""
    return check_file_texts(_read_by_format(member, reading), member.name, reading)


def read_each_member(
    source: Source,
    reading: Reading,
    advance: Advance,
    reader: Callable[[Member, Reading], Iterator[Item]],
    items_per_step: int = 1,
) -> Iterator[Item]:
    """Unpack a source, and yield what `reader` makes of each plain file in it.

    After every `items_per_step` items, `advance` is told how many more stored bytes were read.
    """
    reported_bytes = 0
    with source.open() as stream, reading.override(**source.overrides):
        for member in unpack_members(source.display_name, stream, reading):
            reading.files += 1
            try:
                for number, item in enumerate(reader(member, reading)):
                    yield item
                    is_step = source.size and number % items_per_step == 0
                    if is_step and stream.tell() > reported_bytes:
                        advance(stream.tell() - reported_bytes)
                        reported_bytes = stream.tell()
            except decoding.EncodingError as error:
                reading.reject_record(member.name, error.problem, error.FIX, "bad file")
            except DAMAGE_ERRORS as error:
                raise make_damage_error(member.name, error) from error
    advance((source.size or 0) - reported_bytes)


def read(source: Source, reading: Reading, advance: Advance = lambda amount: None) -> Iterator[str]:
    """Yield the texts of one source."""
    texts = read_each_member(source, reading, advance, read_member, _TEXTS_PER_PROGRESS_STEP)
    return check_nfd(texts, source.display_name, reading)
