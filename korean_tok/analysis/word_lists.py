"""Reads files of user words into rows of MeCab CSV.

People bring the lists that they wrote for other analysers, so each of these lines is understood:

    구름빵집
    구름빵집<TAB>NNP<TAB>-5.0                       a tag and a score (Kiwi)
    구름빵집<TAB>구름빵집/NNP                        an analysis (Kiwi, Khaiii)
    구름빵집/NNP                                    (Kkma)
    구름빵집 Noun                                   (Okt)
    구름빵집 구름 빵집                               a compound and its parts (Nori)
    구름빵집,,,0,NNP,*,T,구름빵집,*,*,*,*            MeCab CSV

The 12 columns of MeCab CSV are the word, its left and right context ids, its cost, its tag, its
semantic class, whether it ends in a consonant (T or F), its reading, and four that describe a
compound or an inflected form.
"""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from korean_tok.analysis.tag_sets import USER_WORD_TAGS, to_mecab_tag
from korean_tok.corpus.decoding import read_file_lines
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.progress import log

_MAX_WORD_LENGTH = 200  # characters
_MAX_LINE_LENGTH = 10 * _MAX_WORD_LENGTH
_MAX_COST = 32_767  # MeCab keeps a cost in 16 bits, and a larger one would wrap around
_MECAB_COLUMNS = 12
_MAX_LIST_COLUMNS = 4  # of a row that is not MeCab CSV
_DEFAULT_TAG = "NNG"
_DEFAULT_COST = "0"  # it wins almost always, while a negative cost damages other words

_WORD_HEADERS = {"word", "words", "surface", "term", "form", "단어", "표층형", "형태"}
_OTHER_HEADERS = {"tag", "pos", "score", "freq", "count", "품사", "태그", "점수", "빈도"}
_BLANK_CHARACTERS = " \t,;\xa0\u3000"  # what a spreadsheet may leave in an empty row

_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")
_COST = re.compile(r"-?[0-9]{1,5}")
# A # after whitespace, and before whitespace, Korean or the line's end. So `C#` is a word.
_TRAILING_COMMENT = re.compile(r"\s#(\s.*|[가-힣].*)?$")
_LOOKS_LIKE_TAG = re.compile("[A-Z]{3,4}")
# A tag with another morpheme after it, as in `사귀/VV + 었/EP`.
_TAG_BEFORE_MORPHEME = re.compile(r"/[A-Za-z-]+[ +]")


class _NotOneWordError(ValueError):
    """A row that other analysers take and MeCab cannot. It is skipped with a warning."""


def read_user_words(paths: Iterable[PathLike]) -> tuple[str, ...]:
    """Return the files' words as rows of MeCab CSV, sorted so that their order changes nothing."""
    rows: set[str] = set()
    for path in paths:
        rows.update(_read_file(path))
    return tuple(sorted(rows))


def list_surfaces(rows: Iterable[str]) -> list[str]:
    """Return the word in each row of MeCab CSV."""
    return [cells[0] for cells in csv.reader(rows)]


def _read_file(path: PathLike) -> list[str]:
    rows: list[str] = []
    skipped: list[str] = []
    for number, line in read_file_lines(Path(path)):
        if not line.strip(_BLANK_CHARACTERS) or line.lstrip().startswith("#"):
            continue
        if not rows and _is_header(line):
            continue
        try:
            rows.append(_format_csv_row(_parse_line(hangul.compose(line))))
        except _NotOneWordError as error:
            skipped.append(f"line {number}, {error}: {line.strip()[:40]!r}")
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {number}: {error}.") from error

    if skipped:
        log.warning(
            "%s: skipped %d of its rows, as MeCab takes only single words. The first is %s.",
            path,
            len(skipped),
            skipped[0],
        )
    if not rows:
        log.warning("%s holds no words, so it adds nothing.", path)
    return rows


def _is_header(line: str) -> bool:
    """A header needs two known names, since `단어` alone could be a word of the list."""
    unquoted = line.strip().lower().replace('"', "")
    first, *others = (cell.strip() for cell in re.split("[\t,;]", unquoted))
    return first in _WORD_HEADERS and not _OTHER_HEADERS.isdisjoint(others)


def _format_csv_row(cells: list[str]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="").writerow(cells)
    return buffer.getvalue()


def _parse_line(line: str) -> list[str]:
    """Turn a line in any of the forms into the cells of MeCab CSV, or raise a ValueError."""
    line = _TRAILING_COMMENT.sub("", line.strip()).strip()
    cells = _split_cells(line)
    if not cells[0] or not "".join(cells).isprintable():
        raise ValueError(
            f"{cells[0]!r} is empty, or holds an invisible character. Write one word a line, and "
            "a tab before its tag"
        )
    if len(cells[0]) > _MAX_WORD_LENGTH or len(line) > _MAX_LINE_LENGTH:
        raise ValueError(f"the word is over the limit of {_MAX_WORD_LENGTH} characters. Shorten it")

    if len(cells) == _MECAB_COLUMNS and not any(cells[_MAX_LIST_COLUMNS:]):
        row = _parse_list_row(cells[:_MAX_LIST_COLUMNS])  # a spreadsheet has padded it
    elif len(cells) in (_MECAB_COLUMNS, _MECAB_COLUMNS + 1):
        row = _parse_mecab_row(cells)
    else:
        row = _parse_list_row(cells)

    word = row[0]
    is_markup = word.startswith(("```", "sep="))  # a Markdown fence, or Excel's first line
    is_stray_tag = len(cells) < 3 and word in ("NNG", "NNP")
    if is_markup or is_stray_tag:
        raise _NotOneWordError("not a word")
    if " " in word:
        raise _NotOneWordError("a word with a space")
    return row


