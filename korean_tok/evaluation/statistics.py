"""Bootstrap intervals and paired tests, for figures that are formulas of summed counts.

The counts have one row for each sentence (or line, or stem). A resample draws as many rows again,
with replacement, and works the figure out from their sums. How far the figure moves between
resamples shows how far it would move on another sample of the same kind of text.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from korean_tok.support.arrays import ByteArray, FloatArray

CountArray = NDArray[Any]  # of counts: integers for one sentence, and floats once they are summed
RESAMPLES = 1000
CONFIDENCE_LEVEL = 0.95
SIGNIFICANCE_LEVEL = 0.05  # a gap with a lower p-value is taken to be real
SMALLEST_P_VALUE = 1 / (1 + RESAMPLES)
_SEED = 0
_RESAMPLES_AT_ONCE = 100  # bounds the memory that resampling takes
_MAX_GROUPS = 10_000  # rows to resample, however many lines there are


class Estimate(NamedTuple):
    """A figure, and its value in each resample. NaN means that it does not apply."""

    value: float
    resampled: FloatArray

    def compute_interval(self) -> list[float] | None:
        """Return the `[low, high]` that holds the middle 95% of the resamples, if there are any."""
        finite = self.resampled[np.isfinite(self.resampled)]
        if not np.isfinite(self.value) or len(finite) == 0:
            return None
        low, high = np.quantile(finite, [(1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2])
        return [float(low), float(high)]

    def compute_p_value(self, other: "Estimate") -> float | None:
        """Return how often chance alone gives so large a gap between the two, in either direction.

        The test is paired: both estimates must come from the same sentences, so that resample i
        drew the same ones for each. The result is None if either figure does not apply.
        """
        observed_gap = self.value - other.value
        gaps = self.resampled - other.resampled
        gaps = gaps[np.isfinite(gaps)]
        if not np.isfinite(observed_gap) or len(gaps) < 2:
            return None
        # Centred on zero, these are the gaps that we would see if the two did not differ.
        chance_gaps = gaps - gaps.mean()
        as_large = (np.abs(chance_gaps) >= abs(observed_gap)).sum()
        # The observed gap counts as one more resample, so a p-value is never zero.
        return float((1 + as_large) / (1 + len(gaps)))

    def recentre(self) -> "Estimate":
        """Return the estimate with its resamples shifted, so that their mean is its value.

        This is for a figure that resampling biases. A resample repeats some lines and lacks
        others, for example, so it uses fewer distinct tokens than the text does.
        """
        return Estimate(self.value, self.resampled - self.resampled.mean() + self.value)


NOT_APPLICABLE = Estimate(np.nan, np.full(RESAMPLES, np.nan))


def find_leaders(
    estimates: Sequence[Estimate], *, lower_is_better: bool = False, margin: float = 0
) -> list[int]:
    """Return the index of the best estimate, and then of each that cannot be told from it.

    An estimate is told from the best if the paired test sees their gap, and that is over `margin`.
    """
    applicable = [index for index, estimate in enumerate(estimates) if np.isfinite(estimate.value)]
    ranked = sorted(applicable, key=lambda i: estimates[i].value, reverse=not lower_is_better)
    best = estimates[ranked[0]]
    leaders = []
    for index in ranked:
        p_value = estimates[index].compute_p_value(best)
        is_by_chance = p_value is None or p_value >= SIGNIFICANCE_LEVEL
        if is_by_chance or abs(estimates[index].value - best.value) <= margin:
            leaders.append(index)
    return leaders


def find_significance_limit(p_values: Sequence[float]) -> float:
    """Return the highest of these p-values that is significant among so many tests, or else 0.

    This is Hochberg's step-up procedure, which bounds the chance of even one false finding. The
    highest p-value is held to the usual level, the second to half of it, the third to a third, and
    so on. The first that passes takes all the lower ones with it.

    No p-value is below `SMALLEST_P_VALUE`, so nothing can pass once fifty tests have failed. Holm's
    procedure would let nothing pass among any fifty-one tests, however large their gaps.
    """
    for rank, p_value in enumerate(sorted(p_values, reverse=True), 1):
        if p_value < SIGNIFICANCE_LEVEL / rank:
            return p_value
    return 0


def judge_significance(p_values: Sequence[float | None]) -> list[bool]:
    """Return whether each test is significant, allowing for the others. None is no test."""
    limit = find_significance_limit([p_value for p_value in p_values if p_value is not None])
    return [p_value is not None and p_value <= limit for p_value in p_values]


@functools.lru_cache(maxsize=16)
def _draw_resamples(row_count: int) -> list[ByteArray]:
    """Return blocks of resamples, in which `block[i, j]` is how often resample i draws row j.

    The draws depend only on the number of rows, which is what pairs the systems' resamples.
    """
    generator = np.random.default_rng(_SEED)
    shape = (_RESAMPLES_AT_ONCE, row_count)
    # Each resample gets its own range of numbers, so that one bincount serves the whole block.
    offsets = row_count * np.arange(_RESAMPLES_AT_ONCE)[:, None]
    blocks = []
    for _ in range(RESAMPLES // _RESAMPLES_AT_ONCE):
        draws = generator.integers(row_count, size=shape) + offsets
        times_drawn = np.bincount(draws.ravel(), minlength=draws.size)
        blocks.append(times_drawn.reshape(shape).astype(np.uint8))
    return blocks


def add_to_groups(groups: FloatArray, seen: int, rows: CountArray) -> FloatArray:
    """Deal the rows of more lines into a bounded number of groups, and return the groups' sums.

    The groups are resampled in place of the lines, so that memory does not grow with the text.
    Up to `_MAX_GROUPS` lines, each is a group of its own.

    Args:
        groups: The sums so far, with a row for each group.
        seen: How many lines are in `groups` already.
        rows: The counts of the next lines.
    """
    missing = min(_MAX_GROUPS, seen + len(rows)) - len(groups)
    groups = np.concatenate([groups, np.zeros((missing, rows.shape[1]))])
    line_numbers = seen + np.arange(len(rows))
    np.add.at(groups, line_numbers % _MAX_GROUPS, rows)
    return groups


def group_rows(rows: CountArray) -> FloatArray:
    """Do what `add_to_groups` does, for rows that are all at hand."""
    return add_to_groups(np.zeros((0, rows.shape[1])), 0, rows)


def estimate(
    counts: CountArray, formulas: Callable[[FloatArray], Mapping[str, FloatArray]]
) -> dict[str, Estimate]:
    """Work out some figures on all of `counts` and on each resample, and return them by name.

    Args:
        counts: A row for each sentence, and a column for each thing that was counted.
        formulas: Takes the sums of the columns, with a row for each resample. Returns each
            figure's value in each of those resamples.
    """
    counts = np.ascontiguousarray(counts, float)
    with np.errstate(divide="ignore", invalid="ignore"):  # 0 / 0 is a figure that does not apply
        observed = formulas(counts.sum(axis=0, keepdims=True))
        if len(counts) < 2:  # one row says nothing about variation
            return {
                name: Estimate(float(values[0]), NOT_APPLICABLE.resampled)
                for name, values in observed.items()
            }
        blocks = [formulas(draws.astype(float) @ counts) for draws in _draw_resamples(len(counts))]
    estimates = {}
    for name, values in observed.items():
        resampled = np.concatenate([block[name] for block in blocks])
        estimates[name] = Estimate(float(values[0]), resampled)
    return estimates
