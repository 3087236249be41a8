"""Read the rows of CSV and TSV files as records.

In CSV, a cell in quotes may hold delimiters and line ends. In TSV a quote is ordinary text, as in
NSMC's reviews, unless the header itself is quoted.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from korean_tok.corpus.decoding import split_lines
from korean_tok.corpus.formats import headers
from korean_tok.corpus.formats.fields import Records
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.corpus.reading import MAX_RECORD, Reading, make_too_long_error

_NumberedLines = Iterator[tuple[int, str]]
_PlacedRows = Iterator[tuple[str, list[str]]]  # each row's place in the file, and its cells

_NUL_STAND_IN = "\udc00"  # Python 3.10's csv module refuses the real one
# What a spreadsheet or pandas writes in TSV for a text that holds a quote: "그는 ""안녕"" 했다".
_CELL_WITH_DOUBLED_QUOTES = re.compile(r'"[^"]*(?:""[^"]*)+"')


def split_cells(line: str, delimiter: str) -> list[str]:
    """Split one line as CSV, forgiving bad quotes. This is for finding headers, not for text."""
    without_nul = line.replace("\0", _NUL_STAND_IN)
    reader = csv.reader([without_nul], delimiter=delimiter, skipinitialspace=True)
    try:
        return next(reader, [])
    except csv.Error:  # a cell over the module's limit
        return [line]


def unquote_tsv_cell(cell: str) -> str:
    """Undo a spreadsheet's quoting of a cell. Quotes are kept unless some inside are doubled."""
    if _CELL_WITH_DOUBLED_QUOTES.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _read_top_lines(lines: _NumberedLines) -> list[tuple[int, str]]:
    """Read enough lines to find the header. Return none if the whole file is blank."""
    top = list(islice(lines, headers.TOP_ROWS))
    if any(line.strip() for _, line in top):
        return top
    for number, line in lines:
        if line.strip():
            return [*top, (number, line)]
    return []


def _count_split_lines(lines: Sequence[str], delimiter: str) -> int:
    """Count the lines that a delimiter splits. A comma before a space is taken for prose."""
    return sum(len(split_cells(line.replace(", ", " "), delimiter)) > 1 for line in lines)


def _guess_delimiter(lines: Sequence[str], delimiters: str) -> str:
    """Return the first of `delimiters`, unless another splits most lines, and more than it does."""
    filled_lines = [line for line in lines if line.strip()]
    best = max(delimiters, key=lambda delimiter: _count_split_lines(filled_lines, delimiter))
    splits_most = _count_split_lines(filled_lines, best) > len(filled_lines) / 2
    return best if splits_most else delimiters[0]


def _find_header_and_delimiter(
    lines: Sequence[str], delimiters: str, options: ReadOptions
) -> tuple[headers.Header, str]:
    """Choose among `delimiters`, of which the first is the format's own.

    The best gives a header of several cells that names the text's column: the highest such header,
    and then the widest. With no such header the delimiter is guessed, unless it is the tab of
    --format tsv.
    """
    rows = {delimiter: [split_cells(line, delimiter) for line in lines] for delimiter in delimiters}
    named_headers = []
    for delimiter in delimiters:
        header = headers.find_header(rows[delimiter], options.fields)
        if header and (width := len(rows[delimiter][header.index])) > 1:
            named_headers.append((header, width, delimiter))
    if named_headers:
        header, _, delimiter = min(named_headers, key=lambda found: (found[0].index, -found[1]))
        return header, delimiter

    delimiter = "\t" if options.format == "tsv" else _guess_delimiter(lines, delimiters)
    header = headers.find_header(rows[delimiter], options.fields)
    return header or headers.guess_header(rows[delimiter], options.fields), delimiter


def _read_plain_rows(lines: _NumberedLines, name: str, delimiter: str) -> _PlacedRows:
    for number, line in lines:
        yield f"{name}, line {number}", list(map(unquote_tsv_cell, line.split(delimiter)))


def _is_padded(header_line: str, delimiter: str) -> bool:
    """Whether a space follows every delimiter, as in `id, text`."""
    delimiters = header_line.count(delimiter)
    return delimiters > 0 and header_line.count(f"{delimiter} ") == delimiters


def _read_quoted_rows(
    lines: _NumberedLines, name: str, delimiter: str, reading: Reading, *, is_padded: bool
) -> _PlacedRows:
    """Yield the rows that the csv module reads, each with the line on which it starts."""
    row_line_numbers: list[int] = []  # of the lines that the csv module has taken for this row

    def feed_lines() -> Iterator[str]:
        for number, line in lines:
            row_line_numbers.append(number)
            yield line.replace("\0", _NUL_STAND_IN) + "\n"

    reader = csv.reader(feed_lines(), delimiter=delimiter, strict=True, skipinitialspace=is_padded)
    while True:
        row_line_numbers.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            place = f"{name}, line {row_line_numbers[0]}"
            if "field limit" in str(error):
                raise make_too_long_error(place) from error
            reading.reject_record(
                place, f"its quotes do not pair up ({error})", "Double each inner quote"
            )
            if len(row_line_numbers) > 1:
                reading.skipped["line after an open quote"] += len(row_line_numbers) - 1
        else:
            place = f"{name}, line {row_line_numbers[0]}"
            yield place, [cell.replace(_NUL_STAND_IN, "\0") for cell in cells]


def read_table_records(
    blocks: Iterable[str], name: str, reading: Reading, *, tabs: bool
) -> Records:
    """Yield each row of a table as a record, under the names in its header.

    `tabs` says that the format is TSV and not CSV. The delimiter is detected in either case.
    """
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    lines = split_lines(blocks, name)
    top = _read_top_lines(lines)
    if not top:
        return
    top_lines = [line for _, line in top]
    delimiters = "\t,;|" if tabs else ",;\t|"
    header, delimiter = _find_header_and_delimiter(top_lines, delimiters, reading.options)

    header_line = top_lines[header.index]
    lines = chain(top[header.index :], lines)
    if tabs and delimiter == "\t" and not header_line.startswith('"'):
        rows = _read_plain_rows(lines, name, delimiter)
        fix = "If its cells are quoted, pass --format csv; otherwise repair the row"
    else:
        is_padded = _is_padded(header_line, delimiter)
        rows = _read_quoted_rows(lines, name, delimiter, reading, is_padded=is_padded)
        fix = "Quote each cell that holds a delimiter"
        if delimiter not in header_line and not any("\t" in line for line in top_lines):
            fix += " (--format tsv reads a single column as it is)"
    yield from headers.read_records(header, rows, reading, fix)
