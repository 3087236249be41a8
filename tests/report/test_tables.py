"""One table, in each format."""

import pytest

from korean_tok.report.tables import (
    BestCell,
    Table,
    format_csv,
    format_markdown,
    format_text,
    format_tsv_line,
    make_paragraph,
)

TABLE = Table("Title", ["system", "F1 %"], [["a_b", "0.5 ±.1*"], ["한글", "–"]], "A <note>.")


def test_text_aligns_figures_to_the_right_and_counts_hangul_as_wide():
    words = Table("", ["", ""], [["a", "long"], ["b", "x"]], numeric=False)
    assert format_text(
        [TABLE, words, make_paragraph("one two three four five")], 20
    ).splitlines() == [
        "Title",
        "system      F1 %",
        "────────────────",
        "a_b     0.5 ±.1*",
        "한글           –",
        "A <note>.",
        "",
        "a  long",
        "b  x",
        "",
        "one two three four",
        "five",
    ]


def test_a_table_that_is_too_wide_goes_on_in_a_second_block():
    table = Table("", ["n", "a", "b", "c"], [["name", "1111", "2222", "3333"]])

    def print_rows(width):
        return [line for line in format_text([table], width).splitlines() if "name" in line]

    assert print_rows(22) == ["name  1111  2222  3333"]
    assert print_rows(21) == print_rows(16) == ["name  1111  2222", "name  3333"]
    assert print_rows(15) == ["name  1111", "name  2222", "name  3333"]
    assert format_text([table], 15).count("\n\n") == 2


@pytest.mark.parametrize("width", [40, 60, 80, 200])
def test_a_narrow_terminal_folds_no_name_or_figure(width):
    name = "mecab+polyglot"
    cells = [f"{number}23,456 ±7,890*" for number in range(7)]
    header = ["system"] + ["bytes per token"] * 7
    signature = "text:" + "0" * 90
    table = Table("", header, [[name, *cells]], f"Signature: {signature}")
    *lines, last_line = format_text([table], width).splitlines()
    for cell in cells:
        assert any(name in line and cell in line for line in lines)
    assert max(map(len, lines)) <= width
    assert signature in last_line


def test_markdown():
    assert format_markdown([TABLE, make_paragraph("a|b & c")]).split("\n") == [
        "### Title",
        "",
        "| system | F1 % |",
        "| --- | ---: |",
        r"| a\_b | 0.5 ±.1\* |",
        "| 한글 | – |",
        "",
        "A &lt;note&gt;.",
        "",
        r"a\|b &amp; c",
        "",
    ]


def test_markdown_has_the_best_value_in_bold():
    table = Table("", ["system", "F1"], [["a", BestCell("0.5 ±.1*")]])
    assert r"| a | **0.5** ±.1\* |" in format_markdown([table])


def test_a_spreadsheet_runs_no_cell_as_a_formula():
    assert format_csv([["=1", " +a", "a=b", -1, None]]) == "\ufeff'=1,' +a,a=b,-1,\n"
    assert format_tsv_line(["＝1", "a\tb"]) == "'＝1\ta\\tb\n"
