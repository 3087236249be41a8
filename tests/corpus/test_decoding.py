import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import read, rows_of, write

import korean_tok as kt
from korean_tok.corpus import decoding


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949"]
)
def test_encodings_and_line_endings_give_the_same_counts(tmp_path, encoding, ending):
    path = write(tmp_path / "a.txt", f"똠얌꿍 주문{ending}" * 2, encoding)
    assert rows_of(kt.count(path)) == rows_of(kt.count(texts=["똠얌꿍 주문"] * 2))


def test_a_bad_byte_names_its_line_or_is_one_skip(tmp_path):
    lines = [f"{n}번째 줄".encode() + b"\xff" * (n == 900) for n in range(1, 1001)]
    path = write(tmp_path / "a.txt", b"\n".join(lines))
    with pytest.raises(kt.InputError, match=r"a\.txt, line 900.*--skip-bad"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert (len(texts), dict(reading.skipped)) == (999, {"bad record": 1})


def test_bytes_that_fit_two_encodings_ask_for_one(tmp_path):
    path = write(tmp_path / "a.txt", "치킨", "cp949")
    with pytest.raises(kt.InputError, match=r"both as UTF-8 and as CP949.*--encoding"):
        read(path)
    assert read(path, encoding="euc-kr")[0] == ["치킨"]


@pytest.mark.parametrize(
    "text", ["café déjà vu", "привет мир", "가\0나", "a\0b c d e f", "😀", "ñü" + " = 1" * 20]
)
def test_other_utf8_is_not_mistaken(tmp_path, text):
    assert read(write(tmp_path / "a.txt", text))[0] == [text]


@pytest.mark.parametrize(
    ("text", "encoding"), [("これは日本語の文章です", "shift_jis"), ("déjà été", "latin-1")]
)
def test_a_foreign_encoding_is_not_read_as_korean(tmp_path, text, encoding):
    with pytest.raises(kt.InputError, match="--encoding"):
        read(write(tmp_path / "a.txt", text, encoding))


def test_cp949_is_found_after_megabytes_of_ascii(tmp_path):
    path = write(tmp_path / "a.txt", "ascii only\n" * 300_000 + "마지막 줄은 한글", "cp949")
    assert read(path)[0][-1] == "마지막 줄은 한글"


@given(st.lists(st.text("a\r\n\u2028", max_size=5), max_size=6))
def test_lines_do_not_depend_on_where_blocks_end(blocks):
    expected = "".join(blocks).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    expected = expected[:-1] if expected[-1] == "" else expected
    assert list(decoding.numbered_lines(blocks, "x")) == list(enumerate(expected, 1))


def test_a_file_as_one_text_keeps_newlines_and_indentation(tmp_path):
    path = write(tmp_path / "a.py", "def f():\r\n\r\n    return 1\r\n")
    assert read(path, document="file")[0] == ["def f():\n\n    return 1\n"]


def test_an_endless_line_is_refused_with_the_limit():
    with pytest.raises(kt.InputError, match=r"x, line 1.*limit of 64,000,000"):
        list(decoding.numbered_lines(iter(lambda: "a" * (1 << 20), None), "x"))