def _split_cells(line: str) -> list[str]:
    """Split a line at its delimiter, tidy each cell's whitespace, and drop empty last cells."""
    if "\t" in line:
        delimiter = "\t"
    elif ";" in line and "," not in line:
        delimiter = ";"
    else:
        delimiter = ","
    raw_cells = next(csv.reader([line], delimiter=delimiter, strict=True))
    cells = [" ".join(cell.split()) for cell in raw_cells]
    while len(cells) not in (1, _MECAB_COLUMNS) and not cells[-1]:
        cells.pop()
    return cells


def _parse_mecab_row(cells: list[str]) -> list[str]:
    word, _left_id, _right_id, cost, tag, *features = cells
    if cost and not (_COST.fullmatch(cost) and abs(int(cost)) <= _MAX_COST):
        raise ValueError(f"the cost {cost!r} is not a whole number from -32767 to 32767. Use 0")
    final_flag = features[1]
    if final_flag not in ("T", "F", "*", ""):
        raise ValueError(f"column 7 is {final_flag!r}. Use T after a final consonant, else F")
    # A 13th column is an index expression of older builds, which takes no part in analysis.
    features = [feature or "*" for feature in features[:7]]
    # Context ids belong to one dictionary build, so MeCab derives them afresh from the features.
    return [word, "", "", cost or _DEFAULT_COST, _parse_tag(tag), *features]


def _parse_list_row(cells: list[str]) -> list[str]:
    """Parse a word, with perhaps a tag, and perhaps a score or count that MeCab has no use for."""
    if len(cells) == 1 and " " in cells[0]:
        word, *notes = _split_at_spaces(cells[0])
    else:
        word, *notes = cells
    notes = [note for note in notes if note and not _NUMBER.fullmatch(note)]
    if len(cells) > _MAX_LIST_COLUMNS or len(notes) > 1:
        raise ValueError(
            f"the row has {len(cells)} columns. Write a word, a word and its tag with a tab "
            "between them, or the 12 columns of MeCab CSV"
        )
    if not notes:
        word, tag = _split_off_tag(word)
        return _build_row(word, tag)

    (note,) = notes
    if "/" not in note:
        return _build_row(word, note)

    # Kiwi and Khaiii give an analysis in place of a tag. Khaiii marks a prefix with a *.
    if _TAG_BEFORE_MORPHEME.search(note):
        raise _NotOneWordError("an analysis into several morphemes")
    return _build_row(word.removesuffix("*") or word, note.rpartition("/")[2])


def _split_at_spaces(text: str) -> list[str]:
    """Find the cells of a line that has spaces and no other delimiter.

    It may be Nori's compound with its parts, or a Korean word with a tag, a count or both.
    Anything else stays one cell, which is a word with a space in it.
    """
    word, *rest = text.split()
    joined_parts = "".join(_split_off_tag(part)[0] for part in rest)
    if joined_parts == _split_off_tag(word)[0]:
        return [word]
    if len(rest) <= 2 and hangul.count_korean(word) and all(map(_is_tag_or_number, rest)):
        return [word, *rest]
    return [text]


def _is_tag_or_number(text: str) -> bool:
    if _NUMBER.fullmatch(text):
        return True
    return text.isascii() and to_mecab_tag(text) is not None


def _split_off_tag(text: str) -> tuple[str, str]:
    """Split `구름빵집/NNP` into a word and its tag. `TCP/IP` is one word, whose tag is empty."""
    word, _, tag = text.rpartition("/")
    if not word:
        return text, ""
    is_known_tag = to_mecab_tag(tag) is not None
    if hangul.count_korean(word[-1]):
        # After Korean, a misspelt tag is split off too, so that it is reported.
        has_tag = is_known_tag or _LOOKS_LIKE_TAG.fullmatch(tag) is not None
    else:
        has_tag = is_known_tag and tag.isupper()
    return (word, tag) if has_tag else (text, "")


def _build_row(word: str, tag: str) -> list[str]:
    """Build the cells of MeCab CSV for a word. With an empty tag, it is a common noun."""
    if not hangul.is_syllable(word[-1:]):
        final_flag = "*"
    elif hangul.has_final(word[-1]):
        final_flag = "T"
    else:
        final_flag = "F"
    mecab_tag = _parse_tag(tag or _DEFAULT_TAG)
    return [word, "", "", _DEFAULT_COST, mecab_tag, "*", final_flag, word, "*", "*", "*", "*"]


def _parse_tag(tag: str) -> str:
    mecab_tag = to_mecab_tag(tag)
    if mecab_tag is None:
        choices = " ".join(USER_WORD_TAGS)
        raise ValueError(f"{tag.upper()!r} is not a tag. Use NNG, NNP or another of: {choices}")
    return mecab_tag
