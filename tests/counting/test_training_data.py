"""From counts to what a learner reads."""

import pytest

import korean_tok as kt
from korean_tok.corpus.counts_file import IN_CONTEXT
from korean_tok.counting import rows
from korean_tok.training import memory_limit, nfc


def test_the_commonest_words_fill_the_room_and_the_rest_are_accounted_for():
    def read_words():
        yield rows.make_table(["aaaa", "bb", "cc"], None, IN_CONTEXT, [9, 2, 1])
        yield rows.make_table(["dd", "ee", "f"], None, IN_CONTEXT, [2, 2, 5])

    # The words seen 9 and 5 times take 5 of the 9 bytes. Two of the three seen twice still fit.
    kept, dropped_bytes = memory_limit.keep_commonest(read_words, 9)
    assert kept["word"].to_pylist() == ["aaaa", "bb", "dd", "f"]
    assert dropped_bytes == 1 * len("cc") + 2 * len("ee")


def test_the_room_grows_with_the_memory():
    assert memory_limit.compute_room(400_000_000 + 56 * 1000) == 1001
    assert memory_limit.compute_room(0) == 1


def test_nfc_joins_a_mark_to_its_letter_and_keeps_the_analysis_in_step():
    table = rows.make_table([" cafe\u0301는 "], ["4/SL 2/SY 3/JX "], IN_CONTEXT, [1])
    (row,) = nfc.normalize_rows(table).to_pylist()
    assert (row["word"], row["analysis"]) == (" caf\u00e9는 ", "5/SL 3/JX ")


@pytest.mark.parametrize(("tag", "is_warned"), [("NNG", False), ("X", False), ("THING", True)])
def test_a_method_that_needs_nouns_warns_of_tags_that_it_does_not_know(caplog, tag, is_warned):
    def split(text):
        return [(word, tag) for word in text.split()]

    kt.train(texts=["학교에 간다"], method="compact", vocab_size=270, segmenter=split)
    assert ("tags in the corpus (THING) is a noun" in caplog.text) == is_warned
    assert ("None of the segmenter's tags" in caplog.text) == is_warned
