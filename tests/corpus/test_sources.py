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
