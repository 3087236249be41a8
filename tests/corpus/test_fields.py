"""Which field of a record is read as its text, and what the user is told about the others."""

import json

import pytest
from support import read, write

import korean_tok as kt
from korean_tok.corpus import decoding
from korean_tok.corpus.formats import json_records
from korean_tok.corpus.formats.field_paths import find_values
from korean_tok.support import hangul


@pytest.fixture
def read_records(tmp_path):
    """Read some records from a file of JSON Lines."""

    def write_and_read(*records, **options):
        return read(write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records))), **options)

    return write_and_read


@pytest.mark.parametrize(
    ("record", "path", "values"),
    [
        ({"a": [{"b": "가"}, {"b": ["나", "다"]}]}, "a[].b", ["가", "나", "다"]),
        ({" A ": [{"b": "가"}]}, "a.B", ["가"]),
        ({hangul.decompose("본문"): "가"}, "본문", ["가"]),
        ({"a.b": {"c": "가"}}, "a.b.c", ["가"]),
        ([{"a": "가"}], "[].a", ["가"]),
        ({"a": "가", "A": "나"}, "a", ["가"]),  # the exact name wins
        ({"a": {"": "가"}}, "ab", []),
        ({"a": []}, "a", [None]),
        ({"a": []}, "a.b", []),
    ],
)
def test_the_values_at_a_path(record, path, values):
    assert list(find_values(record, path)) == values


UTTERANCES = [{"utterance": "가"}, {"utterance": "나"}]


@pytest.mark.parametrize(
    "record",
    [
        {"id": "x", "document": [{"paragraph": [{"form": "가"}, {"form": "나"}]}]},
        {"document": [{"utterance": [{"form": "가"}]}, {"utterance": [{"form": "나"}]}]},
        {"Document": [{"Sentence": [{"form": "가", "word": [{"form": "x"}]}, {"form": "나"}]}]},
        {"instruction": "가", "output": "나", "url": "somewhere"},
        {"instruction": "가", "input": "", "output": "나"},
        {"conversations": [{"from": "human", "value": "가"}, {"from": "gpt", "value": "나"}]},
        {"conversations": [{"content": "가"}, {"content": "나"}]},
        {"messages": [{"content": "가"}, {"content": "나"}]},
        {"messages": [{"content": "가"}, {"content": [{"type": "text", "text": "나"}]}]},
        {"data": [{"body": UTTERANCES}], "tags": [1]},
        {"data": [{"body": {"dialogue": UTTERANCES}}], "tags": [1]},
        {"SJML": {"text": [{"content": "가"}, {"content": "나"}]}},
        {"named_entity": [{"content": [{"sentence": "가"}, {"sentence": "나"}]}], "tags": [1]},
        {"version": 1, "none": [], "rows": [{"본문": "가"}, {"본문": "나"}]},
        {"content": "다", "text": ["가", "나"]},
        ["가", "나"],
    ],
)
def test_a_known_shape_is_read_with_no_warning(read_records, caplog, record):
    assert read_records(record, format="jsonl")[0] == ["가", "나"]
    assert not caplog.text


def test_a_chat_whose_messages_are_all_lists_of_parts(read_records):
    parts = [{"type": "text", "text": "가"}, {"type": "image"}, {"type": "text", "text": "나"}]
    assert read_records({"messages": [{"content": parts}]})[0] == ["가", "나"]


@pytest.mark.parametrize(
    "record",
    [
        {"content": "가", "body": "나"},  # two usual names
        {"context": "가", "title": "나"},  # no question beside it
        {"first": [{"text": "가"}], "second": [{"text": "나"}]},  # not a wrapper of one list
    ],
)
def test_a_doubtful_shape_is_refused(read_records, record):
    with pytest.raises(kt.InputError, match="no field is plainly the text"):
        read_records(record)


def test_each_record_is_read_by_its_own_shape(read_records):
    texts, reading = read_records(
        {"instruction": "가", "output": "나"}, {"text": "다"}, {"instruction": "라", "input": "마"}
    )
    assert texts == ["가", "나", "다", "라", "마"]
    assert reading.fields_read == {"instruction", "input", "output", "text"}


def test_the_summary_names_the_fields_that_are_not_read(read_records):
    _, reading = read_records({"title": "가", "Text": "나"})
    assert "Fields read: text. Not read (add with --field): title." in reading.format_summary()


@pytest.mark.parametrize("skip_bad", [False, True])
def test_with_no_obvious_field_the_error_lists_them(read_records, skip_bad):
    record = {"q": "학교", "meta": {"a": ["바다"]}}
    with pytest.raises(kt.InputError, match=r"a\.jsonl, line 1: .*q \(50% of.*a\[\].*--field"):
        read_records(record, record, skip_bad=skip_bad)


@pytest.mark.parametrize(
    ("record", "advice"),
    [
        (
            {"id": "x", "a": "가" * 17, "b": "가가", "c": "가"},
            "as in --field a --field b --field c.",
        ),
        (
            {"q": "학교", "a": "바다", "spans": [["곳", ["학교", 0, 2]]]},
            "as in --field q --field a.",
        ),
        ({"id": "1", "long one": "no Korean"}, "as in --field 'long one'."),
    ],
)
def test_the_error_suggests_every_field_with_korean(read_records, record, advice):
    with pytest.raises(kt.InputError) as caught:
        read_records(record)
    assert str(caught.value).endswith(advice)


