"""Encodings, line ends and line numbers."""

import io
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SAMPLE, read, write

import korean_tok as kt
from korean_tok.corpus import decoding


def decode(content, encoding=None):
    return "".join(decoding.decode_blocks(io.BytesIO(content), "a.txt", encoding))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949"]
)
def test_encodings_and_line_endings_give_the_same_texts(tmp_path, encoding, ending):
    path = write(tmp_path / "a.txt", f"똠얌꿍 주문{ending}" * 2, encoding)
    assert read(path)[0] == ["똠얌꿍 주문"] * 2


def test_a_byte_order_mark_overrules_the_user_and_is_dropped():
    assert decode("\ufeff학교".encode("utf-16-be"), "cp949") == "학교"


def test_a_bad_byte_names_its_line_or_is_one_skip(tmp_path):
    lines = [f"{number}번째 줄".encode() for number in range(1, 1001)]
    lines[899] += b"\xff"
    path = write(tmp_path / "a.txt", b"\n".join(lines))
    with pytest.raises(kt.InputError, match=r"a\.txt, line 900.*--skip-bad"):
        read(path)
    texts, reading = read(path, skip_bad=True)
    assert len(texts) == 999
    assert reading.skipped == {"bad record": 1}


def test_a_file_that_ends_inside_a_character_is_damaged():
    assert decode("학교에 간다".encode()[:-1]) == "학교에 간\udcff"


def test_a_sample_that_ends_inside_a_character_is_not_damaged(caplog):
    decode(("가" * 30_000).encode(), "latin-1")  # the sample is 65,536 bytes, or 21,845⅓ syllables
    assert "reads as Korean in UTF-8" in caplog.text


def test_bytes_that_fit_two_encodings_are_named(tmp_path, caplog):
    path = write(tmp_path / "a.txt", "치킨", "cp949")
    assert read(path, encoding="euc-kr")[0] == ["치킨"]
    assert not caplog.text
    read(path)
    assert "read as UTF-8, but in CP949 it has 치킨. Name its --encoding" in caplog.text


@pytest.mark.parametrize(
    "text", ["café déjà vu", "© créé", "привет мир", "가\0나", "😀", "GIF89a 책"]
)
def test_other_utf8_is_not_mistaken(text, caplog):
    assert decode(text.encode()) == text
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "encoding", "guess"),
    [
        ("今天天气很好，我们一起去公园散步。", "gbk", "gb18030"),
        ("今天天氣很好，我們一起去公園散步。", "big5", "big5"),
        ("これは日本語の文章です。", "shift_jis", "(shift_jis|cp932)"),
        ("これは日本語の文章です。", "euc_jp", "euc_j"),
        ("Привет, сегодня хорошая погода", "cp1251", "cp1251"),
        ("L’été dernier, j’étais déjà à Séoul", "cp1252", ""),
    ],
)
def test_a_foreign_encoding_is_named_and_not_read_as_korean(tmp_path, text, encoding, guess):
    path = write(tmp_path / "a.txt", text, encoding)
    with pytest.raises(kt.InputError, match=r"a\.txt.*--encoding"):
        read(path)
    write(path, f"{text}\n" * 5, encoding)
    with pytest.raises(kt.InputError, match=f"likeliest encoding is {guess}.*--encoding"):
        read(path)
    assert read(path, skip_bad=True)[1].skipped == {"bad file": 1}
    assert read(path, encoding=encoding)[0] == [text] * 5


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_bad_bytes_among_good_text_are_damage(encoding):
    good = "아침마다 학교에 간다\n"
    content = good.encode(encoding) + b"\xff \xff \xff\n" + good.encode(encoding)
    assert decode(content) == f"{good}\udcff \udcff \udcff\n{good}"


def test_a_line_of_cp949_in_utf8_is_one_bad_line(tmp_path):
    lines = [line.encode() for line in SAMPLE[:5]]
    lines[1] = SAMPLE[1].encode("cp949")
    texts, reading = read(write(tmp_path / "a.txt", b"\n".join(lines)), skip_bad=True)
    assert texts == [SAMPLE[0], *SAMPLE[2:5]]
    assert "line 2" in reading.first_bad


