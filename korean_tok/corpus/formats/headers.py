"""Which row of a table is its header, and the rows below it as records."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from korean_tok.corpus.formats import fields
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

LOOKED_AT = 60  # rows
_WITHIN = 20  # rows; a spreadsheet may put a title above the header
Rows = Sequence[Sequence[str]]
_NUMBERED = re.compile(r"column[1-9][0-9]*")
# A number, or what is too long for a name or ends as a sentence does.
_DATA = re.compile(
    r"[-+]?[0-9][0-9.,:/ -]*|.{40,}|.*[가-힣].* .* .* .*|.*([가-힣][.?!]|[가-힣][다요]|[ㅋㅎㅠ])",
    re.S,
)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _looks_like_data(row: Sequence[str]) -> bool:
    return any(_DATA.fullmatch(hangul.compose(cell.strip())) for cell in row)


def _numbered(row: Sequence[str]) -> list[str]:
    return [f"column{number}" for number in range(1, len(row) + 1)]


def _record(names: Sequence[str], cells: Sequence[str]) -> dict[str, Any]:
    record: dict[str, Any] = dict(zip(names, cells, strict=False))
    if len(record) < min(len(names), len(cells)):  # columns of one name are read together
        record = {name: [] for name in record}
        for name, cell in zip(names, cells, strict=False):
            record[name].append(cell)
    return record


@dataclass(frozen=True)
class Header:
    index: int  # of the header, or of the first row where the table has none
    is_data: bool = False
    below: Rows = ()

    def records(
        self, rows: Iterator[tuple[str, list[str]]], reading: Reading, fix: str
    ) -> fields.Records:
        """`rows` start at `index`, and come with their places."""
        reading.skipped.update(["header preamble line"] * self.index)
        place, first = next(rows, ("", []))
        names, named = first, reading.options.fields
        if self.is_data:
            names, rows = _numbered(first), chain([(place, first)], rows)
            if not are_numbered(named):
                survey = fields.Survey(_record(names, row) for row in self.below)
                error = fields.no_field(place, named, survey)
                raise InputError(
                    f"{error} They are numbered because this first row does not look like a "
                    "header. To read whole lines, pass --format text."
                )
        width = max((i + 1 for i, cell in enumerate(names) if cell.strip()), default=0)
        is_empty = True
        for place, cells in rows:
            if not "".join(cells).strip():
                reading.skipped["blank line"] += 1
            elif cells == names and len(names) > 1:
                reading.skipped["repeated header"] += 1
            elif len(cells) < width or any(cell.strip() for cell in cells[len(names) :]):
                reading.bad(place, f"it has {len(cells)} columns where the header has {width}", fix)
            else:
                is_empty = False
                yield place, _record(names, cells)
        if is_empty and first and not _text_columns(first, named):
            raise fields.no_field(place, named, fields.Survey([_record(first, first)]))


def are_numbered(named: Sequence[str]) -> bool:
    return bool(named) and all(_NUMBERED.fullmatch(fields.key_of(name)) for name in named)


def _text_columns(row: Sequence[str], named: Sequence[str]) -> list[int]:
    """The columns that hold the text, if this row is the header."""
    wanted = set(map(fields.key_of, named or fields.recognise_columns(row)))
    if not wanted:
        return []
    keys = list(map(fields.key_of, row))
    if named and not wanted <= set(keys):
        return []
    return [index for index, key in enumerate(keys) if key in wanted]


def _has_the_most_text(columns: Sequence[int], below: Rows) -> bool:
    korean: Counter[int] = Counter()
    characters: Counter[int] = Counter()
    for row in below:
        for index, cell in enumerate(row):
            korean[index] += hangul.count_korean(cell)
            characters[index] += len(cell)
    return bool(characters) and max(characters, key=lambda i: (korean[i], characters[i])) in columns


def naming_the_text(rows: Rows, named: Sequence[str]) -> Header | None:
    """The first row that names the text's column, and is not data that only holds such a word."""
    for index, row in enumerate(rows[:_WITHIN] if any(map(_filled, rows[:_WITHIN])) else rows):
        if columns := _text_columns(row, named):
            rivalled = any(_filled(above) >= max(2, _filled(row)) for above in rows[:index])
            if not rivalled or (
                not _looks_like_data(row)
                and (named or _has_the_most_text(columns, rows[index + 1 :]))
            ):
                return Header(index)
    return None


def likeliest(rows: Rows, named: Sequence[str]) -> Header:
    """Where no row names the text: the first that is about as full as most are."""
    usual = sorted(filter(None, map(_filled, rows)))
    least = min(2, usual[len(usual) // 2]) if usual else 0
    index = next(index for index, row in enumerate(rows) if _filled(row) >= least)
    # pandas names its columns 0, 1, 2 when it is given no names.
    counted = [cell for cell in rows[index] if cell] == list(map(str, range(_filled(rows[index]))))
    is_data = are_numbered(named) or (_looks_like_data(rows[index]) and not counted)
    return Header(index, is_data, rows[index:])
