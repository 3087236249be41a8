"""Looks a comparison's figures up in its data, and formats them as cells.

A figure is found by a *path* of keys, such as `("gold", "kaist", "f1")`. The same path gives its
value in a system's entry, its interval under `intervals`, and its p-value under `p_values`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from korean_tok.evaluation.comparison import FIGURES, MECAB_REFERENCE
from korean_tok.evaluation.figures import Figure
from korean_tok.report.tables import DASH, Table, format_number

Data = Mapping[str, Any]  # what `compare --json` prints, or a part of it
KeyPath = tuple[str, ...]

# The figures shown when MeCab stands in for gold. Their headings call no cut wrong.
HEADINGS_WITHOUT_GOLD = {
    "tokens_per_word": "tokens per word",
    "f1": "agreement (F1)",
    "wrong_cuts_per_100_words": "other cuts per 100 words",
}


class Measurement(NamedTuple):
    """One figure of one system."""

    value: float | None
    interval: Sequence[float] | None = None
    p_value: float | None = None


class Reference(NamedTuple):
    """A row that puts a gold set's scores in scale, such as cutting at every syllable."""

    name: str
    values: Data
    intervals: Data


def get_at(tree: Data, path: KeyPath) -> Any:
    node: Any = tree
    for key in path:
        node = node[key]
    return node


def get_measurement(system: Data, path: KeyPath) -> Measurement:
    """Return the figure at `path`. The first system is the baseline, so it has no p-value."""
    p_value = get_at(system["p_values"], path) if system["p_values"] else None
    return Measurement(get_at(system, path), get_at(system["intervals"], path), p_value)


def get_labels(data: Data) -> list[str]:
    return [system["label"] for system in data["systems"]]


def list_references(data: Data, gold_name: str) -> Iterator[Reference]:
    """Yield a gold set's reference rows, without MeCab's if MeCab is one of the systems."""
    gold_set = data["gold_sets"][gold_name]
    has_mecab = any(system["name"] == "mecab" for system in data["systems"])
    for name, values in gold_set["references"].items():
        if not (has_mecab and name == MECAB_REFERENCE):
            yield Reference(name, values, gold_set["reference_intervals"][name])


def format_measurement(figure: Figure[Any], measurement: Measurement) -> str:
    """Return a figure's cell, in its own scale. A whole number is shown with no interval."""
    value, interval, p_value = measurement
    if value is None:
        return DASH
    scale = 100 if figure.percent else 1
    scaled_interval = [scale * end for end in interval] if interval and figure.places > 0 else None
    return format_number(value * scale, f",.{figure.places}f", scaled_interval, p_value)


def format_cell(system: Data, path: KeyPath) -> str:
    # Under `recall_by_kind`, the last key is a kind of boundary.
    key = "recall" if path[0] == "recall_by_kind" else path[-1]
    return format_measurement(FIGURES[key], get_measurement(system, path))


def build_system_table(
    data: Data, title: str, columns: Mapping[str, KeyPath], note: str = ""
) -> Table:
    """Return a table with a row for each system. `columns` maps each heading to its figure."""
    rows = []
    for system in data["systems"]:
        cells = [format_cell(system, path) for path in columns.values()]
        rows.append([system["label"], *cells])
    return Table(title, ["system", *columns], rows, note)


def drop_empty(table: Table) -> Table:
    """Return the table without the rows and columns in which no figure applies."""
    rows = [row for row in table.rows if set(row[1:]) != {DASH}]
    columns = [0]
    for index in range(1, len(table.header)):
        if any(row[index] != DASH for row in rows):
            columns.append(index)
    return replace(
        table,
        header=[table.header[index] for index in columns],
        rows=[[row[index] for index in columns] for row in rows],
    )
