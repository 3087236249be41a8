"""User words: reading the lists of many analysers, and compiling them for MeCab."""

import importlib.util
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write

import korean_tok as kt
from korean_tok.analysis import notation, tag_sets, word_lists
from korean_tok.analysis.mecab import dictionary, userdict
from korean_tok.analysis.mecab.tagger import Mecab

SENTENCE = "오늘구름빵집에갔다"
NOUN_ROW = "구름빵집,,,0,NNG,*,T,구름빵집,*,*,*,*"
NAME_ROW = "구름빵집,,,0,NNP,*,T,구름빵집,*,*,*,*"
SHIPPED_LISTS = sorted(Path(__file__).parents[2].glob("dictionaries/*.tsv"))


def cut(text, **options):
    return [morpheme.text for morpheme in kt.segment(text, **options)]


@pytest.fixture
def read_list(tmp_path):
    def read(content):
        return word_lists.read_user_words([write(tmp_path / "words", content)])

    return read


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("구름빵집", "utf-8"),
        ("# 가게\n\nword\ttag\n구름빵집\tnnp\n", "utf-16"),
        (f"{NAME_ROW}\r\n", "utf-8-sig"),
        (f"{NAME_ROW},*\r\n", "cp949"),
        ("구름빵집\tNNP\t-5.0\t# 가게", "utf-8"),
        ("구름빵집/NNP", "utf-8"),
        ("구름빵집 구름 빵집", "utf-8"),
        (NAME_ROW.replace(",,,0", ",1786,3546,"), "utf-8"),
    ],
)
def test_a_user_word_is_one_morpheme(tmp_path, content, encoding):
    words = write(tmp_path / "단어, 목록", content, encoding)
    assert "구름빵집" not in cut(SENTENCE)
    assert "구름빵집" in cut(SENTENCE, user_dict=words)


def test_under_mecab_python3(tmp_path):
    if importlib.util.find_spec("MeCab") is None:
        pytest.skip("mecab-python3 is not installed")
    words = write(tmp_path / "words", "구름빵집")
    assert "구름빵집" in cut(SENTENCE, user_dict=words, binding="mecab-python3")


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
        ("달빛국수;NNP;;;;", "달빛국수", "NNP"),  # a spreadsheet
        ("달빛국수,NNP,,,,,,,,,,", "달빛국수", "NNP"),
        ("달빛국수/nnp", "달빛국수", "NNP"),
        ("KTX/NNP", "KTX", "NNP"),
        ("and/nnp", "and/nnp", "NNG"),
        ("TCP/IP", "TCP/IP", "NNG"),
        ("C#", "C#", "NNG"),
        ("단어", "단어", "NNG"),  # not a header
        ("달빛국수\tNNP\t가게 이름", "달빛국수", "NNP"),  # notes
        ('달빛국수,NNP,2024/03,"국수, 만두",x,y', "달빛국수", "NNP"),
        ("달빛국수;NNP;국수, 만두", "달빛국수", "NNP"),
        ('달빛국수\tNNP\t-5.0\t"달빛" 체인\u200b', "달빛국수", "NNP"),
        ("달빛국수\t가게\tNNP", "달빛국수", "NNP"),
        ("달빛국수\t\t가게", "달빛국수", "NNG"),
        ("달빛국수\t12\t가게", "달빛국수", "NNG"),
        ("달빛국수/NNP\t가게", "달빛국수", "NNP"),
        ("달빛국수\t달빛국수/NNP\t가게", "달빛국수", "NNP"),
        ("달빛국수 NNP 가게 이름", "달빛국수", "NNP"),
        ("달빛국수,NNP,a,b,c,d,e,f,g,h,i,j", "달빛국수", "NNP"),
        ("달빛국수,,,0.0,NNP,*,F,달빛국수,*,*,*,*,*,가게", "달빛국수", "NNP"),
        ("단어\t설명\n달빛국수\t가게", "달빛국수", "NNG"),  # the header says what a column holds
        ("번호,단어,품사\n1,달빛국수,NNP", "달빛국수", "NNP"),
        ("\tword\ttag\n0\t달빛국수\tNNP", "달빛국수", "NNP"),
        ("비고,품사,단어\n가게,NNP,달빛국수", "달빛국수", "NNP"),
        ("상호\t품사\t0\n달빛국수\tNNP\t0.5", "달빛국수", "NNP"),
        ("\u2003\n달빛국수\n\u2003,\u2028", "달빛국수", "NNG"),  # blank rows
    ],
)
def test_the_lists_of_other_analysers(read_list, line, word, tag):
    (row,) = read_list(line)
    cells = row.split(",")
    assert (cells[0], cells[4]) == (word, tag)


def test_rows_are_sorted_and_say_whether_a_word_ends_in_a_consonant(read_list):
    assert read_list("구름빵집\n, ;\n가오\nKTX\n구름빵집") == (
        "KTX,,,0,NNG,*,*,KTX,*,*,*,*",
        "가오,,,0,NNG,*,F,가오,*,*,*,*",
        NOUN_ROW,
    )


