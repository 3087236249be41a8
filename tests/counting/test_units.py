"""Workers that read parts of files give what one reader of whole files gives."""

import gzip
import json
import logging
import random
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from korean_tok.counting.counts import recipe_of
from support import AWKWARD, any_text, learnt_texts, read, rows_of, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.analysis import notation
from korean_tok.cli import terminal
from korean_tok.corpus import hashing, sampling, sources
from korean_tok.corpus.counts_file import open_counts
from korean_tok.corpus.reading import Reading
from korean_tok.counting import feeding, rows, word_table
from korean_tok.jobs import planning, work_units
from korean_tok.training import rare_words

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
    reading = Reading()
    found = list(
        work_units.Planner(reading, size, 4 * size, True, id).units(sources.find([path], reading))
    )
    texts = [
        text for unit in found for column in unit.columns(reading) for text in column.to_pylist()
    ]
    return found, texts, reading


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
    assert texts == expected and reading.summary() == account.summary()
    sent = name in ("korean.txt", "a.jsonl.gz")
    assert size > 2000 or (
        len(found) > 5 and all(isinstance(u, work_units.Sent) == sent for u in found)
    )


@pytest.mark.parametrize("bad", [b"{broken", b'{"text": "\xff"}', b'{"text": "\\udc00"}', b"{}"])
def test_an_error_deep_in_a_file_names_its_line(tmp_path, monkeypatch, caplog, bad):
    small_units(monkeypatch, 9000)
    path = write(tmp_path / "a.jsonl", jsonl(LINES).encode() + bad + b"\n" + jsonl(LINES).encode())
    with pytest.raises(kt.InputError, match=r"a\.jsonl, line 401: "):
        kt.count(path, analysis="fast", workers=1)
    assert kt.count(path, analysis="fast", workers=1, skip_bad=True).texts == 800
    assert "line 401: " in caplog.text


@given(st.lists(any_text.filter(bool), min_size=1, max_size=9), st.integers(-3, 9))
def test_compiled_steps_agree_with_python(texts, seed):
    column = pa.array(texts, pa.large_string())
    (table,) = word_table.counted([column], 0)
    found = dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))
    assert found == Counter(word for text in texts for word in notation.words(text))
    picked = [sampling.is_picked(text, 0.5, seed) for text in texts]
    assert (hashing.draws(column, seed) < 0.5).tolist() == picked


def test_a_full_word_table_is_emptied_and_goes_on():
    words = pa.array([f"w{n % 250_000}" for n in range(500_000)], pa.large_string())
    tables = list(word_table.counted([words], 0))
    total = pa.concat_tables(tables).group_by("word").aggregate([("count", "sum")])
    assert len(tables) > 1 and total["count_sum"].to_pylist() == [2] * 250_000


def lettered(number):
    return "".join(chr(0xAC00 + int(digit)) for digit in str(number))


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_dedupe_has_one_result_however_the_work_is_divided(tmp_path, monkeypatch, caplog, mode):
    caplog.set_level(logging.INFO)
    distinct = [f"{lettered(n)} 마을에 간다" for n in range(300)]
    copies = [f"{text[:-2]}{' ' * n}{n}７ 간다" for text in distinct[:50] for n in range(3)]
    lines, options = [*distinct, *copies, *distinct[-9:]], {"dedupe": True, "analysis": mode}
    whole = kt.count(texts=lines, **options)
    assert whole.texts == 300 and "Dedupe removed 159 texts" in caplog.text
    random.Random(0).shuffle(lines)
    files = [write(tmp_path / f"{n}.txt", "\n".join(lines[n::9])) for n in range(9)]
    small_units(monkeypatch, 900)
    assert rows_of(kt.count(files, workers=2, **options)) == rows_of(whole)
    assert rows_of(kt.count(texts=lines, workers=1, **options)) == rows_of(whole)
    parts = [kt.count(files, shard=f"{n}/2", workers=1, **options) for n in range(2)]
    assert rows_of(kt.count(parts, workers=1)) == rows_of(whole) and "across" not in caplog.text
    kt.count([whole, whole], workers=1)
    assert "never across them" in caplog.text


def test_counts_cannot_be_deduped(counts, caplog):
    with pytest.raises(kt.InputError, match="can no longer be told apart"):
        kt.train(counts, vocab_size=400, dedupe=True)
    kt.train(counts, vocab_size=400, preset="llm", require_set="none")
    assert "was counted without --dedupe" in caplog.text


