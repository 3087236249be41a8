"""A user's function as an analyser."""

import collections
import functools
import hashlib
import re
import unicodedata

import pytest
from support import rows_of

import korean_tok as kt
from korean_tok.analysis.function import FunctionAnalyser
from korean_tok.corpus.formats.labelled import Word

FORMS = [("공부", "NNG"), ("하", "XSV"), ("어", "EC"), ("오", "VX"), ("았", "EP"), ("다", "EF")]


def returning(items):
    return FunctionAnalyser(lambda text: items)


@pytest.mark.parametrize(
    ("items", "pieces", "analysis"),
    [
        (["학교", "에 ", "가"], ["학교", "에 ", "가"], "6/X 3/X \t3/X "),
        (["학교", "##에", "가"], ["학교", "에", "가"], "6/X 3/X \t3/X "),
        (["학교", "에", "▁가"], ["학교", "에", " 가"], "6/X 3/X \t3/X "),
        ([("학교", "N", 0), ("에 가", "a b")], ["학교", "에", " 가"], "6/N 3/a_b \t3/a_b "),
        ([("학교", "N"), ("에가", "J")], ["학교", "에 가"], "6/N 3/J \t3/J "),
    ],
)
def test_pieces_in_their_usual_forms(items, pieces, analysis):
    assert returning(items).split_into_pieces("학교에 가") == pieces
    assert returning(items).analyse("학교에 가") == analysis


def test_restored_forms_are_aligned_to_the_text():
    analyser = returning(FORMS)
    assert analyser.split_into_pieces(" 공부해\t왔다") == [" 공부", "해", "\t왔", "다"]
    assert analyser.analyse_words("공부해 왔다") == [
        Word("공부해", ("공부", "하", "어"), ("NNG", "XSV", "EC")),
        Word("왔다", ("오", "았", "다"), ("VX", "EP", "EF")),
    ]
    contraction = list(analyser.segment_with_parts("공부해 왔다"))[1]
    assert contraction == ("해", "XSV+EC", 2, 3)
    assert contraction.parts == (("하", "XSV"), ("어", "EC"))


def test_restored_forms_can_be_counted():
    counts = kt.count(texts=["공부해 왔다"], segmenter=lambda text: FORMS)
    assert {row["analysis"] for row in rows_of(counts)} == {"6/NNG 3/XSV+EC ", "3/VX+EP 3/EF "}


@pytest.mark.parametrize(
    "items",
    [["학교", "가"], ["바", "다", "로"], [unicodedata.normalize("NFD", "학교에"), "가"]],
    ids=["text is dropped", "other text", "NFD"],
)
def test_pieces_that_lose_text_are_compared_but_not_counted(items):
    assert returning(items).split_into_pieces("학교에 가") == items
    with pytest.raises(kt.InputError, match=f"pieces spell '{''.join(items)}' for the text"):
        returning(items).analyse("학교에 가")


def test_pieces_that_lose_text_still_go_to_their_words():
    words = returning(["학교", "가"]).analyse_words("학교에 가")
    assert [(word.surface, word.morphemes) for word in words] == [
        ("학교에", ["학교"]),
        ("가", ["가"]),
    ]


def test_decomposed_text_has_composed_forms():
    words = FunctionAnalyser(list).analyse_words(unicodedata.normalize("NFD", "강물"))
    assert [word.morphemes for word in words] == [("강", "물")]


@pytest.mark.parametrize("item", [1, (1, "N"), ("가",), {"form": "가"}])
def test_what_is_not_a_piece_is_refused(item):
    with pytest.raises(kt.InputError, match="<lambda> must return the pieces of a text"):
        returning([item]).split_into_pieces("가")


@pytest.mark.parametrize("result", ["학교 에", {"input_ids": [1]}, None])
def test_what_is_not_a_list_of_pieces_is_refused(result):
    with pytest.raises(kt.InputError, match="as a list of strings, but it returned"):
        returning(result).split_into_pieces("학교에")


def test_forms_that_say_where_they_start_go_there():
    Token = collections.namedtuple("Token", "form tag start")
    forms = [Token("나", "NP", 0), Token("이", "VCP", 2), Token("라는", "ETM", 2)]
    words = returning(forms).analyse_words("나 라는")
    assert [word.morphemes for word in words] == [("나",), ("이", "라는")]


def test_the_function_runs_once_for_a_sentence():
    calls = []

    def split(text):
        calls.append(text)
        return text.split()

    FunctionAnalyser(split).analyse_words("첫째 문장")
    kt.segment("둘째 문장", segmenter=split)
    assert calls == ["첫째 문장", "둘째 문장"]


def cut_every(step):
    return lambda text: [text[start : start + step] for start in range(0, len(text), step)]


def test_the_identity_that_counts_files_store():
    # The description of a partial is that of its function, its arguments and its keywords.
    description = "partial(method_descriptor(),tuple(),tuple(tuple('maxsplit',1)))"
    digest = hashlib.sha256(description.encode()).hexdigest()[:16]
    identity = FunctionAnalyser(functools.partial(str.split, maxsplit=1)).identity()
    assert identity == ("custom:partial", digest, "none")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda text: text.split(), lambda text: list(text)),
        (lambda text: text.split("a"), lambda text: text.split("b")),
        (lambda text: text in {"a", "b"}, lambda text: text in {"a", "c"}),
        (lambda text, most=1: most, lambda text, most=2: most),
        (lambda text, *, most=1: most, lambda text, *, most=2: most),
        (cut_every(1), cut_every(2)),
        (functools.partial(str.split, maxsplit=0), functools.partial(str.split, maxsplit=1)),
        (re.compile("a").findall, re.compile("b").findall),
    ],
)
def test_two_functions_of_one_name_have_two_identities(first, second):
    assert FunctionAnalyser(first).identity() != FunctionAnalyser(second).identity()


def test_only_counts_of_the_same_function_add_up():
    by_ones, by_ones_again, by_twos = (
        kt.count(texts=["학교에 간다"], segmenter=cut_every(step)) for step in (1, 1, 2)
    )
    assert kt.count([by_ones, by_ones_again]).texts == 2
    with pytest.raises(kt.InputError, match="two different functions"):
        kt.count([by_ones, by_twos])
