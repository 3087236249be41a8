"""Compressed files and archives, recognised by their first bytes."""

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
from typing import IO, Any, cast

import zstandard

from korean_tok.corpus.reading import MAX_ARCHIVE_DEPTH, Reading
from korean_tok.corpus.sources import CLUTTER, is_clutter
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

DAMAGE = (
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
_SUFFIX = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd)$", re.IGNORECASE)
# Office files are zips too. Under another name, they are known by their first entry.
_OFFICE = ("xlsx", "xlsm", "xlsb", "xls", "ods", "docx", "pptx", "hwpx", "odt")
_OFFICE_ENTRY = re.compile(rb"\[Content_Types\]\.xml|_rels/|docProps/|xl/|mimetypeapplication/")


class _Chunks(io.RawIOBase):
    """A stream made of an iterator of chunks."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _stream(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks))


def _rejoined(head: bytes, stream: IO[bytes]) -> Iterator[bytes]:
    yield head
    yield from iter(lambda: stream.read(1 << 18), b"")


def _zstd(stream: IO[bytes]) -> Iterator[bytes]:
    """The library's own reader takes a cut-off frame for the end of the file."""
    library = zstandard.ZstdDecompressor(max_window_size=1 << 31)
    frame = library.decompressobj()
    while chunk := stream.read(1 << 12):
        while chunk:
            if frame.eof:
                frame = library.decompressobj()
            yield frame.decompress(chunk)
            chunk = frame.unused_data
    if not frame.eof:
        raise EOFError("the last frame is unfinished")


_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": bz2.BZ2File,
    rb"\xfd7zXZ\x00": lzma.LZMAFile,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda stream: _stream(_zstd(stream)),
}


@dataclass(frozen=True)
class Member:
    """A plain file, perhaps from inside an archive."""

    name: str
    stream: IO[bytes]
    head: bytes

    @property
    def suffix(self) -> str:
        return _SUFFIX.sub("", self.name.partition("?")[0]).rpartition(".")[2].lower()


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """Zip and Parquet keep their index at the end, so a pipe is first copied to disk."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def damaged(name: str, error: Exception) -> InputError:
    return InputError(
        f"{name} is damaged, cut short or unreadable ({error}). Copy or download it again."
    )


def _member_name(raw: bytes) -> str:
    """Korean Windows stores names in CP949, and macOS in NFD."""
    try:
        return hangul.compose(raw.decode())
    except UnicodeDecodeError:
        return raw.decode("cp949", errors="replace")


def _zip_entries(archive: Member) -> Iterator[tuple[str, IO[bytes]]]:
    with seekable(archive.stream) as stream, zipfile.ZipFile(stream) as opened:
        for info in opened.infolist():
            if info.filename.endswith("/"):  # is_dir() fails on an empty name
                continue
            try:
                raw = info.filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437")
            except UnicodeEncodeError:  # from 3.12, Python takes the name in extra field 0x7075
                raw = info.filename.encode()
            name = _member_name(raw)
            try:
                entry = opened.open(info)
            except RuntimeError as error:  # encrypted, or packed by a method that Python lacks
                raise InputError(
                    f"{archive.name}/{name} cannot be unpacked ({error}). Unpack the archive first."
                ) from error
            with entry:
                yield name, entry


class _StrictTarInfo(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        """tarfile takes a missing or broken header for the end of the archive."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise EOFError(str(error)) from error


def _tar_entries(archive: Member) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(
        fileobj=archive.stream, mode="r|", tarinfo=_StrictTarInfo, encoding="utf-8"
    ) as opened:
        for info in opened:
            if not info.isdir():
                name = _member_name(info.name.encode(errors="surrogateescape"))
                yield name, opened.extractfile(info) if info.isfile() else None
    while archive.stream.read(1 << 18):  # a compression's checksum comes last
        pass


def is_packed(head: bytes) -> bool:
    """Whether a file is compressed, or an archive."""
    return any(
        re.match(magic, head) for magic in (*_COMPRESSIONS, b"PK\x03\x04", rb"(?s).{257}ustar")
    )


def rewound(member: Member, taken: bytes) -> Member:
    """A member as it was before `taken` was read from it."""
    return Member(member.name, _stream(_rejoined(taken, member.stream)), member.head)


def members(name: str, stream: IO[bytes], reading: Reading, depth: int = 0) -> Iterator[Member]:
    """The plain files in a stream. Each must be read before the next is asked for.

    `depth` is twice the number of archives around it, and one more inside a compression.
    """
    if depth > 2 * MAX_ARCHIVE_DEPTH + 1:
        raise InputError(
            f"{name}: archives are nested past the limit of {MAX_ARCHIVE_DEPTH}. Unpack it first."
        )
    try:
        head = stream.read(512)
        if depth == 0 and stream.seekable():
            stream.seek(-len(head), io.SEEK_CUR)
        else:
            stream = _stream(_rejoined(head, stream))
        member = Member(name, stream, head)
        opener = next((use for magic, use in _COMPRESSIONS.items() if re.match(magic, head)), None)
        is_zip = head[:4] in (b"PK\x03\x04", b"PK\x05\x06")
        if opener:
            yield from members(name, cast(IO[bytes], opener(stream)), reading, depth + 1)
        elif is_zip and (member.suffix in _OFFICE or _OFFICE_ENTRY.match(head, 30)):
            yield member
        elif is_zip or head[257:263] in (b"ustar\0", b"ustar "):
            for inner, entry in _zip_entries(member) if is_zip else _tar_entries(member):
                if entry is None or is_clutter(inner):
                    reading.skipped[CLUTTER if entry else "archived link"] += 1
                else:
                    yield from members(f"{name}/{inner}", entry, reading, depth // 2 * 2 + 2)
        elif member.suffix in ("zip", "tar", "tgz") or (
            depth % 2 == 0 and len(head) < 10 and _SUFFIX.search(name)
        ):
            raise EOFError("it has no header")
        else:
            yield member
    except DAMAGE as error:
        raise damaged(name, error) from error
