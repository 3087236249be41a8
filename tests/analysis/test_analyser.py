"""MeCab as an analyser: it loses no text, and gives restored forms."""

import importlib.util
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, SAMPLE, any_text

import korean_tok as kt
from korean_tok.analysis import conllu
from korean_tok.analysis.mecab import bindings, tagger
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.corpus.formats.labelled import Word


def tag_text(text, **options):
    morphemes = kt.segment(text, **options)
    return [(morpheme.text, morpheme.tag) for morpheme in morphemes if morpheme.tag != "SP"]


def assert_nothing_is_lost(text):
    morphemes = kt.segment(text)
    assert "".join(morpheme.text for morpheme in morphemes) == text
    for morpheme in morphemes:
        assert morpheme.text == text[morpheme.start : morpheme.end] != ""
        if morpheme.tag == "SP":
            assert morpheme.text.isspace()
        else:
            assert morpheme.text.split() == [morpheme.text]


@pytest.mark.parametrize(
    "text",
    [*AWKWARD, "반\ud800쪽", "가Ð나\x7f", "가" + " " * 65_536 + "나"],
    ids=lambda text: ascii(text[:9]),
)
def test_awkward_text_is_tiled_exactly(text):
    assert_nothing_is_lost(text)


@given(any_text | st.text())
def test_any_text_is_tiled_exactly(text):
    assert_nothing_is_lost(text)


def test_an_analysis_has_lengths_in_bytes_and_a_tab_between_words():
    assert Mecab().analyse("학교에서 책을") == "6/NNG 6/JKB \t3/NNG 3/JKO "
    assert Mecab().analyse("학교에서\n책을") == "6/NNG 6/JKB 3/NNG 3/JKO "


def test_words_are_analysed_alone_whatever_their_length():
    long_word = "a" * (tagger.WINDOW + 1)
    analyses = Mecab().analyse_alone(["학교에서", long_word, "책을"])
    assert analyses == ["6/NNG 6/JKB ", Mecab().analyse(long_word), "3/NNG 3/JKO "]


def test_pieces_carry_the_whitespace_before_them():
    assert Mecab().split_into_pieces(" 학교에서\t책을 ") == (" 학교", "에서", "\t책", "을", " ")
    assert Mecab().split_into_pieces(" 학교에서" * 300) == (" 학교", "에서") * 300


def test_nfd_has_the_morphemes_of_nfc():
    morphemes = kt.segment(unicodedata.normalize("NFD", "강물이 맑다"))
    for decomposed, composed in zip(morphemes, kt.segment("강물이 맑다"), strict=True):
        assert unicodedata.normalize("NFC", decomposed.text) == composed.text
        assert (decomposed.tag, decomposed.parts) == (composed.tag, composed.parts)


def test_a_contraction_has_parts_and_a_compound_stays_whole():
    assert Mecab().analyse_words("고등학교에  갔다") == [
        Word("고등학교에", ("고등학교", "에"), ("NNG", "JKB")),
        Word("갔다", ("가", "았", "다"), ("VV", "EP", "EC")),
    ]


def test_only_an_unknown_korean_word_is_guessed():
    morphemes = kt.segment("나는 쀍꿻쒧 qzx 3791 먹었다")
    assert [morpheme.text for morpheme in morphemes if morpheme.guessed] == ["쀍꿻쒧"]


def test_tags_keep_only_their_parts():
    morphemes = kt.segment("학교에 갔다", tags="nn, VV")
    assert [morpheme.parts for morpheme in morphemes] == [(("학교", "NNG"),), (("가", "VV"),)]
    for tags in ("Noun", "NN,"):
        with pytest.raises(kt.InputError, match="--tags cannot hold"):
            kt.segment("가", tags=tags)


def test_conllu_has_a_row_for_each_word():
    assert list(conllu.format_sentence(7, kt.segment("학교에\t쀍꿻쒧"))) == [
        "# sent_id = 7",
        "# text = 학교에 쀍꿻쒧",
        "1\t학교에\t학교+에\t_\tNNG+JKB\t_\t_\t_\t_\t_",
        "2\t쀍꿻쒧\t쀍꿻쒧\t_\tUNKNOWN\t_\t_\t_\t_\tGuessed=Yes",
        "",
    ]
    assert list(conllu.format_sentence(1, kt.segment(" "))) == []
    assert "\x1b" not in "".join(conllu.format_sentence(1, kt.segment("가\x1b")))


def test_a_word_after_a_space_is_not_a_particle():
    assert {("이", "MM"), ("은", "NNG")} <= set(tag_text("나는 이 책과 은 반지를 샀다"))


def test_stock_mecab_takes_a_word_after_a_space_for_a_particle():
    if importlib.util.find_spec("MeCab") is None:
        pytest.skip("mecab-python3 is not installed")
    assert ("은", "NNG") not in tag_text("나는 이 책과 은 반지를 샀다", binding="mecab-python3")


@pytest.mark.parametrize("char", "ㅋa. 😀")
def test_mecab_only_ever_sees_a_bounded_window(char, monkeypatch):
    mecab = tagger._load_tagger(Mecab())
    parse = mecab._parse
    sizes = []

    def measure_and_parse(text):
        sizes.append(len(text))
        return parse(text)

    monkeypatch.setattr(mecab, "_parse", measure_and_parse)
    text = char * (3 * tagger.WINDOW + 1)
    assert_nothing_is_lost(text)
    assert max(sizes) <= tagger.WINDOW
    assert sum(sizes) <= len(text)


@pytest.mark.parametrize(
    ("text", "windows"),
    [
        ("abcd.\te\tfgh", ["abcd.", "\te\tfgh"]),  # after a sentence, though a word ends later
        ("a.\tbcd\tefgh", ["a.\tbcd", "\tefgh"]),  # but not one in the window's first half
        ("ab\tcd\nefghi", ["ab\tcd", "\nefghi"]),
        ("\tabcdefgh", ["\tabcdefg", "h"]),
        ("abcd\tefg", ["abcd\tefg"]),
    ],
)
def test_where_a_window_ends(text, windows, monkeypatch):
    monkeypatch.setattr(tagger, "WINDOW", 8)
    assert list(tagger._split_into_windows(text)) == windows


def assert_matches_python_mecab_ko(lines):
    if bindings.find_default_binding() != "python-mecab-ko":
        pytest.skip("python-mecab-ko has no wheel for this Python")
    import mecab

    reference = mecab.MeCab()
    for line in lines:
        assert tag_text(line) == reference.pos(line)


def test_the_analysis_is_python_mecab_kos():
    assert_matches_python_mecab_ko(SAMPLE)


def test_the_analysis_of_real_text_is_python_mecab_kos(dev_lines):
    assert_matches_python_mecab_ko(dev_lines[::5])


@pytest.mark.parametrize(
    ("platform", "advice"),
    [("darwin", "overwrite each other"), ("linux", "Run: pip install mecab-python3")],
)
def test_a_missing_binding_is_explained(platform, advice, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setitem(sys.modules, "MeCab._MeCab", None)
    with pytest.raises(kt.InputError, match=advice):
        bindings.import_native_module("mecab-python3")
