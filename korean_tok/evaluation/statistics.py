"""Bootstrap intervals and paired tests, for figures that are functions of summed counts."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
RESAMPLES = 1000
LEVEL = 0.95
_SEED = 0
_AT_ONCE = 100
_GROUPS = 10_000


class Estimate(NamedTuple):
    """A figure, and its value in each resample. NaN means that it does not apply."""

    value: float
    resampled: Array

    def interval(self) -> list[float] | None:
        finite = self.resampled[np.isfinite(self.resampled)]
        if not np.isfinite(self.value) or not len(finite):
            return None
        return [float(edge) for edge in np.quantile(finite, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])]

    def p_value(self, other: "Estimate") -> float | None:
        """Two-sided, from the same resamples: how often chance alone gives so large a gap."""
        gaps = self.resampled - other.resampled
        gaps, gap = gaps[np.isfinite(gaps)], self.value - other.value
        if not np.isfinite(gap) or len(gaps) < 2:
            return None
        return float((1 + (np.abs(gaps - gaps.mean()) >= abs(gap)).sum()) / (1 + len(gaps)))

    def recentred(self) -> "Estimate":
        """For a figure that resampling biases, as repeated lines bias the count of tokens used."""
        return Estimate(self.value, self.resampled - self.resampled.mean() + self.value)


NOT_APPLICABLE = Estimate(np.nan, np.full(RESAMPLES, np.nan))


@functools.lru_cache(maxsize=16)
def _draws(units: int) -> list[Array]:
    """How often each unit is drawn. It depends only on their number, which pairs the systems."""
    generator, rows = np.random.default_rng(_SEED), units * np.arange(_AT_ONCE)[:, None]
    drawn = (
        generator.integers(units, size=(_AT_ONCE, units)) + rows
        for _ in range(RESAMPLES // _AT_ONCE)
    )
    return [
        np.bincount(d.ravel(), minlength=d.size).reshape(d.shape).astype(np.uint8) for d in drawn
    ]


def dealt(groups: Array, seen: int, rows: Array) -> Array:
    """Add the rows of the lines from number `seen` on. Lines share a bounded number of units."""
    missing = min(_GROUPS, seen + len(rows)) - len(groups)
    groups = np.concatenate([groups, np.zeros((missing, rows.shape[1]))])
    np.add.at(groups, (seen + np.arange(len(rows))) % _GROUPS, rows)
    return groups


def estimate(counts: Array, figures: Callable[[Array], Mapping[str, Array]]) -> dict[str, Estimate]:
    """`counts` has a row for each unit. `figures` takes column sums, one set of them a row."""
    counts = np.ascontiguousarray(counts, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = figures(counts.sum(axis=0, keepdims=True))
        if len(counts) < 2:  # one unit says nothing about variation
            return {name: NOT_APPLICABLE._replace(value=float(whole[name][0])) for name in whole}
        parts = [figures(draws.astype(float) @ counts) for draws in _draws(len(counts))]
    return {
        name: Estimate(float(value[0]), np.concatenate([part[name] for part in parts]))
        for name, value in whole.items()
    }
