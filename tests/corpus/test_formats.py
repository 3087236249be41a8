import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import read, rows_of, write

import korean_tok as kt
from korean_tok.corpus.formats import json_records
from korean_tok.corpus.reading import Reading

TEXTS = ["첫 문장, 쉼표", '그는 "안녕" 했다', "NA", "007"]


def table(texts, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows([("id", "text"), *enumerate(texts)])
    return output.getvalue()


def test_every_format_gives_the_same_counts(tmp_path):
    records = [{"id": n, "text": text} for n, text in enumerate(TEXTS)]
    files = {
        "a.txt": "\n".join(TEXTS),
        "a.jsonl": "\n".join(map(json.dumps, records)),
        "a.json": json.dumps(records, indent=1),
        "wrapped.json": json.dumps({"version": 1, "data": records}),
        "strings.json": json.dumps(TEXTS),
        "lines.json": "\n".join(map(json.dumps, records)),
        "no-suffix": "\n".join(map(json.dumps, records)),
        "a.csv": table(TEXTS),
        "excel.csv": "제목\n\n" + table(TEXTS, delimiter=";") + ";\n",
        "a.tsv": "id\ttext\n" + "".join(f"1\t{text}\n" for text in TEXTS),
        "pandas.tsv": table(TEXTS, delimiter="\t"),
        "padded.csv": table(TEXTS).replace("id,", "id, ").replace("0,", "0, ").replace("1,", "1, "),
        "quoted.tsv": table(TEXTS, delimiter="\t", quoting=csv.QUOTE_ALL),
    }
    paths = [write(tmp_path / name, content) for name, content in files.items()]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    expected = rows_of(kt.count(texts=TEXTS))
    for path in [*paths, tmp_path / "a.parquet"]:
        assert rows_of(kt.count(path)) == expected, path


@pytest.mark.parametrize(
    "record",
    [
        {"id": "x", "document": [{"paragraph": [{"form": "가"}, {"form": "나"}]}]},
        {"document": [{"utterance": [{"form": "가"}]}, {"utterance": [{"form": "나"}]}]},
        {"Document": [{"Sentence": [{"form": t, "word": [{"form": "x"}]} for t in "가나"]}]},
        {"instruction": "가", "output": "나", "url": "somewhere"},
        {"instruction": "가", "input": "", "output": "나"},
        {"conversations": [{"from": "human", "value": "가"}, {"from": "gpt", "value": "나"}]},
        {"messages": [{"content": "가"}, {"content": [{"type": "text", "text": "나"}]}]},
    ],
)
def test_known_shapes(tmp_path, record):
    assert read(write(tmp_path / "a.json", json.dumps(record)))[0] == ["가", "나"]


def test_each_record_is_read_by_its_own_shape(tmp_path):
    records = [
        {"instruction": "가", "output": "나"},
        {"text": "다"},
        {"instruction": "라", "input": "마"},
    ]
    path = write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    assert read(path)[0] == list("가나다라마")


@pytest.mark.parametrize("name", ["ratings.tsv", "ratings_train.txt"])
def test_nsmc_has_no_quoting(tmp_path, name):
    content = 'id\tdocument\tlabel\n1\t볼만함\t1\n2\t\t0\n3\t"끝이 별로\t0\n4\tNA\t1\n'
    texts, reading = read(write(tmp_path / name, content))
    assert (texts, dict(reading.skipped)) == (["볼만함", '"끝이 별로', "NA"], {"empty text": 1})


def test_no_obvious_field_lists_the_fields_and_the_flag(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"q": "가", "meta": {"a": ["나"]}}\n')
    for skip_bad in (False, True):
        with pytest.raises(kt.InputError, match=r"a\.jsonl, line 1.*q, meta\.a\[\].*--field"):
            read(path, skip_bad=skip_bad)
    assert read(path, fields=("q", "meta.a[]"))[0] == ["가", "나"]
    with pytest.raises(kt.InputError, match="no field typo"):
        read(path, fields=("q", "typo"))


def test_fields_that_are_left_are_named(tmp_path):
    _, reading = read(write(tmp_path / "a.jsonl", '{"title": "가", "text": "나"}'))
    assert "Fields read: text. Not read (add with --field): title." in reading.summary()


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.jsonl", '{"text": "가"}\n{"text": \n{"text": "나"}', 2),
        ("a.jsonl", '{"text": "가"}\n{"other": 1}\n{"text": "나"}', 2),
        ("a.jsonl", '{"text": "가"}\n{"text": 5}\n{"text": "나"}', 2),
        ("a.jsonl", '{"text": "가"}\n{"text": "\\ud800"}\n{"text": "나"}', 2),
        ("a.jsonl", '{"text": "가"}\n' + "[" * 100_000 + '\n{"text": "나"}', 2),
        ("a.json", '[{"text": "가"},\n\n{"text": 5}, {"text": "나"}]', 3),
        ("a.csv", "id,text\n1,가\n2,쉼표, 하나\n3,나", 3),
        ("a.csv", 'id,text\n1,가\n2,"따옴"표\n3,나', 3),
        ("a.tsv", "id\ttext\n1\t가\n2\n3\t나", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_record_stops_the_run_or_is_counted(tmp_path, name, content, line):
    path = write(tmp_path / name, content)
    with pytest.raises(kt.InputError, match=f"{name}, line {line}"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert (texts, dict(reading.skipped)) == (["가", "나"], {"bad record": 1})


def test_json_nesting_has_a_limit(tmp_path):
    deep = '{"text": "가", "x": ' + "[" * 250 + "]" * 250 + "}"
    with pytest.raises(kt.InputError, match="limit of 200"):
        read(write(tmp_path / "a.json", deep))


def test_a_large_object_is_read_an_item_at_a_time(tmp_path):
    documents = [{"paragraph": [{"form": f"문단 {n} " * 40}]} for n in range(30_000)]
    content = json.dumps({"id": "x", "document": documents, "after": "y"}, ensure_ascii=False)
    assert read(write(tmp_path / "a.json", content))[0] == [
        d["paragraph"][0]["form"] for d in documents
    ]
    with pytest.raises(kt.InputError, match="not valid JSON"):
        read(write(tmp_path / "a.json", content[:-5000]), skip_bad=True)


json_values = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(st.lists(json_values, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_streamed_json_equals_the_standard_decoder(items, size, indent):
    content = json.dumps(items, indent=indent)
    blocks = [content[at : at + size] for at in range(0, len(content), size)]
    assert [record for _, record in json_records.json_records(blocks, "x", Reading())] == items


@given(st.lists(st.text('가a ,;"\n\t\0', min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_csv_cells_come_back_whole(tmp_path_factory, texts):
    content = "\ufeff" + table([text.replace("\0", "\1") for text in texts]).replace("\1", "\0")
    assert read(write(tmp_path_factory.getbasetemp() / "cells.csv", content))[0] == texts


FRAGMENTS = [
    *'{}[]",:\n\t;\\ 0\r',
    '"text"',
    "text",
    "null",
    "가",
    '"document"',
    "\ufeff",
    "1e",
    "\0",
]


@settings(max_examples=1500)
@given(
    st.sampled_from(["json", "jsonl", "csv", "tsv", "txt"]),
    st.lists(st.sampled_from(FRAGMENTS).map(str.encode) | st.binary(max_size=2), max_size=16),
    st.booleans(),
    st.sampled_from([(), ("text",)]),
)
def test_fuzzed_files_give_texts_or_a_clear_error(
    tmp_path_factory, suffix, parts, skip_bad, fields
):
    path = write(tmp_path_factory.getbasetemp() / f"fuzz.{suffix}", b"".join(parts))
    try:
        texts, _ = read(path, skip_bad=skip_bad, fields=fields)
    except kt.InputError as error:
        assert path.name in str(error)
    else:
        assert all(text.encode() for text in texts)