def test_a_source_has_its_own_reading_options(cli, tmp_path):
    write(tmp_path / "code/a.py", "def f():\n    pass\n")
    write(tmp_path / "posts/a.jsonl", '{"title": "첫눈", "story": "눈이 왔다"}\n')
    given = "count", "code", "posts", "-o", "c", "--read-as", "posts:field=title"
    assert "code/a.py is source code, and is read line by line" in cli(*given).err
    for whole in (("--read-as", "code:document=file"), ("--document", "auto")):
        assert "warning" not in cli(*given, *whole).err
        assert {row["word"] for row in rows_of(kt.count("c"))} == {
            "def",
            " f():\n    pass\n",
            "첫눈",
        }
    assert "holds no text file" in cli(*given, "--read-as", "other:skip-bad", status=2).err
    assert "Choose from: field" in cli(*given, "--read-as", "code:size=3", status=2).err


def test_files_that_a_node_lacks_are_sent(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    path = write(tmp_path / "a.txt", "\n".join(LINES))
    expected = rows_of(kt.count(path))
    monkeypatch.setattr(planning.Executor, "on_each_node", lambda *given: [None])
    monkeypatch.setattr(work_units.Files, "columns", None)
    assert rows_of(kt.count(path)) == expected and "sent from here" in caplog.text


def test_a_long_run_says_how_long(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(feeding, "_EXACT_SPEED", 1)
    monkeypatch.setattr(terminal, "_LOG_EVERY", 0)
    said = cli("count", write(tmp_path / "a.txt", "\n".join(LINES)), "-o", "c").err
    assert "hours. With --analysis fast" in said and "MB/s, 0 s left" in said


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(rows, "CONTEXT_BYTES", 20_000)
    monkeypatch.setattr(rows, "ALL_ANALYSED_BYTES", 500_000)
    monkeypatch.setattr(rare_words, "_FEWEST", 0)


def test_fast_analysis_is_bounded_and_its_parts_still_sum(data, as_if_large, monkeypatch):
    options = {"analysis": "fast", "workers": 1}
    whole = kt.count(data / "dev", **options)
    found = rows_of(whole)
    in_context = sum(
        len(r["word"].encode()) * r["count"] for r in found if r["kind"] == rows.IN_CONTEXT
    )
    assert 10_000 < in_context < 30_000 and sum(not row["analysis"] for row in found) > 40_000
    assert sum(len(row["word"].encode()) * row["count"] for row in found) == whole.bytes
    parts = [kt.count(data / "dev", shard=f"{n}/3", **options) for n in range(3)]
    assert all(row["analysis"] for row in rows_of(parts[0]))
    assert rows_of(kt.count(parts, workers=1)) == found
    small_units(monkeypatch, 50_000)
    assert rows_of(kt.count(data / "dev", **options)) == found


def test_rare_words_are_thinned_and_analysed_when_needed(
    data, dev_counts, as_if_large, monkeypatch
):
    fast, seen, alone = kt.count(data / "dev", analysis="fast", workers=1), [], rows.analysed_alone
    monkeypatch.setattr(
        rows, "analysed_alone", lambda *given: seen.append(len(given[0])) or alone(*given)
    )
    made = [learnt_texts(kt.train(one, "aligned", 1500, workers=1)) for one in (fast, dev_counts)]
    assert 12_000 < sum(seen) < 23_000 and len(made[0] & made[1]) > 0.85 * len(made[1])
    seen.clear()
    assert (
        kt.train(fast, "bpe", 900).files() == kt.train(dev_counts, "bpe", 900).files() and not seen
    )


def test_fast_counts_of_format_1_add_up_as_they_did(tmp_path, as_if_large):
    """A function's counts are written as all fast counts once were."""

    def split(text):
        return [(word, "NNG") for word in text.split()]

    old = kt.count(texts=LINES, analysis="fast", segmenter=split, output=tmp_path / "old")
    assert (
        json.loads(pq.read_schema(tmp_path / "old").metadata[b"korean_tok.counts"])["format"] == 1
    )
    assert rows_of(kt.count([old, old])) == [
        row | {"count": 2 * row["count"]} for row in rows_of(old)
    ]
    stored = Path(__file__).parents[1] / "stored/1"
    for mode, file in (
        ("exact", stored / "counts.parquet"),
        ("fast", stored.with_name("1-fast") / "counts.parquet"),
    ):
        before = kt.count(file)
        both = kt.count([file, kt.count(texts=LINES, analysis=mode, unit=recipe_of(before).unit)])
        words = [row for row in rows_of(both) if row["kind"] < rows.PASSAGE]
        assert both.texts == before.texts + 400 and all(row["analysis"] for row in words)
        assert sum(len(row["word"].encode()) * row["count"] for row in words) == both.bytes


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
    (source,) = sources.find(["bucket://b/a.txt"], Reading())
    assert open_counts(source) is None and fetched == [4]
    small_units(monkeypatch, 9000)
    found, texts, _ = planned("bucket://b/a.txt", 9000)
    assert texts == LINES and {type(unit) for unit in found} == {work_units.Span}
