"""The words that each gold format gives, and which files are taken for gold."""

import itertools
import json

import pytest
from support import read, write

import korean_tok as kt
from korean_tok.corpus.formats import labelled
from korean_tok.corpus.formats.labelled import Word
from korean_tok.corpus.reading import Reading

BOOK = Word("책을", ["책", "을"], ["NNG", "JKO"])
BOUGHT = Word("샀다", ["사", "았", "다"], ["VV", "EP", "EF"])
KLUE_ROW = "1\t책을\t책 을\tNNG+JKO"
SEJONG_ROW = "책을\t책/NNG + 을/JKO"


def parse(*lines, name="a.txt"):
    return list(labelled.read_sentences(enumerate(lines, 1), name, Reading()))


def make_conllu_row(row_id, form, lemma="_", tags="_", misc="_"):
    return f"{row_id}\t{form}\t{lemma}\tX\t{tags}\t_\t0\t_\t_\t{misc}"


@pytest.mark.parametrize(
    "lines",
    [
        ["## id\t책을 샀다", KLUE_ROW, "2\t샀다\t사 + 았+다\tVV+EP+EF"],
        ["#comment", SEJONG_ROW + "\t", "<!-- note", "샀다 \t사__01/VV 았/EP 다/EF"],
        ["B-0\t<p>", "B-1\t" + SEJONG_ROW, "B-2\t샀다\t사/VV+았/EP+다/EF", "B-3\t</p>"],
        ['\ufeff"책을"\t"책/NNG+을/JKO"', '"샀다"\t"사/VV+았/EP+다/EF"'],
        [
            make_conllu_row(1, "책을", "책+을", "NNG+JKO"),
            make_conllu_row(1.1, "empty node"),
            make_conllu_row(2, "샀다", "사", "VV+EP+EF", "OrigLemma=사+았+다|Other=1"),
        ],
        [
            make_conllu_row("1-2", "책을"),
            make_conllu_row(1, "책", "other", "NNG"),
            make_conllu_row(2, "을", "_", "JKO"),
            make_conllu_row("3-4", "샀다"),
            make_conllu_row(3, "샀", "사+았", "VV+EP"),
            make_conllu_row(4, "다", "다", "EF"),
        ],
        [
            make_conllu_row("1-2", "another word"),
            make_conllu_row(1, "책을", "책+을", "NNG+JKO"),
            make_conllu_row(2, "샀다", "사+았+다", "VV+EP+EF"),
        ],
    ],
)
def test_every_layout_gives_the_same_words(lines):
    assert parse(*lines) == [[BOOK, BOUGHT]]


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("했다\t했/VV+EP+다/EF", Word("했다", ["했", "다"], ["VV+EP", "EF"])),
        ("씨A\t씨/NNB+A/SL", Word("씨A", ["씨", "A"], ["NNB", "SL"])),
        ("가+/\t가/NNG++/SW+//SP", Word("가+/", ["가", "+", "/"], ["NNG", "SW", "SP"])),
        ("#맛\t#/SW+맛/NNG", Word("#맛", ["#", "맛"], ["SW", "NNG"])),
        ("<\t</SS", Word("<", ["<"], ["SS"])),
        ('"""가"\t"""/SS 가/NNG"', Word('"가', ['"', "가"], ["SS", "NNG"])),
        ('1\t"""가"\t""" 가"\tSS+NNG', Word('"가', ['"', "가"], ["SS", "NNG"])),
        ("1\t1+1\t1 + 1\tSN+SW+SN", Word("1+1", ["1", "+", "1"], ["SN", "SW", "SN"])),
        ("1\t책을\t_\tX", Word("책을", [], ["X"])),
        ("1\t_\t_\tSW", Word("_", ["_"], ["SW"])),
        (make_conllu_row(1, "책", misc="SpaceAfter=No"), Word("책", [], ["_"], after="")),
        ("C++를+요", Word("C++를요", ["C++를", "요"], [])),
    ],
)
def test_unusual_words(line, word):
    assert parse(line) == [[word]]


def test_where_a_sentence_ends():
    assert parse(SEJONG_ROW, " ", SEJONG_ROW, "</p>", SEJONG_ROW) == [[BOOK]] * 3
    assert parse(KLUE_ROW, KLUE_ROW) == [[BOOK]] * 2  # each is numbered 1
    assert parse("1\t" + SEJONG_ROW, "1\t" + SEJONG_ROW) == [[BOOK, BOOK]]  # 1 is only an id
    assert list(map(len, parse(*[SEJONG_ROW] * 5001))) == [5000, 1]


def test_each_row_is_a_sentence_if_enough_rows_have_several_words():
    long_row = "책 한 권\t책/NNG 한/MM 권/NNB"
    assert len(parse(long_row, SEJONG_ROW, SEJONG_ROW)) == 3
    assert len(parse(long_row, SEJONG_ROW, "", SEJONG_ROW)) == 2  # blank lines end the sentences


