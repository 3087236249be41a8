"""Find the header of a table, and turn the rows below it into records.

The header need not be the first row, since a spreadsheet may have a title above it. A table may
also have no header. Its columns are then called `column1`, `column2` and so on.

Throughout, `user_fields` are the user's --field names, and may be empty.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from korean_tok.corpus.formats.field_paths import make_record, normalize_name
from korean_tok.corpus.formats.field_survey import Survey, make_no_field_error
from korean_tok.corpus.formats.fields import Records
from korean_tok.corpus.formats.record_shapes import find_text_columns
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

Rows = Sequence[Sequence[str]]
TOP_ROWS = 60  # how many rows are needed to find the header
_HEADER_WITHIN_ROWS = 20  # the rest of the top rows only show what the data is like
_MAX_TITLE_CELLS = 1  # a row with more may be a header or data

_COLUMN_NUMBER = re.compile(r"column[1-9][0-9]*")
# A cell that could hardly be the name of a column.
_DATA_CELL = re.compile(
    r"[-+]?[0-9][0-9.,:/ -]*"  # a number, a date or a time
    r"|.{40,}"  # anything long
    r"|.*[가-힣].* .* .* .*"  # Korean, and three more words
    r"|.*([가-힣][.?!]|[가-힣][다요]|[ㅋㅎㅠ])",  # the end of a sentence: 왜?, 좋아요, 대박ㅋㅋ
    re.DOTALL,
)


class NoHeaderError(InputError):
    """A table's first row is data, and the user has not asked for columns by number."""


class LoneRowError(InputError):
    """A table has only one row, which may be a header or the text itself."""


@dataclass(frozen=True)
class Header:
    """Where a table starts."""

    index: int  # of the header, or of the first row if the table has no header
    is_data: bool = False  # whether that row is data, because the table has no header
    sample: Rows = ()  # some rows from `index` on, by which an error suggests a column


def are_column_numbers(user_fields: Sequence[str]) -> bool:
    """Whether the user asked for columns by number, as in `--field column2`."""
    if not user_fields:
        return False
    return all(_COLUMN_NUMBER.fullmatch(normalize_name(name)) for name in user_fields)


def _count_filled(row: Sequence[str]) -> int:
    return len([cell for cell in row if cell.strip()])


def _is_like_data(row: Sequence[str]) -> bool:
    return any(_DATA_CELL.fullmatch(hangul.compose(cell.strip())) for cell in row)


def _find_text_indexes(row: Sequence[str], user_fields: Sequence[str]) -> list[int]:
    """Return the indexes of the columns that hold the text, supposing this row to be the header."""
    text_names = user_fields or find_text_columns(row)
    if not text_names:
        return []
    text_keys = {normalize_name(name) for name in text_names}
    keys = [normalize_name(cell) for cell in row]
    if user_fields and not text_keys.issubset(keys):
        return []
    return [index for index, key in enumerate(keys) if key in text_keys]


def _find_fullest_column(rows: Rows) -> int | None:
    """Return the index of the column with the most Korean, or in a tie the most characters."""
    korean: Counter[int] = Counter()
    characters: Counter[int] = Counter()
    for row in rows:
        for index, cell in enumerate(row):
            korean[index] += hangul.count_korean(cell)
            characters[index] += len(cell)
    return max(characters, key=lambda index: (korean[index], characters[index]), default=None)


def _is_above_header(rows: Rows, index: int) -> bool:
    """Whether a row is one cell, and the next that is not blank is a row of names above others."""
    rows_below = [row for row in rows[index + 1 :] if _count_filled(row)]
    if _count_filled(rows[index]) > _MAX_TITLE_CELLS or len(rows_below) < 2:
        return False
    return _count_filled(rows_below[0]) > _MAX_TITLE_CELLS and not _is_like_data(rows_below[0])


def _is_title(rows: Rows, index: int) -> bool:
    """Whether a row is one cell above a wider table, as `문장,,` is above `id,text,label`."""
    if _is_above_header(rows, index):
        return True
    # With no other header, it is one itself if its cell stands above the fullest column.
    rows_below = rows[index + 1 :]
    is_wider_below = any(_count_filled(row) > _MAX_TITLE_CELLS for row in rows_below)
    if _count_filled(rows[index]) > _MAX_TITLE_CELLS or not is_wider_below:
        return False
    return _find_fullest_column([rows[index]]) != _find_fullest_column(rows_below)


def _is_header(rows: Rows, index: int, user_fields: Sequence[str]) -> bool:
    """Whether a row names the text's column, and is not data that only holds such a word.

    Under the header `id,kind,review`, the row `2,text,최고` is data.
    """
    row = rows[index]
    text_indexes = _find_text_indexes(row, user_fields)
    if not text_indexes or _is_title(rows, index):
        return False
    # A row above that is no title, and is as full as this one, could be the header instead.
    fullest_above = max(map(_count_filled, rows[:index]), default=0)
    has_rival = fullest_above > _MAX_TITLE_CELLS and fullest_above >= _count_filled(row)
    if not has_rival:
        return True
    if _is_like_data(row):
        return False
    return bool(user_fields) or _find_fullest_column(rows[index + 1 :]) in text_indexes


