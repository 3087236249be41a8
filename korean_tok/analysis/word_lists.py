"""Reads files of user words into rows of MeCab CSV.

People bring the lists that they wrote for other analysers, so each of these lines is understood:

    구름빵집
    구름빵집<TAB>NNP<TAB>-5.0                       a tag and a score (Kiwi)
    구름빵집<TAB>구름빵집/NNP                        an analysis (Kiwi, Khaiii)
    구름빵집/NNP                                    (Kkma)
    구름빵집 Noun                                   (Okt)
    구름빵집 구름 빵집                               a compound and its parts (Nori)
    구름빵집,,,0,NNP,*,T,구름빵집,*,*,*,*            MeCab CSV

Any further columns are taken for the user's own notes.

The 12 columns of MeCab CSV are the word, its left and right context ids, its cost, its tag, its
semantic class, whether it ends in a consonant (T or F), its reading, and four that describe a
compound or an inflected form.
"""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from korean_tok.analysis import list_rows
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
_MECAB_TAG_COLUMN = 4
_DEFAULT_TAG = "NNG"
_DEFAULT_COST = "0"  # it wins almost always, while a negative cost damages other words

_COST = re.compile(r"-?[0-9]{1,5}")
_LOOKS_LIKE_TAG = re.compile("[A-Z]{3,4}")
# A tag with another morpheme after it, as in `사귀/VV + 었/EP`.
_TAG_BEFORE_MORPHEME = re.compile(r"/[A-Za-z-]+[ +]")
_ENDS_IN_TAG = re.compile(r"[가-힣]/[A-Z]+$")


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
    header = None
    for number, line in read_file_lines(Path(path)):
        line = hangul.compose(line)
        if list_rows.is_blank(line) or line.lstrip().startswith("#"):
            continue
        if not rows and (found_header := list_rows.parse_header(line)):
            header = found_header
            continue
        try:
            rows.append(_format_csv_row(_parse_line(line, header)))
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


def _format_csv_row(cells: list[str]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="").writerow(cells)
    return buffer.getvalue()


def _is_tag(text: str) -> bool:
    return text.isascii() and to_mecab_tag(text) is not None


def _is_mecab_row(cells: list[str]) -> bool:
    """A list's row may have as many columns, if it has notes or a spreadsheet has padded it."""
    if len(cells) <= _MECAB_TAG_COLUMN or _is_tag(cells[1]):
        return False
    if len(cells) in (_MECAB_COLUMNS, _MECAB_COLUMNS + 1) and cells[_MECAB_TAG_COLUMN]:
        return True
    has_numbers = all(not cell or list_rows.is_number(cell) for cell in cells[1:_MECAB_TAG_COLUMN])
    return has_numbers and _is_tag(cells[_MECAB_TAG_COLUMN])


def _parse_line(line: str, header: list_rows.Header | None) -> list[str]:
    """Turn a line in any of the forms into the cells of MeCab CSV, or raise a ValueError."""
    if len(line) > _MAX_LINE_LENGTH:
        raise ValueError(f"the line is over the limit of {_MAX_LINE_LENGTH} characters. Shorten it")
    cells = list_rows.split_cells(list_rows.remove_comment(line), header)
    if not cells[0] or not cells[0].isprintable():
        raise ValueError(
            f"{cells[0]!r} is empty, or holds an invisible character. Write one word a line, and "
            "a tab before its tag"
        )
    if len(cells[0]) > _MAX_WORD_LENGTH:
        raise ValueError(f"the word is over the limit of {_MAX_WORD_LENGTH} characters. Shorten it")
    row = _parse_mecab_row(cells) if _is_mecab_row(cells) else _parse_list_row(cells)

    word = row[0]
    is_markup = word.startswith(("```", "sep="))  # a Markdown fence, or Excel's first line
    is_stray_tag = not any(cells[2:]) and word in ("NNG", "NNP")
    if is_markup or is_stray_tag:
        raise _NotOneWordError("not a word")
    if " " in word:
        raise _NotOneWordError("a word with a space")
    return row


