"""A table of strings, and the formats that it is written in. LaTeX has a module of its own.

Cells may hold users' text, such as file names and tokens. Each format escapes it, so that it never
acts as markup, as a spreadsheet formula, or as a command to the terminal.
"""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from korean_tok.support.visible import make_printable

if TYPE_CHECKING:
    import rich.table

BOM = "\ufeff"  # without it, Excel takes UTF-8 for the local code page
DASH = "–"  # stands for a figure that does not apply

_COLUMN_GAP = 2  # in a terminal
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]|~$#!]")
# A spreadsheet runs a cell that starts with one of these as a formula, or reads it as quoted.
_SPREADSHEET_SPECIAL = tuple("=+-@\"'＝＋－＠")


class BestCell(str):
    """The text of the best value in a column, which is bold in every format that has bold."""


@dataclass(frozen=True)
class Table:
    """Rows of text under a title, with a note below. The first column names each row."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    numeric: bool = True  # whether the columns after the first are aligned to the right
    key: str = ""  # names it in a LaTeX label; a table with none is left out of the LaTeX
    marks: str = ""  # what ± and * mean in it

    @property
    def full_note(self) -> str:
        return f"{self.note} {self.marks}".strip()


def make_paragraph(text: str) -> Table:
    """Return a table that is only a note, for text that goes between tables."""
    return Table("", [], [], text)


def format_number(
    value: float | None, number_format: str, interval: Sequence[float] | None = None
) -> str:
    """Return a cell such as `0.864 ±.004`: the value, and half its interval."""
    if value is None:
        return DASH
    cell = format(value, number_format)
    if float(cell.strip("%").replace(",", "")) == 0:
        cell = format(0, number_format)  # and not -0.00
    if interval and interval[0] != interval[1]:
        cell += " ±" + format((interval[1] - interval[0]) / 2, number_format).removeprefix("0")
    return cell


def split_cell(cell: str) -> tuple[str, str]:
    """Return a figure's value, and the interval and the star that may follow it."""
    value = cell.removesuffix("*").partition(" ±")[0]
    return value, cell.removeprefix(value)


def _measure_widest(texts: Iterable[str]) -> int:
    """Return the width of the widest text in terminal cells. A Hangul syllable takes two."""
    from rich.cells import cell_len

    return max((cell_len(make_printable(text)) for text in texts), default=1)


def split_into_blocks(table: Table, width: int) -> list[dict[int, int | None]]:
    """Return the columns to print together, each as its index and width. None leaves that to rich.

    A table of figures that is too wide goes on in a second block, so that no figure is folded.
    Every block starts with the first column.
    """
    columns = list(zip(table.header, *table.rows, strict=True))
    full_width = sum(_measure_widest(column) + _COLUMN_GAP for column in columns) - _COLUMN_GAP
    if not table.numeric or full_width <= width:
        return [dict.fromkeys(range(len(columns)))]

    column_widths = []
    for heading, *cells in columns:
        needed = _measure_widest([*heading.split(), *cells])  # a heading may wrap at its spaces
        column_widths.append(max(min(needed, width // 2), 1))

    blocks = [[0]]
    for index in range(1, len(columns)):
        used = sum(column_widths[earlier] + _COLUMN_GAP for earlier in blocks[-1])
        if len(blocks[-1]) > 1 and used + column_widths[index] > width:
            blocks.append([0])
        blocks[-1].append(index)
    return [{index: column_widths[index] for index in block} for block in blocks]


def _build_rich_table(table: Table, block: Mapping[int, int | None]) -> "rich.table.Table":
    import rich.box
    import rich.table
    from rich.text import Text  # unlike a string, it is not read as rich's markup

    rich_table = rich.table.Table(
        box=rich.box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        show_header=any(table.header),
        collapse_padding=True,
    )
    for index, width in block.items():
        rich_table.add_column(
            Text(make_printable(table.header[index])),
            justify="right" if table.numeric and index > 0 else "left",
            overflow="fold",
            max_width=width,
        )
    for row in table.rows:
        cells = [Text(make_printable(row[index])) for index in block]
        rich_table.add_row(*cells)
    return rich_table


def _wrap(text: str, width: int) -> str:
    """Wrap a paragraph. A long word, such as a signature, stays whole so that it can be copied."""
    lines = textwrap.wrap(
        make_printable(text), width, break_long_words=False, break_on_hyphens=False
    )
    return "".join(f"{line}\n" for line in lines)


def format_text(tables: Iterable[Table], width: int = 200) -> str:
    """Return the tables as plain text, for a terminal that is `width` columns wide."""
    from rich.console import Console

    output = io.StringIO()
    console = Console(
        file=output, width=width, force_jupyter=False, color_system=None, legacy_windows=False
    )
    for table in tables:
        output.write(_wrap(table.title, width))
        if table.rows:
            for number, block in enumerate(split_into_blocks(table, width)):
                if number > 0:
                    output.write("\n")
                console.print(_build_rich_table(table, block))
        output.write(_wrap(table.full_note, width))
        output.write("\n")
    lines = output.getvalue().rstrip().split("\n")
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _escape_markdown(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", make_printable(text))  # a backslash before each
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _format_markdown_cell(cell: str) -> str:
    if not isinstance(cell, BestCell):
        return _escape_markdown(cell)
    value, rest = split_cell(cell)
    return f"**{_escape_markdown(value)}**{_escape_markdown(rest)}"


def _format_markdown_grid(table: Table) -> str:
    alignment = "---:" if table.numeric else "---"
    rule = ["---"] + [alignment] * (len(table.header) - 1)
    rows = [[_escape_markdown(heading) for heading in table.header], rule]
    for row in table.rows:
        rows.append([_format_markdown_cell(cell) for cell in row])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def format_markdown(tables: Iterable[Table]) -> str:
    """Return the tables as Markdown, each under its title as a heading."""
    blocks = []
    for table in tables:
        if table.title:
            blocks.append(f"### {_escape_markdown(table.title)}")
        if table.rows:
            blocks.append(_format_markdown_grid(table))
        if table.full_note:
            blocks.append(_escape_markdown(table.full_note))
    return "\n\n".join(blocks) + "\n"


def _escape_spreadsheet(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would not take as it is."""
    text = make_printable(text)
    if text.lstrip().startswith(_SPREADSHEET_SPECIAL):
        return f"'{text}"
    return text


def format_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return the rows as CSV that is safe to open in a spreadsheet. Numbers stay as they are."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for row in rows:
        writer.writerow(
            [_escape_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row]
        )
    return BOM + output.getvalue()


def format_tsv_line(cells: Iterable[str]) -> str:
    """Return one line of TSV that is safe to open in a spreadsheet."""
    return "\t".join(map(_escape_spreadsheet, cells)) + "\n"
