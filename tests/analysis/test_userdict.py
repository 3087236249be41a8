import importlib.util
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

import korean_tok as kt
from korean_tok.analysis import word_lists
from korean_tok.analysis.mecab.tagger import Mecab

SENTENCE = "오늘구름빵집에갔다"
ROW = "구름빵집,,,0,NNP,*,T,구름빵집,*,*,*,*"
LISTS = sorted(Path(__file__).parents[2].glob("dictionaries/*.tsv"))


def pieces(text, **options):
    return [morpheme.text for morpheme in kt.segment(text, **options)]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("구름빵집", "utf-8"),
        ("# 가게\n\nword\ttag\n구름빵집\tnnp\n", "utf-16"),
        (f"{ROW}\r\n", "utf-8-sig"),
        (f"{ROW},*\r\n", "cp949"),
        ("구름빵집\tNNP\t-5.0\t# 가게", "utf-8"),
        ("구름빵집/NNP", "utf-8"),
        ("구름빵집 구름 빵집", "utf-8"),
        (ROW.replace(",,,0", ",1786,3546,"), "utf-8"),
    ],
)
def test_a_user_word_is_one_morpheme(tmp_path, content, encoding):
    assert "구름빵집" not in pieces(SENTENCE)
    assert "구름빵집" in pieces(
        SENTENCE, user_dict=write(tmp_path / "단어, 목록", content, encoding)
    )


def test_under_mecab_python3(tmp_path):
    if importlib.util.find_spec("MeCab") is None:
        pytest.skip("mecab-python3 is not installed")
    words = write(tmp_path / "w", "구름빵집")
    assert "구름빵집" in pieces(SENTENCE, user_dict=words, binding="mecab-python3")


@pytest.mark.parametrize(
    "line", ["말/NNX", "말\tNOUN", "말,,,0,NNG", ROW.replace(",0,", ",40000,"), '"말']
)
def test_a_bad_row_is_named(tmp_path, line):
    with pytest.raises(kt.InputError, match="words, line 2"):
        kt.segment("가", user_dict=write(tmp_path / "words", f"갓생\n{line}\n"))


def test_an_empty_file_adds_nothing_and_says_so(cli, tmp_path):
    done = cli("segment", SENTENCE, "--user-dict", write(tmp_path / "empty", ""))
    assert "adds nothing" in done.err and done.out == cli("segment", SENTENCE).out


@given(st.text('가a,;\t" \n0*T\0#', max_size=24))
def test_fuzzed_lists_load_or_name_the_file(tmp_path_factory, content):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed-words", content)
    try:
        words = word_lists.surfaces(word_lists.read_words([path]))
    except kt.InputError as error:
        assert "fuzzed-words" in str(error)
    else:
        assert all(word and word.split() == [word] for word in words)


def test_a_folder_carries_its_user_words(tmp_path):
    words = write(tmp_path / "w", "구름빵집")
    kt.count(texts=[SENTENCE], user_dict=words, output=tmp_path / "c")
    words.unlink()
    kt.train(tmp_path / "c", "mecab-vocab", 400).save(tmp_path / "t")
    assert "구름빵집" in kt.load(tmp_path / "t").tokenize(SENTENCE).tokens


def test_each_shipped_word_mends_a_real_error():
    assert len(LISTS) == 2
    for path in LISTS:
        rows = word_lists.read_words([path])
        setup = Mecab(user_words=rows)
        assert len(rows) >= 40
        for word in word_lists.surfaces(rows):
            sentence = f"요즘 {word} 이야기를 한다"
            assert word not in pieces(sentence), word
            assert setup.analyse(sentence).split("\t")[1].split("/")[0] == str(
                len(word.encode())
            ), word


@pytest.mark.parametrize(
    ("line", "word", "tag"),
    [
        ("달빛국수\tNNP\t-5.0", "달빛국수", "NNP"),  # Kiwi
        ("달빛국수\t달빛국수/NNP\t0", "달빛국수", "NNP"),
        ("팅기\tVV-R", "팅기", "VV"),
        ("달빛국수*\t달빛국수/NNP", "달빛국수", "NNP"),  # Khaiii
        ("달빛국수/NNP", "달빛국수", "NNP"),  # Kkma
        ("달빛국수\tnqq", "달빛국수", "NNP"),  # Hannanum
        ("달빛국수 Noun", "달빛국수", "NNG"),  # Okt
        ("달빛국수 달빛 국수 # 가게", "달빛국수", "NNG"),  # Nori
        ("달빛국수 120 NNP", "달빛국수", "NNP"),
        ("달빛국수,35", "달빛국수", "NNG"),
        ("TCP/IP", "TCP/IP", "NNG"),
        ("C#", "C#", "NNG"),
    ],
)
def test_the_lists_of_other_analysers(tmp_path, line, word, tag):
    (row,) = word_lists.read_words([write(tmp_path / "w", line)])
    assert (row.split(",")[0], row.split(",")[4]) == (word, tag)


def test_rows_that_are_not_one_word_are_skipped_and_named(tmp_path, caplog):
    path = write(tmp_path / "w", "갓생\n바람과 함께\tNNP\n사겼다\t사귀/VV + 었/EP + 다/EF\n두 낱말")
    assert word_lists.surfaces(word_lists.read_words([path])) == ["갓생"]
    assert "skipped 3 of its rows" in caplog.text and "line 2" in caplog.text


def test_a_new_word_may_have_any_tag(tmp_path):
    tags = word_lists._TAGS.split()
    words = {f"뷁{chr(0xAC00 + number)}뷁뷁": tag for number, tag in enumerate(tags)}
    path = write(tmp_path / "w", "\n".join(map("\t".join, words.items())))
    assert {word: kt.segment(f"셋{word}", user_dict=path)[-1].tag for word in words} == words


def test_a_damaged_compiled_dictionary_is_compiled_again(cli, tmp_path):
    command = "segment", SENTENCE, "--user-dict", write(tmp_path / "w", "구름빵집")
    first = cli(*command, stdin=b"", KOREAN_TOK_CACHE=str(tmp_path / "cache")).out
    (compiled,) = tmp_path.glob("cache/*/*.dic")
    content = compiled.read_bytes()
    write(compiled, content[:72] + b"\x7f" * (len(content) - 72))
    assert cli(*command, stdin=b"", KOREAN_TOK_CACHE=str(tmp_path / "cache")).out == first
