"""What every analyser shares: its interface, its notation, and how one is chosen and reopened."""

import pytest
from support import AWKWARD, SAMPLE, write

import korean_tok as kt
from korean_tok.analysis import notation
from korean_tok.analysis.analysers import (
    ANALYSERS,
    AnalyserOptions,
    choose_analyser,
    find_tag_map,
    reopen_analyser,
)
from korean_tok.analysis.function import FunctionAnalyser
from korean_tok.analysis.kiwi import Kiwi
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.analysis.tags import ANY_SET, SEJONG

# MeCab is the only named analyser that a plain install has.
OPTIONAL = [pytest.param(name, marks=pytest.mark.extra) for name in ANALYSERS if name != "mecab"]


@pytest.mark.parametrize("choice", ["mecab", str.split, *OPTIONAL])
def test_every_analyser_both_counts_and_compares(choice):
    analyser = AnalyserOptions().build_analyser(choice)
    for text in [*SAMPLE[:5], *AWKWARD]:
        assert "".join(morpheme.text for morpheme in analyser.segment(text)) == text

    trained = kt.train(texts=SAMPLE, method="aligned", vocab_size=500, segmenter=choice, workers=1)
    assert trained.record["corpus"]["analyser"] == analyser.identity().analyser

    (system,) = kt.compare([choice], texts=SAMPLE).to_dict()["systems"]
    failed_lines = 1 if choice in ("komoran", "kkma") else 0  # they crash on the sample's emoji
    assert system["text"]["lossy_lines"] == system["text"]["failed_lines"] == failed_lines


@pytest.mark.extra
def test_kiwi_restores_forms_and_marks_guessed_words():
    morphemes = kt.segment("쀍꿻쒧 qzx 갔다", segmenter="kiwi")
    assert [morpheme.text for morpheme in morphemes if morpheme.guessed] == ["쀍꿻쒧"]
    assert morphemes[-2].parts == (("가", "VV"), ("었", "EP"))


def test_words_are_cut_only_before_a_lone_space():
    assert notation.split_words(" 가 나  다\t라 마 ") == [" 가", " 나  다\t라", " 마 "]


def test_plain_text_has_only_lone_spaces():
    assert notation.has_plain_spacing("가 나")
    assert not any(map(notation.has_plain_spacing, [" 가", "가 ", "가  나", "가\t나"]))


@pytest.mark.parametrize("times", [1, 2000])
def test_an_analysis_of_any_length_is_parsed(times):
    morphemes = list(notation.parse_analysis("6/NNG \t3/VV+EP " * times))
    assert morphemes == [(6, "NNG"), (3, "VV+EP")] * times


def test_choosing_an_analyser():
    options = AnalyserOptions()
    assert choose_analyser(options, None) == Mecab()
    assert choose_analyser(options, "kiwi") == Kiwi()
    assert choose_analyser(options, "gold").identity().analyser == "gold"
    with pytest.raises(kt.InputError, match="gold analyses no new text"):
        kt.segment("가", segmenter="gold")


def test_mecabs_options_are_refused_beside_another_analyser(tmp_path):
    with pytest.raises(kt.InputError, match="for MeCab, not for --segmenter kiwi"):
        kt.segment("가", segmenter="kiwi", user_dict=write(tmp_path / "words", "갓생"))


def test_counts_are_read_with_their_analysers_tags():
    assert find_tag_map("mecab-ko") is find_tag_map("kiwi") is SEJONG
    assert find_tag_map("gold") is find_tag_map("custom:split") is ANY_SET


@pytest.mark.parametrize(
    "mecab", [Mecab(), Mecab("mecab-python3", user_words=("갓생,,,0,NNG,*,T,갓생,*,*,*,*",))]
)
def test_mecab_is_reopened_from_its_record(mecab):
    assert reopen_analyser(mecab.to_record(), "mine") == mecab


def test_user_words_and_the_family_of_bindings_are_part_of_the_identity():
    assert Mecab().identity() == Mecab("mecab-ko").identity()
    assert Mecab().identity() == ("mecab-ko", "358df4570a72da7c", "none")
    assert Mecab("mecab-python3").identity().analyser == "mecab"
    # The SHA-256 of "abc" starts so.
    assert Mecab(user_words=("abc",)).identity().user_words == "ba7816bf8f01cfea"


def test_the_record_of_another_analyser_is_refused():
    function = FunctionAnalyser(str.split)
    assert function.reopen(function.to_record(), "mine") is function
    with pytest.raises(kt.InputError, match="mine was made with another analyser, mecab-ko"):
        function.reopen(Mecab().to_record(), "mine")
    with pytest.raises(kt.InputError, match="mine was not analysed by MeCab"):
        Mecab().reopen(function.to_record(), "mine")
