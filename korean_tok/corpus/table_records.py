"""CSV and TSV, with a header row."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from korean_tok.corpus import fields
from korean_tok.corpus.decoding import numbered_lines
from korean_tok.corpus.reading import MAX_RECORD, Reading, too_long

_HEADER_WITHIN = 20  # lines; a spreadsheet may put a title above the header
_NUL = "\udc00"  # Python 3.10's csv module refuses the real one
# What a spreadsheet or pandas writes in TSV for a text that holds a quote.
_ESCAPED = re.compile(r'"[^"]*(?:""[^"]*)+"')
_QUOTING = "If its cells are quoted, pass --format csv; otherwise repair the row"


def _cells(line: str, delimiter: str) -> list[str]:
    cells = csv.reader([line.replace("\0", _NUL)], delimiter=delimiter, skipinitialspace=True)
    return next(cells, [])


def _unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _ESCAPED.fullmatch(cell) else cell


def _header(lines: list[str], name: str, delimiters: str, reading: Reading) -> tuple[int, str]:
    """The index and the delimiter of the first line that names the text's column."""
    named = reading.options.fields
    for index, line in enumerate(lines):
        for delimiter in sorted(delimiters, key=line.count, reverse=True):
            cells = _cells(line, delimiter)
            if named:
                found = set(map(fields.key_of, named)) <= set(map(fields.key_of, cells))
            else:
                found = fields.recognise(dict.fromkeys(cells, "")) is not None
            if found:
                return index, delimiter
    index, line = next((index, line) for index, line in enumerate(lines) if line.strip())
    columns = _cells(line, max(delimiters, key=line.count))
    error = fields.no_field(f"{name}, line {index + 1}", named, columns)
    raise type(error)(f"{error} With no header row, add one, or pass --format text.")


def _rows(
    lines: Iterator[tuple[int, str]], name: str, delimiter: str, quoted: bool, reading: Reading
) -> Iterator[tuple[int, list[str]]]:
    if not quoted:
        yield from (
            (number, list(map(_unescaped, line.split(delimiter)))) for number, line in lines
        )
        return
    taken: list[int] = []
    header = next(lines)
    padded = header[1].count(delimiter) == header[1].count(f"{delimiter} ") > 0  # as in `id, text`

    def feed() -> Iterator[str]:
        for number, line in chain([header], lines):
            taken.append(number)
            yield line.replace("\0", _NUL) + "\n"

    reader = csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=padded)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            place = f"{name}, line {taken[0]}"
            if "field limit" in str(error):
                raise too_long(place) from error
            reading.bad(place, f"its quotes do not pair up ({error})", "Double each inner quote")
            reading.skipped.update(["line after an open quote"] * (len(taken) - 1))
        else:
            yield taken[0], [cell.replace(_NUL, "\0") for cell in cells]


def table_records(
    blocks: Iterable[str], name: str, reading: Reading, *, tabs: bool
) -> Iterator[tuple[str, Any]]:
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    lines = numbered_lines(blocks, name)
    top = list(islice(lines, _HEADER_WITHIN))
    if not any(line.strip() for _, line in top):
        top += islice((pair for pair in lines if pair[1].strip()), 1)
        if not top or not top[-1][1].strip():
            return
    index, delimiter = _header(
        [line for _, line in top], name, "\t,;" if tabs else ",;\t|", reading
    )
    reading.skipped.update(["header preamble line"] * index)
    # In TSV a quote is text, as in NSMC, unless the header itself is quoted.
    quoted = not tabs or delimiter != "\t" or top[index][1].startswith('"')
    rows = _rows(chain(top[index:], lines), name, delimiter, quoted, reading)
    _, header = next(rows, (0, []))
    width = max((i + 1 for i, cell in enumerate(header) if cell.strip()), default=0)
    for number, cells in rows:
        place = f"{name}, line {number}"
        if not "".join(cells).strip():
            reading.skipped["blank line"] += 1
        elif cells == header and len(header) > 1:
            reading.skipped["repeated header"] += 1
        elif len(cells) < width or any(cell.strip() for cell in cells[len(header) :]):
            problem = f"it has {len(cells)} columns where the header has {width}"
            reading.bad(
                place, problem, "Quote each cell that holds a delimiter" if quoted else _QUOTING
            )
        else:
            record: dict[str, Any] = {}
            for column, cell in zip(header, cells, strict=False):
                record[column] = [record[column], cell] if column in record else cell
            yield place, record
