"""A corpus has one meaning: every reader gives the same texts, at any size and any split."""

import gzip
import json
import logging
import random
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import SAMPLE, read, rows_of, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.corpus import decoding
from korean_tok.corpus.columns import to_texts
from korean_tok.corpus.corpus import open_corpus
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs import planning
from korean_tok.jobs.executors import LocalExecutor
from korean_tok.jobs.runner import Assignment, run_cached
from korean_tok.jobs.shard_store import ShardStore
from korean_tok.jobs.work_units import ByteRange
from korean_tok.support import hangul

SHAPES = [
    lambda text: {"id": 1, "text": text},
    lambda text: {"Content": text},
    lambda text: {"text": text, "content": "다른 글"},
    lambda text: {"text": None, "note": text},
    lambda text: {"text": [text, "둘째"]},
    lambda text: {"story": text},
    lambda text: {"instruction": text, "response": "답"},
    lambda text: {"instruction": text, "input": "", "output": "답"},
    lambda text: {"messages": [{"role": "user", "content": text}]},
    lambda text: text,
]
# In CP949, the first two are also valid UTF-8.
ODD_TEXTS = ["책", "치킨", "", " ", "\ufeff앞", "가\0나", "가\r나", hangul.decompose("학교")]
ODD_LINES = [b"", b"\xff", b"{", b"{}", b'{"text": 1}', b'{"text": "\\udc00"}', b'{"a":\r1}']


def generate_runs(rng):
    """Yield runs of texts. A file changes its language and its shape from one run to the next."""
    for _ in range(rng.randint(1, 5)):
        length = rng.choice([1, 3, 60, 130])
        choices = rng.choice([SAMPLE, SAMPLE, ODD_TEXTS[:2], ODD_TEXTS, ["plain words"], ["ok"]])
        yield rng.choices(choices, k=length)


def generate_lines(rng, is_jsonl):
    encoding = rng.choice(["utf-8", "cp949"])
    is_escaped = rng.random() < 0.3
    shapes = [rng.choice(SHAPES), *rng.choices(SHAPES[:3], k=2)]
    runs = list(generate_runs(rng))
    if rng.random() < 0.5:  # the encoding is then found late
        runs.insert(0, ["the file starts in ASCII"] * 200)

    lines = []
    for texts in runs:
        if is_jsonl:
            records = map(rng.choice(shapes), texts)
            texts = [json.dumps(record, ensure_ascii=is_escaped) for record in records]
        lines += [text.encode(encoding, "ignore") for text in texts]
        if rng.random() < 0.2:
            lines.append(rng.choice(ODD_LINES))
    ending = rng.choice([b"\n", b"\n", b"\r\n"])
    return ending.join(lines) + rng.choice([ending, b""])


def generate_file(rng, folder):
    name = rng.choice(["a.txt", "a.txt.gz", "a.jsonl", "a.jsonl", "a.jsonl.gz", "a.parquet"])
    if name == "a.parquet":
        texts = [text for run in generate_runs(rng) for text in run]
        columns = rng.sample(["text", "instruction", "output", "story"], rng.randint(1, 2))
        table = {column: [rng.choice([text, text, None]) for text in texts] for column in columns}
        pq.write_table(pa.table(table), folder / name, rng.choice([7, 1000]))
        return folder / name
    content = generate_lines(rng, is_jsonl="jsonl" in name)
    return write(folder / name, gzip.compress(content) if name.endswith(".gz") else content)


def collect_texts(columns):
    return [json.dumps(list(to_texts(columns))).encode()], {}


def read_in_work_units(corpus, size, folder):
    """Read as `count` and `encode-corpus` do."""
    executor = LocalExecutor(1)
    store = ShardStore(folder)
    units = planning.split_corpus(corpus, executor, id, size, 4 * size)
    shards = run_cached(collect_texts, map(Assignment, units), executor, store, corpus.reading, id)
    return [text for key, _ in shards for text in json.loads(store.read_part(key, 0))]


def find_outcome(path, options, reader):
    """Return the texts and the account of them, or None if the file is refused.

    Of several bad lines, a reader that looks ahead may name a later one first.
    """
    corpus = open_corpus(path, options)
    try:
        texts = list(reader(corpus))
    except kt.InputError:
        return None
    reading = corpus.reading
    return texts, +reading.skipped, reading.fields_read, reading.composed


