"""What the report of any probe is made of, whichever format it is then written in."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from korean_tok.report.plot import Plot
from korean_tok.report.tables import Table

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
    tables: Sequence[Table]  # of figures; the first is the main one
    plots: Sequence[Plot]
    csv_rows: Sequence[CsvRow]
    breakdowns: Sequence[Table] = ()  # these and the examples are left out of the LaTeX
    examples: Sequence[Table] = ()


def make_table(title: str, rows: Sequence[Mapping[str, str]], note: str = "") -> Table:
    """Return a table from rows that each have their cells by heading."""
    return Table(title, list(rows[0]), [list(row.values()) for row in rows], note)


def join_names(names: Sequence[str]) -> str:
    """Return `a`, `a and b`, or `a, b and c`."""
    if len(names) == 1:
        return names[0]
    return f"{', '.join(names[:-1])} and {names[-1]}"
