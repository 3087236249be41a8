"""Read the gold formats that have a word on each row, and a blank line after each sentence.

The cells of a row are separated by tabs, which are shown here as bars:

    CoNLL-U   1 | 학교에 | 학교+에 | ADV | ncn+jca | _ | 2 | obl | _ | _
    KLUE      1 | 학교에 | 학교 에 | NNG+JKB | 2 | NP_AJT
    Sejong    BTAA0001-01 | 학교에 | 학교/NNG + 에/JKB

KLUE's rows may stop after the tags, and Sejong's may lack the id.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from korean_tok.corpus.formats.labelled_word import Sentences, Word
from korean_tok.corpus.formats.marked_up import Lines
from korean_tok.corpus.formats.table_records import unquote_tsv_cell
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul

Row = list[str]
_CONLLU_WIDTH = 10
MAX_SEJONG_WIDTH = 3  # a row with more cells is KLUE's or CoNLL-U's
_MAX_SENTENCE_ROWS = 5000  # so that a file with no blank lines is not held whole

_CONLLU_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?")  # a word `1`, a range `1-2`, an empty node `1.1`
_CONLLU_RANGE = re.compile(r"\d{1,9}-(\d{1,9})")
_CONLLU_FULL_LEMMA = re.compile(r"OrigLemma=([^|]+)")

# The Sejong corpus has tags between its rows, each perhaps after an id and a tab.
_OPENING_TAG_LINE = re.compile(r"(\S*\t)?\s*<[A-Za-z!?][^<>]*>")
_CLOSING_TAG_LINE = re.compile(r"(.*\t)?\s*</\w+>\s*$")  # </p> ends a sentence
_TAG_LINE_CHARACTERS = 300  # how much of a line is searched for a closing tag

_POS_TAG = (
    r"[A-Za-z_]+(?:-[IR])?"  # NNG, or VV-I for an irregular stem and VV-R for a regular one
    # MeCab joins the tags of a contraction, as in 했/VV+EP. But in 씨/NNB+A/SL, A is a morpheme.
    r"(?:\+[A-Z]+(?![A-Za-z]*/|[A-Za-z]))*"
)
_TAGGED_MORPHEME = re.compile(
    rf"\s*(.{{1,200}}?)/({_POS_TAG})"  # 학교/NNG
    r"(?:\s*\+(?!/[A-Za-z])|\s+|$)"  # and then a plus, a space or the end; +/SW is a morpheme
)
_HOMOGRAPH_NUMBER = re.compile(r"__\d+$")  # 배__01
_ANALYSIS_TAIL_CHARACTERS = 60  # how much of the end of a cell is searched for a tag


def _is_unlabelled(surface: str, labels: str) -> bool:
    """Whether a word's cell of morphemes is empty. `_` means empty, unless it is the word."""
    return labels in ("_", "") and surface != "_"


def _have_same_start(surface: str, morpheme: str) -> bool:
    """Whether a morpheme could open a word. A contraction keeps the consonant: 했다 and 하."""
    return hangul.get_initial_consonant(surface) == hangul.get_initial_consonant(morpheme)


def _parse_conllu_word(row: Row) -> Word:
    _, surface, lemma, _, tags, *_, misc = row
    if full_lemma := _CONLLU_FULL_LEMMA.search(misc):  # the Kaist treebank shortens LEMMA
        lemma = full_lemma[1]
    morphemes = [] if _is_unlabelled(surface, lemma) else lemma.split("+")
    after = "" if "SpaceAfter=No" in misc else " "
    return Word(surface, morphemes, tags.split("+"), after)


def _pop_range(word: Word, last_id: int, stack: list[Row]) -> Word:
    """Take the rows up to `last_id` off the stack, and return `word` with them as its morphemes."""
    morphemes: list[str] = []
    tags: list[str] = []
    while stack:
        row_id = stack[-1][0]
        if not row_id.isdecimal() or int(row_id) > last_id:
            break
        part = _parse_conllu_word(stack.pop())
        if len(part.morphemes) > 1:
            morphemes += part.morphemes
        else:
            morphemes.append(part.surface)
        tags += part.tags
    return word._replace(morphemes=morphemes, tags=tags)


def _parse_conllu(rows: list[Row]) -> list[Word]:
    """Return the words of a sentence in CoNLL-U.

    A range such as `1-2 학교에서` is one word, and the next rows, 학교 and 에서, are its morphemes.
    If they do not start as it does, the range is dropped and they are words themselves.
    """
    stack = [row for row in reversed(rows) if "." not in row[0]]  # empty nodes are not in the text
    words = []
    while stack:
        row = stack.pop()
        word = _parse_conllu_word(row)
        id_range = _CONLLU_RANGE.fullmatch(row[0])
        if not id_range:
            words.append(word)
        elif stack and _have_same_start(word.surface, stack[-1][1]):
            words.append(_pop_range(word, int(id_range[1]), stack))
    return words


def _parse_klue(rows: list[Row]) -> list[Word]:
    words = []
    for _, surface, labels, tags, *_ in rows:
        if _is_unlabelled(surface, labels):
            morphemes = []
        elif "+" in labels and "+" not in surface:  # 학교+에, where KLUE itself has 학교 에
            morphemes = re.split(r" ?\+ ?", labels)
        else:
            morphemes = re.split(r"\s", labels)
        words.append(Word(surface, morphemes, tags.split("+")))
    return words


def _parse_sejong(rows: list[Row]) -> list[Word]:
    words = []
    for *_, surface, analysis in rows:
        pairs = _TAGGED_MORPHEME.findall(analysis)
        morphemes = [_HOMOGRAPH_NUMBER.sub("", morpheme) for morpheme, _ in pairs]
        tags = [tag for _, tag in pairs]
        words.append(Word(surface.strip(), morphemes, tags))
    return words


