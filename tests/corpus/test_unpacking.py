import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest
import zstandard
from support import read, varied_lines, write

import korean_tok as kt

LINES = varied_lines(300)
CONTENT = "\n".join(LINES).encode()


def zipped(entries):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return output.getvalue()


def tarred(entries):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return output.getvalue()


PACKED = {
    "a.txt.gz": gzip.compress(CONTENT),
    "a.txt.bz2": bz2.compress(CONTENT),
    "a.txt.xz": lzma.compress(CONTENT),
    "a.txt.zst": b"".join(
        map(zstandard.ZstdCompressor(write_checksum=True).compress, (CONTENT[:99], CONTENT[99:]))
    ),
    "a.zip": zipped({"a.txt": CONTENT}),
    "a.tar.gz": gzip.compress(tarred({"./d/a.txt": CONTENT, "d/._a.txt": b"\xff"})),
    "nested.tar": tarred({"in.zip": zipped({"a.txt.gz": gzip.compress(CONTENT)})}),
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_files_are_read_whole_or_refused(tmp_path, name):
    content = PACKED[name]
    assert read(write(tmp_path / name, content))[0] == LINES
    for size in (1, 5, 300, len(content.rstrip(b"\0")) // 2, len(content.rstrip(b"\0")) - 2):
        with pytest.raises(kt.InputError, match=name):
            read(write(tmp_path / name, content[:size]), skip_bad=True)


@pytest.mark.parametrize("name", PACKED)
def test_a_damaged_byte_never_crashes_or_changes_the_text(tmp_path, name):
    chance = random.Random(0)
    for _ in range(60):
        content = bytearray(PACKED[name])
        content[chance.choice([chance.randrange(len(content)), -chance.randrange(1, 90)])] ^= 0x55
        try:
            texts, _ = read(write(tmp_path / name, bytes(content)))
        except kt.InputError as error:
            assert name in str(error)
        else:
            assert texts == LINES


def test_a_tar_cut_between_files_is_an_error(tmp_path):
    content = tarred({"a.txt": b"one", "b.txt": b"two"})[:1024]
    with pytest.raises(kt.InputError, match="cut short"):
        read(write(tmp_path / "a.tar", content))


def test_a_zip_from_korean_windows_and_macos(tmp_path):
    name = "자료/글.txt".encode("cp949")
    stand_in = "x" * len(name)

    def archive(content):
        entries = {stand_in: content, "__MACOSX/._x": b"\xff\0", ".DS_Store": b"\0\1"}
        return write(tmp_path / "a.zip", zipped(entries).replace(stand_in.encode(), name))

    texts, reading = read(archive("안녕".encode()))
    assert (texts, dict(reading.skipped)) == (["안녕"], {"hidden or system file": 2})
    with pytest.raises(kt.InputError, match=r"a\.zip/자료/글\.txt, line 2"):
        read(archive("안녕하세요\n".encode() + b"\xff"))


def test_archive_nesting_has_a_limit(tmp_path):
    content = b"text"
    for depth in range(1, 7):
        content = zipped({"in": content})
        if depth == 5:
            assert read(write(tmp_path / "a.zip", content))[0] == ["text"]
    with pytest.raises(kt.InputError, match="limit of 5"):
        read(write(tmp_path / "a.zip", content))
