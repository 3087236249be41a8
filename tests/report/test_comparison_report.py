"""What a comparison shows is what was measured."""

import csv
import json
import re

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation.comparison import FIGURES
from korean_tok.report.breakdown_tables import build_breakdown_tables
from korean_tok.report.comparison_columns import Measurement, format_measurement
from korean_tok.report.comparison_plots import build_plots, plot_trade_off
from korean_tok.report.comparison_tables import build_example_tables, build_main_tables


@pytest.fixture(scope="module")
def tiny_bpe(counts):
    return kt.train(counts, "bpe", 400)


@pytest.fixture(scope="module")
def without_gold(small, tiny_bpe):
    return kt.compare({"a": small, "b": small, "c": tiny_bpe}, texts=SAMPLE)


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    """Two systems on one sentence, which is too little for intervals.

    `words` makes no cut. `tagger` cuts 학교|에 rightly but with a wrong tag, and cuts 간|다, where
    the gold's boundary is hidden inside 간.
    """
    folder = tmp_path_factory.mktemp("by-hand")
    gold = write(folder / "g.txt", "학교에\t학교/NNG+에/JKB\n간다\t가/VV+ㄴ다/EF\n")
    tagger = write(folder / "t.txt", "학교에 간다\t학교/NNP 에/JKB 간/VV 다/EF\n")
    return kt.compare({"words": str.split, "tagger": tagger}, gold=gold)


def list_cells(tables):
    return {table.title: [table.header, *table.rows] for table in tables if table.rows}


@pytest.mark.parametrize(
    ("key", "measurement", "cell"),
    [
        ("f1", Measurement(0.8641, [0.86, 0.868], 0.049), "0.864 ±.004"),
        ("f1", Measurement(1, [1, 1], 0.05), "1.000"),
        ("oov_rate", Measurement(0.3076, [0.29, 0.32]), "30.76 ±1.50"),
        ("tokens", Measurement(748003, [7e5, 8e5]), "748,003"),
        ("f1_fall", Measurement(-0.0001), "0.000"),
        ("f1", Measurement(None), "–"),
    ],
)
def test_the_form_of_a_cell(key, measurement, cell):
    assert format_measurement(FIGURES[key], measurement) == cell


def test_a_cell_has_its_value_its_half_interval_and_a_star_where_it_differs(without_gold):
    data = without_gold.to_dict()
    table = build_main_tables(data)[0]
    column = table.header.index("broken syllables %")
    _, same, different = (row[column] for row in table.rows)
    value = data["systems"][2]["text"]["broken_syllable_rate"]
    low, high = data["systems"][2]["intervals"]["text"]["broken_syllable_rate"]
    assert different == f"{100 * value:.2f} ±{50 * (high - low):.2f}*"
    assert "*" not in same
    assert [row[1] for row in table.rows] == ["900", "900", "400"]


def test_analysers_lead_with_accuracy_and_what_does_not_apply_is_left_out(by_hand):
    data = by_hand.to_dict()
    words, tagger = (system["speed"] for system in data["systems"])
    assert words["kb_per_second"] > 0 and tagger["kb_per_second"] is None  # it is a file
    words["kb_per_second"] = 1200
    tables = build_main_tables(data)
    assert list(list_cells(tables).items()) == [
        (
            "Morphemes against g: 1 gold sentences",
            [
                [
                    "system",
                    "boundary F1",
                    "morpheme F1",
                    "tagged F1",
                    "word accuracy",
                    "KB per second",
                ],
                ["words", "0.000", "0.000", "–", "–", "1,200"],
                ["tagger", "0.667", "0.500", "0.250", "0.000", "–"],
            ],
        ),
        (
            "Boundaries against g: 1 gold sentences",
            [
                ["system", "tokens per word", "precision", "recall", "wrong cuts per 100 words"],
                ["words", "1.000", "–", "0.000", "0.0"],
                ["tagger", "2.000", "0.500", "1.000", "50.0"],
                ["(MeCab itself)", "1.500", "1.000", "1.000", "0.0"],
                ["(every syllable)", "2.500", "0.333", "1.000", "100.0"],
            ],
        ),
        (
            "Text: 1 line, 16 bytes",
            [
                ["system", "tokens", "bytes per token", "tokens per word"],
                ["words", "2", "8.000", "1.000"],
                ["tagger", "4", "4.000", "2.000"],
            ],
        ),
    ]
    assert tables[0].note.startswith(
        "Tags are missing, from the gold or from the analysis, for words. Tags are compared as they"
        " are for"
    )
    assert tables[1].note.startswith("50.0% of the gold boundaries are hidden")


