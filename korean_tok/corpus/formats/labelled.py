"""Recognise and read the files whose text is labelled with morphemes: gold, and analysers' output.

There are three families: tables (CoNLL-U, KLUE, Sejong and any other order of columns), Modu's
JSON, and lines such as `학교+에 간다`. As a corpus, such a file is its sentences without
their labels.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from korean_tok.corpus.formats import (
    labelled_cells,
    labelled_columns,
    labelled_conllu,
    labelled_lines,
    labelled_rows,
)
from korean_tok.corpus.formats.labelled_columns import Columns, Row
from korean_tok.corpus.formats.labelled_modu import read_modu_sentences
from korean_tok.corpus.formats.labelled_rows import quote_line
from korean_tok.corpus.formats.labelled_word import Sentences
from korean_tok.corpus.formats.labelled_word import Word as Word
from korean_tok.corpus.formats.marked_up import Lines, skip_tei_header
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_DETECTION_LINES = 200  # that show whether a file is gold
_FAMILY_LINES = 400  # that show which family a gold file is of
_MIN_ANALYSIS_SHARE = 1 / 3  # of the lines; every other one may be the sentence itself
_MIN_LABELLED_SHARE = 2 / 3  # of the rows

JSON_START = re.compile(r'[\s\[]*\{\s*"')  # an object and its first key, perhaps inside lists
_JSON_START_LINES = 3  # indented JSON has `[`, `{` and its first key on a line each
_KOREAN_WITH_TAG = re.compile(r"[가-힣ㄱ-ㅣ\u1100-\u11ff](__\d+)?/[A-Za-z]+")  # 책/NNG, 배__01/NNG
_CELL_OF_TAGS = re.compile(r"(^|\t) *[A-Za-z]+\+[A-Za-z]")  # NNG+JKO
_ROW_EXAMPLE = "갔다<TAB>가/VV+았/EP+다/EF"


def join_words(words: Iterable[Word]) -> str:
    """Return the sentence that some words spell."""
    return "".join(word.surface + word.after for word in words).rstrip()


# Whether a file in a corpus is gold.


def _has_other_korean(rows: Sequence[Row], columns: Columns) -> bool:
    """Whether a column that is neither the text nor its labels holds half as much as the text."""
    text_amount = sum(hangul.count_korean(columns.get_text(row)) for row in rows)
    other_amount = 0
    for row in rows:
        cells = row[: columns.morphemes] if columns.runs_on else row
        for index, cell in enumerate(cells):
            if index not in (columns.text, columns.morphemes):
                other_amount += hangul.count_korean(cell)
    return 2 * other_amount >= text_amount


def _mark_labelled_rows(top_lines: Sequence[str]) -> list[bool]:
    """Say of each row whether it is a labelled word. The list is empty if none can be."""
    tabbed_lines = [line for line in top_lines if "\t" in line]
    rows = labelled_rows.split_rows(top_lines) if tabbed_lines else []
    if labelled_conllu.is_conllu([row for row in rows if len(row) > 1]):
        return [labelled_conllu.is_labelled(row) for row in rows]
    # A path such as `docs/index` also looks like a morpheme and its tag, so ask for Korean.
    has_tagged_korean = any(map(_KOREAN_WITH_TAG.search, tabbed_lines))
    if not has_tagged_korean and not any(map(_CELL_OF_TAGS.search, tabbed_lines)):
        return []

    table = labelled_rows.find_table_format(top_lines, "\t")
    columns = table.columns if table else None
    if columns is None or (columns.is_tagged and not has_tagged_korean):
        return []
    # Reading any other table as gold would leave its other texts out.
    is_usual = columns == labelled_columns.find_usual_columns(rows)
    if not is_usual and _has_other_korean(rows, columns):
        return []
    return [columns.is_labelled(row) and columns.has_tags(row) for row in rows]


def is_labelled(lines: Sequence[str], *, allow_title: bool) -> bool:
    """Whether a file's first lines are labelled rows, or text with pluses.

    Unless `allow_title` is set, the very first row must be a labelled word.
    """
    body = skip_tei_header(enumerate(lines), Reading())
    top_lines = [line for _, line in islice(body, _DETECTION_LINES)]
    marks = _mark_labelled_rows(top_lines)
    if marks and (allow_title or marks[0]) and sum(marks) / len(marks) >= _MIN_LABELLED_SHARE:
        return True
    return labelled_lines.is_plus_marked(top_lines)


# Reading.


def _starts_with_object(top_lines: Sequence[str]) -> bool:
    return JSON_START.match("".join(top_lines[:_JSON_START_LINES])) is not None


def _is_json(name: str, top_lines: Sequence[str]) -> bool:
    return name.lower().endswith((".json", ".jsonl")) or _starts_with_object(top_lines)


def _make_line_error(name: str, line: tuple[int, str], expected: str, fix: str) -> InputError:
    number, text = line
    return InputError(
        f"{name}, line {number}: expected {expected}, but saw {quote_line(text)}. {fix}"
    )


def _make_not_gold_error(name: str, line: tuple[int, str]) -> InputError:
    return _make_line_error(
        name,
        line,
        "text beside its morphemes",
        "Morphemes alone do not say how a text was written, so they can be a system, but not gold. "
        f"Put the word or the sentence first, then a tab, then its morphemes: {_ROW_EXAMPLE}",
    )


def _read_lines_of_morphemes(
    lines: Lines, name: str, reading: Reading, top: Sequence[tuple[int, str]], *, is_output: bool
) -> Sentences:
    """Read a file that is no table and no JSON. `top` has its first lines that are not blank."""
    rows = [(number, line) for number, line in top if line.strip() != "EOS"]
    morpheme_rows = [row for row in rows if labelled_lines.is_morpheme_row(row[1])]
    if len(morpheme_rows) > len(rows) / 2:
        if not is_output:
            raise _make_not_gold_error(name, morpheme_rows[0])
        return labelled_lines.read_morpheme_rows(lines, name, reading)

    analyses = [
        (number, line)
        for number, line in top
        if labelled_cells.parse_printed_pairs(line)
        or (_KOREAN_WITH_TAG.search(line) and labelled_lines.parse_analysis_line(line))
    ]
    if len(analyses) > _MIN_ANALYSIS_SHARE * len(top):
        first_forms = [labelled_lines.parse_analysis_line(line)[:1] for _, line in analyses]
        with_text = [groups for groups in first_forms if groups and " " in groups[0].morphemes[0]]
        if len(with_text) > len(analyses) / 2:
            fix = f"Write each row like this: {_ROW_EXAMPLE}"
            raise _make_line_error(
                name, analyses[0], "a tab between the text and its morphemes", fix
            )
        if labelled_lines.has_text_lines([line for _, line in top]):
            return labelled_lines.read_text_and_analysis_lines(lines)
        if not is_output:
            raise _make_not_gold_error(name, analyses[0])
        return labelled_lines.read_analysis_lines(lines)

    tabbed = [(number, line) for number, line in top if "\t" in line.strip()]
    rows_seen = [row for row in tabbed if labelled_rows.split_rows([row[1]])]
    if name.endswith(".conllu") and top:
        fix = "If it is of another format, change its ending."
        raise _make_line_error(name, (rows_seen or top)[0], "CoNLL-U's 10 columns", fix)
    if rows_seen:
        expected = "a column of text and a column of its morphemes"
        raise _make_line_error(
            name, rows_seen[0], expected, f"A row should be like this: {_ROW_EXAMPLE}"
        )
    return labelled_lines.read_plus_marked(lines)


def read_sentences(
    lines: Lines, name: str, reading: Reading, *, is_output: bool = False
) -> Sentences:
    """Return the sentences of a labelled file, each as a list of labelled words.

    The format is chosen at once, by the file's name and first lines. The rest is read lazily.

    With `is_output`, the file is an analyser's output. It may then have morphemes without their
    text, and the places where it has nothing are returned too, as empty sentences.
    """
    lines = skip_tei_header(lines, reading)
    top = list(islice(lines, _FAMILY_LINES))
    lines = chain(top, lines)
    filled_top = [(number, line) for number, line in top if line.strip()]
    filled_lines = [line for _, line in filled_top]

    has_printed_pairs = any(map(labelled_cells.parse_printed_pairs, filled_lines))
    has_word_ids = any("word_id" in line.lower() for line in filled_lines)
    # Lists of pairs are valid JSON too. As output they are read by line, inside objects or not.
    is_read_by_line = has_printed_pairs and not has_word_ids
    if is_read_by_line and not is_output:
        is_read_by_line = not _starts_with_object(filled_lines)
    if _is_json(name, filled_lines) and not is_read_by_line:
        return read_modu_sentences(lines, name)
    # A spreadsheet may have saved the table with commas or semicolons.
    delimiters = "\t" if any("\t" in line for line in filled_lines) else ",;"
    for delimiter in delimiters:
        if table := labelled_rows.find_table_format([line for _, line in top], delimiter):
            return labelled_rows.read_row_sentences(
                lines, name, reading, table, is_output=is_output
            )
    sentences = _read_lines_of_morphemes(lines, name, reading, filled_top, is_output=is_output)
    return sentences if is_output else (words for words in sentences if words != [])


def read_labelled_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    """Yield the sentences of a gold file as plain text."""
    for words in read_sentences(lines, name, reading):
        if words is None:
            reading.skipped["unaligned sentence"] += 1
        else:
            yield join_words(words)
