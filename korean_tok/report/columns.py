"""Columns of figures with a row for each system: their marks, and the user's choice and order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from korean_tok.evaluation.figures import LOWER, NEITHER
from korean_tok.evaluation.statistics import (
    CONFIDENCE_LEVEL,
    SIGNIFICANCE_LEVEL,
    SMALLEST_P_VALUE,
    find_significance_limit,
)
from korean_tok.report.layout_options import find_names
from korean_tok.report.tables import DASH, BestCell, Table, split_cell

KeyPath = tuple[str, ...]  # the keys that lead to a figure in a system's entry
_MANY_TIES = 3  # two rows that share the best value are both bold, even in a table of three


def get_at(tree: Mapping[str, Any] | None, path: KeyPath) -> Any:
    """Return what is at `path`, or None. A count has no interval, and the baseline no p-value."""
    node: Any = tree
    for key in path:
        if node is None:
            return None
        node = node.get(key)
    return node


@dataclass(frozen=True)
class Column:
    """One figure of every system."""

    name: str  # in --sort, --columns and `to_pandas`, as in `kaist.f1`
    heading: str
    values: Sequence[float | None]
    cells: Sequence[str]  # the values as they are shown, with no marks yet
    better: int = NEITHER
    p_values: Sequence[float | None] = ()  # if the figure is tested
    unranked: Collection[int] = ()  # the rows that cannot be the best
    tested_against: str | None = None  # what each row's test is against, if not the first system

    @property
    def is_empty(self) -> bool:
        return all(value is None for value in self.values)


def _find_best_rows(column: Column) -> list[int]:
    """Return the rows that show the best value. There are none if too many rows share it."""
    scores = {
        row: value * column.better
        for row, value in enumerate(column.values)
        if value is not None and row not in column.unranked
    }
    if column.better == NEITHER or not scores:
        return []
    shown = {row: split_cell(column.cells[row])[0] for row in scores}
    best = shown[max(scores, key=scores.__getitem__)]
    best_rows = [row for row in scores if shown[row] == best]
    all_tie = len(best_rows) == len(scores)
    most_tie = len(best_rows) >= _MANY_TIES and len(best_rows) > len(scores) / 2
    return [] if all_tie or most_tie else best_rows


def _find_passed_over_rows(column: Column) -> list[int]:
    """Return the rows that show a better value than the bold one, but are not ranked."""
    best_rows = _find_best_rows(column)
    if not best_rows:
        return []
    best = (column.values[best_rows[0]] or 0) * column.better
    values = {row: column.values[row] for row in column.unranked}
    return [
        row for row, value in values.items() if value is not None and value * column.better > best
    ]


def _describe_passed_over_rows(labels: Sequence[str], columns: Sequence[Column]) -> str:
    """Say why some rows that show the best value are not marked as the best."""
    headings_by_row = defaultdict(list)
    for column in columns:
        for row in _find_passed_over_rows(column):
            headings_by_row[row].append(column.heading)
    cases = [f"{labels[row]} in {', '.join(names)}" for row, names in headings_by_row.items()]
    return f"Not ranked, since the figure flatters it: {'; '.join(cases)}." if cases else ""


def _mark_cells(column: Column, significance_limit: float) -> list[str]:
    cells = list(column.cells)
    for row, p_value in enumerate(column.p_values):
        if p_value is not None and p_value <= significance_limit:
            cells[row] += "*"
    for row in _find_best_rows(column):
        cells[row] = BestCell(cells[row])
    return cells


def _name_baselines(columns: Sequence[Column], first_label: str) -> str:
    """Say what the columns' tests are against, as in `bpe or its control`."""
    tested = [column for column in columns if any(p is not None for p in column.p_values)]
    return " or ".join(dict.fromkeys(column.tested_against or first_label for column in tested))


def build_table(
    title: str, labels: Sequence[str], columns: Sequence[Column], note: str = "", key: str = ""
) -> Table:
    """Return a table with stars and the best values marked, and a note that explains its marks.

    Args:
        title: The table's title.
        labels: The name of each row. The first is the usual baseline of the tests.
        columns: The tests of all these count as one family, when their stars are decided.
        note: What else to say below the table.
        key: The table's name in a LaTeX label.
    """
    p_values = [p for column in columns for p in column.p_values if p is not None]
    limit = find_significance_limit(p_values)
    cells_by_column = [_mark_cells(column, limit) for column in columns]
    rows = [[label, *(cells[row] for cells in cells_by_column)] for row, label in enumerate(labels)]

    marks = []
    if any("±" in cell for column in columns for cell in column.cells):
        marks.append(f"± is half the {CONFIDENCE_LEVEL:.0%} interval.")
    if p_values:
        correction = f", corrected for {len(p_values)} tests" if len(p_values) > 1 else ""
        baselines = _name_baselines(columns, labels[0])
        marks.append(f"* differs from {baselines} (p < {SIGNIFICANCE_LEVEL}{correction}).")
        if limit == 0 and min(p_values) <= SMALLEST_P_VALUE:
            marks.append("That is too many tests for any to pass. Choose fewer columns.")
    if passed_over := _describe_passed_over_rows(labels, columns):
        marks.append(passed_over)
    header = ["system", *(column.heading for column in columns)]
    return Table(title, header, rows, note.strip(), key=key, marks=" ".join(marks))


def drop_empty_rows(table: Table) -> Table:
    return replace(table, rows=[row for row in table.rows if set(row[1:]) - {DASH}])


def choose_columns(wanted: Iterable[str], columns: Sequence[Column]) -> list[Column]:
    """Return the columns that these names stand for, in the order of the names."""
    column_by_name = {column.name: column for column in columns}
    names = [name for item in wanted for name in find_names(item, list(column_by_name))]
    return [column_by_name[name] for name in dict.fromkeys(names)]


def rank_rows(column: Column) -> list[int]:
    """Return the rows from the best value down, or from the highest. Those with none come last."""
    sign = 1 if column.better == LOWER else -1

    def get_sort_key(row: int) -> tuple[bool, float]:
        value = column.values[row]
        return value is None, sign * (value or 0)

    return sorted(range(len(column.values)), key=get_sort_key)


def sort_table(table: Table, labels_in_order: Sequence[str]) -> Table:
    """Put the rows of systems in this order. Any other rows keep theirs, and follow them."""
    places = {label: place for place, label in enumerate(labels_in_order)}
    return replace(table, rows=sorted(table.rows, key=lambda row: places.get(row[0], len(places))))