def test_oov_is_shown_only_where_it_is_more_than_broken_syllables(without_gold, small, counts):
    assert without_gold.to_dict()["systems"][2]["text"]["oov_rate"] > 0
    assert "OOV" not in without_gold.to_markdown()
    result = kt.compare([small, kt.train(counts, "mecab-vocab", 900)], texts=SAMPLE)
    assert "OOV %" in result.to_text()
    assert "MeCab is needed to encode with: mecab-vocab." in result.to_text()


def test_the_breakdown_and_the_examples(by_hand):
    data = by_hand.to_dict()
    errors_header = ["system", "| marks the place, [ ] a syllable cut into bytes"]
    assert list_cells(build_breakdown_tables(data)) == {
        "Recall by kind of boundary: g": [
            ["kind", "words", "tagger"],
            ["noun + particle", "0.000", "1.000"],
        ],
        "Most frequent wrong cuts: g": [errors_header, ["words", ""], ["tagger", "간|다 1"]],
        "Most frequent missed cuts: g": [errors_header, ["words", "학교|에 1"], ["tagger", ""]],
        "Tags that tagger confuses: g": [["gold tag", "mistaken", "for"], ["NNG", "1", "NNP 1"]],
    }
    (example,) = build_example_tables(data)
    assert example.rows == [["words", "2", "학교에 간다"], ["tagger", "4", "학교 에 ␣간 다"]]
    assert "Most frequent" not in by_hand.to_text()
    assert "Most frequent" in by_hand.to_text(breakdown=True)
    assert "Most frequent" in by_hand.to_markdown()
    assert by_hand.to_text().splitlines()[-1] == f"Signature: {data['signature']}"


def test_the_tables_with_no_gold_and_several_files(tmp_path):
    write(tmp_path / "a.txt", "학교에")
    write(tmp_path / "b.txt", "책")
    data = kt.compare({"words": str.split, "mecab": "mecab"}, tmp_path).to_dict()
    main_tables = build_main_tables(data)
    assert main_tables[0].header[:2] == ["system", "KB per second"]
    tables = list_cells([*main_tables, *build_breakdown_tables(data)])
    assert tables["Agreement with each other"][1:] == [
        ["words", "1.000", "0.000"],
        ["mecab", "0.000", "1.000"],
    ]
    assert tables["Where they most often disagree"][1:] == [["학교에", "1", "학교에", "학교|에"]]
    assert tables["By file: bytes per token"][1:] == [
        ["a.txt", "9.000", "4.500"],
        ["b.txt", "3.000", "3.000"],
    ]
    assert list(tables)[-1] == "The share of MeCab's cuts made, by kind"


def test_renyi_efficiency_is_shown_only_at_one_size(without_gold):
    data = without_gold.to_dict()
    assert build_breakdown_tables(data)[0].header[1:] == ["vocabulary used %"]
    del data["systems"][2]
    assert build_breakdown_tables(data)[0].header[1:] == ["vocabulary used %", "Rényi efficiency"]
    assert "stem consistency" not in without_gold.to_markdown()


