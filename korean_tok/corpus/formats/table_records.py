"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from korean_tok.corpus.decoding import numbered_lines
from korean_tok.corpus.formats import headers
from korean_tok.corpus.formats.fields import Records
from korean_tok.corpus.reading import MAX_RECORD, Reading, too_long

_NUL = "\udc00"  # Python 3.10's csv module refuses the real one
# What a spreadsheet or pandas writes in TSV for a text that holds a quote.
_ESCAPED = re.compile(r'"[^"]*(?:""[^"]*)+"')
_QUOTING = "If its cells are quoted, pass --format csv; otherwise repair the row"


def cells_of(line: str, delimiter: str) -> list[str]:
    cells = csv.reader([line.replace("\0", _NUL)], delimiter=delimiter, skipinitialspace=True)
    try:
        return next(cells, [])
    except csv.Error:  # a cell over the module's limit
        return [line]


def unescaped(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _ESCAPED.fullmatch(cell) else cell


def _header(lines: list[str], delimiters: str, reading: Reading) -> tuple[headers.Header, str]:
    """The header and its delimiter: one that names the text, if any delimiter gives one."""
    split = {delimiter: [cells_of(line, delimiter) for line in lines] for delimiter in delimiters}
    usual = max(delimiters, key=lambda one: sum(len(row) > 1 for row in split[one]))
    found = [
        (header, delimiter)
        for delimiter, rows in split.items()
        if (header := headers.naming_the_text(rows, reading.options.fields))
    ]

    def lateness(pair: tuple[headers.Header, str]) -> tuple[int, int]:
        return pair[0].index, -lines[pair[0].index].count(pair[1])

    return (
        min(found, key=lateness)
        if found
        else (headers.likeliest(split[usual], reading.options.fields), usual)
    )


def _rows(
    lines: Iterator[tuple[int, str]], name: str, delimiter: str, quoted: bool, reading: Reading
) -> Iterator[tuple[int, list[str]]]:
    if not quoted:
        yield from ((number, list(map(unescaped, line.split(delimiter)))) for number, line in lines)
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


def table_records(blocks: Iterable[str], name: str, reading: Reading, *, tabs: bool) -> Records:
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    lines = numbered_lines(blocks, name)
    top = list(islice(lines, headers.LOOKED_AT))
    if not any(line.strip() for _, line in top):
        top += islice((pair for pair in lines if pair[1].strip()), 1)
        if not top or not top[-1][1].strip():
            return
    header, delimiter = _header([line for _, line in top], "\t,;|" if tabs else ",;\t|", reading)
    # In TSV a quote is text, as in NSMC, unless the header itself is quoted.
    quoted = not tabs or delimiter != "\t" or top[header.index][1].startswith('"')
    rows = _rows(chain(top[header.index :], lines), name, delimiter, quoted, reading)
    fix = "Quote each cell that holds a delimiter" if quoted else _QUOTING
    yield from header.records(((f"{name}, line {n}", cells) for n, cells in rows), reading, fix)
