"""Cuts against gold boundaries, on gold that is small enough to score by hand."""

import pytest
from support import STORED

import korean_tok as kt
from korean_tok.evaluation.boundary_scores import BoundaryScorer
from korean_tok.evaluation.gold_files import read_gold


def cut_at_bars(*texts):
    """Return a system that cuts these texts where they have a |."""
    pieces = {text.replace("|", ""): text.split("|") for text in texts}
    return pieces.__getitem__


def test_the_main_figures_worked_by_hand(score, write_gold):
    gold = write_gold("학교+에서 공부+를 했+다\n바다+가 푸르+다.\n")
    # Of 5 boundaries, 3 are cut: 학교|에서, 했|다 and 바다|가. The one wrong cut is 학|교.
    # Cuts at a space or before the full stop are not scored. There are 10 tokens in 5 words.
    entry = score(cut_at_bars("학|교|에서| 공부를| 했|다", "바다|가| 푸르다|."), gold=gold)
    assert entry["gold"]["gold"] == pytest.approx(
        {
            "tokens_per_word": 10 / 5,
            "precision": 3 / 4,
            "recall": 3 / 5,
            "f1": 2 * 3 / (4 + 5),
            "wrong_cuts_per_100_words": 100 * 1 / 5,
            "stem_consistency": None,
            "hidden_precision": None,
            "hidden_recall": None,
            # Of 10 pieces and 10 gold morphemes, 5 match: 에서, 했, 다, 바다 and 가.
            "morpheme_f1": 2 * 5 / (10 + 10),
            "word_class_f1": None,
            "tagged_f1": None,
            "word_accuracy": None,
        }
    )
    assert entry["wrong_cuts"]["gold"] == [{"cut": "학|교에서", "count": 1}]
    assert entry["missed_cuts"]["gold"] == [
        {"cut": "공부|를", "count": 1},
        {"cut": "푸르|다", "count": 1},
    ]
    # A resample has the first sentence twice, one of each, or the second twice.
    assert entry["intervals"]["gold"]["gold"]["recall"] == [1 / 2, 2 / 3]


def test_a_cut_inside_a_syllable_is_wrong_and_the_first_space_is_no_cut(
    tiny_llama, score, write_gold
):
    # It cuts all 4 junctions, of which 2 are boundaries, and twice inside 녕. The cut between
    # the bytes of é is not scored, since that is no syllable.
    entry = score(tiny_llama, gold=write_gold("안녕+하+세요 é"))
    figures = entry["gold"]["gold"]
    assert (figures["precision"], figures["recall"]) == (2 / 6, 1)
    assert figures["wrong_cuts_per_100_words"] == 100 * 4 / 2
    wrong_cuts = [error["cut"] for error in entry["wrong_cuts"]["gold"]]
    assert wrong_cuts == ["안|녕하세요", "안녕하세|요", "안[녕]하세요"]
    assert figures["morpheme_f1"] is None and figures["hidden_recall"] is None


def test_a_tokenizer_of_jamo_can_find_a_boundary_inside_a_syllable(score, write_gold):
    # It cuts after every jamo: twice inside 간, and once each inside 다, 나 and 도.
    # One of those five is the boundary in 간 = 가 + ㄴ.
    gold = write_gold("나도\t나/NP+도/JX\n간다\t가/VV+ㄴ다/EF\n")
    figures = score(STORED / "1/jamo", gold=gold)["gold"]["gold"]
    assert (figures["hidden_precision"], figures["hidden_recall"]) == (1 / 5, 1)
    # 간 starts at byte 7, and two of its jamo come before the boundary.
    (positions,) = BoundaryScorer(read_gold(str(gold)))._is_jamo_boundary.nonzero()
    assert positions.tolist() == [7 + 2]


def test_recall_by_kind(score, write_gold):
    rows = [
        "학교에\t학교/NNG+에/JKB",
        "책을\t책/NNG+을/JKO",
        "물이\t물/NNG+이/JKS",
        "읽고\t읽/VV+고/EC",
    ]
    entry = score(cut_at_bars("학교|에| 책을| 물이| 읽|고"), gold=write_gold("\n".join(rows)))
    recalls = entry["recall_by_kind"]["gold"]
    applicable = {kind: recall for kind, recall in recalls.items() if recall is not None}
    assert applicable == {"noun + particle": 1 / 3, "stem + ending": 1}


@pytest.mark.parametrize(
    ("cuts", "consistency"),
    [
        ("학교는| 학교|에| 학교|를| 학교|가| 학교에", 1),
        ("학교는| 학교|에| 학교|를| 학교가| 학교에", 1 / 2),
        ("학교는| 학교|에| 학|교|를| 학교가| 학교에", 0),
        ("학교는 |학교|에| 학교|를| 학교|가| 학교에", 1 / 2),
    ],
)
def test_stem_consistency(score, write_gold, cuts, consistency):
    # The stem has three forms. The first word has no space before it, and the last is a repeat.
    gold = write_gold("학교+는 학교+에 학교+를 학교+가 학교+에\n")
    entry = score(cut_at_bars(cuts), gold=gold)
    assert entry["gold"]["gold"]["stem_consistency"] == consistency


def test_errors_are_listed_by_count_with_a_bounded_context(score, write_gold):
    entry = score(str.split, gold=write_gold(f"{'가' * 30}+{'나' * 30} 책+을 책+을"))
    assert entry["missed_cuts"]["gold"] == [
        {"cut": "책|을", "count": 2},
        {"cut": f"{'가' * 20}|{'나' * 20}", "count": 1},
    ]


def test_two_references_put_the_scores_in_scale(write_gold):
    data = kt.compare([str.split], gold=write_gold("학교+에서\n바다+가\n")).to_dict()
    references = data["gold_sets"]["gold"]["references"]
    assert references["MeCab itself"]["f1"] == 1
    assert references["MeCab itself"]["morpheme_f1"] is None
    # There are 3 + 2 junctions, and none between the two sentences.
    assert references["every syllable"]["precision"] == 2 / 5
