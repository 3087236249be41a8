"""Syllables and jamo."""

import unicodedata

from hypothesis import given
from support import any_text

from korean_tok.support import hangul


def nfd(text):
    return unicodedata.normalize("NFD", text)


def test_the_syllables_and_jamo_of_modern_korean():
    syllables = hangul.list_syllables()
    assert (syllables[0], syllables[-1]) == ("가", "힣")
    assert len(syllables) == hangul.SYLLABLE_COUNT == 19 * 21 * 28
    assert sorted(set(nfd("".join(syllables)))) == hangul.JAMO
    assert all(map(hangul.is_syllable, syllables))
    assert not any(map(hangul.is_syllable, ["\uabff", "\ud7a4", "ㄱ", "a", ""]))


def test_the_common_syllables():
    common = hangul.list_common_syllables()
    assert len(common) == 2350
    assert "똥" in common
    assert "똠" not in common


def test_first_and_final_consonants():
    assert [hangul.get_final_index(syllable) for syllable in "가각갈갛개"] == [0, 1, 8, 27, 0]
    assert [hangul.has_final(syllable) for syllable in "가각개"] == [False, True, False]
    assert hangul.get_initial_consonant("했다") == hangul.get_initial_consonant("하") == "\u1112"
    assert hangul.get_initial_consonant("abc") == "a"
    assert hangul.get_initial_consonant("") == ""


def test_syllables_and_both_kinds_of_jamo_count_as_korean():
    assert hangul.count_korean("학교 ㅋ a漢 \u1100\u1161.") == 5


def test_composing_changes_nothing_but_hangul():
    assert hangul.compose(nfd("강물") + " \uf914 e\u0301") == "강물 \uf914 e\u0301"
    assert hangul.compose("가\u11a8") == "각"


def test_offsets_lead_back_to_the_decomposed_text():
    # a is at 0, the three jamo of 강 start at 1, the two of 가 at 4, b is at 6, and the end at 7.
    assert list(hangul.map_composed_offsets("a" + nfd("강가") + "b")) == [0, 1, 4, 6, 7]
    # 각 has a final already, so the second one stays a character of its own.
    assert list(hangul.map_composed_offsets("각\u11a8")) == [0, 1, 2]


@given(any_text)
def test_each_composed_character_has_an_offset(text):
    assert len(hangul.map_composed_offsets(text)) == len(hangul.compose(text)) + 1


def test_syllables_come_apart():
    assert hangul.to_jamo("간다 é") == nfd("간다") + " é"
    assert hangul.normalize_jamo("\u11ab다") == "ㄴ다"
    assert hangul.to_compatibility_jamo("간다") == "ㄱㅏㄴㄷㅏ"
