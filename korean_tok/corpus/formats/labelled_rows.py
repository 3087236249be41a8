"""Read the labelled files that are tables, with a word or a sentence on each row.

`labelled_conllu.py` and `labelled_columns.py` say what a row's cells mean. This file splits the
rows, leaves out headers, comments and markup, and finds where each sentence ends.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from korean_tok.corpus.formats import labelled_cells, labelled_columns, labelled_conllu
from korean_tok.corpus.formats.labelled_columns import Columns, Row, get_cell
from korean_tok.corpus.formats.labelled_word import Sentences, Word, have_same_start
from korean_tok.corpus.formats.marked_up import Lines
from korean_tok.corpus.formats.table_records import split_cells, unquote_tsv_cell
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul

_MAX_SEJONG_WIDTH = 3
_MAX_SENTENCE_ROWS = 5000  # so that a file with no blank lines is not held whole
_MAX_HEADER_ROWS = 20
_CHARACTERS_QUOTED = 60  # of a line, in a message

# The Sejong corpus has tags between its rows, each perhaps after an id and a tab.
_OPENING_TAG_LINE = re.compile(r"(\S*\t)?\s*<[A-Za-z!?][^<>]*>")
_CLOSING_TAG_LINE = re.compile(r"(.*\t)?\s*</\w+>\s*$")  # </p> ends a sentence
_TAG_LINE_CHARACTERS = 300  # how much of a line is searched for a closing tag

# Says whether a row starts a sentence, given the row before it.
_StartTest = Callable[[Row, Row], bool]


class TableFormat(NamedTuple):
    """How the rows of one file are read."""

    delimiter: str
    columns: Columns | None  # None for CoNLL-U
    starts_sentence: _StartTest
    other_columns: Sequence[int] = ()  # those that hold morphemes too, and are not read


def quote_line(line: str) -> str:
    """Return the start of a line, for a message that says what was seen."""
    return repr(line[:_CHARACTERS_QUOTED]).replace("\\t", "<TAB>")


# From lines to rows.


def _unquote_row(row: Row) -> Row:
    """Undo a spreadsheet's quoting, which is on every cell or only on those that hold a quote."""
    is_all_quoted = all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in row if cell)
    if is_all_quoted and len(row) > 1:
        return [cell[1:-1].replace('""', '"') for cell in row]
    return [unquote_tsv_cell(cell) for cell in row]


def _is_comment(row: Row) -> bool:
    """Whether a row that starts with # is a comment, and not a word such as `#맛집`."""
    if len(row) == 1:
        return True
    has_morphemes = any(labelled_cells.parse_tagged(cell) for cell in row if cell.startswith("#/"))
    return row[0].startswith(("# ", "## ")) and not has_morphemes


def _is_markup(line: str, row: Row) -> bool:
    unindented = line.lstrip()
    if unindented.startswith("<") and len(row) == 1 + line[: line.index("<")].count("\t"):
        return True
    if len(row) > _MAX_SEJONG_WIDTH or not line.endswith(">"):
        return False
    return _OPENING_TAG_LINE.match(line) is not None


def _split_row(line: str, delimiter: str) -> Row | None:
    """Return a line's cells without their padding, or None if the line ends a sentence.

    A comment or a line of markup has no cells.
    """
    line = line.removeprefix("\ufeff").rstrip("\t")
    if "</" in line and _CLOSING_TAG_LINE.match(line[:_TAG_LINE_CHARACTERS]):
        return None
    cells = line.split("\t") if delimiter == "\t" else split_cells(line, delimiter)
    row = [cell.strip(" ") or cell for cell in cells]  # a cell may be only a space
    if delimiter == "\t" and '"' in line:
        row = _unquote_row(row)
    while row and not row[-1].strip():
        row.pop()
    if not row or row == ["EOS"]:
        return None
    if row[0].startswith("#") and _is_comment(row):
        return []
    if "<" in line and _is_markup(line, row):
        return []
    return row


def split_rows(lines: Iterable[str], delimiter: str = "\t") -> list[Row]:
    """Return the cells of each line that is not blank, a comment or markup."""
    return [row for line in lines if (row := _split_row(line, delimiter))]


# Where a sentence starts.


