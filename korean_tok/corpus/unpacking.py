"""Open compressed files and archives, and yield the plain files inside them.

Both are recognised by their first bytes, and may be nested, as in a .gz inside a .zip. A file that
is cut short is always an error, even where its library would take the cut for the end.
"""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, cast

import zstandard

from korean_tok.corpus.reading import MAX_ARCHIVE_DEPTH, Reading
from korean_tok.corpus.sources import CLUTTER, is_clutter
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# What the libraries raise for a damaged file.
DAMAGE_ERRORS = (
    EOFError,
    OSError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zstandard.ZstdError,
    NotImplementedError,  # zipfile's word for a header that it cannot make out
    UnicodeDecodeError,
)
_HEAD_BYTES = 512  # enough to hold the first header of a tar
_CHUNK_BYTES = 1 << 18

_COMPRESSION_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd)$", re.IGNORECASE)
_MIN_COMPRESSED_BYTES = 10  # a shorter file with such a suffix was cut inside its header
_ZSTD_CHUNK_BYTES = 1 << 12  # small, because all that a chunk expands to is held at once
_ZSTD_MAX_WINDOW = 1 << 31  # what `zstd --long=31` needs

ZIP_START = b"PK\x03\x04"
_EMPTY_ZIP_START = b"PK\x05\x06"
_ZIP_FIRST_NAME_OFFSET = 30
_ZIP_UTF8_NAME_FLAG = 0x800
_TAR_MAGIC_OFFSET = 257

# Office files are zips too. Under another name, they are known by the name of their first entry.
_OFFICE_SUFFIXES = ("xlsx", "xlsm", "xlsb", "xls", "ods", "docx", "pptx", "hwpx", "odt")
_OFFICE_ENTRY = re.compile(rb"\[Content_Types\]\.xml|_rels/|docProps/|xl/|mimetypeapplication/")

Entries = Iterator[tuple[str, IO[bytes] | None]]  # each name and content; a link has no content


@dataclass(frozen=True)
class Member:
    """A plain file, perhaps from inside an archive."""

    name: str  # as messages show it: `news.zip/2024/a.txt`
    stream: IO[bytes]  # at the file's first byte
    head: bytes  # a copy of its first bytes

    @property
    def suffix(self) -> str:
        """The ending that tells the format: `jsonl` for `a.JSONL.gz?download=1`."""
        path = self.name.partition("?")[0]
        path = _COMPRESSION_SUFFIX.sub("", path)
        return path.rpartition(".")[2].lower()


def make_damage_error(name: str, error: Exception) -> InputError:
    """Return the error to raise when a library cannot read a file."""
    return InputError(
        f"{name} is damaged, cut short or unreadable ({error}). Copy or download it again."
    )


class _ChunkStream(io.RawIOBase):
    """A stream whose bytes come from an iterator of chunks."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)  # an empty chunk would read as the end of the stream
        self._unread = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if not self._unread:
            self._unread = memoryview(next(self._chunks, b""))
        target = memoryview(buffer)
        size = min(len(target), len(self._unread))
        target[:size] = self._unread[:size]
        self._unread = self._unread[size:]
        return size


def _prepend(head: bytes, stream: IO[bytes]) -> IO[bytes]:
    """Return a stream of `head`, and then of all that is left in `stream`."""

    def read_chunks() -> Iterator[bytes]:
        yield head
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk

    return io.BufferedReader(_ChunkStream(read_chunks()))


def rewind(member: Member, taken: bytes) -> Member:
    """Return a member as it was before `taken` was read from it. Its stream need not seek."""
    return Member(member.name, _prepend(taken, member.stream), member.head)


@contextmanager
def open_seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give the stream itself if it can seek, or else a copy of it on disk.

    Zip and Parquet keep their index at the end, so they cannot be read from a pipe.
    """
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _decompress_zstd(stream: IO[bytes]) -> Iterator[bytes]:
    """Decompress frame by frame. The library's own reader takes a cut-off frame for the end."""
    decompressor = zstandard.ZstdDecompressor(max_window_size=_ZSTD_MAX_WINDOW)
    frame = decompressor.decompressobj()
    while chunk := stream.read(_ZSTD_CHUNK_BYTES):
        while chunk:
            if frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(chunk)
            chunk = frame.unused_data
    if not frame.eof:
        raise EOFError("the last frame is unfinished")


def _open_zstd(stream: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_ChunkStream(_decompress_zstd(stream)))


def _open_gzip(stream: IO[bytes]) -> gzip.GzipFile:
    return gzip.GzipFile(fileobj=stream)


# A pattern for the first bytes of each compression, and the function that opens it.
_Decompressor = Callable[[IO[bytes]], object]
_DECOMPRESSORS: dict[bytes, _Decompressor] = {
    rb"\x1f\x8b": _open_gzip,
    # A text could start with `BZh`, so the mark of a block or of the end must follow.
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.BZ2File,
    rb"\xfd7zXZ\x00": lzma.LZMAFile,
    # An ordinary frame, or a skippable one.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _open_zstd,
}


def _find_decompressor(head: bytes) -> _Decompressor | None:
    for pattern, decompressor in _DECOMPRESSORS.items():
        if re.match(pattern, head):
            return decompressor
    return None


def is_packed(head: bytes) -> bool:
    """Whether a file with these first bytes is compressed, or an archive."""
    if head.startswith(ZIP_START) or head.startswith(b"ustar", _TAR_MAGIC_OFFSET):
        return True
    return _find_decompressor(head) is not None