def _is_conllu_row(row: Row) -> bool:
    return _CONLLU_ID.fullmatch(row[0]) is not None


def _is_klue_row(row: Row) -> bool:
    return row[0].isdigit()


def _is_sejong_row(row: Row) -> bool:
    return bool(row[-2].strip() and _TAGGED_MORPHEME.match(row[-1]))


class _Layout(NamedTuple):
    """What every row of one file must look like, and how to read it."""

    description: str  # completes "expected ..." in an error
    width: int
    is_valid: Callable[[Row], bool]  # for a row of the right width
    parse: Callable[[list[Row]], list[Word]]  # for the rows of one sentence


def _choose_layout(first_row: Row, name: str) -> _Layout:
    width = len(first_row)
    if width == _CONLLU_WIDTH or name.endswith(".conllu"):
        return _Layout("CoNLL-U's 10 columns", _CONLLU_WIDTH, _is_conllu_row, _parse_conllu)
    if width > MAX_SEJONG_WIDTH:
        description = "KLUE's columns: index, word, morphemes, tags"
        return _Layout(description, width, _is_klue_row, _parse_klue)
    return _Layout("word<TAB>morph/TAG+morph/TAG", max(width, 2), _is_sejong_row, _parse_sejong)


def _unquote_row(row: Row) -> Row:
    """Undo a spreadsheet's quoting, which is on every cell or only on those that hold a quote."""
    is_all_quoted = all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in row)
    if is_all_quoted and len(row) > 1:
        return [cell[1:-1].replace('""', '"') for cell in row]
    return [unquote_tsv_cell(cell) for cell in row]


def _is_comment(row: Row) -> bool:
    """Whether a row that starts with # is a comment, and not a word such as `#맛집`."""
    return len(row) == 1 or row[0].startswith(("# ", "## "))


def _is_markup(line: str, row: Row) -> bool:
    unindented = line.lstrip()
    if unindented.startswith("<") and "\t" not in unindented:
        return True
    if len(row) > MAX_SEJONG_WIDTH or not line.endswith(">"):
        return False
    return _OPENING_TAG_LINE.match(line) is not None


def _split_row(line: str) -> Row:
    """Return a line's cells without their padding. A comment or a line of markup has none."""
    line = line.removeprefix("\ufeff").rstrip("\t")
    row = [cell.strip(" ") or cell for cell in line.split("\t")]  # a cell may be only a space
    if '"' in line:
        row = _unquote_row(row)
    if row[0].startswith("#") and _is_comment(row):
        return []
    if "<" in line and _is_markup(line, row):
        return []
    return row


def _is_sentence_end(line: str) -> bool:
    if not line.strip():
        return True
    return "</" in line and _CLOSING_TAG_LINE.match(line[:_TAG_LINE_CHARACTERS]) is not None


def _is_first_word(row: Row, previous_row: Row) -> bool:
    """Whether a row is numbered 1, and so starts a sentence even if the blank lines were lost."""
    if len(row) <= MAX_SEJONG_WIDTH:  # these have no numbers
        return False
    follows_its_range = "-" in previous_row[0]
    return row[0].partition("-")[0] == "1" and not follows_its_range


def split_rows(lines: Iterable[str]) -> list[Row]:
    """Return the cells of each line that is not blank, a comment or markup."""
    rows = [_split_row(line) for line in lines if not _is_sentence_end(line)]
    return [row for row in rows if row]


def is_labelled_word(row: Row) -> bool:
    """Whether a row could hardly be anything but a labelled word, and so shows the format."""
    if len(row) == _CONLLU_WIDTH:
        has_pos_and_head = re.fullmatch(r"[A-Z_]+ (\d+|_)", f"{row[3]} {row[6]}")  # NOUN 2
        return _is_conllu_row(row) and bool(has_pos_and_head)
    if len(row) > MAX_SEJONG_WIDTH:
        _, surface, labels, tags, *_ = row
        has_tags = bool(re.fullmatch(r"[A-Z+]{2,}", tags))
        is_one_word = " " not in surface
        return _is_klue_row(row) and is_one_word and has_tags and _have_same_start(surface, labels)
    if len(row) > 1:
        *_, surface, analysis = row
        ends_in_tag = re.search(r"/[A-Za-z_+-]+$", analysis[-_ANALYSIS_TAIL_CHARACTERS:])
        return bool(ends_in_tag) and _have_same_start(surface, analysis)
    return False


def read_row_sentences(
    lines: Lines, name: str, reading: Reading, *, sentence_per_row: bool
) -> Sentences:
    """Yield the sentences of a file of rows. Its first row decides which layout all must have.

    With `sentence_per_row`, each row is a whole sentence, and is yielded as if it were one word.
    """
    layout = None
    rows: list[Row] = []  # of the sentence so far
    for number, line in lines:
        if _is_sentence_end(line):
            if layout and rows:
                yield layout.parse(rows)
                rows = []
            continue
        row = _split_row(line)
        if not row:
            continue
        if layout is None:
            layout = _choose_layout(row, name)
        if len(row) != layout.width or not layout.is_valid(row):
            problem = f"expected {layout.description}"
            reading.reject_record(f"{name}, line {number}", problem, "Repair the row")
            continue
        is_full = sentence_per_row or len(rows) >= _MAX_SENTENCE_ROWS
        if rows and (is_full or _is_first_word(row, rows[-1])):
            yield layout.parse(rows)
            rows = []
        rows.append(row)
    if layout and rows:
        yield layout.parse(rows)
