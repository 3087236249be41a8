"""Aligning restored forms to a text that they need not spell."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from korean_tok.analysis import alignment
from korean_tok.corpus.formats.labelled import Word


def word(surface, morphemes):
    return Word(surface, morphemes.split(), ())


def test_boundaries_are_matched_from_both_ends():
    # From the left, 공부 matches and 하 does not. From the right, 다 matches and 았 does not.
    assert alignment.find_visible_boundaries(word("공부했다", "공부 하 았 다")) == [(0, 2), (2, 3)]
    assert alignment.find_visible_boundaries(word("학교에", "학교 에")) == [
        (0, 2),
        (1, 3),
        (0, 2),
        (-1, 0),
    ]
    assert alignment.find_visible_boundaries(Word("학교", ["", "학교", ""], ())) == []


def test_a_contraction_stays_in_one_slice():
    assert alignment.slice_word(word("공부했다", "공부 하 았 다")) == [
        ("공부", range(0, 1)),
        ("했", range(1, 3)),
        ("다", range(3, 4)),
    ]


@pytest.mark.parametrize(
    ("surface", "morphemes", "expected"),
    [
        ("간다", "가 ㄴ다", [(0, 2)]),
        ("(나간다", "( 나가 ㄴ다", [(2, 2)]),
        ("갔다", "가 았 다", [(0, 2)]),
        ("했다", "하 였 다", []),
        ("학교에", "학교 에", []),
        ("간", "가", []),  # the last morpheme's end is no boundary
    ],
)
def test_boundaries_inside_a_syllable(surface, morphemes, expected):
    assert alignment.find_jamo_boundaries(word(surface, morphemes)) == expected


@pytest.mark.parametrize(
    ("surface", "morphemes", "expected"),
    [
        ("학교에.", "학교 에", True),
        ("2024", "년", True),  # it has no syllable to compare
        ("했다", "하 았 다", True),
        ("했다", "하다", False),  # one morpheme is no contraction
        ("했다", "가 았 다", False),  # another first consonant
        ("가나", "거 너", True),  # 2 of its 4 jamo are shared
        ("가나", "거 더", False),  # only 1 is
        ("가", "가 나 다 라", True),  # 2 * 1 + 2 syllables at most
        ("가", "가 나 다 라 마", False),
    ],
)
def test_which_labels_are_plausible(surface, morphemes, expected):
    assert alignment.is_plausible(word(surface, morphemes)) is expected


@pytest.mark.parametrize(
    ("text", "forms", "expected"),
    [
        ("학교에 갔다", "학교 에 가 았 다", ["학교 에", "가 았 다"]),
        ("학교에 갔다", "학교 에 ㄱ 았 다", ["학교 에", "ㄱ 았 다"]),  # the first word is used up
        ("공부해 왔다", "공부 하 어 오 았 다", ["공부 하 어", "오 았 다"]),  # 어 is an ending
        ("와 왔다", "오 아 오 았 다", ["오 아", "오 았 다"]),  # the first word needs a form
        ("해 봤다", "하 여 보 았 다", ["하 여", "보 았 다"]),  # 여 cannot open 봤다
        ("나 너", "나 이 너", ["나 이", "너"]),  # the next word is matched from its start
        ("나 너", "나 너 이", ["나", "너 이"]),
        (" ", "가", []),
        ("이쁜 집입니다", "이쁘 ㄴ 집 이 ㅂ니다", ["이쁘 ㄴ", "집 이 ㅂ니다"]),
        ("일이 이뤄질", "일 이 이루 어 지 ㄹ", ["일 이", "이루 어 지 ㄹ"]),
        ("해야 했다", "하 여야 하 였 다", ["하 여야", "하 였 다"]),
        ("들어 올려", "들 어 올리 어", ["들 어", "올리 어"]),
        ("코를 가져간", "코 를 가지 어 가 ㄴ", ["코 를", "가지 어 가 ㄴ"]),
        ("나는 아주 빨리 갔다", "나 는 가 았 다", ["나 는", "", "", "가 았 다"]),  # two are dropped
        ("수 밖에 없다", "수밖에 없 다", ["수", "밖에", "없 다"]),  # a form runs over a space
    ],
)
def test_forms_go_to_their_words(text, forms, expected):
    words = alignment.align_to_words(text, [(form, "X") for form in forms.split()])
    assert [" ".join(word.morphemes) for word in words] == expected


def test_positions_decide_where_the_letters_cannot():
    # The copula 이 shows in neither word, so the letters alone give it to the first.
    forms = [("나", "NP", 0), ("이", "VCP", 2), ("라는", "ETM", 2), ("뉴 욕", "NNP", 5)]
    words = alignment.place_in_words("나 라는 뉴 욕", forms)
    assert [word.morphemes for word in words] == [["나"], ["이", "라는"], ["뉴"], ["욕"]]


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("뉴욕타임스", [["뉴욕타임스"]]),
        ("뉴욕 타임스", [["뉴욕"], ["타임스"]]),
        ("뉴  욕타임스", [["뉴"], ["욕타임스"]]),
    ],
)
def test_a_name_has_only_the_spaces_that_the_text_has(name, forms):
    placed = [("뉴 욕 타임스", "NNP", 0), ("정말", "MAG", len(name) + 1)]
    words = alignment.place_in_words(f"{name} 정말", placed)
    assert [word.morphemes for word in words] == [*forms, ["정말"]]


def test_words_keep_their_tags_and_the_whitespace_after_them():
    assert alignment.align_to_words(
        "뉴 욕에\t가", [("뉴 욕", "NNP"), ("에", "JKB"), ("가", "VV")]
    ) == [
        Word("뉴", ["뉴"], ["NNP"], " "),
        Word("욕에", ["욕", "에"], ["NNP", "JKB"], "\t"),
        Word("가", ["가"], ["VV"], ""),
    ]


@given(
    text=st.text("가갔다어 .", max_size=90),
    forms=st.lists(st.text("가았다어ㄴ. ", max_size=3), max_size=70),
)
def test_any_forms_align_to_any_text(text, forms):
    words = alignment.align_to_words(text, [(form, "X") for form in forms])
    pieces = [piece for word in words for piece, _ in alignment.slice_word(word)]
    assert "".join(pieces) == "".join(text.split())
