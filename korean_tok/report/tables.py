"""A table of text, and the formats it is written in. In each, users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from korean_tok.visible import printable

BOM = "\ufeff"  # without it, Excel takes UTF-8 for the local code page


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    numeric: bool = True  # whether the columns after the first are aligned to the right


def as_text(tables: Iterable[Table], width: int = 200) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    output = io.StringIO()
    console = Console(
        file=output, width=width, force_jupyter=False, color_system=None, legacy_windows=False
    )
    for table in tables:
        grid = Grid(
            box=box.SIMPLE_HEAD,
            show_edge=False,
            pad_edge=False,
            show_header=any(table.header),
            collapse_padding=True,
        )
        for index, name in enumerate(table.header):
            right = table.numeric and index > 0
            grid.add_column(
                Text(printable(name)), justify="right" if right else "left", overflow="fold"
            )
        for row in table.rows:
            grid.add_row(*(Text(printable(cell)) for cell in row))
        for part in (Text(printable(table.title)), grid, Text(printable(table.note))):
            if part and (part is not grid or table.rows):
                console.print(part)
        console.print()
    return "".join(f"{line.rstrip()}\n" for line in output.getvalue().rstrip().split("\n"))


def _markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_markdown(tables: Iterable[Table]) -> str:
    blocks = []
    for table in tables:
        rule = ["---"] + ["---:" if table.numeric else "---"] * (len(table.header) - 1)
        rows = [map(_markdown, table.header), rule, *(map(_markdown, row) for row in table.rows)]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows) if table.rows else ""
        blocks += [table.title and f"### {_markdown(table.title)}", grid, _markdown(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run as a formula, or read as quoted."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@\"'＝＋－＠")) else text


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return BOM + output.getvalue()


def tsv_line(cells: Iterable[str]) -> str:
    return "\t".join(map(spreadsheet_text, cells)) + "\n"
