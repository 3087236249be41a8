"""Bytes to characters and lines, with the encoding detected."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from korean_tok.corpus.reading import MAX_RECORD, too_long
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

Warn = Callable[[str], None]
BLOCK = 1 << 20
_SAMPLE = 1 << 16  # bytes that decide the encoding
# Undecodable bytes become a lone surrogate, which no valid text holds. The record that has one
# can then be named, or skipped, without losing its neighbours.
_MARK = "korean_tok.mark"
codecs.register_error(_MARK, lambda error: ("\udcff", getattr(error, "end", 0)))
BAD_BYTES = "it has bytes that are not valid in the file's encoding"
BAD_BYTES_FIX = "Repair it, name the encoding with --encoding"

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_ASCII = re.compile("[\0-\x7f]+")
_ORDINARY = re.compile("[\t\n\r -~가-힣ㄱ-ㅣ·‘-…]+")
_KOREAN_WORD = re.compile("(?<![A-Za-z가-힣])[가-힣]{2,}(?![A-Za-z가-힣])")
_LINE_END = re.compile("\r\n?|\n")


class EncodingError(InputError):
    """No encoding fits a file, or two do."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name}: {problem}. Name its encoding with --encoding.")
        self.problem = problem


def is_damaged(text: str) -> bool:
    try:
        text.encode("utf-16-le")
    except UnicodeEncodeError:
        return True
    return False


def _trial(sample: bytes, encoding: str) -> str:
    return codecs.getincrementaldecoder(encoding)(_MARK).decode(sample, final=len(sample) < _SAMPLE)


def _common_korean(text: str) -> int:
    """How many characters are among the 2,350 common syllables and the jamo."""
    korean = re.findall("[가-힣ㄱ-ㅣ]", text)
    return sum(len(char.encode("euc_kr")) == 2 for char in korean)


def _is_mostly_standard(text: str) -> bool:
    """Whether it keeps to KS X 1001, as real text does and other encodings' bytes do not."""
    return 10 * sum(len(char.encode("euc_kr", "ignore")) == 2 for char in text) >= 9 * len(text)


def _named(encoding: str, sample: bytes, name: str, warn: Warn) -> str:
    """The user's encoding, with its byte order worked out where the name leaves that open."""
    encoding = codecs.lookup(encoding).name
    if not encoding.startswith("utf-8"):
        as_utf8 = _trial(sample, "utf-8")
        if "\udcff" not in as_utf8 and _common_korean(as_utf8) > 2:
            warn(f"{name} reads as Korean in UTF-8. Check --encoding {encoding}.")
    if encoding not in ("utf-16", "utf-32"):
        return "cp949" if encoding == "euc_kr" else encoding

    def oddness(order: str) -> int:
        text = _trial(sample, order)
        return len(_ORDINARY.sub("", text)) - _common_korean(text)

    return min(f"{encoding}-le", f"{encoding}-be", key=oddness)


def _unmarked_utf16(sample: bytes) -> str | None:
    """UTF-16 with no BOM: it reads as ordinary text, and its bytes do not."""
    narrow = _trial(sample, "utf-8")
    if narrow.count("\0") * 4 <= len(narrow) and "\udcff" not in narrow:
        return None
    if b"\0" not in sample and "\udcff" not in _trial(sample, "cp949"):
        return None
    for encoding in ("utf-16-le", "utf-16-be"):
        wide = _trial(sample, encoding)
        if "\udcff" not in wide and len(_ORDINARY.sub("", wide)) * 10 < len(wide):
            return encoding
    return None


def _narrow_encoding(sample: bytes, name: str) -> str:
    """UTF-8 or CP949, from a sample that starts near the first byte outside ASCII."""
    as_utf8, as_cp949 = _trial(sample, "utf-8"), _trial(sample, "cp949")
    wide_utf8, wide_cp949 = _ASCII.sub("", as_utf8), _ASCII.sub("", as_cp949)
    errors, korean = wide_utf8.count("\udcff"), _common_korean(wide_cp949)
    if not errors:
        # A few accents in much ASCII, as in source code, are far likelier than a word of CP949.
        accented = max(wide_utf8, default="") <= "ÿ" and 20 * len(wide_utf8) < len(as_utf8)
        is_korean = korean == len(wide_cp949) == len(wide_utf8) and _KOREAN_WORD.search(as_cp949)
        if is_korean and not accented:
            raise EncodingError(name, "it reads both as UTF-8 and as CP949")
        return "utf-8"
    if 2 * errors <= _common_korean(wide_utf8) or 5 * errors <= len(wide_utf8):
        return "utf-8"  # with bad bytes, which are reported by line
    if 2 * korean > len(wide_cp949) and 20 * wide_cp949.count("\udcff") <= len(wide_cp949):
        return "cp949"
    if korean and "\udcff" not in wide_cp949 and _is_mostly_standard(wide_cp949):
        return "cp949"  # mostly hanja or symbols
    if errors <= 2 and b"\0" not in sample:
        return "utf-8"
    raise EncodingError(name, "it is not text in UTF-8, UTF-16 or CP949")


def decoded_blocks(
    stream: IO[bytes], name: str, encoding: str | None, warn: Warn = log.warning
) -> Iterator[str]:
    """A stream's text in blocks, without its BOM."""
    block = stream.read(BLOCK)
    marked = next((encoding for bom, encoding in _BOMS if block.startswith(bom)), None)
    encoding = (
        marked
        or (encoding and _named(encoding, block[:_SAMPLE], name, warn))
        or _unmarked_utf16(block[:_SAMPLE])
    )
    while encoding is None and block:
        if outside := re.search(rb"[\x80-\xff]", block):
            start = max(0, outside.start() - 1)
            while len(block) - start < _SAMPLE and not block.endswith(b"\n"):
                if not (more := stream.read(BLOCK)):
                    break
                block += more
            encoding = _narrow_encoding(block[start : start + _SAMPLE], name)
        else:  # ASCII reads the same in both, so the choice can wait
            yield block.decode("ascii")
            block = stream.read(BLOCK)
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")(_MARK)
    yield decoder.decode(block).removeprefix("\ufeff")
    while block := stream.read(BLOCK):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def numbered_lines(blocks: Iterable[str], name: str, first: int = 1) -> Iterator[tuple[int, str]]:
    """Lines without their endings. LF, CRLF and CR end a line; U+2028 and its kin do not."""
    number, size = first, 0
    unfinished: list[str] = []
    after_cr = False
    for block in filter(None, blocks):
        if after_cr:
            block = block.removeprefix("\n")
        after_cr = block.endswith("\r")
        *lines, rest = _LINE_END.split(block) if "\r" in block else block.split("\n")
        if size + len(lines[0] if lines else rest) > MAX_RECORD:
            raise too_long(f"{name}, line {number}")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            yield from enumerate(lines, number)
            number, size, unfinished = number + len(lines), 0, []
        unfinished.append(rest)
        size += len(rest)
    if size:
        yield number, "".join(unfinished)


def strict_lines(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Numbered lines of input in which no line may be skipped."""
    for number, line in numbered_lines(decoded_blocks(stream, name, encoding), name):
        if is_damaged(line):
            raise InputError(f"{name}, line {number}: {BAD_BYTES}. Repair it, or save it as UTF-8.")
        yield number, line


def file_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is not a file. Check the path.")
    guard.check_input(path)
    with path.open("rb") as stream:
        yield from strict_lines(stream, str(path), encoding)


def file_text(path: Path) -> str:
    """A small file's lines joined by LF, without the last ending."""
    return "\n".join(line for _, line in file_lines(path))