def _parse_mecab_row(cells: list[str]) -> list[str]:
    if len(cells) < _MECAB_COLUMNS:
        raise ValueError(
            f"the row has {len(cells)} columns. Write a word, a word and its tag with a tab "
            "between them, or the 12 columns of MeCab CSV"
        )
    if not "".join(cells[:_MECAB_COLUMNS]).isprintable():
        raise ValueError("the row holds an invisible character. Remove it")
    word, _left_id, _right_id, cost, tag, *features = cells
    cost = cost.removesuffix(".0")  # as pandas writes a column that has an empty cell
    if cost and not (_COST.fullmatch(cost) and abs(int(cost)) <= _MAX_COST):
        raise ValueError(f"the cost {cost!r} is not a whole number from -32767 to 32767. Use 0")
    final_flag = features[1]
    if final_flag not in ("T", "F", "*", ""):
        raise ValueError(f"column 7 is {final_flag!r}. Use T after a final consonant, else F")
    # A 13th column is an index expression of older builds, or a note. Neither is needed.
    features = [feature or "*" for feature in features[:7]]
    # Context ids belong to one dictionary build, so MeCab derives them afresh from the features.
    return [word, "", "", cost or _DEFAULT_COST, _parse_tag(tag), *features]


def _find_tag_cell(cells: list[str], *, word_has_tag: bool) -> str:
    """Return which of the cells after a word gives its tag, or "" if all are numbers and notes.

    Text right after an untagged word is not taken for a note, since it may be a misspelt tag.
    """
    tags = list(
        dict.fromkeys(cell for cell in cells if _is_tag(cell) and _LOOKS_LIKE_TAG.match(cell))
    )
    if len(tags) > 1:
        raise ValueError(
            f"the row has the tags {tags[0]} and {tags[1]}. Give each a row of its own"
        )
    first = cells[0] if cells else ""
    if _is_tag(first) or "/" in first:
        return first
    if tags:
        return tags[0]
    if first and not list_rows.is_number(first) and not word_has_tag:
        return first
    # After a count, a tag of any spelling may follow, and a misspelt one is reported.
    for cell in cells[1:2]:
        if _is_tag(cell) or _LOOKS_LIKE_TAG.fullmatch(cell) or _ENDS_IN_TAG.search(cell):
            return cell
    return ""


def _parse_list_row(cells: list[str]) -> list[str]:
    """Parse a word, with perhaps a tag. MeCab has no use for a score, a count or a note."""
    if not any(cells[1:]) and " " in cells[0]:
        word, *others = _split_at_spaces(cells[0])
    else:
        word, *others = cells
    bare_word, own_tag = _split_off_tag(word)
    tag_cell = _find_tag_cell(others, word_has_tag=bool(own_tag))
    if not tag_cell:
        return _build_row(bare_word, own_tag)
    if "/" not in tag_cell:
        return _build_row(word, tag_cell)

    # Kiwi and Khaiii give an analysis in place of a tag. Khaiii marks a prefix with a *.
    if _TAG_BEFORE_MORPHEME.search(tag_cell):
        raise _NotOneWordError("an analysis into several morphemes")
    return _build_row(word.removesuffix("*") or word, tag_cell.rpartition("/")[2])


def _split_at_spaces(text: str) -> list[str]:
    """Find the cells of a line that has spaces and no other delimiter.

    It may be Nori's compound with its parts, or a Korean word with a tag, a count or a note.
    Anything else stays one cell, which is a word with a space in it.
    """
    word, *rest = text.split()
    joined_parts = "".join(_split_off_tag(part)[0] for part in rest)
    if joined_parts == _split_off_tag(word)[0]:
        return [word]
    if not hangul.count_korean(word):
        return [text]
    if len(rest) <= 2 and all(_is_tag(part) or list_rows.is_number(part) for part in rest):
        return [word, *rest]
    if _is_tag(rest[0]) and _LOOKS_LIKE_TAG.fullmatch(rest[0]):  # the others are a note
        return [word, rest[0]]
    return [text]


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
        raise ValueError(
            f"{tag.upper()!r} is not a tag. Use NNG, NNP or another of: {choices}. A note goes "
            "after the tag, or after a #"
        )
    return mecab_tag