def test_two_stray_bytes_in_ascii_are_damage_unless_the_file_is_binary():
    assert decode(b"a \xff b \xff c") == "a \udcff b \udcff c"
    with pytest.raises(kt.InputError, match="does not look like text"):
        decode(b"a \xff b \0 c")


def test_a_little_cp949_among_much_ascii():
    text = '{"id": 1, "url": "https://a.example/abc/def", "text": "학교"}\n' * 30
    assert decode(text.encode("cp949")) == text


def test_cp949_that_is_mostly_hanja():
    law = "大韓民國 憲法 第一條 大韓民國은 民主共和國이다"
    assert decode(law.encode("cp949")) == law


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_ascii_in_utf16_with_no_mark(encoding):
    assert decode("plain words".encode(encoding)) == "plain words"


def test_cp949_is_found_after_megabytes_of_ascii():
    # The Korean starts at the last byte of the second block, so its sample needs the third.
    text = "a" * (2 * decoding.BLOCK_BYTES - 1) + "마지막 줄은 한글"
    assert decode(text.encode("cp949")).lstrip("a") == "마지막 줄은 한글"


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-32-be"])
def test_the_byte_order_is_found_when_the_user_leaves_it_open(encoding):
    assert decode("학교에 간다".encode(encoding), encoding[:6]) == "학교에 간다"


def test_euc_kr_is_read_as_cp949():
    assert decode("똠얌꿍".encode("cp949"), "euc-kr") == "똠얌꿍"  # EUC-KR lacks 똠


def test_an_encoding_that_looks_wrong_gets_a_warning(tmp_path, caplog):
    read(write(tmp_path / "a", "학교에"), encoding="utf-8")
    read(write(tmp_path / "a", "학교에"), encoding="utf-8-sig")
    read(write(tmp_path / "a", "café"), encoding="latin-1")
    read(write(tmp_path / "a", "\n".join(SAMPLE[:9]).encode("johab", "ignore")), encoding="johab")
    assert not caplog.text
    for encoding in ("utf-8", "cp949", "utf-16-le"):
        read(write(tmp_path / "a", "아침마다 학교에 간다\n" * 3, encoding), encoding="latin-1")
        assert f"reads as Korean in {encoding.upper()}. Check --encoding latin-1" in caplog.text


@given(st.lists(st.text("a\r\n\u2028", max_size=5), max_size=6))
def test_lines_do_not_depend_on_where_blocks_end(blocks):
    expected = "".join(blocks).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if expected[-1] == "":
        expected.pop()
    assert list(decoding.split_lines(blocks, "x")) == list(enumerate(expected, 1))


def test_lines_are_numbered_from_the_first_that_is_given():
    lines = decoding.split_lines(["가\r", "", "\n나", "\n다"], "x", 41)
    assert list(lines) == [(41, "가"), (42, "나"), (43, "다")]


def test_an_endless_line_is_refused_with_its_number_and_the_limit():
    blocks = itertools.chain(["short\n"], itertools.repeat("a" * (1 << 20), 70))
    with pytest.raises(kt.InputError, match=r"x, line 42: .*limit of 64,000,000"):
        list(decoding.split_lines(blocks, "x", 41))


def test_a_file_as_one_text_keeps_newlines_and_indentation(tmp_path):
    path = write(tmp_path / "a.py", "def f():\r\n\r\n    return 1\r\n")
    assert read(path, document="file")[0] == ["def f():\n\n    return 1\n"]


def test_a_small_file_is_read_strictly(tmp_path):
    assert (
        decoding.read_file_text(write(tmp_path / "a", "학교\r\n바다\r\n", "cp949")) == "학교\n바다"
    )
    with pytest.raises(kt.InputError, match=r"a, line 2: .*not valid"):
        decoding.read_file_text(write(tmp_path / "a", "학교\n".encode() + b"\xff"))
    for path in (tmp_path, tmp_path / "missing"):
        with pytest.raises(kt.InputError, match="is not a file"):
            decoding.read_file_text(path)


def test_bytes_that_fit_two_encodings_are_named_however_late(tmp_path, caplog):
    path = write(tmp_path / "a.txt", "plain words\n" * 100_000 + "치킨\n", "cp949")
    read(path)
    kt.count(path, workers=1, analysis="fast")
    assert caplog.text.count("in CP949 it has 치킨") == 2
