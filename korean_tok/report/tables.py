"""A table of text, and the formats it is written in. In each, users' text stays text."""

import csv
import io
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from korean_tok.support.visible import make_printable

BOM = "\ufeff"  # without it, Excel takes UTF-8 for the local code page
_GAP = 2  # between two columns in a terminal


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    numeric: bool = True  # whether the columns after the first are aligned to the right


def _blocks(table: Table, width: int) -> list[dict[int, int | None]]:
    """The columns to print together, with their widths. None leaves a width to rich.

    A table of figures that is too wide goes on in a second block, so that no figure is folded.
    """
    from rich.cells import cell_len

    def widest(texts: Iterable[str]) -> int:
        return max((cell_len(make_printable(text)) for text in texts), default=1)

    columns = list(zip(table.header, *table.rows, strict=True))
    if not table.numeric or sum(widest(column) + _GAP for column in columns) - _GAP <= width:
        return [dict.fromkeys(range(len(columns)))]
    needs = [min(widest([*name.split(), *cells]), width // 2) or 1 for name, *cells in columns]
    blocks = [[0]]
    for index in range(1, len(columns)):
        if len(blocks[-1]) > 1 and sum(needs[i] + _GAP for i in blocks[-1]) + needs[index] > width:
            blocks.append([0])
        blocks[-1].append(index)
    return [{index: needs[index] for index in block} for block in blocks]


def _grid(table: Table, widths: Mapping[int, int | None]) -> Any:
    from rich import box
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        show_header=any(table.header),
        collapse_padding=True,
    )
    for index, width in widths.items():
        grid.add_column(
            Text(make_printable(table.header[index])),
            justify="right" if table.numeric and index > 0 else "left",
            overflow="fold",
            max_width=width,
        )
    for row in table.rows:
        grid.add_row(*(Text(make_printable(row[index])) for index in widths))
    return grid


def as_text(tables: Iterable[Table], width: int = 200) -> str:
    from rich.console import Console

    output = io.StringIO()
    console = Console(
        file=output, width=width, force_jupyter=False, color_system=None, legacy_windows=False
    )

    def say(text: str) -> None:
        """A long word, such as a signature, stays whole so that it can be copied."""
        lines = textwrap.wrap(
            make_printable(text), width, break_long_words=False, break_on_hyphens=False
        )
        output.writelines(f"{line}\n" for line in lines)

    for table in tables:
        say(table.title)
        for number, widths in enumerate(_blocks(table, width) if table.rows else ()):
            output.write("\n" * (number > 0))
            console.print(_grid(table, widths))
        say(table.note)
        output.write("\n")
    return "".join(f"{line.rstrip()}\n" for line in output.getvalue().rstrip().split("\n"))


def _markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", make_printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_markdown(tables: Iterable[Table]) -> str:
    blocks = []
    for table in tables:
        rule = ["---"] + ["---:" if table.numeric else "---"] * (len(table.header) - 1)
        rows = [map(_markdown, table.header), rule, *(map(_markdown, row) for row in table.rows)]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in rows) if table.rows else ""
        blocks += [table.title and f"### {_markdown(table.title)}", grid, _markdown(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    '"': r"\textquotedbl{}",
    "±": r"$\pm$",
    "*": "$^{*}$",
    "–": "--",
}


def _latex(text: str) -> str:
    return make_printable(text).translate(str.maketrans(_LATEX))


def as_latex(tables: Iterable[Table]) -> str:
    lines = [r"% Needs \usepackage{booktabs}, and \usepackage{kotex} for any Korean."]
    for table in tables:
        header, *rows = (
            " & ".join(map(_latex, row)) + r" \\" for row in (table.header, *table.rows)
        )
        lines += [r"\begin{table*}", r"\centering\small"]
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule", header]
        lines += [r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        lines += [
            rf"\caption{{{_latex(f'{table.title}. {table.note}'.strip())}}}",
            r"\end{table*}",
            "",
        ]
    return "\n".join(lines)


def spreadsheet_text(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run as a formula, or read as quoted."""
    text = make_printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@\"'＝＋－＠")) else text


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return BOM + output.getvalue()


def tsv_line(cells: Iterable[str]) -> str:
    return "\t".join(map(spreadsheet_text, cells)) + "\n"
