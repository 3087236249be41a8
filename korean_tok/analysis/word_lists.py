"""Files of user words, in the usual Korean analysers' forms, read into rows of MeCab CSV."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from korean_tok.corpus.decoding import file_lines
from korean_tok.support import hangul
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.support.progress import log

_TAGS = (
    "NNG NNP NNB NNBC NR NP VV VA VX VCP VCN MM MAG MAJ IC JKS JKC JKG JKO JKB JKV JKQ JX JC "
    "EP EF EC ETN ETM XPN XSN XSV XSA XR SF SE SSO SSC SC SY SL SH SN"
)
MAX_WORD = 200  # characters
_HEADERS = {"word", "words", "surface", "term", "form", "단어", "표층형", "형태"}
_OTHER_HEADERS = {"tag", "pos", "score", "freq", "count", "품사", "태그", "점수", "빈도"}
# The tags of Kiwi and the newer Sejong set, of Kaist (Hannanum), and of Okt.
_SYNONYMS = {
    "NNG": "NF NA UN NNA ncn ncpa ncps ncr Noun",
    "NNP": "nq nqq nqpa nqpb nqpc ProperNoun",
    "NNB": "NNM nbn nbs",
    "NNBC": "nbu",
    "NP": "npp npd",
    "NR": "nnc nno",
    "VV": "VV-R VV-I NV pvg pvd Verb",
    "VA": "VA-R VA-I paa pad Adjective",
    "VX": "VX-R VX-I VXV VXA px",
    "MM": "MMA MMD MMN MDT MDN mma mmd Determiner",
    "MAG": "mad Adverb",
    "IC": "ii Exclamation",
    "XSA": "XSA-R XSA-I",
    "SC": "SP",
    "SY": "SS SO SW",
    "SL": "OL f Foreign Alpha",
}
_AS_MECAB = {other: tag for tag, others in _SYNONYMS.items() for other in others.split()}
_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")


class _NotOneWordError(ValueError):
    """A row that other analysers take, and MeCab cannot."""


def _as_mecab(tag: str) -> str | None:
    tag = _AS_MECAB.get(tag) or _AS_MECAB.get(tag.upper()) or tag.upper()
    return tag if set(tag.split("+")) <= set(_TAGS.split()) else None


def _tag(tag: str) -> str:
    if not (known := _as_mecab(tag)):
        raise ValueError(f"{tag.upper()!r} is not a tag. Use NNG, NNP or another of: {_TAGS}")
    return known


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


def _slashed(text: str) -> list[str]:
    """`구름빵집/NNP` is a word and its tag, and `TCP/IP` a word."""
    word, _, tag = text.rpartition("/")
    is_korean = bool(hangul.count_korean(word[-1:]))
    known = _as_mecab(tag) and (is_korean or tag.isupper())
    return (
        [word, tag]
        if word and (known or (is_korean and re.fullmatch("[A-Z]{3,4}", tag)))
        else [text]
    )


def _spaced(text: str) -> list[str]:
    """A row with spaces and no other separator: `word TAG`, `word count`, or Nori's compound."""
    word, *rest = text.split()
    if "".join(_slashed(part)[0] for part in rest) == _slashed(word)[0]:
        return [word]
    is_note = [
        bool(_NUMBER.fullmatch(part) or (part.isascii() and _as_mecab(part))) for part in rest
    ]
    return [word, *rest] if all(is_note) and len(rest) < 3 and hangul.count_korean(word) else [text]


def _listed_row(cells: list[str]) -> list[str]:
    """A word, with perhaps a tag, and perhaps a score or a count, which MeCab has no use for."""
    word, *notes = _spaced(cells[0]) if len(cells) == 1 and " " in cells[0] else cells
    notes = [note for note in notes if note and not _NUMBER.fullmatch(note)]
    if len(cells) > 4 or len(notes) > 1:
        raise ValueError(
            f"the row has {len(cells)} columns. Write a word, a word and its tag with a tab "
            "between them, or the 12 columns of MeCab CSV"
        )
    if notes and "/" in notes[0]:  # Kiwi and Khaiii give an analysis, and Khaiii a * for a prefix
        if re.search(r"/[A-Za-z-]+[ +]", notes[0]):
            raise _NotOneWordError("an analysis into several morphemes")
        return _word_row(word.removesuffix("*") or word, notes[0].rpartition("/")[2])
    return _word_row(word, *notes) if notes else _word_row(*_slashed(word))


def _row(line: str) -> list[str]:
    line = re.sub(r"\s#(\s.*|[가-힣].*)?$", "", line.strip()).strip()  # a comment
    delimiter = "\t" if "\t" in line else ";" if ";" in line and "," not in line else ","
    cells = [
        " ".join(cell.split())
        for cell in next(csv.reader([line], delimiter=delimiter, strict=True))
    ]
    while len(cells) not in (1, 12) and not cells[-1]:
        cells.pop()
    if not cells[0] or not "".join(cells).isprintable():
        raise ValueError(
            f"{cells[0]!r} is empty, or holds an invisible character. Write one word a line, and "
            "a tab before its tag"
        )
    if len(cells[0]) > MAX_WORD or len(line) > 10 * MAX_WORD:
        raise ValueError(f"the word is over the limit of {MAX_WORD} characters. Shorten it")
    is_padded = len(cells) == 12 and not any(cells[4:])  # by a spreadsheet
    row = (
        _mecab_row(cells)
        if len(cells) in (12, 13) and not is_padded
        else _listed_row(cells[:4] if is_padded else cells)
    )
    if row[0].startswith(("```", "sep=")) or (len(cells) < 3 and row[0] in ("NNG", "NNP")):
        raise _NotOneWordError("not a word")
    if " " in row[0]:
        raise _NotOneWordError("a word with a space")
    return row


def _as_csv(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(cells)
    return text.getvalue()


def read_words(paths: Iterable[PathLike], encoding: str | None = None) -> tuple[str, ...]:
    """The files' words as rows of MeCab CSV, sorted so that their order changes nothing."""
    rows: set[str] = set()
    for path in paths:
        found: list[str] = []
        skipped: list[str] = []
        for number, line in file_lines(Path(path), encoding):
            if not line.strip(" \t,;\xa0\u3000") or line.lstrip().startswith("#"):
                continue
            first, *others = re.split("[\t,;]", line.strip().lower().replace('"', ""))
            if (
                not found
                and first.strip() in _HEADERS
                and _OTHER_HEADERS & set(map(str.strip, others))
            ):
                continue
            try:
                found.append(_as_csv(_row(hangul.compose(line))))
            except _NotOneWordError as error:
                skipped.append(f"line {number}, {error}: {line.strip()[:40]!r}")
            except (ValueError, csv.Error) as error:
                raise InputError(f"{path}, line {number}: {error}.") from error
        if skipped:
            log.warning(
                "%s: skipped %d of its rows, as MeCab takes only single words. The first is %s.",
                *(path, len(skipped), skipped[0]),
            )
        if not found:
            log.warning("%s holds no words, so it adds nothing.", path)
        rows.update(found)
    return tuple(sorted(rows))


def surfaces(rows: Iterable[str]) -> list[str]:
    return [cells[0] for cells in csv.reader(rows)]
