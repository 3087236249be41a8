"""A figure as its scorer declares it. Tables, CSV and JSON all follow the declaration."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from korean_tok.evaluation.statistics import Array, Estimate, estimate


@dataclass(frozen=True)
class Figure:
    key: str
    heading: str
    # From the sums of the scorer's columns. None where the scorer has other counts for it.
    formula: Callable[[Array], Array] | None = None
    places: int = 3  # decimal; with none, it is a whole number
    percent: bool = False
    main: bool = True  # whether it is in the main table, or else in the breakdown
    needs_vocabulary: bool = False


def estimates(counts: Array, figures: Iterable[Figure]) -> dict[str, Estimate]:
    """The figures that have a formula. `counts` has a row for each line or sentence."""
    formulas = {figure.key: figure.formula for figure in figures if figure.formula}
    return estimate(counts, lambda sums: {key: of(sums.T) for key, of in formulas.items()})
