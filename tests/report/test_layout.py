"""Stars, bold, the order of rows, the choice of columns, and saving from Python."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation.figures import HIGHER, LOWER
from korean_tok.evaluation.statistics import find_significance_limit
from korean_tok.report.columns import Column, build_table
from korean_tok.report.comparison_tables import build_main_tables
from korean_tok.report.tables import BestCell

RECORDS = [{"text": text, "label": len(text) % 2} for text in SAMPLE]


@pytest.fixture(scope="module")
def result(small, counts, tmp_path_factory):
    gold = write(tmp_path_factory.mktemp("gold") / "g.txt", "학교+에 간다\n아버지+가 방+에\n")
    systems = {"tiny": kt.train(counts, "bpe", 400), "mecab": "mecab", "small": small}
    return kt.compare(systems, gold=gold, texts=SAMPLE)


def list_rows(markdown):
    rows = [line.strip("| ").split(" | ") for line in markdown.splitlines() if line[:2] == "| "]
    return [row for row in rows if row[0] != "---"]


def make_column(values, better=HIGHER, **more):
    return Column("f", "F", values, [f"{value:.1f}" for value in values], better, **more)


def list_bold(column):
    table = build_table("", list("abc"), [column])
    return [row[0] for row in table.rows if isinstance(row[1], BestCell)]


def test_the_best_value_as_shown_is_bold():
    assert list_bold(make_column([1, 3, 2])) == ["b"]
    assert list_bold(make_column([1, 3, 2], LOWER)) == ["a"]
    assert list_bold(make_column([1, 3.01, 3.02])) == ["b", "c"]
    assert list_bold(make_column([1, 3, 2], unranked=[1])) == ["c"]
    assert list_bold(make_column([2, 2, 2])) == []


@pytest.mark.parametrize(
    ("p_values", "limit"),
    [
        ([0.04], 0.04),
        ([0.03, 0.6], 0),  # it would have to be under 0.05 / 2
        ([0.001, 0.016, 0.03, 0.6], 0.016),
        ([0.001] * 80 + [0.5], 0.001),
        ([], 0),
    ],
)
def test_hochbergs_procedure_worked_by_hand(p_values, limit):
    assert find_significance_limit(p_values) == limit


def test_a_star_allows_for_every_test_in_its_table():
    marginal = make_column([1, 2], p_values=[None, 0.03])
    assert build_table("", "ab", [marginal]).rows[1] == ["b", "2.0*"]
    table = build_table("", "ab", [marginal, make_column([1, 2], p_values=[None, 0.6])])
    assert table.rows[1] == ["b", "2.0", "2.0"]
    assert table.marks == "* differs from a (p < 0.05, corrected for 2 tests)."


def test_a_total_has_no_star_and_an_analyser_is_not_the_best_by_its_tokens(result):
    data = result.to_dict()
    table = build_main_tables(data)[0]
    tokens = [row[table.header.index("tokens")] for row in table.rows]
    assert data["systems"][2]["p_values"]["text"]["tokens"] < 0.01
    assert not any(cell.endswith("*") for cell in tokens)
    assert [isinstance(cell, BestCell) for cell in tokens] == [False, False, True]


def test_a_table_says_so_if_it_has_too_many_tests_for_any_star():
    columns = [make_column([1, 2], p_values=[None, p]) for p in [1 / 1001] + [0.5] * 50]
    assert "too many tests" in build_table("", "ab", columns).marks
    assert "too many tests" not in build_table("", "ab", columns[:-1]).marks


def test_a_tokenizer_that_loses_text_is_never_bold(small, tmp_path):
    systems = {"w/ UNK": write(tmp_path / "vocab.txt", "[UNK]\n가"), "small": small}
    result = kt.compare(systems, texts=SAMPLE, parallel_records=[(SAMPLE[0], "some English")])
    rows = [row for row in list_rows(result.to_markdown()) if row[0] == "w/ UNK"]
    assert len(rows) > 2 and "**" not in str(rows)
    assert list_rows(result.arrange(sort="lossy_lines").to_markdown())[1][0] == "small"


def test_chosen_columns_and_sorted_rows(result):
    arranged = result.arrange(sort="g.wrong_cuts_per_100_words", columns="f1, renyi_efficiency")
    header, *rows = list_rows(arranged.to_markdown())[:4]
    assert header == ["system", "F1 (g)", "Rényi efficiency"]
    assert [row[0] for row in rows] == ["mecab", "small", "tiny"]
    assert "differs from tiny" in arranged.to_text()
    assert arranged.to_latex().count(r"\label") == 1
    assert list_rows(arranged.arrange(sort="f1").to_markdown())[0] == header
    assert arranged.to_dict() == result.to_dict()
    assert list_rows(result.to_markdown())[1][0] == "tiny"


def test_a_chosen_table_says_what_it_rests_on_and_what_it_lacks(result, small, caplog):
    text = result.arrange(columns="tokens_per_word,hidden_recall").to_text()
    assert "60 lines, 4,947 bytes; g: 2 gold sentences" in text
    assert "since the figure flatters it: mecab in tokens per word." in " ".join(text.split())
    assert "hidden_recall applies to none" in caplog.text
    assert "model-written sample" in kt.compare(small, columns="tokens").to_latex()
    assert "\ng: 2 gold sentences\n" in result.arrange(columns="f1").to_text()
    assert "\nThe vocabularies\n" in result.arrange(columns="vocab_size").to_text()


def test_a_chosen_table_keeps_the_caveats_of_its_figures(result):
    latex = " ".join(result.arrange(columns="tagged_f1,kb_per_second").to_latex().split())
    assert "Tags are missing" in latex and "It varies from run to run." in latex
    assert "Tags are" not in result.arrange(columns="f1").to_latex()


def test_references_stay_below_the_sorted_rows(result):
    names = [row[0] for row in list_rows(result.arrange(sort="bytes_per_token").to_markdown())]
    assert names[5:9] == ["mecab", "small", "tiny", "(every syllable)"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sort F1", "Did you mean f1?"),
        ("--columns hangul_tokens", "no such figure"),
        ("--columns kaist.f1", "no such figure"),
    ],
)
def test_a_wrong_figure_is_refused_before_any_system_is_loaded(flags, message, cli):
    assert message in cli("compare", "no-such-tokenizer", *flags.split(), status=2).err
    assert "no such figure" in cli("probe", "no-such-tokenizer", *flags.split(), status=2).err


def test_a_probe_is_sorted_too(small):
    options = {"task": "classify", "records": RECORDS, "sort": "terms", "columns": ["terms"]}
    header, *rows = list_rows(kt.probe([small, "a/b=mecab"], **options).to_markdown())
    terms = [int(row[1].replace(",", "")) for row in rows]
    assert header == ["system", "distinct terms"] and terms == sorted(terms, reverse=True)
    assert "a/b" in [row[0] for row in rows]


@pytest.mark.parametrize("form", ["dict", "text", "markdown", "latex", "csv", "html", "pdf"])
def test_each_form_is_saved_over_its_own_kind_only(form, result, tmp_path):
    probe = kt.probe([str.split], task="classify", records=RECORDS)
    for each in (result, probe) if form != "pdf" else (result,):
        method = getattr(each, f"to_{form}")
        path = write(tmp_path / "out", "my notes")
        with pytest.raises(kt.InputError, match="would be overwritten"):
            method(path)
        assert path.read_text() == "my notes"
        method(path, overwrite=True)
        content = method(str(path))
        saved = path.read_bytes()
        assert content == {"dict": json.loads, "pdf": bytes}.get(form, bytes.decode)(saved)


def test_plots_are_not_saved_under_another_formats_name(cli):
    assert "End it in .pdf" in cli("compare", "mecab", "--pdf", "a.png", status=2).err


@pytest.mark.extra
def test_to_pandas(result, small):
    import pandas as pd

    with pytest.raises(kt.InputError, match="Give one of its columns"):
        kt.compare(small, texts=pd.DataFrame(RECORDS))
    frame = result.to_pandas()
    _, _, entry = result.to_dict()["systems"]
    assert list(frame.index) == ["tiny", "mecab", "small"]
    assert frame.loc["small", "g.f1"] == entry["gold"]["g"]["f1"]
    assert frame["oov_rate"].dtype == float and "g.hidden_recall" not in frame
    arranged = result.arrange(sort="bytes_per_token", columns="tokens").to_pandas()
    assert list(arranged) == ["tokens"] and arranged["tokens"].is_monotonic_increasing
    rows = result.to_pandas(long=True).query("system == 'small' and figure == 'bytes_per_token'")
    assert rows.iloc[0]["low"] == entry["intervals"]["text"]["bytes_per_token"][0]

    probe = kt.probe({"a": small}, task="classify", records=pd.DataFrame(RECORDS))
    assert probe.to_pandas().loc["a", "accuracy"] == probe.to_dict()["systems"][0]["accuracy"]
