"""Where a corpus may be: folders, globs, standard input and URLs. Every server is on loopback."""

import gzip
import io
import json
import os
import sys
from pathlib import PureWindowsPath

import fsspec
import pytest
from support import read, rows_of, serving, write

import korean_tok as kt
from korean_tok.corpus import sources

SHORT_TEXT = "멀리 있는 글"
SHORT_FILE = gzip.compress(f'{{"text": "{SHORT_TEXT}"}}\n'.encode())
LINES = [f"{number}번째 줄이다" for number in range(40_000)]
LONG_FILE = "\n".join(LINES).encode()


def check_counts_short_text(cli, source, **process):
    """`process` has the standard input and environment, if the command needs a process."""
    cli("count", source, "-o", "c.parquet", **process)
    assert rows_of(kt.count("c.parquet")) == rows_of(kt.count(texts=[SHORT_TEXT]))


def test_folders_globs_and_repeats(tmp_path):
    write(tmp_path / "[자료]/a.txt", "가")
    write(tmp_path / "[자료]/안/b.txt", "나")
    write(tmp_path / "[자료]/.git/c.txt", "다")
    assert read(tmp_path / "[자료]")[0] == ["가", "나"]
    texts, reading = read(f"{tmp_path}/**/b.txt", tmp_path / "[자료]/안")
    assert texts == ["나"]
    assert reading.skipped["repeated file"] == 1
    with pytest.raises(kt.InputError, match="no such file"):
        read(tmp_path / "*.csv")


def test_json_on_a_pipe(cli, monkeypatch):
    read_end, write_end = os.pipe()
    os.write(write_end, json.dumps([{"text": "학교에 간다"}]).encode())
    os.close(write_end)
    with io.TextIOWrapper(os.fdopen(read_end, "rb")) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert "1 texts, 16 bytes" in cli("count", "-", "-o", "c").err


@pytest.mark.slow
def test_the_standard_input_of_a_process(cli):
    check_counts_short_text(cli, "-", stdin=SHORT_FILE)


def test_http(cli):
    with serving({"/a.jsonl.gz": SHORT_FILE}.get) as address:
        check_counts_short_text(cli, f"{address}/a.jsonl.gz")
        assert "gone.txt" in cli("count", f"{address}/gone.txt", "-o", "d", status=2).err


@pytest.mark.slow
def test_the_hub(cli, tmp_path):
    files = [{"type": "file", "path": "a.jsonl.gz", "size": len(SHORT_FILE), "oid": "0"}]

    def answer(path):
        if "/resolve/" in path:
            return SHORT_FILE
        if "/tree/" in path or "paths-info" in path:
            return json.dumps(files).encode()
        return b'{"id": "me/ko"}'

    with serving(answer) as address:
        check_counts_short_text(
            cli,
            "hf://datasets/me/ko/*.gz",
            stdin=b"",
            HF_ENDPOINT=address,
            HF_HOME=str(tmp_path),
            HF_TOKEN="dummy",
        )


@pytest.mark.parametrize("ranges", [False, True])
@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_http_with_no_length_or_no_ranges(tmp_path, ranges, headers):
    counts = kt.count(texts=LINES[:1000])
    counts.save(tmp_path / "c")
    files = {"/a.txt": (LONG_FILE, headers), "/c": ((tmp_path / "c").read_bytes(), headers)}
    with serving(files.get, ranges=ranges) as address:
        assert read(f"{address}/a.txt")[0] == LINES
        assert rows_of(kt.count(f"{address}/c")) == rows_of(counts)


@pytest.mark.parametrize("ranges", [False, True])
def test_a_download_goes_on_after_a_failure_in_the_middle(ranges):
    size = len(LONG_FILE)
    cut_off = (LONG_FILE[:300_000], {"Content-Length": size, "Content-Range": f"bytes 0-/{size}"})
    answers = [LONG_FILE, cut_off, 503, LONG_FILE]  # the first request only asks for the size
    with serving(lambda path: answers.pop(0), ranges=ranges) as address:
        assert read(f"{address}/a.txt")[0] == LINES
    assert not answers


def test_a_file_that_changes_on_the_way_is_refused():
    cut_off = (LONG_FILE[:99], {"Content-Length": len(LONG_FILE), "ETag": "1"})
    answers = [LONG_FILE, cut_off, (LONG_FILE, {"ETag": "2"})]
    with (
        serving(lambda path: answers.pop(0), ranges=False) as address,
        pytest.raises(kt.InputError, match="changed on the server"),
    ):
        read(f"{address}/a.txt")


def test_a_proxy_is_honoured(monkeypatch):
    with serving(lambda path: None) as origin, serving({f"{origin}/a": SHORT_FILE}.get) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        assert read(f"{origin}/a")[0] == [SHORT_TEXT]


def test_remote_globs_cards_and_offline():
    memory = fsspec.filesystem("memory")
    for name in ("train-00000.jsonl.gz", "train-00001.jsonl.gz", "train-00002.jsonl.gz"):
        memory.pipe(f"/set/{name}", SHORT_FILE)
    memory.pipe("/set/README.md", "설명".encode())
    assert len(read("memory://set/train-0000[0-1].jsonl.gz")[0]) == 2
    assert read("memory://set")[0] == [SHORT_TEXT] * 3
    with pytest.raises(kt.InputError, match="--offline"):
        kt.compare(["mecab"], "memory://set", offline=True)


@pytest.mark.parametrize("command", ["count", "train"])
def test_offline_refuses_a_url_and_reads_a_file(cli, tmp_path, command):
    options = ["-o", "out", "--offline", *(["--vocab-size", 270] if command == "train" else [])]
    assert "--offline is set" in cli(command, "memory://set", *options, status=2).err
    cli(command, write(tmp_path / "a.txt", "학교에 간다"), *options)


def test_our_outputs_are_left_out_of_a_remote_folder(small, tmp_path):
    write(tmp_path / "a.txt", "학교에 간다")
    kt.count(tmp_path, output=tmp_path / "counts.parquet")
    kt.discover(tmp_path, tmp_path / "words.tsv")
    small.save(tmp_path / "tokenizer")
    fsspec.filesystem("memory").put(f"{tmp_path}/", "/copied", recursive=True)
    assert kt.count("memory://copied").texts == 1


@pytest.mark.parametrize(
    ("name", "matches"), [("a.txt", True), (r"sub\deep\a.txt", True), ("a.csv", False)]
)
def test_a_glob_of_any_depth_matches_on_windows(name, matches):
    pattern = PureWindowsPath(r"C:\data\**\*.txt")
    assert sources.matches_glob(PureWindowsPath(r"C:\data", name), pattern) == matches
