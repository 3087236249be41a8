import importlib.util
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, any_text

import korean_tok as kt
from korean_tok.analysis.mecab import bindings, dictionary, tagger


def tagged(text, **options):
    return [(m.text, m.tag) for m in kt.segment(text, **options) if m.tag != "SP"]


def assert_tiles(text):
    morphemes = kt.segment(text)
    assert "".join(m.text for m in morphemes) == text
    for morpheme in morphemes:
        assert morpheme.text == text[morpheme.start : morpheme.end] != ""
        assert (
            morpheme.text.isspace()
            if morpheme.tag == "SP"
            else morpheme.text.split() == [morpheme.text]
        )


@pytest.mark.parametrize(
    "text", [*AWKWARD, "반\ud800쪽", "가" + " " * 65_536 + "나"], ids=lambda t: ascii(t[:9])
)
def test_awkward_text_is_tiled_exactly(text):
    assert_tiles(text)


@given(any_text | st.text())
def test_any_text_is_tiled_exactly(text):
    assert_tiles(text)


def test_nfd_has_the_morphemes_of_nfc():
    found = tagged(unicodedata.normalize("NFD", "강물이 맑다"))
    assert [(unicodedata.normalize("NFC", text), tag) for text, tag in found] == tagged(
        "강물이 맑다"
    )


def test_a_word_after_a_space_is_not_a_particle():
    sentence = "나는 이 책과 은 반지를 샀다"
    assert {("이", "MM"), ("은", "NNG")} <= set(tagged(sentence))
    if importlib.util.find_spec("MeCab") is None:
        pytest.skip("mecab-python3 is not installed")
    assert ("은", "NNG") not in tagged(sentence, binding="mecab-python3")


@pytest.mark.parametrize("char", "ㅋa. 😀")
def test_mecab_only_ever_sees_a_bounded_window(char, monkeypatch):
    mecab, sizes = tagger._open(tagger.Mecab()), []
    parse = mecab._parse
    monkeypatch.setattr(mecab, "_parse", lambda text: sizes.append(len(text)) or parse(text))
    assert_tiles(char * 200_000)
    assert max(sizes) <= tagger.WINDOW and sum(sizes) <= 200_000


def test_the_analysis_is_python_mecab_kos(dev_lines):
    if bindings.default_binding() != "python-mecab-ko":
        pytest.skip("python-mecab-ko has no wheel for this Python")
    import mecab

    reference = mecab.MeCab()
    assert all(tagged(line) == reference.pos(line) for line in dev_lines[::5])


def test_the_binding_clash_is_explained(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setitem(sys.modules, "MeCab._MeCab", None)
    with pytest.raises(kt.InputError, match="overwrite each other"):
        bindings.native_module("mecab-python3")


def test_the_dictionary_is_read_whole():
    surfaces = dictionary.surface_costs(dictionary.locate())
    assert len(surfaces) == 774_584
    assert {s for s in surfaces if " " in s} == {
        "에듀 ",
        "콜라비 ",
        "캘리 ",
        "내셔날 ",
        "영치기 영차",
    }


def test_a_folder_that_is_no_dictionary(tmp_path):
    with pytest.raises(kt.InputError, match=r"has no sys\.dic"):
        kt.segment("가", dictionary=tmp_path)