def _has_blank_lines(lines: Iterable[str], delimiter: str, columns: Columns) -> bool:
    """Whether blank lines, or the like, stand between the labelled rows."""
    marks = ""
    for line in lines:
        row = _split_row(line, delimiter)
        if row is None:
            marks += " "
        elif columns.parse_groups(row):
            marks += "x"
    return " " in marks.strip()


def _counts_words(cells: Sequence[str]) -> bool:
    """Whether a column counts up from 1 in each of several sentences."""
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 9 for cell in cells):
        return False
    steps = list(pairwise(map(int, cells)))
    starts_again = any(number == 1 < previous for previous, number in steps)
    return starts_again and all(number in (1, previous + 1) for previous, number in steps)


def _names_sentences(cells: Sequence[str]) -> bool:
    """Whether a column has an id that the words of each sentence share."""
    runs = [cell for cell, _ in groupby(cells)]
    have_digits = all(re.search(r"\d", cell) for cell in runs)
    return have_digits and 1 < len(runs) == len(set(runs)) < len(cells)


def _choose_start_test(rows: Sequence[Row], columns: Columns, has_blank_lines: bool) -> _StartTest:
    """Choose what starts a sentence, apart from a blank line, by the labelled rows at the top."""
    with_several_words = sum(len(columns.get_text(row).split()) > 1 for row in rows)
    # A word may hold a space now and then, and a sentence may be one word.
    min_share = 0.5 if has_blank_lines else 0.1
    if with_several_words > min_share * len(rows):
        return lambda row, previous: True

    for index in range(max(map(len, rows), default=0)):
        if index in (columns.text, columns.morphemes, columns.tags):
            continue
        cells = [get_cell(row, index) for row in rows]
        if "BOS" in cells or "EOS" in cells:
            return lambda row, previous: (
                get_cell(row, index) == "BOS" or get_cell(previous, index) == "EOS"
            )
        is_klue_index = index == 0 and columns == labelled_columns.KLUE_COLUMNS
        if _counts_words(cells) or (is_klue_index and not _names_sentences(cells)):
            return lambda row, previous: get_cell(row, index) == "1"
        if not has_blank_lines and _names_sentences(cells):
            return lambda row, previous: get_cell(row, index) != get_cell(previous, index)
    return lambda row, previous: False


