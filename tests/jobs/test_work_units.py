"""Workers that read parts of files give what one reader of whole files gives."""

import gzip
import json
import logging

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import AWKWARD, read, rows_of, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.corpus.columns import to_texts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs import planning
from korean_tok.jobs.executors import Executor, LocalExecutor
from korean_tok.jobs.work_units import ByteRange, SentTexts, WholeFiles

LINES = varied_lines(400)
ODD = [*LINES[:350], *AWKWARD[:7], "\ufeff앞", "", *LINES[350:]]


def jsonl(texts, key="text", **options):
    return "".join(json.dumps({"id": 1, key: text}, **options) + "\n" for text in texts)


FILES = {
    "plain.txt": "\n".join(ODD),
    "windows.txt": "\ufeff" + "\r\n".join(ODD) + "\r\n",
    "mixed.txt": "\n".join(LINES) + "\r하나\r둘\n",
    "korean.txt": "\n".join(LINES).encode("cp949", "replace"),
    "long.txt": "\n".join([*LINES[:9], "긴 줄 " * 9000, *LINES[:9]]),
    "a.jsonl": jsonl([*ODD, None], ensure_ascii=False),
    "escaped.jsonl": jsonl(ODD, "Content"),
    "shapes.jsonl": jsonl(LINES) + '\n{"messages": [{"content": "다른 꼴"}]}\n' + jsonl(LINES[:9]),
    "a.jsonl.gz": gzip.compress(jsonl(ODD).encode()),
}


def planned(path, size):
    """The work units of a file, their texts, and the report of reading them."""
    corpus = open_corpus(path, ReadOptions())
    units = list(planning.split_corpus(corpus, LocalExecutor(1), id, size, 4 * size))
    texts = [text for unit in units for text in to_texts(unit.read(corpus.reading))]
    return units, texts, corpus.reading


@pytest.mark.parametrize("name", [*FILES, "a.parquet"])
@pytest.mark.parametrize("size", [1501, 20_000])
def test_units_hold_the_same_texts_in_the_same_order(tmp_path, monkeypatch, name, size):
    small_units(monkeypatch, size)
    if name in FILES:
        write(tmp_path / name, FILES[name])
    else:
        pq.write_table(pa.table({"n": [*ODD, ""], "text": [*ODD, None]}), tmp_path / name, 7)
    expected, account = read(tmp_path / name)
    found, texts, reading = planned(tmp_path / name, size)
    assert texts == expected and reading.format_summary() == account.format_summary()
    sent = name == "a.jsonl.gz"
    assert size > 2000 or (len(found) > 5 and all(isinstance(u, SentTexts) == sent for u in found))


@pytest.mark.parametrize("bad", [b"{broken", b'{"text": "\xff"}', b'{"text": "\\udc00"}', b"{}"])
def test_an_error_deep_in_a_file_names_its_line(tmp_path, monkeypatch, caplog, bad):
    small_units(monkeypatch, 50_000)
    path = write(tmp_path / "a.jsonl", jsonl(LINES).encode() + bad + b"\n" + jsonl(LINES).encode())
    with pytest.raises(kt.InputError, match=r"a\.jsonl, line 401: "):
        kt.count(path, analysis="fast", workers=1)
    assert kt.count(path, analysis="fast", workers=1, skip_bad=True).texts == 800
    assert "line 401: " in caplog.text


def test_files_that_a_node_lacks_are_sent(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    path = write(tmp_path / "a.txt", "\n".join(LINES))
    expected = rows_of(kt.count(path))
    monkeypatch.setattr(Executor, "call_on_each_node", lambda *given: [None])
    monkeypatch.setattr(WholeFiles, "read", None)
    assert rows_of(kt.count(path)) == expected and "sent from here" in caplog.text


def test_a_remote_file_is_looked_at_briefly_and_read_in_spans(monkeypatch):
    from fsspec import AbstractFileSystem, register_implementation
    from fsspec.spec import AbstractBufferedFile

    content, fetched = "\n".join(LINES).encode(), []

    class Remote(AbstractBufferedFile):
        def _fetch_range(self, start, end):
            return content[start:end]

    class Bucket(AbstractFileSystem):
        protocol, cachable = "bucket", False

        def ls(self, path, detail=True, **more):
            return [{"name": "b/a.txt", "size": len(content), "type": "file", "ETag": "1"}]

        def _open(self, path, **more):
            return Remote(self, path, size=len(content))

        def cat_file(self, path, start=None, end=None, **more):
            fetched.append(len(content[start:end]))
            return content[start:end]

    register_implementation("bucket", Bucket, clobber=True)
    assert open_corpus("bucket://b/a.txt", ReadOptions()).has_text and fetched == [4]
    small_units(monkeypatch, 9000)
    found, texts, _ = planned("bucket://b/a.txt", 9000)
    assert texts == LINES and {type(unit) for unit in found} == {ByteRange}


def test_a_bad_line_is_named_after_blank_lines_and_other_line_ends(tmp_path, monkeypatch, caplog):
    small_units(monkeypatch, 15_000)
    # 100 lines and 100 blank ones, then two that end in a lone CR, and then 100 more.
    before = "\r\n\r\n".join(LINES[:100]) + "\r\n\r\n하나\r둘\r" + "\n".join(LINES[:100])
    path = write(tmp_path / "a.txt", before.encode() + b"\n\xff\n" + "\n".join(LINES).encode())
    kt.count(path, workers=1, skip_bad=True)
    assert "a.txt, line 303: " in caplog.text
    with pytest.raises(kt.InputError, match="line 303: "):
        kt.count(path, workers=1, dedupe=True)


def test_an_error_of_the_work_itself_comes_through_a_byte_range(tmp_path, monkeypatch):
    small_units(monkeypatch, 30_000)
    path = write(tmp_path / "a.txt", "\n".join([*LINES, "했다"]))
    with pytest.raises(kt.InputError, match="pieces spell"):
        kt.count(path, workers=1, segmenter=lambda text: ["먹다" if text == "했다" else text])


def encode_thrift_size(number):
    """Spell a 64-bit field as Parquet's footer does: a tag, and then seven bits a byte."""
    number *= 2
    groups = [number >> shift & 0x7F for shift in range(0, number.bit_length(), 7)]
    return b"\x16" + bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def test_row_groups_that_report_a_size_of_zero(tmp_path, monkeypatch):
    """DuckDB 0.7 writes such files."""
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": LINES}), path, 100)
    content = path.read_bytes()
    for group in pq.read_metadata(path).to_dict()["row_groups"]:
        size = encode_thrift_size(group["total_byte_size"])
        zero = b"\x16" + b"\x80" * (len(size) - 2) + b"\0"  # padded to the same length
        rows = encode_thrift_size(group["num_rows"])
        content = content.replace(size + rows, zero + rows)
    write(path, content)
    assert {
        group["total_byte_size"] for group in pq.read_metadata(path).to_dict()["row_groups"]
    } == {0}

    small_units(monkeypatch, 5000)
    units, texts, _ = planned(path, 5000)
    assert texts == LINES and len(units) == 4