@pytest.mark.parametrize(
    "marks",
    [
        ["BOS", "EOS", "BOS", "EOS"],
        ["BOS", "", "BOS", ""],
        ["", "EOS", "", "EOS"],
        ["1", "2", "1", "2"],
        ["s7", "s7", "s8", "s8"],
    ],
)
def test_a_column_may_say_where_a_sentence_ends(marks):
    rows = ["책을\t{}\t책/NNG+을/JKO", "샀다\t{}\t사/VV+았/EP+다/EF"] * 2
    assert parse(*map(str.format, rows, marks)) == [[BOOK, BOUGHT]] * 2


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([["책/NNG+을/JKO"], ["사/VV+았/EP+다/EF"]], ["분석"]),
        ([["책 을", "NNG+JKO"], ["사 았 다", "VV+EP+EF"]], ["LEMMA", "POS"]),
    ],
)
def test_the_columns_may_come_in_any_order_under_a_header(caplog, labels, names):
    # The standard wording is a second column of text, which the morphemes spell less well.
    header = ["어절", "표준어", "label", *names]
    rows = [["책을", "서적을", "NP_OBJ", *labels[0]], ["샀다", "샀습니다", "VP", *labels[1]]]
    for order in itertools.permutations(range(len(header))):
        lines = ["\t".join(row[index] for index in order) for row in (header, *rows)]
        assert parse(*lines) == parse(*lines[1:]) == [[BOOK, BOUGHT]], lines
    assert not caplog.text


def test_a_row_of_two_words_among_rows_of_one():
    (words, _) = parse("새 책\t새/MM 책/NNG", SEJONG_ROW, "", SEJONG_ROW)
    assert labelled.join_words(words) == "새 책 책을"


def test_half_a_surrogate_pair_in_json_is_no_sentence():
    sentence = {"text": "책\udc00", "morp": [{"lemma": "책", "type": "NNG"}]}
    assert parse(json.dumps(sentence)) == [None]


def test_a_guess_at_a_title_or_between_two_analyses_is_named(caplog):
    assert parse("시험 자료", SEJONG_ROW) == [[BOOK]]
    assert "a.txt, line 1: '시험 자료' has no morphemes, so it is taken for a title" in caplog.text
    assert parse(SEJONG_ROW + "\t책을/NNG") == [[BOOK]]
    assert "morphemes in column 2, which is read, and in column 3" in caplog.text


@pytest.mark.parametrize(
    ("form", "lemma", "misc", "morphemes"),
    [
        ("학교에", "학교", "MSeg=학교-에|Translit=.hag-gyo", ["학교", "에"]),
        ("K-팝을", "_", "SpaceAfter=No|MSeg=K-팝-을", ["K-팝", "을"]),
        ("간다", "가+ㄴ다", "MSeg=간-다", ["가", "ㄴ다"]),
        ("학교에", "학교 에", "_", ["학교", "에"]),
        ("학교에", "학교/NNG+에/JKB", "_", ["학교", "에"]),
        ("1+1은", "1+++1+은", "_", ["1", "+", "1", "은"]),
        ("+", "+", "_", ["+"]),
    ],
)
def test_where_conllu_keeps_morphemes(form, lemma, misc, morphemes):
    ((word,),) = parse(make_conllu_row(1, form, lemma, misc=misc))
    assert word.morphemes == morphemes


def test_no_space_may_be_marked_on_the_last_morpheme_of_a_range():
    rows = [("1-2", "책을"), (1, "책"), (2, "을", "_", "_", "SpaceAfter=No"), (3, "!")]
    (words,) = parse(*(make_conllu_row(*row) for row in rows))
    assert labelled.join_words(words) == "책을!"


@pytest.mark.parametrize(
    ("name", "lines", "expected", "seen"),
    [
        (
            "a.txt",
            [SEJONG_ROW, "책을\t책 을"],
            "text in column 1 and morphemes",
            "'책을<TAB>책 을'",
        ),
        ("a.txt", [SEJONG_ROW, " \t책/NNG"], "text in column 1", "' <TAB>책/NNG'"),
        ("a.txt", [make_conllu_row(1, "책"), "2\t책"], "CoNLL-U's 10 columns", "'2<TAB>책'"),
        ("a.conllu", ["", "책을"], "CoNLL-U's 10 columns", "'책을'"),
        ("a.txt", ["제목", "책/NNG", "을/JKO"], "text beside its morphemes", "'책/NNG'"),
        (
            "a.txt",
            ["", "책\tNNG,*,T,책,*,*,*,*", "EOS"],
            "text beside its morphemes",
            "'책<TAB>NNG",
        ),
        ("a.txt", ["", "책을 책/NNG + 을/JKO"], "a tab between the text and", "'책을 책/NNG"),
        (
            "a.txt",
            ["", "1\t책을\tNNG+JKO\t2", "가\t나", "다\t라"],
            "a column of text",
            "'1<TAB>책을",
        ),
        ("a.JSON", ["", "5"], "Modu's document", "5"),
        ("a.json", ["", '{"text": "책을"}'], "Modu's document", "{'text'"),
    ],
)
def test_an_error_says_what_was_expected_and_what_was_seen(name, lines, expected, seen):
    with pytest.raises(kt.InputError, match=f"{name}, line 2: expected {expected}") as refusal:
        parse(*lines, name=name)
    assert f"but saw {seen}" in str(refusal.value)
    assert "Repair" not in str(refusal.value)


