"""Turn a stream of bytes into blocks of text, and blocks of text into numbered lines.

Decoding does not stop at a bad byte. It leaves a mark in the text, which `is_damaged` finds, so
that each reader can report or skip just the record that holds it.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from korean_tok.corpus import encoding_detection
from korean_tok.corpus.encoding_detection import SAMPLE_BYTES as SAMPLE_BYTES
from korean_tok.corpus.encoding_detection import EncodingError as EncodingError
from korean_tok.corpus.encoding_detection import Warn
from korean_tok.corpus.reading import MAX_RECORD, make_too_long_error
from korean_tok.corpus.unpacking import ZIP_START
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

BLOCK_BYTES = 1 << 20  # bytes that are read at a time
BAD_BYTES = "it has bytes that are not valid in the file's encoding"
BAD_BYTES_FIX = "Repair it, name the encoding with --encoding"

# With this error handler, undecodable bytes become a lone surrogate, which no valid text holds.
_MARK_BAD_BYTES = "korean_tok.mark"
codecs.register_error(_MARK_BAD_BYTES, lambda error: ("\udcff", getattr(error, "end", 0)))

_ASCII = bytes(range(0x80))
_LINE_END = re.compile("\r\n?|\n")


def is_damaged(text: str) -> bool:
    """Whether a text holds a lone surrogate, as it does where its file had a bad byte."""
    try:
        text.encode("utf-16-le")
    except UnicodeEncodeError:
        return True
    return False


def find_early_encoding(block: bytes, name: str, encoding: str | None, warn: Warn) -> str | None:
    """Return the encoding that a file's first block settles, or None if it starts in ASCII.

    ASCII reads the same in UTF-8 and CP949, so there the choice can wait. `encoding` is the
    user's --encoding, which only a byte order mark overrules.
    """
    if marked_encoding := encoding_detection.find_marked_encoding(block):
        return marked_encoding

    start = block[:SAMPLE_BYTES]
    sample = start if b"\0" in start else _take_sample(block)
    if encoding:
        return encoding_detection.check_user_encoding(encoding, sample, name, warn)
    if start.isascii() and b"\0" not in start:
        return None
    return encoding_detection.detect_encoding(sample, name, warn)


def _take_sample(block: bytes) -> bytes:
    """Return the bytes from the first word that is not ASCII."""
    if block.isascii():
        return b""
    first = len(block) - len(block.lstrip(_ASCII))
    start = max(0, first - 1)  # the letter before shows that it is inside a word, as in café
    return block[start : start + SAMPLE_BYTES]


def detect_late_encoding(block: bytes, name: str, warn: Warn) -> str:
    """Return the encoding of a file that began in ASCII, from the block where that ends.

    The block must go on for `SAMPLE_BYTES` after that place, unless the file ends first.
    """
    try:
        encoding = encoding_detection.detect_encoding(_take_sample(block), name, warn)
    except EncodingError:
        return "utf-8"  # it is too late to refuse the file, so each bad line is named instead
    return "cp949" if encoding == "cp949" else "utf-8"


def read_first_non_ascii(stream: IO[bytes]) -> bytes:
    """Read on to the block that `detect_late_encoding` needs, and return it."""
    while (block := stream.read(BLOCK_BYTES)) and block.isascii():
        pass
    return block + stream.read(SAMPLE_BYTES)


def decode_block(block: bytes, encoding: str) -> str:
    """Decode some whole lines from the middle of a file."""
    return block.decode(encoding, _MARK_BAD_BYTES)


def decode_blocks(
    stream: IO[bytes], name: str, encoding: str | None, warn: Warn = log.warning
) -> Iterator[str]:
    """Yield a stream's text in blocks, without its byte order mark. A block may end mid-line.

    If `encoding` is None it is detected, and an EncodingError says when that fails. If it is
    given but looks wrong, `warn` is told. `name` is the file's name, for those messages.
    """
    block = stream.read(BLOCK_BYTES)
    encoding = find_early_encoding(block, name, encoding, warn)
    if encoding is None:
        while block and block.isascii():
            yield block.decode("ascii")
            block = stream.read(BLOCK_BYTES)
        if len(block) == BLOCK_BYTES:  # after a shorter read, a terminal would wait for more
            block += stream.read(SAMPLE_BYTES)
        encoding = detect_late_encoding(block, name, warn)

    decoder = codecs.getincrementaldecoder(encoding)(_MARK_BAD_BYTES)
    yield decoder.decode(block).removeprefix("\ufeff")
    while block := stream.read(BLOCK_BYTES):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _split_at_line_ends(block: str) -> list[str]:
    if "\r" in block:
        return _LINE_END.split(block)
    return block.split("\n")  # much quicker


def split_lines(blocks: Iterable[str], name: str, first: int = 1) -> Iterator[tuple[int, str]]:
    """Yield each line's number, and the line without its ending.

    LF, CRLF and CR end a line; U+2028 and its kin do not. `first` is the number of the first
    line, for blocks that start in the middle of a file. Errors count from it too.
    """
    number = first
    unfinished: list[str] = []  # the parts of a line that began in earlier blocks
    unfinished_size = 0
    is_after_cr = False
    for block in blocks:
        if not block:
            continue
        if is_after_cr:  # a CRLF may lie across two blocks
            block = block.removeprefix("\n")
        is_after_cr = block.endswith("\r")

        lines = _split_at_line_ends(block)
        if unfinished_size + len(lines[0]) > MAX_RECORD:
            raise make_too_long_error(f"{name}, line {number}")
        rest = lines.pop()
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            yield from enumerate(lines, number)
            number += len(lines)
            unfinished = []
            unfinished_size = 0
        unfinished.append(rest)
        unfinished_size += len(rest)
    if unfinished_size:
        yield number, "".join(unfinished)


def read_stream_lines(
    stream: IO[bytes], name: str, encoding: str | None
) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of a stream in which no line may be skipped as bad."""
    blocks = decode_blocks(stream, name, encoding)
    for number, line in split_lines(blocks, name):
        if is_damaged(line):
            raise InputError(f"{name}, line {number}: {BAD_BYTES}. Repair it, or save it as UTF-8.")
        yield number, line


def read_file_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines of a local file, such as a word list. A bad byte is an error."""
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is not a file. Check the path.")
    guard.check_input(path)
    with path.open("rb") as stream:
        if stream.peek().startswith(ZIP_START):
            raise InputError(
                f"{path}: expected text, but saw a workbook or a zip archive. Save the sheet as "
                "CSV, or unpack the archive."
            )
        yield from read_stream_lines(stream, str(path), encoding)


def read_file_text(path: Path) -> str:
    """Return a small file's lines joined by LF, without the last ending."""
    return "\n".join(line for _, line in read_file_lines(path))
