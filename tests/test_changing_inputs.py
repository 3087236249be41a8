"""A run reads one version of each file, or stops and names the file."""

import gzip
import json
import os
import time
from dataclasses import replace
from pathlib import Path

import pytest
from support import rows_of, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.corpus import source
from korean_tok.corpus.source import Source
from korean_tok.runtimes import corpus_ids

LINES = varied_lines(120)
CONTENT = "".join(f"{line}\n" for line in LINES).encode()
CHANGED = "has changed since korean-tok first opened it"


def move_over(path):
    write(path.with_name("new"), CONTENT.replace("다".encode(), "요".encode())).replace(path)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2 + 1)


def grow(path):
    with path.open("ab") as stream:
        stream.write(CONTENT)


def rewrite_keeping_size_and_time(path):
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"1", b"2"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture
def change_on_open(monkeypatch):
    """A function that has a file changed just after it is opened for the nth time."""
    small_units(monkeypatch, 4000)
    monkeypatch.setattr(corpus_ids, "UNIT_BYTES", 4000)
    open_unchecked = Source._open_unchecked

    def arrange(path, change, nth):
        openings = []

        def open_and_change(self):
            if Path(self.name).name == path.name:
                openings.append(self)
                if len(openings) == nth:
                    change(path)
            return open_unchecked(self)

        monkeypatch.setattr(Source, "_open_unchecked", open_and_change)
        return openings

    return arrange


@pytest.mark.parametrize(
    "change", [move_over, truncate, grow, rewrite_keeping_size_and_time, Path.unlink]
)
@pytest.mark.parametrize("command", ["count", "encode-corpus tok"])
def test_a_change_between_two_parts_of_a_file(cli, small, change_on_open, command, change):
    small.save("tok")
    change_on_open(write(Path("a.txt"), CONTENT), change, 4)
    error = cli(*command.split(), "a.txt", "-o", "out", "--workers", 1, status=2).err
    assert f"error: a.txt {CHANGED}" in error
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "command",
    [
        "count a.txt -o out --dedupe --workers 1",
        "train a.txt -o out --vocab-size 300 --workers 1",
        "discover a.txt -o out --workers 1",
        "prune tok a.txt -o out",
        "compare tok --text a.txt --csv out",
        "inspect tok --text a.txt",
        "segment --corpus a.txt",
    ],
)
def test_a_file_that_grows_at_its_last_reading(cli, small, change_on_open, command):
    small.save("tok")
    path = write(Path("a.txt"), CONTENT)
    openings = change_on_open(path, grow, None)
    cli(*command.replace(" out", " first").split())
    change_on_open(path, grow, len(openings))
    assert f"error: a.txt {CHANGED}" in cli(*command.split(), status=2).err
    assert not Path("out").exists()


@pytest.mark.parametrize("options", [{}, {"skip_bad": True}])
@pytest.mark.parametrize(
    "content", [json.dumps([{"text": line} for line in LINES]).encode(), gzip.compress(CONTENT)]
)
def test_the_change_is_named_and_not_the_damage(tmp_path, change_on_open, content, options):
    path = write(tmp_path / "a", content)
    change_on_open(path, truncate, 2)
    with pytest.raises(kt.InputError, match=CHANGED):
        kt.compare(["mecab"], path, **options)


def test_nothing_of_a_changed_file_is_resumed(cli, change_on_open):
    change_on_open(write(Path("a.txt"), CONTENT), rewrite_keeping_size_and_time, 6)
    arguments = ["count", "a.txt", "-o", "out", "--workers", 1]
    cli(*arguments, status=2)
    assert Path("out.partial").exists()
    assert "Resumed" not in cli(*arguments).err
    assert rows_of(kt.count("out")) == rows_of(kt.count("a.txt", workers=1))


@pytest.mark.slow
def test_a_worker_sees_a_change(tmp_path, monkeypatch):
    small_units(monkeypatch, 4000)
    path = write(tmp_path / "a.txt", CONTENT)
    driver = os.getpid()

    def segment(text):
        if os.getpid() != driver and LINES[0] in text:
            os.truncate(path, 5001)
        return [text]

    with pytest.raises(kt.InputError, match=CHANGED):
        kt.count(path, workers=2, segmenter=segment)


@pytest.mark.parametrize("name", ["gold.txt", "words.txt", "tok/tokenizer.json"])
@pytest.mark.parametrize("fails", [False, True])
def test_a_file_that_is_no_corpus_is_watched_too(small, tmp_path, name, fails):
    small.save(tmp_path / "tok")
    gold = write(tmp_path / "gold.txt", "학교+에 간다\n")
    words = write(tmp_path / "words.txt", "갓생\n")

    def texts():
        yield "학교에 간다"
        grow(tmp_path / name)
        if fails:
            raise IndexError

    with pytest.raises(kt.InputError, match=f"{name} {CHANGED}"):
        kt.compare([tmp_path / "tok"], gold=gold, user_dict=words, texts=texts())


def test_counts_whose_file_was_written_again_are_refused(tmp_path):
    first = kt.count(texts=["학교에 간다"], output=tmp_path / "c")
    kt.count(texts=["책을 읽었다", "비가 온다"], output=tmp_path / "c")
    with pytest.raises(kt.InputError, match=CHANGED):
        kt.train(first, vocab_size=265)


def test_another_machine_may_have_a_copy_with_other_times(tmp_path):
    path = write(tmp_path / "a.txt", "학교")
    found_elsewhere = replace(source.describe_local_file(path), machine="the driver")
    os.utime(path, (1e9, 1e9))
    assert found_elsewhere.read_head(3) == "학".encode()
    with pytest.raises(kt.InputError, match=CHANGED), found_elsewhere.open():
        rewrite_keeping_size_and_time(path)
        os.utime(path, (2e9, 2e9))
    grow(path)
    with pytest.raises(kt.InputError, match=CHANGED):
        found_elsewhere.read_head(3)


def test_one_more_hard_link_is_no_change(tmp_path):
    path = write(tmp_path / "a.txt", "학교에 간다")
    os.link(path, tmp_path / "cached")

    def link_and_split(text):
        if not (tmp_path / "installed").exists():
            time.sleep(0.02)  # so that the link has a later time
            os.link(path, tmp_path / "installed")
        return text.split()

    assert kt.count(path, segmenter=link_and_split, workers=1).texts == 1
    assert path.stat().st_nlink == 3
