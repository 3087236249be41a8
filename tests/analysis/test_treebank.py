"""Labelled sentences: checking their labels, and using them as an analyser."""

import unicodedata

import pytest
from support import rows_of, write

import korean_tok as kt
from korean_tok.analysis import treebank
from korean_tok.corpus.formats.labelled import Word

GOOD = Word("학교에", ["학교", "에"], ["NNG", "JKB"])
WRONG = Word("바다가", ["학교", "에"], ["NNG", "JKB"])
UNLABELLED = WRONG._replace(morphemes=[])


def test_a_row_that_holds_a_sentence_is_split_and_composed():
    surface, *forms = unicodedata.normalize("NFD", "학교에 갔다|학교|에|가|았|다").split("|")
    assert treebank.normalize_sentence(
        [Word(surface, forms, ["NNG", "JKB", "VV", "EP", "EF"])]
    ) == [
        GOOD,
        Word("갔다", ["가", "았", "다"], ["VV", "EP", "EF"], ""),
    ]


def test_other_rows_are_words_already():
    for rows in ([GOOD], [GOOD, WRONG]):
        assert treebank.normalize_sentence(rows) == rows


def test_a_row_with_no_tags_is_split_too():
    words = treebank.normalize_sentence([Word("학교에 가", ["학교", "에", "가"], [])])
    assert [word.morphemes for word in words] == [["학교", "에"], ["가"]]


def test_most_words_may_have_no_morphemes_if_the_rest_have_their_own(caplog):
    sentences = [[GOOD, UNLABELLED, UNLABELLED]]
    assert treebank.check_labels("gold", sentences) == sentences
    assert "2 of 3 Korean words" in caplog.text


def test_one_implausible_word_in_fifty_is_kept(caplog):
    sentences = [[GOOD] * 49, [WRONG]]
    assert treebank.check_labels("gold", sentences) == sentences
    assert not caplog.text


def test_more_implausible_words_lose_their_morphemes(caplog):
    english = Word("a", ["a"], ["SL"])
    sentences = treebank.check_labels("gold", [[GOOD] * 48, [WRONG, english]])
    assert sentences == [[GOOD] * 48, [UNLABELLED, english]]
    assert "gold: 1 of 49 Korean words" in caplog.text
    assert "as 바다가 has 학교 + 에. They are not scored" in caplog.text


def test_even_one_word_with_no_morphemes_is_reported(caplog):
    treebank.check_labels("gold", [[GOOD] * 99, [UNLABELLED]])
    assert "as 바다가 has none" in caplog.text


def test_a_file_with_half_its_words_implausible_is_refused():
    with pytest.raises(kt.InputError, match=r"1 of 2 Korean words.*Check its separators"):
        treebank.check_labels("gold", [[GOOD, WRONG]])


def test_labels_know_only_their_sentences():
    labels = treebank.TreebankAnalyser(
        {"학교에 했다": [GOOD, Word("했다", ["하", "았", "다"], [])]}
    )
    assert labels.analyse("학교에 했다") == "6/NNG 3/JKB \t3/X 3/X "
    assert labels.analyse_words("학교에 했다")[1] == Word(
        "했다", ("하", "았", "다"), ("X", "X", "X")
    )
    assert labels.covers(["학교에 했다"])
    assert not labels.covers(["학교에 했다", "학교에"])
    with pytest.raises(kt.InputError, match="the labels have no sentence '학교에'"):
        labels.analyse("학교에")


def test_a_sentence_labelled_twice_gets_the_labels_that_sort_first(tmp_path):
    sentences = [f"학교에\t학교/{tag} + 에/JKB\n책을\t책/NNG + 을/JKO\n" for tag in ("NNG", "NNP")]
    for ordered in (sentences, sentences[::-1]):
        gold = write(tmp_path / "gold.txt", "\n".join(ordered))
        rows = rows_of(kt.count(gold, segmenter="gold"))
        assert {row["analysis"] for row in rows} == {"6/NNG 3/JKB ", "3/NNG 3/JKO "}


def test_a_file_with_no_labels_is_no_gold(tmp_path):
    with pytest.raises(kt.InputError, match="has no morpheme labels"):
        kt.count(write(tmp_path / "plain.txt", "학교에 간다\n"), segmenter="gold")
