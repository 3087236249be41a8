"""Bootstrap intervals and paired tests."""

import math

import numpy as np
import pytest

from korean_tok.evaluation import statistics
from korean_tok.evaluation.statistics import NOT_APPLICABLE, Estimate, add_to_groups, estimate


def estimate_mean(values):
    counts = np.stack([values, np.ones(len(values))], axis=1)
    return estimate(counts, lambda sums: {"mean": sums[:, 0] / sums[:, 1]})["mean"]


def test_intervals_have_the_textbook_width():
    values = np.random.default_rng(1).normal(size=2000)
    low, high = estimate_mean(values).compute_interval()
    assert high - low == pytest.approx(2 * 1.96 / math.sqrt(2000), rel=0.1)


def test_an_interval_is_the_middle_95_percent_of_the_finite_resamples():
    resamples = np.append(np.arange(1001.0), [np.nan, np.inf])
    assert Estimate(500, resamples).compute_interval() == pytest.approx([25, 975])
    assert Estimate(np.nan, resamples).compute_interval() is None


def test_each_resample_draws_as_many_rows_as_there_are():
    total = estimate(np.ones((7, 1)), lambda sums: {"rows": sums[:, 0]})["rows"]
    assert total.value == 7
    assert total.resampled.tolist() == [7] * 1000


def test_one_row_has_a_value_but_no_interval():
    one_row = estimate_mean([3])
    assert (one_row.value, one_row.compute_interval()) == (3, None)
    assert estimate_mean([3, 5]).compute_interval() == [3, 5]


def test_a_p_value_worked_by_hand():
    # The gaps 0, 2, 3, 7 centre to -3, -1, 0, 4. Two are as large as the observed gap of 3.
    # The observed gap counts too, so p = (1 + 2) / (1 + 4).
    baseline = Estimate(1, np.ones(4))
    assert Estimate(4, np.array([1, 3, 4, 8])).compute_p_value(baseline) == 3 / 5
    assert NOT_APPLICABLE.compute_p_value(NOT_APPLICABLE) is None


def test_the_p_value_is_two_sided():
    gaps = np.random.default_rng(0).normal(size=200_000)
    zero = Estimate(0, np.zeros(len(gaps)))
    for gap in (1.96, -1.96):
        assert Estimate(gap, gaps + gap).compute_p_value(zero) == pytest.approx(0.05, abs=0.003)


def test_recentring_moves_the_resamples_to_the_value():
    assert Estimate(10, np.array([1, 2, 6])).recentre().resampled.tolist() == [8, 9, 13]


def test_lines_are_dealt_into_a_bounded_number_of_groups(monkeypatch):
    monkeypatch.setattr(statistics, "_MAX_GROUPS", 3)
    groups = add_to_groups(np.zeros((0, 1)), 0, np.array([[1], [2]]))
    assert groups.tolist() == [[1], [2]]
    groups = add_to_groups(groups, 2, np.array([[4], [8], [16]]))
    assert groups.tolist() == [[1 + 8], [2 + 16], [4]]