def _has_explicit_labels(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether the morphemes have tags, or pluses that the text has not."""
    if columns.is_tagged or columns.tags is not None:
        return True
    marked = sum(
        "+" in get_cell(row, columns.morphemes) and "+" not in columns.get_text(row) for row in rows
    )
    return marked >= len(rows) * labelled_columns.MIN_CUT_SHARE


def find_table_format(top_lines: Sequence[str], delimiter: str) -> TableFormat | None:
    """Return how to read a file that starts with these lines, if it is a labelled table."""
    rows = split_rows(top_lines, delimiter)
    table_rows = [row for row in rows if len(row) > 1]
    if not table_rows:
        return None
    if labelled_conllu.is_conllu(table_rows):
        return TableFormat(delimiter, None, labelled_conllu.starts_sentence)
    if delimiter != "\t" and 2 * len(table_rows) < len(rows):  # the commas are part of the text
        return None

    ways = labelled_columns.find_columns(table_rows)
    if delimiter != "\t":  # prose, and printed lists, have commas too
        ways = [way for way in ways if _has_explicit_labels(table_rows, way)]
    elif not ways:
        # Such a file is still read, so that the check of its labels can say what is wrong.
        usual = labelled_columns.find_usual_columns(table_rows)
        ways = [usual] if usual else []
    if not ways:
        return None
    best = ways[0]
    others = {way.morphemes for way in ways if way.is_tagged == best.is_tagged}
    labelled_rows = [row for row in rows if best.is_labelled(row)]
    has_blank_lines = _has_blank_lines(top_lines, delimiter, best)
    start_test = _choose_start_test(labelled_rows, best, has_blank_lines)
    return TableFormat(delimiter, best, start_test, sorted(others - {best.morphemes}))


# From rows to sentences.


def _is_header(row: Row, columns: Columns | None) -> bool:
    """Whether a row at the top of a file is a title, or names the columns."""
    if columns is None:
        return not row[0][:1].isdigit()
    text = columns.get_text(row)
    cell = get_cell(row, columns.morphemes)
    if cell == "_" or (cell and have_same_start(text, cell)) or columns.is_labelled(row):
        return False
    if columns.is_tagged and columns.parse_groups(row):  # unless it is `word | morpheme/TAG`
        return text.isalpha() and not hangul.count_korean(cell)
    return True


def _is_valid(row: Row, columns: Columns | None) -> bool:
    """Whether a row is a word. It may have no morphemes, or a mark such as ERROR in their place."""
    if columns is None:
        return labelled_conllu.is_valid(row)
    if not columns.get_text(row):
        return False
    cell = get_cell(row, columns.morphemes)
    is_tagged_korean = columns.is_tagged and hangul.count_korean(cell) > 0
    return not is_tagged_korean or bool(labelled_cells.parse_tagged(cell))


def _read_valid_rows(
    lines: Lines, name: str, reading: Reading, table: TableFormat, *, keeps_titles: bool
) -> Iterator[Row | None]:
    """Yield each row that is a word or a sentence, and None where a line ends a sentence."""
    columns = table.columns
    headers: list[Row] = []
    is_at_top = True
    for number, line in lines:
        row = _split_row(line, table.delimiter)
        if row is None:
            yield None
        if not row:
            continue
        is_at_top = is_at_top and len(headers) < _MAX_HEADER_ROWS and _is_header(row, columns)
        if is_at_top and keeps_titles and columns and columns.get_text(row):
            # It may be a text that the analyser failed on, so it is kept, without the other cells.
            yield row[: columns.text + 1] if columns.morphemes > columns.text else row
        elif is_at_top:
            headers.append(row)
            reading.skipped["header row"] += 1
            if columns and not get_cell(row, columns.morphemes):
                reading.warn(
                    "a title above labelled rows",
                    f"{name}, line {number}: {quote_line(line)} has no morphemes, so it is taken "
                    "for a title, and left out.",
                )
        elif row in headers:  # files that were joined repeat their header
            reading.skipped["header row"] += 1
        elif _is_valid(row, columns):
            yield row
        else:
            expected = columns.describe() if columns else "CoNLL-U's 10 columns"
            reading.reject_record(
                f"{name}, line {number}",
                f"expected {expected}, but saw {quote_line(line)}",
                "Give every row the same columns",
            )


def _starts_with_its_text(words: Sequence[Word]) -> bool:
    """Whether the first row is no word, but the whole sentence, which the other rows then spell."""
    if len(words) < 2 or words[0].morphemes:
        return False
    first = "".join(words[0].surface.split())
    rest = "".join("".join(word.surface for word in words[1:]).split())
    return first in (rest, f";{rest}")  # Sejong's treebank has a semicolon before it


def _parse_sentence(rows: list[Row], columns: Columns | None) -> list[Word]:
    if columns is None:
        return labelled_conllu.parse_sentence(rows)
    words = [word for row in rows for word in columns.parse_words(row)]
    return words[1:] if _starts_with_its_text(words) else words


def read_row_sentences(
    lines: Lines, name: str, reading: Reading, table: TableFormat, *, is_output: bool
) -> Sentences:
    """Yield the sentences of a labelled table.

    In an analyser's output, a first row with no morphemes may be a title or a text that it failed
    on. Only the gold can tell, so with `is_output` such a row is kept, as are spare blank lines.
    """
    if table.columns and table.other_columns:
        reading.warn(
            "several columns of morphemes",
            f"{name} has morphemes in column {table.columns.morphemes + 1}, which is read, and in "
            f"column {table.other_columns[0] + 1}. To have that one read, remove the other.",
        )
    rows: list[Row] = []  # of the sentence so far
    for row in _read_valid_rows(lines, name, reading, table, keeps_titles=is_output):
        if row is None and not rows:
            if is_output:
                yield []
            continue
        is_full = len(rows) >= _MAX_SENTENCE_ROWS
        if rows and (row is None or is_full or table.starts_sentence(row, rows[-1])):
            yield _parse_sentence(rows, table.columns)
            rows = []
        if row is not None:
            rows.append(row)
    if rows:
        yield _parse_sentence(rows, table.columns)