@pytest.mark.parametrize("seed", range(5))
def test_every_reader_gives_the_same_outcome(tmp_path, monkeypatch, caplog, seed):
    caplog.set_level("ERROR")
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 8192)
    monkeypatch.setattr(decoding, "SAMPLE_BYTES", 1024)
    rng = random.Random(seed)
    for case in range(30):
        folder = tmp_path / str(case)
        folder.mkdir()
        path = generate_file(rng, folder)
        options = ReadOptions(
            skip_bad=rng.random() < 0.6,
            compose=rng.random() < 0.5,
            fields=() if ".txt" in path.name else rng.choice([(), (), (), ("text",)]),
        )
        size = rng.choice([300, 2500, 9000])
        small_units(monkeypatch, size)

        plain = find_outcome(path, options, lambda corpus: corpus.read_texts(""))
        fast = find_outcome(path, options, lambda corpus: to_texts(corpus.read_columns(id)))
        split = find_outcome(path, options, partial(read_in_work_units, size=size, folder=folder))
        assert fast == plain, path
        assert split == plain, path


def test_a_field_that_only_later_records_have_is_read(tmp_path):
    records = [{"instruction": "묻는다", "response": "답한다"}] * 2000
    records += [{"instruction": "묻는다", "output": "내놓는다"}] * 2000
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    expected = ["묻는다"] * 2000 + ["묻는다", "내놓는다"] * 2000
    assert read(path)[0] == expected
    assert rows_of(kt.count(path)) == rows_of(kt.count(texts=expected))


def test_an_encoding_that_shows_late_holds_for_the_rest_of_the_file(tmp_path):
    filler = ("a" * 99 + "\n") * 40_000
    path = write(tmp_path / "a.txt", f"{filler}학교에 간다\n{filler}책\n", "cp949")
    corpus = open_corpus(path, ReadOptions())
    units = list(planning.split_corpus(corpus, LocalExecutor(1), id, 2_000_000, 2_000_000))
    assert isinstance(units[-1], ByteRange)
    assert list(to_texts(units[-1].read(corpus.reading)))[-1] == "책"
    assert list(to_texts(corpus.read_columns(id)))[-1] == "책"


@pytest.mark.parametrize("size", [30_000, 10_000_000])
@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_the_fast_reader_also_warns_of_a_field_that_starts_late(
    tmp_path, monkeypatch, caplog, name, size
):
    small_units(monkeypatch, size)
    stories = [None] * 2000 + [SAMPLE[0]] * 2000
    records = [{"text": "요약", "story": story} for story in stories]
    if name == "a.jsonl":
        write(tmp_path / name, "\n".join(map(json.dumps, records)))
    else:
        pq.write_table(pa.Table.from_pylist(records), tmp_path / name)
    kt.count(tmp_path / name, workers=1)
    assert caplog.text.count("pass --field text --field story") == 1


@pytest.mark.parametrize(
    "command",
    [
        "compare tok --text {} --json",
        "probe tok --train {} --json",
        "inspect tok --text {} --json",
        "prune tok {} -o out",
        "encode-corpus tok {} -o out",
        "segment --corpus {}",
    ],
)
def test_every_command_names_nfd_and_can_compose_it(cli, small, tmp_path, command):
    def run(folder, *flags):
        result = cli(*command.format(f"{folder}/a.txt").split(), *flags)
        written = [path.read_bytes() for path in sorted(tmp_path.glob("out/[!k.]*"))]
        return result.err, (result.out, written)

    small.save(tmp_path / "tok")
    text = "\n".join(varied_lines(100))
    write(tmp_path / "nfc/a.txt", text)
    write(tmp_path / "nfd/a.txt", hangul.decompose(text))
    _, expected = run("nfc")

    messages, as_stored = run("nfd")
    assert messages.count("warning: nfd/a.txt has Hangul that is stored as separate") == 1
    assert as_stored != expected
    messages, composed = run("nfd", "--compose")
    assert "Composed the Hangul of 100 texts in NFD" in messages
    assert composed == expected


def test_counting_composes_nfd_and_says_so(caplog):
    caplog.set_level(logging.INFO)
    old_hangul = "\u1112\u119e\u11ab"  # no syllable stands for it
    counts = kt.count(texts=[hangul.decompose("학교"), old_hangul])
    assert "Composed the Hangul of 1 text in NFD" in caplog.text
    assert rows_of(counts) == rows_of(kt.count(texts=["학교", old_hangul]))
