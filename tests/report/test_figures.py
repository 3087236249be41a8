"""What is shown is what was measured."""

import csv

import pytest
from support import SAMPLE

import korean_tok as kt
from korean_tok.report import comparison_tables
from korean_tok.report.comparison_plots import scatter


@pytest.fixture(scope="module")
def compared(small, counts):
    return kt.compare([small, small, kt.train(counts, "bpe", 400)], texts=SAMPLE)


def test_a_cell_has_its_value_its_half_interval_and_a_star_where_it_differs(compared):
    data = compared.to_dict()
    table = comparison_tables.main_tables(data)[0]
    cells = [row[table.header.index("OOV %")] for row in table.rows]
    last = data["systems"][2]
    value, (low, high) = last["text"]["oov_rate"], last["intervals"]["text"]["oov_rate"]
    assert cells[2] == f"{100 * value:.2f} ±{50 * (high - low):.2f}*" and "*" not in cells[1]


def test_the_csv_has_each_interval_in_order(compared):
    rows = [row for row in csv.DictReader(compared.to_csv().splitlines()) if row["figure"] == "f1"]
    assert len(rows) == 3
    assert all(float(row["low"]) < float(row["value"]) < float(row["high"]) for row in rows)


def test_more_is_higher_and_further_right(compared):
    first, _, worse = (one["points"][0] for one in scatter(compared.to_dict(), "mecab")["series"])
    assert worse.x > first.x and worse.y < first.y