def find_header(rows: Rows, user_fields: Sequence[str]) -> Header | None:
    """Return the first of a table's top rows that names the text's column, if any does."""
    candidates = rows[:_HEADER_WITHIN_ROWS]
    if not any(map(_count_filled, candidates)):
        candidates = rows
    for index in range(len(candidates)):
        if _is_header(rows, index, user_fields):
            return Header(index)
    return None


def _is_pandas_header(row: Sequence[str]) -> bool:
    """Whether a row is 0, 1, 2 and so on, as pandas calls columns that were given no names."""
    numbers = [str(number) for number in range(_count_filled(row))]
    return [cell for cell in row if cell] == numbers


def _is_group_heading(rows: Rows, index: int) -> bool:
    """Whether a row only groups the columns that the next row names, as `글,글,값` does."""
    if index + 2 >= len(rows) or _is_like_data(rows[index]) or _is_like_data(rows[index + 1]):
        return False
    names, names_below = ([cell for cell in row if cell] for row in rows[index : index + 2])
    return len(set(names)) < len(names) <= len(set(names_below))


def guess_header(rows: Rows, user_fields: Sequence[str]) -> Header:
    """Guess where a table starts, when none of its top rows names the text's column.

    It starts at the first row that is no title. In a table of one column, every row looks like a
    title, so there it starts at the first that is not blank.
    """
    cell_counts = [_count_filled(row) for row in rows]
    nonzero_counts = sorted(count for count in cell_counts if count)
    index = 0
    if nonzero_counts:
        median = nonzero_counts[len(nonzero_counts) // 2]
        cells_needed = min(_MAX_TITLE_CELLS + 1, median)
        while cell_counts[index] < cells_needed or _is_above_header(rows, index):
            index += 1
        if _is_group_heading(rows, index):
            index += 1
    row = rows[index]
    is_data = are_column_numbers(user_fields) or (_is_like_data(row) and not _is_pandas_header(row))
    return Header(index, is_data, sample=rows[index:])


def _name_cells(names: Sequence[str], cells: Sequence[str]) -> dict[str, Any]:
    """Make a row's record. A cell with no name above it goes by its number, unless it is empty."""
    if all(names):
        return make_record(names, cells)
    named_cells = []
    for number, (name, cell) in enumerate(zip(names, cells, strict=False), 1):
        if name or cell:
            named_cells.append((name or f"column{number}", cell))
    return make_record([name for name, _ in named_cells], [cell for _, cell in named_cells])


def _count_required_cells(names: Sequence[str]) -> int:
    """Count the columns up to the last that has a name. A row may leave out those after it."""
    width = len(names)
    while width and not names[width - 1].strip():
        width -= 1
    return width


def _make_no_header_error(
    place: str, names: Sequence[str], sample: Rows, user_fields: Sequence[str]
) -> InputError:
    survey = Survey(make_record(names, row) for row in sample)
    error = make_no_field_error(place, user_fields, survey)
    return NoHeaderError(
        f"{error} They are numbered because this first row does not look like a header. "
        "To read whole lines, pass --format text."
    )


def read_records(
    header: Header, rows: Iterator[tuple[str, list[str]]], reading: Reading, fix: str
) -> Records:
    """Yield each row below the header as a record: `{"id": "1", "text": "학교에 간다"}`.

    `rows` start at the header's index, and each comes after its place in the file. `fix` is the
    advice to give about a row with the wrong number of cells.
    """
    user_fields = reading.options.fields
    if header.index:
        reading.skipped["header preamble line"] += header.index
    place, first_row = next(rows, ("", []))
    names = first_row
    if header.is_data:
        names = [f"column{number}" for number in range(1, len(first_row) + 1)]
        if not are_column_numbers(user_fields):
            raise _make_no_header_error(place, names, header.sample, user_fields)
        rows = chain([(place, first_row)], rows)

    width = _count_required_cells(names)
    has_records = False
    for place, cells in rows:
        if not "".join(cells).strip():
            reading.skipped["blank line"] += 1
        elif cells == names and len(names) > 1:  # as where files were joined with cat
            reading.skipped["repeated header"] += 1
        elif len(cells) < width or any(cell.strip() for cell in cells[len(names) :]):
            problem = f"it has {len(cells)} columns where the header has {width}"
            reading.reject_record(place, problem, fix)
        else:
            has_records = True
            yield place, _name_cells(names, cells)

    # A lone row that names no text column may be the text itself, and must not be lost silently.
    if not has_records and first_row and not _find_text_indexes(first_row, user_fields):
        survey = Survey([make_record(first_row, first_row)])
        raise LoneRowError(str(make_no_field_error(place, user_fields, survey)))
