"""The sentences that open a report."""

import pytest

from korean_tok.report.findings import summarise
from korean_tok.report.main_job import answer_main_question, list_findings

REAL_GOLD = {"g": {"by_mecab": False}}


def make_system(
    name, tokens, *, oov=0, lossy=0, lost=(0, 0), vocab_size=100, f1=0.5, wrong=1, tagged=None
):
    text = {
        "tokens": tokens,
        "bytes_per_token": 4500 / tokens,
        "oov_rate": oov,
        "broken_syllable_rate": oov / 2,
        "lossy_lines": lossy,
    }
    gold = {"g": {"f1": f1, "wrong_cuts_per_100_words": wrong, "tagged_f1": tagged}}
    system = {"name": name, "label": name, "vocab_size": vocab_size, "text": text, "gold": gold}
    return system | {"is_recorded": False, "lost_share": {"text": lost[0], "gold": {"g": lost[1]}}}


def test_each_finding_of_reproduce_has_its_own_systems_figures():
    systems = [
        make_system("polyglot", 1000, oov=0.01, f1=0.8),
        make_system("mecab+polyglot", 1050, oov=0.02, f1=0.9),
        make_system("mecab-vocab", 1200, oov=0.2, f1=0.7),
        make_system("koalpaca", 3000, oov=0.6, f1=0.3),
        make_system("polyglot-ko", 900, oov=0.04, f1=0.85),
    ]
    first, vocab, llama, released, _ = list_findings({"systems": systems, "gold_sets": REAL_GOLD})
    assert "4.50 bytes" in first and "against g is 0.800" in first
    assert "F1 0.900, with 5.0% more" in first
    assert "20.0% more" in vocab and "20.0% of the characters" in vocab and "against 1.0%" in vocab
    assert "3.0 times as many" in llama and "breaks 30.0%" in llama
    assert "10.0% fewer" in released and "F1 0.850" in released

    first, _, _ = list_findings(
        {"systems": systems[:3], "gold_sets": {"mecab": {"by_mecab": True}}}
    )
    assert "against MeCab's own cuts is undefined" in first


@pytest.mark.parametrize(
    ("tokens", "oov", "verdict"),
    [
        (1200, 0.2, "? On this text, as the pre-tokenizer."),
        (900, 0.01, "? On this text, as the vocabulary."),
        (900, 0.2, "neither wins"),
        (1200, 0.01, "neither wins"),
        (1000, 0.05, "neither wins"),
    ],
)
def test_the_answer_of_reproduce_follows_the_figures(tokens, oov, verdict):
    systems = [make_system("polyglot", 1000, oov=0.05), make_system("mecab-vocab", tokens, oov=oov)]
    assert verdict in answer_main_question({"systems": systems})


def test_a_summary_names_the_best_and_the_worst():
    systems = [
        make_system("a", 1500, f1=0.9, wrong=20, tagged=0.7),
        make_system("b", 1000, f1=0.6, wrong=5, lossy=2),
        make_system("analyser", 500, f1=0.8, wrong=30, tagged=0.8, vocab_size=None),
    ]
    assert summarise({"systems": systems, "gold_sets": REAL_GOLD}) == [
        "b needs the fewest tokens, at 4.50 bytes a token. a needs the most: 50.0% more.",
        "Some lines do not come back whole from b.",
        "On g, b makes the fewest wrong cuts, 5.0 per 100 words, and analyser the most, 30.0. "
        "The best boundary F1 is 0.900, by a.",
        "On g, tagged F1 is 0.800 for analyser at best, and 0.700 for a at worst.",
        "These figures describe how text is cut. They do not measure a model's quality.",
    ]


def test_a_system_is_not_ranked_where_it_loses_text():
    systems = [
        make_system("a", 1500, f1=0.5, wrong=20),
        make_system("b", 1000, f1=0.6, wrong=10, lost=(0.001, 0.3)),
        make_system("c", 500, f1=0.9, wrong=5, lost=(0.002, 0.002)),
    ]
    assert summarise({"systems": systems, "gold_sets": REAL_GOLD})[:-1] == [
        "b needs the fewest tokens, at 4.50 bytes a token. a needs the most: 50.0% more.",
        "c loses 0.2% of the text's characters, which it drops or encodes as unknown. That "
        "flatters its figures, so it is not ranked.",
        "On g, a makes 20.0 wrong cuts per 100 words, and its boundary F1 is 0.500.",
        "b loses 30.0% of g, so it is not ranked there.",
    ]


def test_a_tie_in_wrong_cuts_gives_the_best_f1_with_its_own_system():
    systems = [make_system("a", 1500, f1=0.9), make_system("b", 1000, f1=0.1)]
    sentence = "On g, a makes 1.0 wrong cuts per 100 words, and its boundary F1 is 0.900."
    assert sentence in summarise({"systems": systems, "gold_sets": REAL_GOLD})


def test_a_summary_of_one_system():
    systems = [make_system("a", 1500, tagged=0.7)]
    assert summarise({"systems": systems, "gold_sets": REAL_GOLD})[:-1] == [
        "A token of a holds 3.00 bytes of this text.",
        "On g, a makes 1.0 wrong cuts per 100 words, and its boundary F1 is 0.500.",
        "On g, tagged F1 is 0.700 for a.",
    ]


def test_analysers_lead_with_accuracy_and_speed():
    systems = [
        make_system("a", 1500, tagged=0.7, vocab_size=None) | {"speed": {"kb_per_second": 1200}},
        make_system("b", 1000, tagged=0.8, vocab_size=None) | {"speed": {"kb_per_second": 6}},
    ]
    assert summarise({"systems": systems, "gold_sets": REAL_GOLD})[:-1] == [
        "On g, tagged F1 is 0.800 for b at best, and 0.700 for a at worst.",
        "a is the fastest analyser here, at 1,200 KB a second, and b the slowest, at 6.",
    ]


def test_a_summary_with_no_gold_names_the_pair_that_agrees_least():
    systems = [make_system("a", 1000), make_system("b", 2000), make_system("c", 1500)]
    agreement = [[1, 0.8, 0.6], [0.8, 1, 0.4], [0.6, 0.4, 1]]
    gold_sets = {"mecab": {"by_mecab": True, "agreement": agreement}}
    length, least, _ = summarise({"systems": systems, "gold_sets": gold_sets})
    assert length.endswith("b needs the most: 2.0 times as many.")
    assert least == "With no gold, no cut is wrong. b and c agree least: on 40% of their cuts."


def test_stored_findings_replace_the_summary():
    assert summarise({"findings": ["From reproduce."]}) == ["From reproduce."]