@pytest.mark.parametrize("is_output", [False, True])
def test_characters_tagged_as_named_entities_are_no_morphemes(is_output):
    lines = [
        "## 열 : CHAR\tTAG",
        "## s1\t<부산:LC>에 가",
        "부\tB-LC",
        "산\tI-LC",
        "에\tO",
        " \tO",
        "가\tO",
    ]
    assert not labelled.is_labelled(lines, allow_title=True)
    with pytest.raises(kt.InputError, match=r"line 3: expected a column .* saw '부<TAB>B-LC'"):
        labelled.read_sentences(enumerate(lines, 1), "a.tsv", Reading(), is_output=is_output)


def make_modu_sentence(**changes):
    """The words and morphemes are out of order, as the format allows."""
    words = [
        {"id": 2, "form": "꼭", "begin": 4, "end": 5},
        {"id": 1, "form": "책을", "begin": 0, "end": 2},
    ]
    morphemes = [
        {"form": "을", "label": "JKO", "word_id": 1, "position": 2},
        {"form": "책", "label": "NNG", "word_id": 1, "position": 1},
        {"form": "꼭", "label": None, "word_id": 2, "position": 1},
    ]
    return {"form": "책을  꼭", "WORD": words, "MP": morphemes} | changes


def test_modu():
    content = json.dumps([{"Document": [{"sentence": [make_modu_sentence()]}]}], indent=1)
    expected = [BOOK._replace(after="  "), Word("꼭", ["꼭"], [""], after="")]
    assert parse(*content.split("\n")) == [expected]


@pytest.mark.parametrize(
    "changes",
    [{"form": "책은  꼭"}, {"form": "책을  꼭!"}, {"MP": []}, {"MP": [], "WORD": []}, {"WORD": 5}],
)
def test_a_modu_sentence_that_cannot_be_aligned_is_counted(tmp_path, changes):
    content = json.dumps({"sentence": [make_modu_sentence(**changes), make_modu_sentence()]})
    texts, reading = read(write(tmp_path / "a.json", content), format="gold")
    assert texts == ["책을  꼭"]
    assert reading.skipped == {"unaligned sentence": 1}


@pytest.mark.parametrize(
    ("lines", "is_gold"),
    [
        (["제목", KLUE_ROW, KLUE_ROW], True),  # two rows in three
        (["제목", KLUE_ROW], False),
        (["1\t책을\t사 다\tNNG+JKO"], False),  # the morphemes are of another word
        (["1\t책을 샀다\t책 을\tpositive"], False),
        (["1\t책을\t책 을\t긍정"], False),
        (["a\t책을\t책 을\tNNG+JKO"], True),
        (["책을\tBOS\t책/NNG+을/JKO"], True),
        ([SEJONG_ROW + "\t다른 글이 있다"], False),  # as gold, it would lose that text
        ([make_conllu_row(1, "책")], True),
        (["\t".join(["1"] * 10)], False),
        ([SEJONG_ROW], True),
        (["책을\t사/VV"], False),
        (["docs\tdocs/index"], False),
        (["1\tdocs\tdocs/index"], False),
        (["책+을 샀다 now"], True),  # one Korean word in two
        (["책+을 또 샀다"], False),
        (["책+을\t샀+다"], False),
        (["1+1"], False),
    ],
)
def test_which_lines_are_gold(lines, is_gold):
    assert labelled.is_labelled(lines, allow_title=True) == is_gold


def test_a_table_of_tagged_words_is_read_by_its_header(tmp_path):
    rows = f"{SEJONG_ROW}\n" * 3
    assert read(write(tmp_path / "a.txt", "text\ttags\n" + rows))[0] == ["책을"] * 3
    assert read(write(tmp_path / "a.txt", rows))[0] == ["책을 책을 책을"]


def test_the_real_gold_sets_as_a_corpus(data):
    for path, size in zip(sorted(data.glob("gold/*")), (2000, 2066), strict=True):
        texts, _ = read(path)
        assert len(texts) == size
        assert not any("\t" in text or "Lemma" in text for text in texts)
