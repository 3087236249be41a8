"""JSON and JSON Lines: their records, their places and their errors."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read, write

import korean_tok as kt
from korean_tok.corpus.formats import json_records
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import Reading


def read_in_blocks(content, size):
    """Return the places and records of JSON that arrives `size` characters at a time."""
    blocks = [content[start : start + size] for start in range(0, len(content), size)]
    return list(json_records.read_json_records(blocks, "x", Reading()))


@pytest.mark.parametrize(
    ("bad_line", "problem"),
    [
        ('{"text": ', "it is not valid JSON"),
        (
            '{"text": "다"} and so on and on',
            r"it is not valid JSON \(Extra data, at ' and so on a'",
        ),
        ('{"other": 1}', "it has no text"),
        ('{"text": 5}', "text is not text"),
        ('{"text": "\\ud800"}', "it has bytes .* or half a surrogate pair"),
        pytest.param("[" * 100_000, "it is nested past the limit", id="deep"),
    ],
)
def test_a_bad_line_stops_the_run_or_is_counted(tmp_path, bad_line, problem):
    path = write(tmp_path / "a.jsonl", '{"text": "가"}\n' + bad_line + '\n{"text": "나"}')
    with pytest.raises(kt.InputError, match=rf"a\.jsonl, line 2: {problem}"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert texts == ["가", "나"]
    assert reading.skipped == {"bad record": 1}


def test_a_bad_item_stops_the_run_or_is_counted(tmp_path):
    path = write(tmp_path / "a.json", '[{"text": "가"},\n\n{"text": 5}, {"text": "나"}]')
    with pytest.raises(kt.InputError, match=r"a\.json, line 3 \(item 2\)"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert texts == ["가", "나"]
    assert reading.skipped == {"bad record": 1}


@pytest.mark.parametrize("bad_line", ["{", "1 2", "[" * 250 + "]" * 250], ids=len)
def test_places_in_json_lines_count_from_the_first_that_is_given(bad_line):
    reading = Reading(ReadOptions(skip_bad=True))
    records = json_records.read_jsonl_records(
        [f'"가"\n \n{bad_line}\n\ufeff"나"'], "x", reading, 41
    )
    assert list(records) == [("x, line 41", "가"), ("x, line 44", "나")]
    assert reading.first_bad.startswith("x, line 43: ")
    assert reading.skipped == {"blank line": 1, "bad record": 1}


def test_json_nesting_has_a_limit(tmp_path):
    def write_nested(levels):
        lists = levels - 1  # the record is a level itself
        content = '{"text": "가", "flat": [[], []], "x": ' + "[" * lists + "]" * lists + "}"
        return write(tmp_path / "a.json", content)

    assert read(write_nested(200))[0] == ["가"]
    with pytest.raises(kt.InputError, match="limit of 200"):
        read(write_nested(201))


def test_raw_tabs_nan_and_long_numbers_are_read(tmp_path):
    content = '{"text": "가\t나", "score": NaN, "id": ' + "9" * 5000 + "}"
    assert read(write(tmp_path / "a.jsonl", content))[0] == ["가\t나"]


json_values = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.text('a가"\\\n😀', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a{", max_size=2), inner),
    max_leaves=8,
)


@given(st.lists(json_values, max_size=4), st.integers(1, 9), st.sampled_from([None, 1]))
def test_streamed_json_equals_the_standard_decoder(items, size, indent):
    records = read_in_blocks(json.dumps(items, indent=indent), size)
    assert [record for _, record in records] == items


@pytest.mark.parametrize("size", range(1, 8))
def test_several_values_may_follow_one_another(size):
    assert read_in_blocks('[1e+2]\n{"a": 1}\n[]\n"a string that is longer than a block"', size) == [
        ("x, line 1 (item 1)", 100),
        ("x, line 2", {"a": 1}),
        ("x, line 4", "a string that is longer than a block"),
    ]


@pytest.mark.parametrize("size", [3, 100])
def test_a_syntax_error_names_its_line(size):
    with pytest.raises(kt.InputError, match=r"x, line 3: .*\(expected , or \], at '2"):
        read_in_blocks("[\n1\n2]", size)
    with pytest.raises(kt.InputError, match=r"x, line 3: .*\(Expecting value, at 'oops}\]'\)"):
        read_in_blocks('[1,\n{"a":\noops}]', size)


@pytest.fixture
def stream_small_objects(monkeypatch):
    monkeypatch.setattr(json_records, "_STREAMING_CHARACTERS", 20)


def test_a_streamed_object_gives_each_field_once(stream_small_objects):
    first = "a" * 60
    second = "b" * 60
    content = json.dumps({"id": [1], "data": [first, second], "end": 2})
    assert read_in_blocks(content, 5) == [
        ("x, line 1 (item 1)", {"id": [1], "data": [first]}),
        ("x, line 1 (item 2)", {"data": [second]}),
        ("x, line 1", {"end": 2}),
    ]


def test_a_small_object_is_not_streamed_wherever_it_starts(stream_small_objects):
    blocks = [" " * 99 + '{"a": [1,', ' 2], "b": 3}']
    assert list(json_records.read_json_records(blocks, "x", Reading())) == [
        ("x, line 1", {"a": [1, 2], "b": 3})
    ]


def test_a_streamed_object_with_no_long_list_is_one_record(stream_small_objects):
    record = {"text": "a" * 99, "tags": []}
    assert read_in_blocks(json.dumps(record), 5) == [("x, line 1", record)]
    with pytest.raises(kt.InputError, match="expected a name in double quotes"):
        read_in_blocks(json.dumps(record).replace('"tags"', "5"), 5)


def test_an_object_of_megabytes_is_read_an_item_at_a_time(tmp_path):
    texts = [f"문단 {number} " + "x" * 100_000 for number in range(100)]
    documents = [{"paragraph": [{"form": text}]} for text in texts]
    content = json.dumps({"id": "x", "document": documents, "after": "y"})
    path = write(tmp_path / "a.json", content)
    assert read(path)[0] == texts
    assert read(path, fields=("document.paragraph.form",))[0] == texts
    with pytest.raises(kt.InputError, match="not valid JSON"):
        read(write(path, content[:-5000]), skip_bad=True)


def test_a_value_over_the_limit_is_refused():
    blocks = ['["short",\n"', *["a" * (1 << 24)] * 5]
    with pytest.raises(kt.InputError, match=r"x, line 2: .*limit of 64,000,000"):
        list(json_records.read_json_records(blocks, "x", Reading()))
