"""What the report of any probe is made of, whichever format it is then written in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from korean_tok.evaluation.figures import NEITHER
from korean_tok.evaluation.labels import make_labels
from korean_tok.report.columns import Column, KeyPath, get_at
from korean_tok.report.plot import Plot
from korean_tok.report.tables import Table, format_number

Data = Mapping[str, Any]  # what `probe --json` prints, or a part of it


class CsvRow(NamedTuple):
    """One figure of one system, unrounded."""

    system: str
    section: str
    at: str | int | None  # the file, the seed or the training size, if the section has several
    figure: str
    value: float | None
    interval: Sequence[float] | None = None
    p_value: float | None = None


class Report(NamedTuple):
    title: str  # `output_kinds.PROBE_PAGE` knows a page by this
    introduction: str
    findings: Sequence[str]
    labels: Sequence[str]  # of the rows
    columns: Sequence[Column]  # every figure that the user may choose
    tables: Sequence[Table]  # of figures; the first is the main one
    plots: Sequence[Plot]
    csv_rows: Sequence[CsvRow]
    breakdowns: Sequence[Table] = ()  # these and the examples are left out of the LaTeX
    examples: Sequence[Table] = ()


class ProbeFigure(NamedTuple):
    """Where a figure is in a system's entry, and how to show it."""

    path: KeyPath
    heading: str
    number_format: str
    better: int = NEITHER
    scale: float = 1  # the value is multiplied by this to be shown
    interval_path: KeyPath | None = None
    p_value_path: KeyPath | None = None

    @property
    def name(self) -> str:
        return "_".join(self.path)


def make_column(rows: Sequence[Data], figure: ProbeFigure) -> Column:
    values = [get_at(row, figure.path) for row in rows]
    cells = []
    for row, value in zip(rows, values, strict=True):
        interval = get_at(row, figure.interval_path) if figure.interval_path else None
        shown = None if value is None else value * figure.scale
        cells.append(format_number(shown, figure.number_format, interval))
    p_values = [get_at(row, figure.p_value_path) for row in rows] if figure.p_value_path else []
    return Column(figure.name, figure.heading, values, cells, figure.better, p_values)


def make_columns(rows: Sequence[Data], figures: Sequence[ProbeFigure]) -> list[Column]:
    return [make_column(rows, figure) for figure in figures]


def add_labels(data: Data) -> list[Data]:
    """Return the systems, each with the `label` that names it in tables."""
    systems = data["systems"]
    labels = make_labels([system["name"] for system in systems], data.get("typed_labels", ()))
    return [{**system, "label": label} for system, label in zip(systems, labels, strict=True)]


def list_labels(rows: Sequence[Data]) -> list[str]:
    return [row["label"] for row in rows]


def join_names(names: Sequence[str]) -> str:
    """Return `a`, `a and b`, or `a, b and c`."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"
