"""Compressed files and archives, whole and damaged."""

import bz2
import gzip
import io
import lzma
import random
import struct
import tarfile
import zipfile
import zlib

import pytest
import zstandard
from support import read, varied_lines, write

import korean_tok as kt
from korean_tok.corpus import unpacking
from korean_tok.support import hangul

LINES = varied_lines(40)
CONTENT = "\n".join(LINES).encode()


def make_zip(entries):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return output.getvalue()


def make_tar(entries, types=None):
    """`types` has the names of the entries that are not plain files, with their types."""
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            info.type = (types or {}).get(name, tarfile.REGTYPE)
            archive.addfile(info, io.BytesIO(content))
    return output.getvalue()


def make_zstd_of_two_frames(content):
    compressor = zstandard.ZstdCompressor(write_checksum=True)
    return compressor.compress(content[:99]) + compressor.compress(content[99:])


PACKED = {
    "a.txt.gz": gzip.compress(CONTENT, mtime=0),
    "a.txt.bz2": bz2.compress(CONTENT),
    "a.txt.xz": lzma.compress(CONTENT),
    "a.txt.zst": make_zstd_of_two_frames(CONTENT),
    "a.zip": make_zip({"a.txt": CONTENT}),
    "a.tar.gz": gzip.compress(make_tar({"./d/a.txt": CONTENT, "d/._a.txt": b"\xff"}), mtime=0),
    "nested.tar": make_tar({"in.zip": make_zip({"a.txt.gz": gzip.compress(CONTENT, mtime=0)})}),
}


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_file_is_known_by_its_first_bytes(tmp_path, name):
    assert unpacking.is_packed(PACKED[name])
    assert read(write(tmp_path / "download", PACKED[name]))[0] == LINES


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_file_that_is_cut_short_is_refused(tmp_path, name):
    content = PACKED[name]
    assert read(write(tmp_path / name, content))[0] == LINES
    unpadded_size = len(content.rstrip(b"\0"))
    for size in (1, 5, 300, unpadded_size // 2, unpadded_size - 2):
        with pytest.raises(kt.InputError, match=name):
            read(write(tmp_path / name, content[:size]), skip_bad=True)


@pytest.mark.parametrize("name", PACKED)
def test_a_damaged_byte_never_crashes_or_changes_the_text(tmp_path, name):
    rng = random.Random(0)
    for _ in range(60):
        content = bytearray(PACKED[name])
        anywhere = rng.randrange(len(content))
        near_the_end = -rng.randrange(1, 90)  # where the checksums and indexes are
        content[rng.choice([anywhere, near_the_end])] ^= 0x55
        try:
            texts, _ = read(write(tmp_path / name, bytes(content)))
        except kt.InputError as error:
            assert name in str(error)
        else:
            assert texts == LINES


def test_a_tar_cut_between_files_is_an_error(tmp_path):
    content = make_tar({"a.txt": b"one", "b.txt": b"two"})
    with pytest.raises(kt.InputError, match="cut short"):
        read(write(tmp_path / "a.tar", content[: 2 * tarfile.BLOCKSIZE]))


def test_the_checksum_after_a_long_tar_is_checked(tmp_path):
    content = gzip.compress(make_tar({"a.txt": b"one"}) + bytes(1 << 20))
    with pytest.raises(kt.InputError, match="CRC check failed"):
        read(write(tmp_path / "a.tgz", content[:-8] + bytes(8)))


def test_plain_text_is_read_whatever_it_resembles(tmp_path):
    assert not unpacking.is_packed(b"BZh9 is no header")
    assert read(write(tmp_path / "a.gz", "ten bytes!"))[0] == ["ten bytes!"]
    assert read(write(tmp_path / "a.gz", gzip.compress(b"short")))[0] == ["short"]


def test_folders_and_links_in_an_archive_are_left_out(tmp_path):
    entries = {"d": b"", "d/link": b"", "d/a.txt": b"one"}
    content = make_tar(entries, {"d": tarfile.DIRTYPE, "d/link": tarfile.SYMTYPE})
    texts, reading = read(write(tmp_path / "a.tar", content))
    assert texts == ["one"]
    assert reading.skipped == {"archived link": 1}
    assert read(write(tmp_path / "a.zip", make_zip({"d/": b""})))[1].files == 0
    assert read(write(tmp_path / "a.zip", make_zip({})))[1].files == 0


def test_an_office_file_is_not_unpacked(tmp_path):
    with pytest.raises(kt.InputError, match="it is an office file"):
        read(write(tmp_path / "a.docx", make_zip({"a.txt": b"one"})))


def test_a_zip_from_korean_windows_and_macos(tmp_path):
    # zipfile writes no name in CP949, so one is swapped in afterwards.
    name = "자료/글.txt".encode("cp949")
    stand_in = "x" * len(name)

    def write_archive(content):
        entries = {stand_in: content, "__MACOSX/._x": b"\xff\0", ".DS_Store": b"\0\1"}
        return write(tmp_path / "a.zip", make_zip(entries).replace(stand_in.encode(), name))

    texts, reading = read(write_archive("안녕".encode()))
    assert texts == ["안녕"]
    assert reading.skipped == {"hidden or system file": 2}
    with pytest.raises(kt.InputError, match=r"a\.zip/자료/글\.txt, line 2"):
        read(write_archive("안녕하세요\n".encode() + b"\xff"))


@pytest.mark.parametrize("make_archive", [make_zip, make_tar])
def test_a_name_in_nfd_is_shown_composed(tmp_path, make_archive):
    content = make_archive({hangul.decompose("글.txt"): b"\xff"})
    with pytest.raises(kt.InputError, match=r"a/글\.txt, line 1"):
        read(write(tmp_path / "a", content))


def test_a_zip_with_a_unicode_path_field(tmp_path):
    name = "글.txt".encode("cp949")
    field = struct.pack("<BI", 1, zlib.crc32(name)) + "글.txt".encode()
    info = zipfile.ZipInfo("xx.txt")
    info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    content = make_zip({info: "학교에 간다"}).replace(b"xx.txt", name)
    assert read(write(tmp_path / "a.zip", content))[0] == ["학교에 간다"]


def test_an_encrypted_entry_is_named(tmp_path):
    content = bytearray(make_zip({"a.txt": b"one"}))
    flags_offset = content.index(b"PK\x01\x02") + 8  # in the central directory
    content[flags_offset] |= 1
    with pytest.raises(kt.InputError, match=r"a\.zip/a\.txt cannot be unpacked"):
        read(write(tmp_path / "a.zip", bytes(content)))


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_archive_nesting_has_a_limit(tmp_path, compress):
    content = compress(b"text")
    for _ in range(5):
        content = compress(make_zip({"in": content}))
    assert read(write(tmp_path / "a", content))[0] == ["text"]
    with pytest.raises(kt.InputError, match="limit of 5"):
        read(write(tmp_path / "a", make_zip({"in": content})))


def test_a_member_can_be_rewound():
    member = unpacking.Member("a", io.BytesIO(b"one two"), b"one two")
    taken = member.stream.read(3)
    assert unpacking.rewind(member, taken).stream.read() == b"one two"
