"""The tables of `explain`."""

from korean_tok.report.explanation_tables import build_explanation_tables


def make_merge_steps(algorithm, scores):
    pairs = [
        {"pair": ["a", str(index)], "count": 2, "counts": [2, 4], "score": score}
        for index, score in enumerate(scores)
    ]
    step = {"pairs": pairs, "token": "a0", "vocabulary": ["a", "0", "a0"], "words": {"a0": ["a0"]}}
    words = {"a0": ["a", "0"], "a": ["a"]}
    return {"algorithm": algorithm, "alphabet": ["a", "0"], "words": words, "steps": [step]}


def test_a_step_of_wordpiece_shows_how_its_score_comes_about():
    before, step, after = build_explanation_tables(
        make_merge_steps("wordpiece", ["1/4", "1/4", "1/8"])
    )
    assert before.title.endswith("the highest count(ab) / (count(a) × count(b)).")
    assert before.rows == [["vocabulary", "a 0"], ["words", "a·0  a"]]
    assert step.title == (
        "Step 1: merge (a, 0) at 1/4, into a0 (tied with (a, 1); the lowest ids win)"
    )
    assert (step.rows[0], step.note) == (["(a, 0)", "2", "2 × 4", "1/4", "0.2500"], "")
    assert len(step.header) == 5
    assert after.rows == [["vocabulary", "a 0 a0"], ["words", "a0"]]


def test_a_step_of_bpe_shows_only_some_of_many_pairs_and_ties():
    _, step, _ = build_explanation_tables(make_merge_steps("bpe", ["2"] * 14))
    assert step.title.endswith("(a, 5), (a, 6), …; the lowest ids win)")
    assert (step.header, step.rows[-1]) == (["pair", "count"], ["(a, 11)", "2"])
    assert step.note == "and 2 more pairs"


def test_unigram_shows_each_substring_and_each_split():
    data = {
        "algorithm": "unigram",
        "substrings": {"a": 1, "b": 1, "ab": 998},
        "total": 1000,
        "loss": 1.5,
        "loss_rise": {"ab": 0.0},
        "word": "ab",
        "splits": [
            {"pieces": ["a", "b"], "probability": 1e-6},
            {"pieces": ["ab"], "probability": 0.998},
        ],
    }
    substrings, splits = build_explanation_tables(data)
    assert substrings.title == "3 substrings, whose counts add to 1000"
    assert substrings.rows[1:] == [
        ["b", "1", "0.001000", "kept"],
        ["ab", "998", "0.998000", "0.00"],
    ]
    assert splits.rows == [
        ["a·b", "1/1000 × 1/1000", "1.00e-06", ""],
        ["ab", "998/1000", "0.998000", "best"],
    ]
