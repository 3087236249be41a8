import gzip
import json

import pytest
from support import read, rows_of, serving, write

import korean_tok as kt

BODY = gzip.compress('{"text": "멀리 있는 글"}\n'.encode())


def test_folders_globs_and_repeats(tmp_path):
    write(tmp_path / "[자료]/a.txt", "가")
    write(tmp_path / "[자료]/안/b.txt", "나")
    write(tmp_path / "[자료]/.git/c.txt", "다")
    assert read(tmp_path / "[자료]")[0] == ["가", "나"]
    texts, reading = read(f"{tmp_path}/**/b.txt", tmp_path / "[자료]/안")
    assert (texts, reading.skipped["repeated file"]) == (["나"], 1)
    with pytest.raises(kt.InputError, match="no such file"):
        read(tmp_path / "*.csv")


def counted(cli, source, stdin=b"", **environment):
    cli("count", source, "-o", "c.parquet", stdin=stdin, **environment)
    assert rows_of(kt.count("c.parquet")) == rows_of(kt.count(texts=["멀리 있는 글"]))


def test_standard_input(cli):
    counted(cli, "-", BODY)


def test_http(cli):
    with serving({"/a.jsonl.gz": BODY}.get) as address:
        counted(cli, f"{address}/a.jsonl.gz")
        assert "gone.txt" in cli("count", f"{address}/gone.txt", "-o", "d", status=2).err


def test_s3(cli, tmp_path):
    listing = (
        "<ListBucketResult><KeyCount>1</KeyCount><IsTruncated>false</IsTruncated><Contents>"
        f"<Key>ko/a.jsonl.gz</Key><Size>{len(BODY)}</Size></Contents></ListBucketResult>"
    )

    def answer(path):
        return (
            listing.encode() if "list-type" in path else {"/bucket/ko/a.jsonl.gz": BODY}.get(path)
        )

    with serving(answer) as address:
        counted(
            cli,
            "s3://bucket/ko/*.gz",
            AWS_ENDPOINT_URL=address,
            FSSPEC_S3_ENDPOINT_URL=address,
            AWS_ACCESS_KEY_ID="dummy",
            AWS_SECRET_ACCESS_KEY="dummy",
            AWS_DEFAULT_REGION="us-east-1",
            AWS_EC2_METADATA_DISABLED="true",
            AWS_CONFIG_FILE=str(tmp_path / "none"),
            AWS_SHARED_CREDENTIALS_FILE=str(tmp_path / "none"),
        )


def test_the_hub(cli, tmp_path):
    files = json.dumps([{"type": "file", "path": "a.jsonl.gz", "size": len(BODY), "oid": "0"}])

    def answer(path):
        if "/resolve/" in path:
            return BODY
        return (files if "/tree/" in path or "paths-info" in path else '{"id": "me/ko"}').encode()

    with serving(answer) as address:
        environment = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "HF_TOKEN": "dummy"}
        counted(cli, "hf://datasets/me/ko/*.gz", **environment)


LINES = [f"{number}번째 줄이다" for number in range(40_000)]
TEXT = "\n".join(LINES).encode()


@pytest.mark.parametrize("ranges", [False, True])
@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_http_with_no_length_or_no_ranges(counts, tmp_path, ranges, headers):
    counts.save(tmp_path / "c")
    files = {"/a.txt": (TEXT, headers), "/c": ((tmp_path / "c").read_bytes(), headers)}
    with serving(files.get, ranges=ranges) as address:
        assert read(f"{address}/a.txt")[0] == LINES
        assert rows_of(kt.count(f"{address}/c")) == rows_of(counts)


@pytest.mark.parametrize("ranges", [False, True])
def test_a_download_goes_on_after_a_failure_in_the_middle(ranges):
    cut_off = (
        TEXT[:300_000],
        {"Content-Length": len(TEXT), "Content-Range": f"bytes 0-/{len(TEXT)}"},
    )
    answers = [TEXT, 503, cut_off, TEXT]
    with serving(lambda path: answers.pop(), ranges=ranges) as address:
        assert read(f"{address}/a.txt")[0] == LINES and not answers


def test_a_file_that_changes_on_the_way_is_refused():
    answers = [(TEXT, {"ETag": "2"}), (TEXT[:99], {"Content-Length": len(TEXT), "ETag": "1"}), TEXT]
    with serving(lambda path: answers.pop(), ranges=False) as address:  # noqa: SIM117
        with pytest.raises(kt.InputError, match="changed on the server"):
            read(f"{address}/a.txt")


def test_a_proxy_is_honoured(monkeypatch):
    with serving(lambda path: None) as origin, serving({f"{origin}/a": BODY}.get) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        assert read(f"{origin}/a")[0] == ["멀리 있는 글"]


def test_remote_globs_cards_and_offline():
    import fsspec

    memory = fsspec.filesystem("memory")
    for name in ("train-00000.jsonl.gz", "train-00001.jsonl.gz", "train-00002.jsonl.gz"):
        memory.pipe(f"/set/{name}", BODY)
    memory.pipe("/set/README.md", "설명".encode())
    assert len(read("memory://set/train-0000[0-1].jsonl.gz")[0]) == 2
    assert read("memory://set")[0] == ["멀리 있는 글"] * 3
    with pytest.raises(kt.InputError, match="--offline"):
        kt.compare(["mecab"], "memory://set", offline=True)
