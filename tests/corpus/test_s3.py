"""`s3://`, through s3fs, against moto's S3 server on loopback."""

import gzip
import io
import json
import logging
import os

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import read, rows_of, small_units, varied_lines

import korean_tok as kt
from korean_tok.corpus import sources
from korean_tok.corpus.reading import Reading

pytestmark = pytest.mark.extra

LINES = varied_lines(200)
TEXT = "\n".join(LINES).encode()


@pytest.fixture(scope="module")
def put(tmp_path_factory):
    """A function that stores a file in the bucket `corpus`. No client can reach another host."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        no_file = str(tmp_path_factory.mktemp("aws") / "none")
        for name, value in {
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": no_file,
            "AWS_SHARED_CREDENTIALS_FILE": no_file,
        }.items():
            patch.setenv(name, value)

        import boto3
        from moto.server import ThreadedMotoServer

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        address = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", address)
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": address})
        client = boto3.client("s3", endpoint_url=address)
        client.create_bucket(Bucket="corpus")
        yield lambda key, content: client.put_object(Bucket="corpus", Key=key, Body=content)
        server.stop()


def make_parquet():
    stream = io.BytesIO()
    pq.write_table(pa.table({"text": LINES}), stream, row_group_size=20)
    return stream.getvalue()


def test_a_peek_fetches_only_the_first_bytes(put):
    put("peek.txt", TEXT)
    (file,) = sources.find(["s3://corpus/peek.txt"], Reading())
    assert file.read_head(4) == TEXT[:4]


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        gzip.compress(TEXT),
        "\n".join(json.dumps({"text": line}) for line in LINES).encode(),
        make_parquet(),
    ],
    ids=["text", "gzip", "jsonl", "parquet"],
)
def test_each_format_is_counted_in_parts(put, monkeypatch, content):
    expected = rows_of(kt.count(texts=LINES))
    small_units(monkeypatch, 9000)
    put("자료 1", content)
    assert rows_of(kt.count("s3://corpus/자료 1", workers=1)) == expected


def test_workers_read_their_own_parts(put, monkeypatch):
    expected = rows_of(kt.count(texts=LINES))
    small_units(monkeypatch, 9000)
    put("shared.txt", TEXT)
    assert rows_of(kt.count("s3://corpus/shared.txt", workers=2)) == expected


def test_folders_globs_and_counts(put, counts, tmp_path):
    for key, text in {"ko/": "", "ko/a.txt": "가", "ko/in/b.txt": "나", "ko/empty.txt": ""}.items():
        put(key, text.encode())
    assert read("s3://corpus/ko")[0] == read("s3://corpus/ko/")[0] == ["가", "나"]
    assert read("s3://corpus/ko/*.txt")[0] == ["가"]
    put("ko/c.txt", "다".encode())
    assert read("s3://corpus/ko/*.txt")[0] == ["가", "다"]

    counts.save(tmp_path / "c")
    put("counts.parquet", (tmp_path / "c").read_bytes())
    assert rows_of(kt.count("s3://corpus/counts.parquet")) == rows_of(counts)
    for missing in ("s3://corpus/none", "s3://no-bucket/a.txt"):
        with pytest.raises(kt.InputError, match=missing):
            kt.count(missing)


def test_an_object_that_is_replaced_during_the_run_is_named(put, monkeypatch):
    small_units(monkeypatch, 9000)
    put("changing.txt", TEXT)

    def segment(text):
        if text == LINES[0]:
            put("changing.txt", TEXT.replace(b"1", b"2"))
        return [text]

    with pytest.raises(kt.InputError, match=r"s3://corpus/changing\.txt has changed"):
        kt.count("s3://corpus/changing.txt", workers=1, segmenter=segment)