def test_the_csv_has_every_figure_unrounded(without_gold):
    data = without_gold.to_dict()
    rows = list(csv.DictReader(without_gold.to_csv().removeprefix("\ufeff").splitlines()))
    assert {(row["section"], row["set"]) for row in rows} == {
        ("text", ""),
        ("gold", "mecab"),
        ("recall_by_kind", "mecab"),
        ("by_file", "texts"),
    }
    first, _, last = (row for row in rows if row["figure"] == "f1")
    entry = data["systems"][2]
    low, high = entry["intervals"]["gold"]["mecab"]["f1"]
    assert low < entry["gold"]["mecab"]["f1"] < high
    assert first["p_value"] == ""
    assert last == {
        "system": "c",
        "section": "gold",
        "set": "mecab",
        "figure": "f1",
        "value": str(entry["gold"]["mecab"]["f1"]),
        "low": str(low),
        "high": str(high),
        "p_value": str(entry["p_values"]["gold"]["mecab"]["f1"]),
        "signature": data["signature"],
        "method": "bpe",
        "size": "400",
        "label": "c",
    }


def test_the_details_of_a_word(by_hand):
    _, word = by_hand.details()
    assert word == {
        "format": 1,
        "gold": "g",
        "sentence": 1,
        "start": 4,
        "word": "간다",
        "morphemes": ["가", "ㄴ다"],
        "tags": ["VV", "EF"],
        "gold_cuts": [],
        "systems": [
            {
                "name": "words",
                "cuts": [],
                "broken": [],
                "tokens": ["간다"],
                "morphemes": ["간다"],
                "tags": ["X"],
            },
            {
                "name": "tagger",
                "cuts": [1],
                "broken": [],
                "tokens": ["␣간", "다"],
                "morphemes": ["간", "다"],
                "tags": ["VV", "EF"],
            },
        ],
    }


def test_the_details_of_a_tokenizer_in_a_later_sentence(tiny_bpe, tmp_path):
    gold = write(tmp_path / "g.txt", "학교+에\n쀍+이")
    _, word = kt.compare([tiny_bpe], gold=gold).details()
    (system,) = word["systems"]
    assert (word["sentence"], word["gold_cuts"]) == (2, [1])
    assert system["tokens"] == tiny_bpe.tokenize("쀍이").tokens
    assert (system["broken"], system["morphemes"]) == ([0], None)


def test_the_page_holds_every_sentence_for_its_script(by_hand):
    script_data = re.search(r'type="application/json">(.*?)</script>', by_hand.to_html())[1]
    sentence = {
        "set": "g",
        "number": 1,
        "text": "학교에 간다",
        "absent": [False, False],
        "gold": [2],
        "cuts": [[], [2, 5]],
        "broken": [[], []],
    }
    expected = {"systems": ["words", "tagger"], "sentences": [sentence], "scored": True}
    assert json.loads(script_data) == expected


def test_changing_the_dictionary_does_not_change_the_comparison(by_hand):
    by_hand.to_dict()["systems"].clear()
    assert by_hand.to_dict()["systems"]


def test_the_trade_off_has_each_systems_figures(without_gold):
    data = without_gold.to_dict()
    name, (point,) = plot_trade_off(data, "mecab").series[2]
    figures = data["systems"][2]["gold"]["mecab"]
    assert (name, *point[:2]) == (
        "c",
        figures["tokens_per_word"],
        figures["wrong_cuts_per_100_words"],
    )


def test_of_the_references_only_mecab_is_plotted(by_hand):
    (plot,) = build_plots(by_hand.to_dict())
    assert plot.title == "Tokens against wrong cuts: g"
    assert [name for name, _ in plot.series] == ["words", "tagger", "MeCab itself"]


def test_a_series_is_plotted_by_size_for_each_figure_that_varies(without_gold):
    data = without_gold.to_dict()
    for system in data["systems"][1:]:
        system["series"] = "runs/a"
    plots = {plot.title: plot for plot in build_plots(data)}
    assert [title for title in plots if title.endswith(": mecab")] == [
        "Tokens per word by size: mecab",
        "Agreement (F1) by size: mecab",
        "Other cuts per 100 words by size: mecab",
    ]
    assert {"Tokens by size", "Rényi efficiency by size"}.isdisjoint(plots)
    ((name, points),) = plots["Broken syllables % by size"].series
    percent = 100 * data["systems"][2]["text"]["broken_syllable_rate"]
    assert (name, points[1].x, points[1].y) == ("a", 400, percent)
    low, high = points[1].y_interval
    assert low < percent < high
