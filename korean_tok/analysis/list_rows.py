"""The rows of a list that a person keeps by hand or in a spreadsheet, such as a user dictionary.

Such a list has one entry a line. It may also have a header, more columns, quotes and comments.
"""

import csv
import re
from typing import NamedTuple

_WORD_HEADERS = {
    *("word", "words", "surface", "term", "form", "token", "name"),
    *("단어", "표층형", "형태", "토큰", "이름"),
}
_TAG_HEADERS = {"tag", "pos", "품사", "태그"}
_NOTE_HEADERS = {
    *("note", "notes", "memo", "comment", "description", "meaning", "reason", "example", "source"),
    *("비고", "메모", "설명", "뜻", "의미", "이유", "사유", "예문", "출처"),
}
_OTHER_HEADERS = {
    *_TAG_HEADERS,
    *_NOTE_HEADERS,
    *("score", "freq", "frequency", "count", "점수", "빈도"),
    *("id", "no", "no.", "index", "번호", "순번", "연번"),
}

_BLANK_ROW = re.compile(r"[\s,;]*")  # what a spreadsheet may leave in an empty row
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
# A # after whitespace, and before whitespace, Korean or the line's end. So `C#` is a word.
_TRAILING_COMMENT = re.compile(r"\s#(\s.*|[가-힣].*)?$")
_SEMICOLONS_AROUND_TAG = re.compile(r"[^,;]+;[A-Za-z]+;")


class Header(NamedTuple):
    """What a header says about the columns below it."""

    delimiter: str
    word_column: int
    note_columns: frozenset[int]


def is_blank(line: str) -> bool:
    return _BLANK_ROW.fullmatch(line) is not None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def remove_comment(line: str) -> str:
    return _TRAILING_COMMENT.sub("", line.rstrip())


def _choose_delimiter(line: str) -> str:
    if "\t" in line.strip():
        return "\t"
    if ";" in line and ("," not in line or _SEMICOLONS_AROUND_TAG.match(line)):
        return ";"
    return ","


def parse_header(line: str) -> Header | None:
    """Return what a line says if it is a header. It needs two names, as `단어` may be an entry."""
    delimiter = _choose_delimiter(line)
    names = [cell.strip() for cell in line.lower().replace('"', "").split(delimiter)]
    word_columns = [column for column, name in enumerate(names) if name in _WORD_HEADERS]
    if word_columns and not _OTHER_HEADERS.isdisjoint(names):
        word_column = word_columns[0]
    elif len(names) > 1 and names[1] in _TAG_HEADERS:  # no entry has `품사` for its tag
        word_column = 0
    elif word_columns == [1] and not names[0]:  # pandas leaves its index without a name
        word_column = 1
    else:
        return None
    note_columns = frozenset(column for column, name in enumerate(names) if name in _NOTE_HEADERS)
    return Header(delimiter, word_column, note_columns)


def split_cells(line: str, header: Header | None) -> list[str]:
    """Return a row's cells, the entry first, with tidy whitespace. Named notes are emptied.

    Raises:
        csv.Error: The first cell has an unmatched quote. A note may have one.
    """
    if header is None or header.word_column == 0:  # otherwise a leading tab ends an empty cell
        line = line.strip()
    delimiter = _choose_delimiter(line)
    if header and header.delimiter in line and delimiter != "\t":
        delimiter = header.delimiter
    raw_cells = next(csv.reader([line], delimiter=delimiter, strict=line.startswith('"')))
    cells = [" ".join(cell.split()) for cell in raw_cells] or [""]
    if header is None or len(cells) == 1:
        return cells
    cells = ["" if column in header.note_columns else cell for column, cell in enumerate(cells)]
    before = cells[: header.word_column]
    entry, *after = cells[header.word_column :] or [""]
    return [entry, *(cell for cell in before if cell and not is_number(cell)), *after]
