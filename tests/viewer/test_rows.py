"""What `/api/tokenize` says of a text."""

import pytest
import tokenizers
from hypothesis import given
from support import AWKWARD, SAMPLE, any_text
from viewing import ABEO, JIGA, check_against_tokenize, tokenize

import korean_tok as kt
from korean_tok.support import hangul


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_text_has_the_tokens_of_tokenize(url, toy, small, text):
    check_against_tokenize(url, [toy, small], text)


@given(any_text)
def test_any_text_has_the_tokens_of_tokenize(url, toy, small, text):
    check_against_tokenize(url, [toy, small], text)


def test_a_cut_inside_a_morpheme_and_a_broken_syllable(url):
    answer = tokenize(url, "아버지가 똠")
    row = answer["systems"][0]
    assert [(found["text"], found["start"], found["end"]) for found in answer["morphemes"]] == [
        ("아버지", 0, 9),
        ("가", 9, 12),
        ("똠", 13, 16),
    ]
    assert (row["name"], row["ids"][:2]) == ("toy", [ABEO, JIGA])
    assert row["kinds"] == ["text", "text", "text", "byte", "byte", "byte"]
    assert (row["cuts_inside_morphemes"], row["broken_characters"]) == ([6], [[13, 16]])


def test_a_cut_inside_a_number_or_an_english_word_is_not_marked(url):
    row = tokenize(url, "2026 token")["systems"][0]
    assert (len(row["tokens"]), row["cuts_inside_morphemes"], row["broken_characters"]) == (
        10,
        [],
        [],
    )


def test_the_marks_are_the_wrong_cuts_that_compare_counts(url, small):
    marked = 0
    for text in SAMPLE:
        answer = tokenize(url, text)
        row = answer["systems"][1]
        marked += len(row["cuts_inside_morphemes"])
        syllables = {c["start"] for c in answer["characters"] if hangul.is_syllable(c["text"])}
        for start, end in row["broken_characters"]:
            if start in syllables:
                marked += sum(start < cut < end for _, cut in row["byte_offsets"])

    (system,) = kt.compare(small, texts=SAMPLE).to_dict()["systems"]
    word_count = len(" ".join(SAMPLE).split())
    per_100_words = system["gold"]["mecab"]["wrong_cuts_per_100_words"]
    assert marked == round(per_100_words * word_count / 100) > 100


def test_a_syllable_of_separate_jamo_is_one_character(url):
    answer = tokenize(url, hangul.decompose("한글"))
    assert answer["characters"] == [
        {"text": "한", "start": 0, "end": 9},
        {"text": "글", "start": 9, "end": 18},
    ]
    assert answer["systems"][0]["broken_characters"] == [[0, 9], [9, 18]]


def test_a_contraction_has_its_restored_forms(url):
    contraction = tokenize(url, "학교에 갔다")["morphemes"][2]
    assert (contraction["text"], contraction["tag"]) == ("갔", "VV+EP")
    assert contraction["parts"] == [
        {"form": "가", "tag": "VV", "word_class": "predicate"},
        {"form": "았", "tag": "EP", "word_class": "ending"},
    ]


def test_an_analyser_has_pieces_and_no_ids(url):
    row = tokenize(url, "바다에 간다")["systems"][2]
    assert (row["tokens"], row["ids"]) == (["바다에", "간다"], None)
    assert row["offsets"] == [[0, 3], [4, 6]]


def test_text_that_a_tokenizer_loses_is_counted(serve, counts):
    viewer = serve(kt.train(counts, "wordpiece", 800))
    (row,) = tokenize(viewer.url, "똠 ☃☃☃")["systems"]
    assert (row["kinds"][-1], row["lost_characters"]) == ("unknown", 3)


def test_user_words_change_the_reference(serve, toy, tmp_path):
    (tmp_path / "words.txt").write_text("지가바다\n", "utf-8")
    viewer = serve(toy, user_dict=tmp_path / "words.txt")
    assert [found["text"] for found in tokenize(viewer.url, "지가바다")["morphemes"]] == [
        "지가바다"
    ]


def test_a_token_is_drawn_over_its_text_though_some_is_dropped(serve):
    model = tokenizers.models.BPE({"가": 0, "나": 1, "다": 2, "가나": 3}, [("가", "나")])
    (row,) = tokenize(serve(tokenizers.Tokenizer(model)).url, "가똠똠나다")["systems"]
    assert (row["tokens"], row["byte_offsets"]) == (["가나", "다"], [[0, 12], [12, 15]])
    assert row["lost_characters"] == 2


def test_a_piece_that_a_function_changes_is_shown_each_time(serve):
    viewer = serve(lambda text: text.replace("went", "go").split())
    for _ in range(50):
        assert tokenize(viewer.url, "went " * 9)["systems"][0]["tokens"] == ["go"] * 9


def test_an_analysers_piece_does_not_hold_the_line_break_before_it(serve):
    (row,) = tokenize(serve("mecab").url, "바다\n학교")["systems"]
    assert (row["tokens"], row["offsets"]) == (["바다", "학교"], [[0, 2], [3, 5]])
