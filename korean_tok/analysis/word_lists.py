"""Files of user words. Each word is kept as a row of MeCab CSV."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from korean_tok import hangul
from korean_tok.corpus.decoding import file_lines
from korean_tok.errors import InputError
from korean_tok.files import PathLike
from korean_tok.progress import log

_TAGS = (
    "NNG NNP NNB NNBC NR NP VV VA VX VCP VCN MM MAG MAJ IC JKS JKC JKG JKO JKB JKV JKQ JX JC "
    "EP EF EC ETN ETM XPN XSN XSV XSA XR SF SE SSO SSC SC SY SL SH SN"
)
MAX_WORD = 200  # characters
_HEADERS = {"word", "words", "surface", "term", "단어", "표층형"}


def _tag(tag: str) -> str:
    tag = tag.upper()
    if not set(tag.split("+")) <= set(_TAGS.split()):
        raise ValueError(f"{tag!r} is not a tag. Use NNG, NNP or another of: {_TAGS}")
    return tag


def _word_row(word: str, tag: str = "") -> list[str]:
    # Cost 0 wins almost always; a negative one damages other words.
    final = "FT"[hangul.has_final(word[-1])] if hangul.is_syllable(word[-1:]) else "*"
    return [word, "", "", "0", _tag(tag or "NNG"), "*", final, word, "*", "*", "*", "*"]


def _mecab_row(cells: list[str]) -> list[str]:
    word, _, _, cost, tag, *features = cells
    if cost and not (re.fullmatch(r"-?[0-9]{1,5}", cost) and abs(int(cost)) < 1 << 15):
        raise ValueError(f"the cost {cost!r} is not a whole number from -32767 to 32767. Use 0")
    if features[1] not in ("T", "F", "*", ""):
        raise ValueError(f"column 7 is {features[1]!r}. Use T after a final consonant, else F")
    # Context ids belong to one dictionary build, so MeCab derives them afresh from the features.
    # A 13th column is an index expression of older builds, which takes no part in analysis.
    return [word, "", "", cost or "0", _tag(tag), *(cell or "*" for cell in features[:7])]


def _row(line: str) -> list[str]:
    delimiter = "\t" if "\t" in line.strip() else ";" if ";" in line and "," not in line else ","
    cells = next(csv.reader([line.strip()], delimiter=delimiter, strict=True))
    cells = [cell.strip() for cell in cells]
    while len(cells) not in (1, 12) and not cells[-1]:
        cells.pop()
    word = cells[0]
    if len(cells) not in (1, 2, 12, 13):
        raise ValueError(
            f"the row has {len(cells)} columns. Write a word, a word and its tag with a tab "
            "between them, or the 12 columns of MeCab CSV"
        )
    if not word or " " in word or not "".join(cells).isprintable():
        raise ValueError(
            f"{word!r} is empty, or holds a space or an invisible character. Write one word a "
            "line, and a tab before its tag"
        )
    if len(word) > MAX_WORD or len(line) > 10 * MAX_WORD:
        raise ValueError(f"the word is over the limit of {MAX_WORD} characters. Shorten it")
    return _word_row(*cells) if len(cells) <= 2 else _mecab_row(cells)


def _as_csv(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(cells)
    return text.getvalue()


def read_words(paths: Iterable[PathLike], encoding: str | None = None) -> tuple[str, ...]:
    """The files' words as rows of MeCab CSV, sorted so that their order changes nothing."""
    rows: set[str] = set()
    for path in paths:
        found: list[str] = []
        for number, line in file_lines(Path(path), encoding):
            if not line.strip(" \t,;\xa0\u3000") or line.lstrip().startswith("#"):
                continue
            first, *others = re.split("[\t,;]", line.strip().lower().replace('"', ""))
            if not found and first in _HEADERS and {"tag", "pos", "품사", "태그"} & set(others):
                continue
            try:
                found.append(_as_csv(_row(hangul.compose(line))))
            except (ValueError, csv.Error) as error:
                raise InputError(f"{path}, line {number}: {error}.") from error
        if not found:
            log.warning("%s holds no words, so it adds nothing.", path)
        rows.update(found)
    return tuple(sorted(rows))


def surfaces(rows: Iterable[str]) -> list[str]:
    return [cells[0] for cells in csv.reader(rows)]
