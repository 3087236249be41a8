"""Where a corpus may be: folders, globs, standard input and URLs. Every server is on loopback."""

import gzip
import io
import json
import os
import sys

import fsspec
import pytest
from support import read, rows_of, serving, write

import korean_tok as kt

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


@pytest.mark.extra
def test_s3(cli, tmp_path):
    listing = (
        "<ListBucketResult><KeyCount>1</KeyCount><IsTruncated>false</IsTruncated><Contents>"
        f"<Key>ko/a.jsonl.gz</Key><Size>{len(SHORT_FILE)}</Size></Contents></ListBucketResult>"
    )

    def answer(path):
        if "list-type" in path:
            return listing.encode()
        return SHORT_FILE if path == "/bucket/ko/a.jsonl.gz" else None

    with serving(answer) as address:
        check_counts_short_text(
            cli,
            "s3://bucket/ko/*.gz",
            stdin=b"",
            AWS_ENDPOINT_URL=address,
            FSSPEC_S3_ENDPOINT_URL=address,
            AWS_ACCESS_KEY_ID="dummy",
            AWS_SECRET_ACCESS_KEY="dummy",
            AWS_DEFAULT_REGION="us-east-1",
            AWS_EC2_METADATA_DISABLED="true",
            AWS_CONFIG_FILE=str(tmp_path / "none"),
            AWS_SHARED_CREDENTIALS_FILE=str(tmp_path / "none"),
        )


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
