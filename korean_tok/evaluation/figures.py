"""How a scorer declares a figure. The tables, the CSV and the JSON all follow the declaration."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, TypeVar

from korean_tok.evaluation.statistics import NOT_APPLICABLE, CountArray, Estimate, estimate
from korean_tok.support.arrays import FloatArray

# A scorer's named tuple of columns, such as `TextCounts`.
Columns = TypeVar("Columns")

# Which way a figure is better. Tables show the best value in bold, and sort from it.
HIGHER = 1
LOWER = -1
NEITHER = 0


@dataclass(frozen=True)
class Figure(Generic[Columns]):
    """One number that is reported for each system, such as bytes per token."""

    key: str  # in JSON and CSV
    heading: str  # in tables and plots
    # Takes the scorer's counts, summed over sentences. None if the figure has counts of its own.
    formula: Callable[[Columns], FloatArray] | None = None
    _: KW_ONLY
    places: int = 3  # decimal places to show; 0 marks a whole number
    percent: bool = False  # whether tables and plots show it multiplied by 100
    better: int = NEITHER
    main: bool = True  # whether it is in a main table
    needs_vocabulary: bool = False  # whether it applies only to tokenizers


def estimate_figures(
    rows: CountArray, columns: Callable[..., Columns], figures: Sequence[Figure[Columns]]
) -> dict[str, Estimate]:
    """Estimate each of the figures that has a formula, and return the estimates by key.

    Args:
        rows: The counts, with a row for each line or sentence.
        columns: The named tuple whose fields are the columns of `rows`.
        figures: The figures, in the order in which to return them.
    """

    def apply_formulas(sums: FloatArray) -> dict[str, FloatArray]:
        totals = columns(*sums.T)
        return {figure.key: figure.formula(totals) for figure in figures if figure.formula}

    return estimate(rows, apply_formulas)


def mark_not_applicable(figures: Iterable[Figure[Any]]) -> dict[str, Estimate]:
    """Return estimates, by key, which say that these figures do not apply."""
    return {figure.key: NOT_APPLICABLE for figure in figures}
