"""Writes tables as LaTeX that compiles alone, and also inside a paper through `\\input`.

The file makes itself a document only if LaTeX has not begun one. Users' text is escaped, and a
character that pdfLaTeX would stop at is written as its code point.
"""

import re
import textwrap
import zlib
from collections.abc import Sequence

from korean_tok.report.tables import DASH, BestCell, Table, split_cell, split_into_blocks
from korean_tok.support import hangul
from korean_tok.support.visible import make_printable

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": "$<$",
        ">": "$>$",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        '"': "''",
        "±": r"$\pm$",
        "α": r"$\alpha$",
        "*": "$^{*}$",
        "…": r"\dots{}",
        DASH: "--",
    }
)
# What is neither ASCII, escaped above, a common accented letter, nor Hangul that kotex can set.
_UNSUPPORTED = re.compile(f"[^ -~±α…{DASH}À-ÏÑ-Ýß-ïñ-ýÿ가-힣ㄱ-ㅣ]")
_MINUS_SIGN = re.compile(r"^(\(?)-(?=\d)")

_HEADING_CHARACTERS = 12  # a longer heading goes on in another line
# Widths in characters: of a table in one column of two, and of one that spans the page.
_COLUMN_WIDTH = 52
_PAGE_WIDTH = 115

_OPENING = r"""% Needs \usepackage{booktabs}, and \usepackage{kotex} for any Korean.
% Compile it alone, or \input it. With graphicx, a table that is too wide is scaled to fit.
\expandafter\ifx\csname @classoptionslist\endcsname\relax
  \documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{PACKAGES}
  \begin{document}\def\endoftables{\end{document}}
\else\let\endoftables\relax\fi
"""
_SCALE_TO_FIT = (
    r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
)


def _escape(text: str) -> str:
    printable = hangul.compose(make_printable(text))
    return _UNSUPPORTED.sub(lambda match: f"[U+{ord(match[0]):04X}]", printable).translate(_ESCAPES)


def _escape_caption(caption: str) -> str:
    """Keep a mark, such as the star, on the same line as its meaning."""
    return _escape(caption.strip()).replace("$ ", "$~")


def _format_heading(heading: str) -> str:
    lines = textwrap.wrap(heading, _HEADING_CHARACTERS, break_long_words=False)
    if len(lines) < 2:
        return _escape(heading)
    stacked = r"\\{}".join(map(_escape, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}"


def _get_half_interval(cell: str) -> str:
    return split_cell(cell)[1].strip(" ±*")


def _format_column(cells: Sequence[str]) -> list[str]:
    """Each interval is given the width of the widest, and a star none, so the values line up."""
    widest = max(map(_get_half_interval, cells), key=len)
    formatted = []
    for cell in cells:
        text = _MINUS_SIGN.sub(r"\1$-$", _escape(split_cell(cell)[0]))
        if isinstance(cell, BestCell):
            text = rf"\textbf{{{text}}}"
        marks = "$^{*}$" if cell.endswith("*") else ""
        if half_interval := _get_half_interval(cell):
            marks = rf"\,{{\scriptsize$\pm${half_interval}}}{marks}"
        if marks:
            text += rf"\rlap{{{marks}}}"
        if widest:
            text += rf"\hphantom{{\,\scriptsize$\pm${widest}}}"
        formatted.append(text)
    return formatted


def _format_row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _format_block(table: Table, indexes: Sequence[int]) -> list[str]:
    """Return the lines for some of a table's columns, of which the first names the rows."""
    figure_indexes = indexes[1:]
    headings = [_format_heading(table.header[index]) for index in figure_indexes]
    names = [_escape(row[0]) for row in table.rows]
    columns = [_format_column([row[index] for row in table.rows]) for index in figure_indexes]
    rows = [_format_row(cells) for cells in zip(names, *columns, strict=True)]
    return [
        r"\sbox0{\begin{tabular}{l" + "r" * len(figure_indexes) + "}",
        r"\toprule",
        _format_row([_escape(table.header[0]), *headings]),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        _SCALE_TO_FIT,
        r"\usebox0\par\smallskip",
    ]


def _format_table(table: Table, label: str, signature: str) -> list[str]:
    is_narrow = len(split_into_blocks(table, _COLUMN_WIDTH)) == 1
    environment = "table" if is_narrow else "table*"
    caption = f"{table.title}. {table.full_note}"
    if any(isinstance(cell, BestCell) for row in table.rows for cell in row):
        caption += " The best value is bold."

    lines = [rf"\begin{{{environment}}}[tp]", r"\centering\small\setlength{\tabcolsep}{5pt}"]
    for block in split_into_blocks(table, _PAGE_WIDTH):
        lines += _format_block(table, list(block))
    breakable_signature = _escape(signature).replace(r"\textbar{}", r"\textbar\allowbreak{}")
    return [
        *lines,
        rf"{{\tiny Signature: {breakable_signature}\par}}",
        rf"\caption{{{_escape_caption(caption)}}}",
        rf"\label{{{label}}}",
        rf"\end{{{environment}}}",
        "",
    ]


def _make_label_part(text: str) -> str:
    """A label must be ASCII. A checksum keeps two Korean names from giving the same one."""
    words = re.findall("[A-Za-z0-9]+", text)
    if not text.isascii():
        words.append(f"{zlib.crc32(text.encode(errors='replace')):08x}")
    return "-".join(words)


def _make_labels(name: str, keys: Sequence[str]) -> list[str]:
    """Return a distinct label for each table, such as `tab:results-text`."""
    labels: list[str] = []
    for key in keys:
        label = f"tab:{_make_label_part(name)}-{_make_label_part(key)}"
        if label in labels:
            label += f"-{len(labels) + 1}"
        labels.append(label)
    return labels


def format_latex(tables: Sequence[Table], name: str, signature: str) -> str:
    """Return the tables that have a key. `name` starts each label."""
    tables = [table for table in tables if table.key]
    lines = []
    for table, label in zip(tables, _make_labels(name, [t.key for t in tables]), strict=True):
        lines += _format_table(table, label, signature)
    body = "\n".join([*lines, r"\endoftables", ""])
    packages = "booktabs,graphicx,kotex" if hangul.count_korean(body) else "booktabs,graphicx"
    return f"{_OPENING.replace('PACKAGES', packages)}\n{body}"
