"""Find which columns of a labelled table have the text, the morphemes and the tags.

Every corpus has its own order, and its own extra columns. These are shown between bars:

    KLUE        1 | 학교에 | 학교 에 | NNG+JKB | 2 | NP_AJT
    Sejong      BTAA0001-01 | 학교에 | 학교/NNG + 에/JKB
    others      집에 | BOS | 집/NNG+에/JKB
                집에 감수다 | 집/NNG 에/JKB 가/VV ㅁ수다/EF | 집에 갑니다

So no column is known by its place. We read the first rows in each possible way, and keep the way in
which the morphemes come nearest to spelling the text.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from korean_tok.corpus.formats import labelled_cells
from korean_tok.corpus.formats.labelled_word import (
    MIN_LIKENESS,
    Word,
    attach_text,
    have_same_start,
    measure_likeness,
    merge_groups,
)

Row = list[str]
MIN_CUT_SHARE = 0.25  # of the rows; a true analysis cuts more of them than this
_ROWS_TRIED = 40
_COLUMNS_TRIED = 30


def get_cell(row: Row, index: int) -> str:
    """A row may stop early, since the empty cells at its end are often left off."""
    return row[index] if index < len(row) else ""


class Columns(NamedTuple):
    """Where a table has its text and labels. The columns are counted from 0."""

    text: int
    morphemes: int
    is_tagged: bool = False  # whether each morpheme is written with its tag
    tags: int | None = None  # a column of their own
    runs_on: bool = False  # whether the morphemes go on through the later cells, one in each

    def describe(self) -> str:
        """Return what completes "expected ..." in an error."""
        example = "학교/NNG+에/JKB" if self.is_tagged else "학교+에"
        return (
            f"text in column {self.text + 1} and morphemes such as {example} in column "
            f"{self.morphemes + 1}, as in the other rows"
        )

    def get_text(self, row: Row) -> str:
        text = get_cell(row, self.text)
        return text.strip() if self.is_tagged else text

    def parse_groups(self, row: Row) -> list[Word]:
        """Return the row's morphemes, in the groups that spaces divide them into."""
        cell = get_cell(row, self.morphemes)
        if not self.is_tagged:
            return labelled_cells.parse_untagged(self.get_text(row), cell)
        groups = labelled_cells.parse_tagged(cell)
        if self.runs_on:
            for later_cell in row[self.morphemes + 1 :]:
                groups += labelled_cells.parse_tagged(later_cell)
        return groups

    def list_morphemes(self, row: Row) -> Sequence[str]:
        return merge_groups("", self.parse_groups(row)).morphemes

    def parse_words(self, row: Row) -> list[Word]:
        """Return the row's word, or the words of its sentence."""
        text = self.get_text(row)
        groups = self.parse_groups(row)
        if self.tags is None:
            return attach_text(text, groups)
        tags = labelled_cells.split_tags(get_cell(row, self.tags))
        return [merge_groups(text, groups)._replace(tags=tags)]

    def has_tags(self, row: Row) -> bool:
        """Whether a row has a tag for each morpheme."""
        if self.tags is None:
            return self.is_tagged
        cell = get_cell(row, self.tags)
        tag_count = len(labelled_cells.split_tags(cell))
        return labelled_cells.is_tag_list(cell) and tag_count == len(self.list_morphemes(row))

    def is_labelled(self, row: Row) -> bool:
        """Whether a row has morphemes that start as its text does."""
        morphemes = self.list_morphemes(row)
        return bool(morphemes) and have_same_start(self.get_text(row), morphemes[0])


KLUE_COLUMNS = Columns(text=1, morphemes=2, tags=3)


def _is_tagged_column(rows: Sequence[Row], index: int) -> bool:
    cells = [cell for row in rows if (cell := get_cell(row, index))]
    tagged = sum(bool(labelled_cells.parse_tagged(cell)) for cell in cells)
    return tagged > 0 and 2 * tagged >= len(cells)


def _find_tag_column(rows: Sequence[Row], columns: Columns, width: int) -> int | None:
    """Return the column that most often has a tag for each morpheme, of a word that has several."""
    split_rows = [row for row in rows if len(columns.list_morphemes(row)) > 1]
    # Of two that agree as often, the first after the morphemes is taken.
    agreeing: dict[int, int] = {}
    for index in [*range(columns.morphemes + 1, width), *range(columns.morphemes)]:
        agreeing[index] = sum(map(columns._replace(tags=index).has_tags, split_rows))
    best: int = max(agreeing, key=agreeing.__getitem__)
    return best if 2 * agreeing[best] >= len(split_rows) > 0 else None


def _list_candidates(rows: Sequence[Row], width: int) -> Iterator[Columns]:
    tagged = [index for index in range(width) if _is_tagged_column(rows, index)]
    plain = [index for index in range(width) if index not in tagged]
    for text in plain:
        for morphemes in tagged:
            yield Columns(text, morphemes, is_tagged=True)
            if morphemes + 1 in tagged:
                yield Columns(text, morphemes, is_tagged=True, runs_on=True)
        for morphemes in plain:
            if morphemes != text:
                yield Columns(text, morphemes)


def _measure_fit(rows: Sequence[Row], columns: Columns) -> float:
    """Return how nearly the morphemes spell the text, from 0 to 1, if the rows are read so."""
    parsed = [(columns.get_text(row), columns.list_morphemes(row)) for row in rows]
    parsed = [(text, morphemes) for text, morphemes in parsed if morphemes]
    # This quick test rules out nearly all the wrong pairs of columns.
    same_starts = sum(have_same_start(text, morphemes[0]) for text, morphemes in parsed)
    if not parsed or 2 * same_starts < len(parsed):
        return 0
    if not columns.is_tagged:
        # A copy of the text, or a correction of it, is no analysis: it cuts few words.
        cut_rows = sum(len(morphemes) > len(text.split()) for text, morphemes in parsed)
        if cut_rows < MIN_CUT_SHARE * len(parsed):
            return 0
    return sum(measure_likeness(text, morphemes) for text, morphemes in parsed) / len(parsed)


def find_columns(rows: Sequence[Row]) -> list[Columns]:
    """Return the ways to read a table's first rows, the best first. There may be none."""
    rows = [row for row in rows if len(row) > 1][:_ROWS_TRIED]
    width = min(max(map(len, rows), default=0), _COLUMNS_TRIED)
    ranks = {}
    for columns in _list_candidates(rows, width):
        fit = _measure_fit(rows, columns)
        if fit < MIN_LIKENESS:
            continue
        if not columns.is_tagged:
            columns = columns._replace(tags=_find_tag_column(rows, columns, width))
        has_tags = columns.is_tagged or columns.tags is not None
        ranks[columns] = (has_tags, fit, columns.text + 1 == columns.morphemes)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def find_usual_columns(rows: Sequence[Row]) -> Columns | None:
    """Return Sejong's or KLUE's columns, if the rows have that shape, whatever they spell."""
    row = rows[len(rows) // 2]
    if len(row) > 3 and row[0].isdigit() and labelled_cells.is_tag_list(row[3]):
        return KLUE_COLUMNS
    if 2 <= len(row) <= 3:
        text, morphemes = len(row) - 2, len(row) - 1
        has_text = row[text].strip() and not row[text].isdigit()
        if has_text and _is_tagged_column(rows, morphemes) and not _is_tagged_column(rows, text):
            return Columns(text, morphemes, is_tagged=True)
    return None
