"""Rows of text, and the ways to cut them."""

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import korean_tok as kt
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.marking import CONTRACTION, MODIFIER, NOUN, OTHER, PROPER_NOUN, Marking
from korean_tok.training.text_rows import TextRows, round_to_grid

short_texts = st.text("가나힣\ud7b0\uabffa'st1.! \n\té😀ㅋ", min_size=1, max_size=12)


def to_rows(*texts):
    return TextRows.from_texts(texts, [1] * len(texts))


def list_rows(rows):
    return list(zip(rows.texts(), rows.counts.tolist(), strict=True))


def find_marks(rows):
    return {int(at): int(rows.marks[at]) for at in np.flatnonzero(rows.marks)}


def test_a_mark_has_its_morphemes_class_and_is_on_the_space_before_it(make_rows):
    row = (" 새 집\t철수했 ", "3/MM 3/NNG 6/NNP 3/XSV+EP ", 1)
    expected = {0: MODIFIER, 4: NOUN, 8: PROPER_NOUN, 15: OTHER, 18: OTHER}
    assert find_marks(make_rows(row)) == expected
    assert find_marks(make_rows(row, marking=Marking(contractions=True)))[15] == CONTRACTION
    # With no boundaries kept, only the mark inside the word goes.
    assert list(find_marks(make_rows(row, marking=Marking([])))) == [0, 4, 8, 18]


@pytest.mark.parametrize("analysis", ["6/NNG 3/JX ", "2/NNG 4/NNG ", "0/NNG 6/NNG ", "x/NNG "])
def test_an_analysis_must_fit_its_word(make_rows, analysis):
    with pytest.raises(kt.InputError, match="does not fit its word"):
        make_rows(("학교", analysis, 1))


def test_rows_add_up_only_if_text_and_marks_agree(make_rows):
    rows = make_rows(
        ("길이", "6/NNG ", 1),
        ("길이", "3/NNG 3/JKS ", 2),
        ("길이", "6/NNG ", 4),
        ("집", "3/NNG ", 0),
        scale=0.5,
    )
    assert list_rows(rows.sum_duplicates()) == [("길이", 2.5), ("길이", 1)]
    assert list_rows(rows.drop_marks().sum_duplicates()) == [("길이", 3.5)]
    assert list_rows(rows.count_morphemes()) == [("길이", 2.5), ("길", 1), ("이", 1)]
    assert rows.count_characters()[ord("길")] == 3.5


def test_rounding_never_loses_a_row():
    rounded = round_to_grid(np.array([0.35, -0.35, 1e-9, 0]))  # 0.35 is 22.4 / 64
    assert (rounded * 64).tolist() == [22, -22, 1, 0]


@pytest.mark.extra  # tokenizers 1.x cannot run a pre-tokenizer alone
@pytest.mark.parametrize("name", ["gpt2", "llama3", "qwen2", r"[가나]+|\d", r"[가-힣]+|(.)\1"])
@given(st.lists(short_texts, min_size=1, max_size=4))
def test_chunks_are_those_of_the_stock_pre_tokenizer(name, texts):
    pattern = splitting.resolve_pattern(name, None)
    stock = tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")
    expected = [chunk for text in texts for chunk, _ in stock.pre_tokenize_str(text)]
    assert splitting.pre_tokenize(to_rows(*texts), pattern).texts() == expected


def test_gaps_and_named_tokens_can_be_left_out():
    rows = TextRows.from_texts(["가<끝>나", "다<끈>"], [2, 3])
    words = splitting.pre_tokenize(rows, r"\p{L}", drop_gaps=True)
    assert list_rows(words) == [("가", 2), ("끝", 2), ("나", 2), ("다", 3), ("끈", 3)]
    assert list_rows(splitting.cut_out(rows, ["<끝>"])) == [("가", 2), ("나", 2), ("다<끈>", 3)]


@pytest.mark.parametrize(
    ("name", "digits", "after_letters", "expected"),
    [
        ("gpt2", None, "", "2020|년| 했다|."),
        ("gpt2", 3, "", "202|0|년| 했다|."),
        ("gpt2", None, splitting.CLOSING_MARKS, "2020년| 했다."),
        ("gpt2", 2, splitting.CLOSING_MARKS, "20|20|년| 했다."),
        ("llama3", None, splitting.MORE_WORDS, "202|0|년 했다."),
    ],
)
def test_a_preset_can_be_adjusted(name, digits, after_letters, expected):
    pattern = splitting.resolve_pattern(name, digits, after_letters)
    assert splitting.pre_tokenize(to_rows("2020년 했다."), pattern).texts() == expected.split("|")


def test_presets_keep_the_exact_text_that_runtimes_know():
    assert splitting.resolve_pattern("gpt2", None) == GPT2
    assert splitting.resolve_pattern("llama3", 1) == splitting.resolve_pattern("qwen2", None)


def test_bad_patterns_are_refused():
    with pytest.raises(kt.InputError, match="gpt2, llama3, qwen2"):
        splitting.resolve_pattern("gpt-4", None)
    with pytest.raises(kt.InputError, match="its own rule for --digits"):
        splitting.resolve_pattern(r"\w+", 2)
    with pytest.raises(kt.InputError, match="not a regular expression"):
        splitting.pre_tokenize(to_rows("가"), "(")