@pytest.mark.parametrize(
    ("record", "seen"),
    [
        ({"id": 1}, "none holds only text"),
        ({"columns": ["id", "body"], "data": [[1, "학교"]]}, "lists that mix text with numbers"),
        ({"a": dict.fromkeys(range(300), "학교")}, "in 300 fields, such as a.0"),
    ],
)
def test_the_error_suggests_no_field_where_none_would_do(read_records, record, seen):
    with pytest.raises(kt.InputError, match=f"{seen}. Save it with a string") as caught:
        read_records(record)
    assert "--field" not in str(caught.value)


def test_a_field_with_nine_tenths_of_the_korean_is_read_with_a_warning(read_records, caplog):
    assert read_records({"story": "가" * 9, "by": "나"})[0] == ["가" * 9]
    assert "story is read, which holds 90% of the Korean" in caplog.text
    assert "Pass --field story" in caplog.text
    with pytest.raises(kt.InputError, match="no field is plainly the text"):
        read_records({"story": "가" * 8, "by": "나"})


def test_skip_bad_passes_over_a_first_record_of_no_known_shape(read_records):
    texts, reading = read_records({"note": "가"}, {"text": "나"}, skip_bad=True)
    assert texts == ["나"]
    assert reading.skipped == {"bad record": 1}


def test_unread_fields_with_more_korean_than_is_read_are_named(read_records, caplog):
    read_records({"text": "요약", "text2": {"full": "본문"}})
    assert not caplog.text
    record = {"text": "요약", "text2": {"full": "본문"}, "by": "나"}
    read_records(record)
    assert "only 40% of its Korean is read, and text2.full is left out" in caplog.text
    assert "pass --field text --field text2.full --field by." in caplog.text


def test_a_field_that_starts_late_weighs_as_much_as_an_early_one(read_records, caplog):
    early = [{"text": "요약"}] * 2000
    read_records(*early, *[{"text": "요약", "story": "가" * 3}] * 2000)
    assert not caplog.text
    read_records(*early, *[{"text": "요약", "story": "가" * 5}] * 2000)
    assert "--field story" in caplog.text


def test_modus_other_spellings_of_a_sentence_are_not_missed(read_records, caplog):
    morphemes = [{"form": form} for form in ("하", "았", "다")]
    sentence = {"form": "했다", "original_form": "했다", "morpheme": morphemes}
    assert read_records({"document": [{"sentence": [sentence]}]})[0] == ["했다"]
    assert not caplog.text


def test_the_users_field_is_obeyed_and_doubted_only_if_it_has_next_to_no_korean(
    read_records, caplog
):
    record = {"id": "7", "title": "첫눈", "story": "밤새 눈이 왔다 " * 9}
    assert read_records(record, fields=("title",))[0] == ["첫눈"]
    assert not caplog.text
    assert read_records(record, fields=("id",))[0] == ["7"]
    assert "only 0% of its Korean is read, and story is left out" in caplog.text


@pytest.mark.parametrize("fields", [(), ("data[].text",)])
@pytest.mark.parametrize("streaming_characters", [20, 1 << 22])
def test_a_wrapped_list_is_read_alike_whole_and_streamed(
    tmp_path, monkeypatch, streaming_characters, fields
):
    monkeypatch.setattr(json_records, "_STREAMING_CHARACTERS", streaming_characters)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 16)
    items = [{"text": "학교"}, {"content": "바다"}, {"id": 3}, {"text": "구름"}]
    path = write(tmp_path / "a.json", json.dumps({"data": items}))
    texts, reading = read(path, fields=fields)
    assert texts == (["학교", "구름"] if fields else ["학교", "바다", "구름"])
    assert reading.skipped == {"JSON item with no text": 4 - len(texts)}


def test_texts_that_are_mostly_html_get_a_warning(read_records, caplog):
    html = {"text": "<p>가</p>"}
    plain = {"text": "나"}
    read_records(*[html] * 6, *[plain] * 4)
    read_records(html, fields=("text",))
    assert not caplog.text
    read_records(*[html] * 70, *[plain] * 99)  # only the first 100 are checked
    assert "mostly HTML, as in '<p>가</p>'" in caplog.text


def test_the_users_fields_are_read_where_they_are_present(read_records):
    texts, reading = read_records({"q": "가"}, {"meta": {"a": ["나"]}}, fields=("q", "meta.a[]"))
    assert texts == ["가", "나"]
    assert reading.fields_read == {"q", "meta.a[]"}


def test_a_users_field_that_no_record_has_is_an_error(read_records):
    with pytest.raises(kt.InputError, match=r"line 1: there is no field typo\."):
        read_records({"q": "가"}, {"q": "나"}, fields=("q", "typo"))


def test_a_record_without_the_users_field_is_bad_unless_it_is_the_first(read_records):
    with pytest.raises(kt.InputError, match="line 2: it has no q"):
        read_records({"q": "가"}, {"text": "나"}, fields=("q",))
    with pytest.raises(kt.InputError, match="line 1: there is no field q"):
        read_records({"text": "나"}, {"q": "가"}, fields=("q",))
    assert read_records({"text": "나"}, {"q": "가"}, fields=("q",), skip_bad=True)[0] == ["가"]


def test_a_field_that_no_file_has_use_for_is_named(tmp_path, caplog):
    kt.count(write(tmp_path / "a.txt", "학교에 간다"), field="text")
    assert "--field had no effect" in caplog.text


def test_a_record_is_read_alike_whatever_came_before_it(read_records):
    records = [{"story": "학교" * 30}, {"text": "바다"}, {"story": "구름", "text": "x"}]
    assert read_records(*records)[0] == ["학교" * 30, "바다", "구름"]