def test_a_mecab_row_keeps_its_cost_and_loses_its_context_ids(read_list):
    assert read_list("갓생,1,2,-32767,nq,,T,갓생,,,,,x") == ("갓생,,,-32767,NNP,*,T,갓생,*,*,*,*",)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("말/NNX", "'NNX' is not a tag. Use NNG, NNP or another of: NNG NNP NNB NNBC NR NP VV"),
        ("말\tNOUN", "'NOUN' is not a tag"),
        ("말\t동사\t메모", "'동사' is not a tag.* A note goes after the tag"),
        ("word\ttag", "'TAG' is not a tag"),  # a header comes before the words
        ("말,,,0,NNG", "the row has 5 columns"),
        ("말,NNG,NNP", "the row has the tags NNG and NNP"),
        (NAME_ROW.replace(",0,", ",32768,"), "the cost '32768'"),
        (NAME_ROW.replace(",T,", ",Y,"), "column 7 is 'Y'"),
        ("말\u200b", "holds an invisible character"),
        ("말" * 201, "over the limit of 200 characters"),
        ('"말', "unexpected end of data"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_row_is_named(read_list, line, message):
    with pytest.raises(kt.InputError, match=f"words, line 2: .*{message}"):
        read_list(f"갓생\n{line}\n")


def test_rows_that_are_not_one_word_are_skipped_and_named(read_list, caplog):
    lines = [
        "갓생",
        "바람과 함께\tNNP",
        "사겼다\t사귀/VV + 었/EP + 다/EF",
        "두 낱말",
        "iPhone 15",
        "```csv",
        "NNG",
    ]
    assert word_lists.list_surfaces(read_list("\n".join(lines))) == ["갓생"]
    assert "skipped 6 of its rows" in caplog.text
    assert "line 2, a word with a space" in caplog.text


def test_an_empty_file_adds_nothing_and_says_so(cli, tmp_path):
    result = cli("segment", SENTENCE, "--user-dict", write(tmp_path / "empty", ""))
    assert "adds nothing" in result.err
    assert result.out == cli("segment", SENTENCE).out


@given(st.text('가a,;\t" \n0*T\0#', max_size=24))
def test_fuzzed_lists_load_or_name_the_file(tmp_path_factory, content):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed-words", content)
    try:
        words = word_lists.list_surfaces(word_lists.read_user_words([path]))
    except kt.InputError as error:
        assert "fuzzed-words" in str(error)
    else:
        assert all(word.split() == [word] for word in words)


@pytest.mark.slow
def test_a_folder_carries_its_user_words(tmp_path):
    words = write(tmp_path / "words", "구름빵집")
    kt.count(texts=[SENTENCE], user_dict=words, output=tmp_path / "counts")
    words.unlink()
    kt.train(tmp_path / "counts", "mecab-vocab", 400).save(tmp_path / "tokenizer")
    assert "구름빵집" in kt.load(tmp_path / "tokenizer").tokenize(SENTENCE).tokens


def test_each_shipped_word_mends_a_real_error():
    assert len(SHIPPED_LISTS) == 2
    for path in SHIPPED_LISTS:
        rows = word_lists.read_user_words([path])
        assert len(rows) >= 40
        for word in word_lists.list_surfaces(rows):
            sentence = f"요즘 {word} 이야기를 한다"
            assert word not in cut(sentence)
            second_word = Mecab(user_words=rows).analyse(sentence).split("\t")[1]
            first_size, _ = next(notation.parse_analysis(second_word))
            assert first_size == len(word.encode()), word


def test_a_new_word_may_have_any_tag(tmp_path):
    tag_by_word = {
        f"뷁{chr(0xAC00 + number)}뷁뷁": tag for number, tag in enumerate(tag_sets.USER_WORD_TAGS)
    }
    lines = [f"{word}\t{tag}" for word, tag in tag_by_word.items()]
    path = write(tmp_path / "words", "\n".join(lines))
    for word, tag in tag_by_word.items():
        assert kt.segment(f"셋{word}", user_dict=path)[-1].tag == tag


def test_a_new_word_gets_the_context_ids_of_the_most_general_kind(tmp_path):
    definitions = "1 JX,*,T,은\n2 JX,x,T,*\n3 JX,*,F,*\n4 JX,*,T,*\n5 NNG,*,*,*\n6 VV,*,*,*\n"
    for name in ("left-id.def", "right-id.def"):
        write(tmp_path / name, definitions)
    rows = [
        "뷁,,,0,JX,*,T",
        "뷁,,,0,VV+JX,*,F",
        "뷁,,,0,IC,*,T",
        "뷁,,,0,NNG,x,T",
        "뷁,,,0,NNG,*,T",
    ]
    table = userdict._fill_in_context_ids(rows, tmp_path)
    # The left id goes by the first tag, and the right one by the last tag and the final consonant.
    # IC is not listed, and gets a noun's ids. A plain noun is left for MeCab to fill in.
    assert [cells[1:3] for cells in table] == [
        ["3", "4"],
        ["6", "3"],
        ["5", "5"],
        ["5", "5"],
        ["", ""],
    ]


def test_a_compiled_dictionary_is_reused_unless_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("KOREAN_TOK_CACHE", str(tmp_path))

    def build():
        return userdict.build_user_dictionary([NOUN_ROW], dictionary.locate())

    path = build()
    content = path.read_bytes()
    write(path, content[:72] + b"\x7f" * (len(content) - 72))
    assert build().read_bytes() == content

    monkeypatch.delattr(userdict, "_compile")
    assert build() == path


@pytest.mark.parametrize(
    ("exit_code", "writes_a_file", "stdout", "stderr"),
    [(1, True, b"", b"out of room"), (0, False, b"out of room", b"")],
)
def test_a_failed_compilation_gives_mecabs_reason(
    monkeypatch, exit_code, writes_a_file, stdout, stderr
):
    def run_compiler(command, cwd, **options):
        if writes_a_file:
            write(cwd / "words.dic", "half a dictionary")
        return subprocess.CompletedProcess(command, exit_code, stdout, stderr)

    monkeypatch.setattr(subprocess, "run", run_compiler)
    with pytest.raises(kt.InputError, match=r"could not compile the user words \(out of room\)"):
        Mecab(user_words=("실패할말,,,0,NNG,*,T,실패할말,*,*,*,*",)).check()
