"""CSV, TSV, workbooks and Parquet: their headers, their quoting and their bad rows."""

import csv
import io
import shlex

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read, write

import korean_tok as kt
from korean_tok.corpus.formats import headers
from korean_tok.corpus.formats.parquet_records import read_row_batches
from korean_tok.support.output_kinds import COUNTS_KEY

ONE = "학교에 간다"
TWO = "책을 읽었다"
TEXTS = ["첫 문장, 쉼표", '그는 "안녕" 했다', "NA", "007"]


def make_table(texts, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows([("id", "text"), *enumerate(texts)])
    return output.getvalue()


DIALECTS = {
    "a.csv": make_table(TEXTS),
    "excel.csv": "제목\n\n" + make_table(TEXTS, delimiter=";") + ";\n",
    "padded.csv": 'id, text\n0, "첫 문장, 쉼표"\n1, "그는 ""안녕"" 했다"\n2,NA\n3,007',
    "late.csv": "\n" * 70 + make_table(TEXTS),
    "a.tsv": "id\ttext\n" + "".join(f"1\t{text}\n" for text in TEXTS),
    "pandas.tsv": make_table(TEXTS, delimiter="\t"),
    "quoted.tsv": make_table(TEXTS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "commas.tsv": make_table(TEXTS),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_gives_the_same_texts(tmp_path, name):
    assert read(write(tmp_path / name, DIALECTS[name]))[0] == TEXTS


@given(st.lists(st.text('가a ,;"\n\t\0', min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_csv_cells_come_back_whole(tmp_path_factory, texts):
    # Python 3.10's csv module cannot write a NUL, so it is put in afterwards.
    content = make_table([text.replace("\0", "\1") for text in texts]).replace("\1", "\0")
    path = write(tmp_path_factory.getbasetemp() / "cells.csv", "\ufeff" + content)
    assert read(path)[0] == texts


@pytest.mark.parametrize("name", ["ratings.tsv", "ratings_train.txt"])
def test_nsmc_has_no_quoting(tmp_path, name):
    content = 'id\tdocument\tlabel\n1\t"볼만함"\t1\n2\t\t0\n3\t"끝이 별로\t0\n4\tNA\t1\n'
    texts, reading = read(write(tmp_path / name, content))
    assert texts == ['"볼만함"', '"끝이 별로', "NA"]
    assert reading.skipped == {"empty text": 1}


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", "id,text\n1,가\n2,쉼표, 하나\n3,나", "3 columns where the header has 2. Quote"),
        ("a.csv", 'id,text\n1,가\n2,"따옴"표\n3,나', "quotes do not pair up"),
        ("a.tsv", "id\ttext\n1\t가\n2\n3\t나", "1 columns .* pass --format csv"),
    ],
)
def test_a_bad_row_stops_the_run_or_is_counted(tmp_path, name, content, problem):
    path = write(tmp_path / name, content)
    with pytest.raises(kt.InputError, match=f"{name}, line 3: .*{problem}"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert texts == ["가", "나"]
    assert dict(reading.skipped) == {"bad record": 1}


def test_every_line_that_is_left_out_is_counted(tmp_path):
    content = '제목\n\nid,text\n1,가\n , \nid,text\n2,나\n3,"열린\n4,다\n5,라'
    texts, reading = read(write(tmp_path / "a.csv", content), skip_bad=True)
    assert texts == ["가", "나"]
    assert "line 8: its quotes" in reading.first_bad
    assert reading.skipped == {
        "header preamble line": 2,
        "blank line": 1,
        "repeated header": 1,
        "bad record": 1,
        "line after an open quote": 2,
    }


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("", []),
        ("\n \n", []),
        ("id,text\n", []),
        ("text\ntext\n", ["text"]),  # in one column, this is no repeated header
        ("text,text\n가,나\n", ["가", "나"]),
        ("text,, \n가\n나,,, \n", ["가", "나"]),  # columns with no name may be missing
        pytest.param(f"text{',' * 1100}\n가{',' * 1100}", ["가"], id="many empty columns"),
        ("text\n가;나\n", ["가;나"]),
        ("id;text;a,text\n1;가;b,나\n", ["가"]),  # the delimiter that gives more cells wins
        ("a;b\n가;1\n", ["가"]),  # no header names the text, so the delimiter must split the lines
    ],
)
def test_odd_tables(tmp_path, content, texts):
    assert read(write(tmp_path / "a.csv", content))[0] == texts


@pytest.mark.parametrize("title", ["문장,,", "문장", "text,,\n,,"])
@pytest.mark.parametrize(
    "table",
    [
        f"id,text,label\n1,{ONE},0\n2,{TWO},1",
        f"text,id,label\n{ONE},1,0\n{TWO},2,1",
        f"번호,후기,점수\n1,{ONE},0\n2,{TWO},1",
    ],
)
def test_a_title_that_is_also_the_name_of_a_column(tmp_path, title, table):
    assert read(write(tmp_path / "a.csv", f"{title}\n{table}"))[0] == [ONE, TWO]


def test_a_title_above_a_table_that_is_mostly_empty(tmp_path):
    content = f"문장,\n작성자,후기\n,{ONE}\n,{TWO}\nkim,{ONE}"
    assert read(write(tmp_path / "a.csv", content))[0] == [ONE, TWO, ONE]


def test_korean_in_a_column_with_no_name_is_not_left_in_silence(tmp_path, caplog):
    path = write(tmp_path / "a.csv", f"id,text,\n1,a,{ONE}\n2,b,{TWO}")
    read(path)
    assert "column3 is left out. To read it all, pass --field column3." in caplog.text
    assert read(path, fields=("column3",))[0] == [ONE, TWO]


def test_a_header_may_name_its_text_column_alone(tmp_path):
    assert read(write(tmp_path / "a.csv", f"text,,\n{ONE},1,0\n{TWO},2,1"))[0] == [ONE, TWO]


@pytest.mark.parametrize(
    ("name", "file_format"), [("a.tsv", None), ("a.txt", "tsv"), ("a.csv", "tsv")]
)
@pytest.mark.parametrize("header", ["comments", "text"])
@pytest.mark.parametrize(
    "first", ["국수가 맛있다", "국수가, 맛있다", "국수;;가 맛있다", "값이 1,000원"]
)
def test_one_column_is_not_split_at_the_marks_in_its_text(
    tmp_path, name, file_format, header, first
):
    texts = [first, "비가 오니, 우산을 챙겨라"]
    path = write(tmp_path / name, "\n".join([header, *texts]))
    assert read(path, format=file_format)[0] == texts


def test_the_hint_names_every_column_with_korean_however_late_or_sparse(tmp_path):
    names = [f"답{number}" for number in range(40)]
    rows = [[""] * 40 for _ in range(400)]
    for index, row in enumerate(rows):
        row[index // 10] = ONE
    path = write(tmp_path / "a.csv", "\n".join(map(",".join, [names, *rows])))
    with pytest.raises(kt.InputError) as caught:
        read(path)
    hint = shlex.split(str(caught.value).partition("as in ")[2].removesuffix("."))
    assert read(path, fields=tuple(hint[1::2]))[0] == [ONE] * 400


def test_columns_of_one_syllable_do_not_hide_the_text(tmp_path):
    rows = [f"여,월,{ONE * 5}"] * 9
    assert read(write(tmp_path / "a.csv", "\n".join(["성별,요일,후기", *rows])))[0] == [ONE * 5] * 9


def test_a_lone_row_that_is_no_header_is_not_lost(tmp_path):
    with pytest.raises(kt.InputError, match="no field is plainly the text"):
        read(write(tmp_path / "a.csv", "학교,바다"))


def test_the_hint_names_the_columns_that_hold_korean(tmp_path):
    with pytest.raises(kt.InputError, match=r"as in --field Q --field A\.$"):
        read(write(tmp_path / "a.csv", "Q,A,label\n배고파,국수 먹을까요?,0"))


@pytest.mark.parametrize("ids", ["123", "abc"])
def test_a_row_that_holds_the_word_text_is_no_header(tmp_path, caplog, ids):
    rows = zip(ids, ["photo", "text", "photo"], [ONE, "최고", TWO], strict=True)
    path = write(tmp_path / "a.csv", "\n".join(["id,kind,review", *map(",".join, rows)]))
    assert read(path)[0] == [ONE, "최고", TWO]
    assert "--field review" in caplog.text


def test_a_header_below_a_full_row_needs_the_korean_or_the_users_word():
    above = [["made", "by"], ["id", "text"]]
    assert headers.find_header([*above, ["a long id", "가"]], ()).index == 1
    assert headers.find_header([*above, ["가", "x"]], ()) is None
    assert headers.find_header([["만든 이", "x"], ["id", "text"], ["1", "가"]], ()).index == 1
    assert headers.find_header([*above, ["가", "x"]], ("text",)).index == 1
    assert headers.find_header([*above, ["가", "x"]], ("text", "typo")) is None
    assert headers.find_header([["made", "by"], ["1", "text"]], ("text",)) is None
    assert headers.find_header([["made", "by"], ["1", "text", "x"]], ()).index == 1


def test_a_header_is_within_twenty_rows_of_a_title():
    assert headers.find_header([["제목"]] * 19 + [["text"]], ()).index == 19
    assert headers.find_header([["제목"]] * 20 + [["text"]], ()) is None


@pytest.mark.parametrize("cell", ["2024-03-01", "x" * 40, "한 두 세 네", "왜?", "좋아요", "ㅋ"])
def test_a_cell_that_is_no_name_shows_that_there_is_no_header(cell):
    assert headers.guess_header([["id", cell]], ()).is_data


@pytest.mark.parametrize("row", [["번호", "x" * 39, "한 두 세"], ["", "0", "1"]])
def test_names_and_the_numbers_of_pandas_are_a_header(row):
    assert not headers.guess_header([row], ()).is_data


def test_a_guessed_header_is_below_the_title():
    assert headers.guess_header([["제목"], ["a", "b"], ["1", "2", "3"]], ()).index == 1
    assert headers.guess_header([[""], ["a"], ["b"], ["1", "2"]], ()).index == 1
    assert headers.guess_header([["글", "글"], ["번호", "후기"], ["1", ONE]], ()).index == 1
    assert headers.guess_header([["글", "글"], ["1", ONE], ["2", TWO]], ()).index == 0


@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.txt", "\t"), ("a.txt", ",")])
def test_a_table_with_no_header_is_read_by_column_number(tmp_path, name, delimiter):
    path = write(tmp_path / name, f"a{delimiter}학교\nb{delimiter}바다")
    assert read(path, fields=("column2",))[0] == ["학교", "바다"]


def test_a_table_with_no_header_asks_for_a_column_number(tmp_path):
    with pytest.raises(kt.InputError, match=r"--field column2\. They are numbered"):
        read(write(tmp_path / "a.tsv", f"1\t{ONE}\n2\t{TWO}"))


def make_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("name", ["a.xlsx", "download"])
def test_a_workbook(tmp_path, caplog, name):
    content = make_workbook(
        first=[["말뭉치"], [], ["번호", "문장"], [1, ONE]],
        second=[["문장"], [TWO], [2024], [1.5]],
        notes=[["만든 곳"]],
        figures=[["total", 4]],
    )
    texts, reading = read(write(tmp_path / name, content))
    assert texts == [ONE, TWO, "2024", "1.5"]
    assert reading.skipped["sheet with no text column"] == 2
    assert "sheet notes holds Korean" in caplog.text
    assert "sheet figures" not in caplog.text
    with pytest.raises(kt.InputError, match=f"{name}: .*not a workbook that can be opened"):
        read(write(tmp_path / name, content[:-200]))


def test_a_sheet_with_no_header_keeps_its_row_numbers(tmp_path):
    path = write(tmp_path / "a.xlsx", make_workbook(only=[[]] * 70 + [[1, ONE], [2, TWO]]))
    with pytest.raises(kt.InputError, match=r"sheet only, row 71: .*--field column2"):
        read(path)
    assert read(path, fields=("column2",))[0] == [ONE, TWO]


def test_parquet_gives_the_same_texts_under_any_name(tmp_path):
    pq.write_table(pa.table({"id": range(4), "text": TEXTS}), tmp_path / "download")
    assert read(tmp_path / "download")[0] == TEXTS


def test_parquet_as_spark_writes_it(tmp_path):
    """Python has no type for a time in nanoseconds, whether alone or inside another value."""
    times = pa.array([1], pa.timestamp("ns"))
    meta = pa.StructArray.from_arrays([times, pa.array([TWO])], ["at", "by"])
    log = pa.array([[1]], pa.list_(pa.timestamp("ns")))
    table = pa.table({"at": times, "meta": meta, "log": log, "text": [ONE]})
    pq.write_table(table, tmp_path / "part-0.parquet")
    pq.write_metadata(table.schema, tmp_path / "_metadata")
    write(tmp_path / "README.md", "# 설명")
    assert read(tmp_path)[0] == [ONE]
    assert read(tmp_path, fields=("Meta.by",))[0] == [TWO]
    with pytest.raises(kt.InputError, match="row 1: at is not text"):
        read(tmp_path, fields=("at",))
    with pytest.raises(kt.InputError, match=r"no field typo\. Its fields are: meta\.by .*, text"):
        read(tmp_path, fields=("typo",))


@pytest.mark.parametrize("field", [None, "text"])
def test_parquet_with_two_columns_of_one_name(tmp_path, field):
    table = pa.Table.from_arrays([pa.array([ONE]), pa.array([TWO])], ["text", "text"])
    pq.write_table(table, tmp_path / "a.parquet")
    assert kt.count(tmp_path / "a.parquet", field=field).texts == 2


def test_a_parquet_column_with_no_korean_is_named(tmp_path, caplog):
    pq.write_table(pa.table({"id": ["1"], "story": [ONE]}), tmp_path / "a")
    read(tmp_path / "a", fields=("id",))
    kt.count(tmp_path / "a", field="id")  # by the fast reader
    assert caplog.text.count("only 0% of its Korean is read, and story is left out") == 2


def test_parquet_that_is_not_text_is_refused(tmp_path):
    pq.write_table(pa.table({"text": [ONE]}, metadata={COUNTS_KEY: b"{}"}), tmp_path / "a")
    with pytest.raises(kt.InputError, match="is a counts file"):
        read(tmp_path / "a")
    with pytest.raises(kt.InputError, match="is damaged"):
        read(write(tmp_path / "a.parquet", ONE))


def test_parquet_batches_double_up_to_their_limits(tmp_path):
    def list_batch_sizes(texts, most):
        pq.write_table(pa.table({"text": texts}), tmp_path / "a")
        return [
            len(batch)
            for batch in read_row_batches(pq.ParquetFile(tmp_path / "a"), None, None, most)
        ]

    assert list_batch_sizes(["a"] * 20, most=6) == [1, 2, 4, 6, 6, 1]
    # Four rows of a million bytes fit in 4 MiB, and five do not.
    assert list_batch_sizes([" " * 1_000_000] * 16, most=128) == [1, 2, 4, 4, 4, 1]