def _decode_entry_name(raw_name: bytes) -> str:
    """Decode a name in an archive. Korean Windows stores names in CP949, and macOS in NFD."""
    try:
        return hangul.compose(raw_name.decode())
    except UnicodeDecodeError:
        return raw_name.decode("cp949", errors="replace")


def _recover_raw_name(info: zipfile.ZipInfo) -> bytes:
    """Return a name's bytes. zipfile decodes any that is not flagged as UTF-8 as CP437."""
    if info.flag_bits & _ZIP_UTF8_NAME_FLAG:
        return info.filename.encode()
    try:
        return info.filename.encode("cp437")
    except UnicodeEncodeError:  # from 3.12, Python takes the name in extra field 0x7075
        return info.filename.encode()


def _read_zip_entries(archive: Member) -> Entries:
    with open_seekable(archive.stream) as stream, zipfile.ZipFile(stream) as zip_file:
        for info in zip_file.infolist():
            if info.filename.endswith("/"):  # a folder; is_dir() fails on an empty name
                continue
            name = _decode_entry_name(_recover_raw_name(info))
            try:
                entry = zip_file.open(info)
            except RuntimeError as error:  # encrypted, or packed by a method that Python lacks
                raise InputError(
                    f"{archive.name}/{name} cannot be unpacked ({error}). Unpack the archive first."
                ) from error
            with entry:
                yield name, entry


class _StrictTarInfo(tarfile.TarInfo):
    """Makes a missing or broken header an error. tarfile takes it for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":  # the true end
                raise
            raise EOFError(str(error)) from error


def _read_tar_entries(archive: Member) -> Entries:
    with tarfile.open(
        fileobj=archive.stream, mode="r|", tarinfo=_StrictTarInfo, encoding="utf-8"
    ) as tar_file:
        for info in tar_file:
            if info.isdir():
                continue
            name = _decode_entry_name(info.name.encode(errors="surrogateescape"))
            content = tar_file.extractfile(info) if info.isfile() else None
            yield name, content
    # Read to the end, since the checksum of a compression around the tar comes last.
    while archive.stream.read(_CHUNK_BYTES):
        pass


def _is_zip(member: Member) -> bool:
    return member.head.startswith((ZIP_START, _EMPTY_ZIP_START))


def _is_tar(member: Member) -> bool:
    return member.head.startswith((b"ustar\0", b"ustar "), _TAR_MAGIC_OFFSET)


def _is_office_file(member: Member) -> bool:
    if not _is_zip(member):
        return False
    has_office_entry = _OFFICE_ENTRY.match(member.head, _ZIP_FIRST_NAME_OFFSET) is not None
    return has_office_entry or member.suffix in _OFFICE_SUFFIXES


def _is_inside_compression(depth: int) -> bool:
    return depth % 2 == 1


def _enter_archive(depth: int) -> int:
    """Return the depth of an archive's entries, which is the next even number."""
    return depth // 2 * 2 + 2


def _has_lost_its_header(member: Member, depth: int) -> bool:
    """Whether a file that is not packed has a name that says it should be."""
    if member.suffix in ("zip", "tar", "tgz"):
        return True
    # The content of `a.txt.gz` keeps that name.
    if _is_inside_compression(depth) or not _COMPRESSION_SUFFIX.search(member.name):
        return False
    return len(member.head) < _MIN_COMPRESSED_BYTES


def _peek(name: str, stream: IO[bytes], depth: int) -> Member:
    """Read a stream's first bytes, and put them back."""
    head = stream.read(_HEAD_BYTES)
    # An unpacked stream may say that it can seek, when the pipe beneath it cannot.
    if depth == 0 and stream.seekable():
        stream.seek(-len(head), io.SEEK_CUR)
        return Member(name, stream, head)
    return Member(name, _prepend(head, stream), head)


def _unpack_archive(archive: Member, reading: Reading, depth: int) -> Iterator[Member]:
    entries = _read_zip_entries(archive) if _is_zip(archive) else _read_tar_entries(archive)
    entry_depth = _enter_archive(depth)
    for name, content in entries:
        if content is None:
            reading.skipped["archived link"] += 1
        elif is_clutter(name):
            reading.skipped[CLUTTER] += 1
        else:
            yield from unpack_members(f"{archive.name}/{name}", content, reading, entry_depth)


def unpack_members(
    name: str, stream: IO[bytes], reading: Reading, depth: int = 0
) -> Iterator[Member]:
    """Yield the plain files in a stream. Each must be read before the next is asked for.

    `depth` limits the nesting. It is twice the number of archives around the stream, and one more
    inside a compression, so that a .tar.gz costs no more than a .zip.
    """
    if depth > 2 * MAX_ARCHIVE_DEPTH + 1:
        raise InputError(
            f"{name}: archives are nested past the limit of {MAX_ARCHIVE_DEPTH}. Unpack it first."
        )
    try:
        member = _peek(name, stream, depth)
        if decompress := _find_decompressor(member.head):
            content = cast(IO[bytes], decompress(member.stream))
            yield from unpack_members(name, content, reading, depth + 1)
        elif _is_office_file(member):
            yield member
        elif _is_zip(member) or _is_tar(member):
            yield from _unpack_archive(member, reading, depth)
        elif _has_lost_its_header(member, depth):
            raise EOFError("it has no header")
        else:
            yield member
    except DAMAGE_ERRORS as error:
        raise make_damage_error(name, error) from error
