"""Reads the files of `--exclude-file` and `--require-file`."""

import csv
import re
from pathlib import Path

from korean_tok.analysis import list_rows
from korean_tok.analysis.tag_sets import to_mecab_tag
from korean_tok.corpus.decoding import read_file_lines
from korean_tok.support import hangul
from korean_tok.support.progress import log
from korean_tok.support.visible import VISIBLE_SPACE

_COMMENT_LINE = re.compile(r"\s*#+\s+\S")  # `##` and `#태그` may be texts to keep out
_TAGGED_WORD = re.compile(
    r"(?P<word>.*[가-힣])(/| (?=NN))(?P<tag>[A-Z][A-Za-z]{1,3})"
)  # not `갤럭시 SE`
_TRAILING_COMMENT = re.compile(r"\s+#(\s.*)?$")  # not `무료 #대출`


def _is_table_row(line: str, cells: list[str]) -> bool:
    """Whether a line has columns, and is not one text with a comma in it, such as `1,000`."""
    if "\t" in line.strip() or (line.startswith('"') and len(line) > 2):
        return True
    if len(cells) == 1 or not any(char.isalnum() for char in cells[0]):
        return False
    if not cells[1] or to_mecab_tag(cells[1]) is not None:
        return True
    return list_rows.is_number(cells[1]) and hangul.count_korean(cells[0]) > 0


def _parse_excluded_row(line: str, header: list_rows.Header | None) -> list[str]:
    """Return a line's text to exclude, and then its other cells."""
    line = _TRAILING_COMMENT.sub("", line.rstrip())
    try:
        cells = list_rows.split_cells(line, header)
    except csv.Error:  # the quote is part of the text
        return [line]
    if header or _is_table_row(line, cells):
        return cells
    tagged = _TAGGED_WORD.fullmatch(line)
    if tagged and to_mecab_tag(tagged["tag"]) is not None:
        return [tagged["word"]]
    return [line]


def read_excluded_texts(path: Path) -> tuple[str, ...]:
    """Return the first column of a list. As in our listings, ␣ stands for a space.

    A user dictionary can serve as it is. But here a text may hold spaces and punctuation.
    """
    texts: list[str] = []
    unread: list[str] = []
    header = None
    has_columns = False
    for number, line in read_file_lines(Path(path)):
        line = hangul.compose(line)
        if _COMMENT_LINE.match(line) or (has_columns and list_rows.is_blank(line)):
            continue
        if header is None and (found_header := list_rows.parse_header(line)):
            if texts:
                log.warning(
                    "%s, line %d is taken for a header, so only the column that it names is "
                    "excluded below it. If it is not one, remove it.",
                    path,
                    number,
                )
            header = found_header
            has_columns = True
            continue

        first_cell, *other_cells = _parse_excluded_row(line, header)
        has_columns = has_columns or bool(other_cells)
        text = first_cell.replace(VISIBLE_SPACE, " ")
        if text.strip():
            texts.append(text)
        if header is None and other_cells and hangul.count_korean(other_cells[0]):
            unread.append(f"{other_cells[0][:40]!r} in line {number}")

    if unread:
        log.warning(
            "%s: only its first column is excluded, and not %s. Give each text a line of its own, "
            "and put # before a note.",
            path,
            unread[0],
        )
    if not texts:
        log.warning("%s holds no texts, so it excludes nothing.", path)
    return tuple(texts)


def read_required_tokens(path: Path) -> tuple[str, ...]:
    """Return every line whole, since spaces and punctuation are part of a token."""
    tokens = tuple(hangul.compose(line) for _, line in read_file_lines(Path(path)))
    if not any(tokens):
        log.warning("%s holds no tokens, so it requires nothing.", path)
    return tokens
