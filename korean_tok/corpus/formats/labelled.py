"""Text labelled with morphemes: CoNLL-U, KLUE, Sejong, Modu's JSON, and + at the boundaries.

These are the gold formats. As a corpus, such a file is its sentences.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from korean_tok.corpus.formats.json_records import json_records
from korean_tok.corpus.formats.marked_up import Lines, tei_body
from korean_tok.corpus.formats.table_records import unescaped
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError


class Word(NamedTuple):
    surface: str  # a whole sentence, in a file that has one to a row
    morphemes: Sequence[str]  # they need not spell the surface: 했 is 하 + 았. Empty if unlabelled.
    tags: Sequence[str]
    after: str = " "  # the whitespace that follows


Sentences = Iterator[list[Word] | None]  # None for one that cannot be aligned
Cells = list[str]
_LOOKED_AT = 200  # lines
_LONGEST = 5000  # rows of one sentence, so that a file with no blank lines is not held whole
_CLOSING = re.compile(r"(.*\t)?\s*</\w+>\s*$")  # the Sejong corpus ends a sentence with a tag
_OPENING = re.compile(r"(\S*\t)?\s*<[A-Za-z!?][^<>]*>")
_TAG = r"[A-Za-z_]+(?:-[IR])?(?:\+[A-Z]+(?![A-Za-z]*/|[A-Za-z]))*"  # MeCab joins a contraction's
_TAGGED = re.compile(rf"\s*(.{{1,200}}?)/({_TAG})(?:\s*\+(?!/[A-Za-z])|\s+|$)")
_KOREAN_TAGGED = re.compile(r"[가-힣ㄱ-ㅣ\u1100-\u11ff](__\d+)?/[A-Za-z]+")
_PLUS = re.compile(r"(?<=[가-힣\u1161-\u11ff])\+(?=[가-힣\u1100-\u1112])")
_RANGE = re.compile(r"\d{1,9}-(\d{1,9})")


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.surface + word.after for word in words).rstrip()


def _conllu_word(cells: Cells) -> Word:
    _, surface, lemma, _, tags, *_, misc = cells
    original = re.search(r"OrigLemma=([^|]+)", misc)  # Kaist shortens LEMMA
    lemma = original[1] if original else lemma
    morphemes = [] if lemma in ("_", "") and surface != "_" else lemma.split("+")
    return Word(surface, morphemes, tags.split("+"), " " * ("SpaceAfter=No" not in misc))


def _conllu(rows: list[Cells]) -> list[Word]:
    """A row such as `1-2 학교에서` stands for the next two, which are its morphemes."""
    words: list[Word] = []
    rows = [cells for cells in rows if "." not in cells[0]][::-1]
    while rows:
        word = _conllu_word(cells := rows.pop())
        if not (span := _RANGE.fullmatch(cells[0])):
            words.append(word)
        elif rows and hangul.initial_consonant(rows[-1][1]) == hangul.initial_consonant(
            word.surface
        ):
            parts = []
            while rows and rows[-1][0].isdecimal() and int(rows[-1][0]) <= int(span[1]):
                parts.append(_conllu_word(rows.pop()))
            forms = [m for p in parts for m in (p.morphemes if p.morphemes[1:] else [p.surface])]
            words.append(word._replace(morphemes=forms, tags=[t for p in parts for t in p.tags]))
    return words


def _klue_word(cells: Cells) -> Word:
    morphemes, tags = re.split(r"\s", cells[2]), cells[3].split("+")
    if "+" in cells[2] and "+" not in cells[1]:
        morphemes = re.split(r" ?\+ ?", cells[2])
    return Word(cells[1], [] if cells[2] in ("_", "") and cells[1] != "_" else morphemes, tags)


def _sejong_word(cells: Cells) -> Word:
    *_, surface, analysis = cells  # the Sejong corpus puts an id first
    pairs = _TAGGED.findall(analysis)
    morphemes = [re.sub(r"__\d+$", "", morpheme) for morpheme, _ in pairs]  # homograph numbers
    return Word(surface.strip(), morphemes, [tag for _, tag in pairs])


class _Columns(NamedTuple):
    expected: str
    width: int
    fits: Callable[[Cells], object]
    words: Callable[[list[Cells]], list[Word]]


_CONLLU = _Columns(
    "CoNLL-U's 10 columns", 10, lambda c: re.fullmatch(r"\d{1,9}([-.]\d{1,9})?", c[0]), _conllu
)


def _columns_of(cells: Cells, name: str) -> _Columns:
    """From a file's first row."""
    if len(cells) == 10 or name.endswith(".conllu"):
        return _CONLLU
    if len(cells) > 3:
        expected = "KLUE's columns: index, word, morphemes, tags"
        return _Columns(
            expected, len(cells), lambda c: c[0].isdigit(), lambda rows: list(map(_klue_word, rows))
        )
    return _Columns(
        "word<TAB>morph/TAG+morph/TAG",
        max(len(cells), 2),
        lambda c: c[-2].strip() and _TAGGED.match(c[-1]),
        lambda rows: list(map(_sejong_word, rows)),
    )


def _cells(line: str) -> Cells:
    """A row's cells, without padding. A comment has none."""
    line = line.removeprefix("\ufeff").rstrip("\t")
    cells = [cell.strip(" ") or cell for cell in line.split("\t")]
    if '"' in line:
        all_quoted = cells[1:] and all(
            len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells
        )
        cells = [cell[1:-1].replace('""', '"') if all_quoted else unescaped(cell) for cell in cells]
    is_comment = cells[0].startswith(("# ", "## ")) or (cells[0].startswith("#") and not cells[1:])
    is_markup = line.lstrip().startswith("<") and "\t" not in line.lstrip()
    is_markup = is_markup or (len(cells) < 4 and line.endswith(">") and bool(_OPENING.match(line)))
    return [] if is_comment or is_markup else cells


def _is_gap(line: str) -> bool:
    return not line.strip() or ("</" in line and bool(_CLOSING.match(line[:300])))


def _starts_again(before: Cells, cells: Cells) -> bool:
    """A row numbered 1 starts a sentence, even where the blank lines were lost."""
    return len(cells) > 3 and cells[0].partition("-")[0] == "1" and "-" not in before[0]


def _in_rows(lines: Lines, name: str, reading: Reading, *, whole: bool) -> Sentences:
    """A word to a row or, if `whole`, a sentence to a row."""
    columns = None
    for gap, block in groupby(lines, lambda pair: _is_gap(pair[1])):
        rows: list[Cells] = []
        for number, line in () if gap else block:
            if not (cells := _cells(line)):
                continue
            columns = columns or _columns_of(cells, name)
            if len(cells) != columns.width or not columns.fits(cells):
                problem = f"expected {columns.expected}"
                reading.bad(f"{name}, line {number}", problem, "Repair the row")
                continue
            if rows and (whole or len(rows) >= _LONGEST or _starts_again(rows[-1], cells)):
                yield columns.words(rows)
                rows = []
            rows.append(cells)
        if rows and columns:
            yield columns.words(rows)


def _plus_marked(lines: Lines) -> Sentences:
    for _, line in lines:
        parts = [re.split(r"(?<=[^+])\+(?=[^+])", word) for word in line.split()]
        if parts:
            yield [Word("".join(morphemes), morphemes, []) for morphemes in parts]


def _lowered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): _lowered(child) for key, child in value.items()}
    return list(map(_lowered, value)) if isinstance(value, list) else value


def _modu_sentence(sentence: dict[str, Any]) -> list[Word] | None:
    text, listed = (
        hangul.compose(sentence["form"]),
        sorted(sentence["word"], key=lambda word: int(word["begin"])),
    )
    parts: dict[int, list[Any]] = {int(word["id"]): [] for word in listed}
    for morpheme in sentence.get("morpheme") or sentence.get("mp") or ():
        parts[int(morpheme["word_id"])].append(morpheme)
    words = []
    for word, following in zip(listed, [*listed[1:], {"begin": len(text)}], strict=False):
        begin, end = int(word["begin"]), int(word["end"])
        own = sorted(parts[int(word["id"])], key=lambda morpheme: int(morpheme["position"]))
        gap = text[end : int(following["begin"])]
        forms = [morpheme["form"] for morpheme in own]
        if text[begin:end] != hangul.compose(word["form"]) or not "".join(forms) or gap.strip():
            return None
        words.append(Word(word["form"], forms, [str(m.get("label") or "") for m in own], gap))
    return words or None


def _modu(lines: Lines, name: str) -> Sentences:
    for place, record in json_records((f"{line}\n" for _, line in lines), name, Reading()):
        lowered = _lowered(record)
        try:
            sentences = [
                s for doc in lowered.get("document", [lowered]) for s in doc.get("sentence", ())
            ]
        except (AttributeError, TypeError) as error:
            raise InputError(
                f"{place}: expected Modu's document[].sentence[]. Check the file."
            ) from error
        for sentence in sentences:
            try:
                yield _modu_sentence(sentence)
            except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
                yield None


def _top_rows(lines: Iterable[str]) -> list[Cells]:
    return [cells for line in lines if not _is_gap(line) and (cells := _cells(line))]


def _is_row(cells: Cells) -> bool:
    """Whether a row could hardly be anything but a labelled word."""
    if len(cells) == 10:
        return bool(
            _CONLLU.fits(cells) and re.fullmatch(r"[A-Z_]+ (\d+|_)", f"{cells[3]} {cells[6]}")
        )
    if len(cells) > 3:
        tagged = (
            cells[0].isdigit() and " " not in cells[1] and re.fullmatch(r"[A-Z+]{2,}", cells[3])
        )
        return bool(tagged) and hangul.initial_consonant(cells[1]) == hangul.initial_consonant(
            cells[2]
        )
    analysed = len(cells) > 1 and re.search(r"/[A-Za-z_+-]+$", cells[-1][-60:])
    return bool(analysed) and hangul.initial_consonant(cells[-2]) == hangul.initial_consonant(
        cells[-1]
    )


def is_labelled(lines: Sequence[str], *, titled: bool) -> bool:
    """Whether a file's first lines are in a gold format. With `titled`, a title may open them."""
    body = [line for _, line in islice(tei_body(enumerate(lines), Reading()), _LOOKED_AT)]
    rows = _top_rows(body)
    if rows and (titled or _is_row(rows[0])) and 3 * sum(map(_is_row, rows)) >= 2 * len(rows):
        return len(rows[-1]) > 3 or any(_KOREAN_TAGGED.search(cells[-1]) for cells in rows)
    words = [word for line in body for word in line[:1000].split() if hangul.count_korean(word)]
    marked = sum(bool(_PLUS.search(word)) for word in words)
    return 2 * marked >= len(words) and marked > 0 and not any("\t" in line for line in body)


def sentences(lines: Lines, name: str, reading: Reading) -> Sentences:
    lines = tei_body(lines, reading)
    top = list(islice(lines, 2 * _LOOKED_AT))
    lines, content = chain(top, lines), [line for _, line in top if line.strip()]
    if name.lower().endswith((".json", ".jsonl")) or re.match(
        r'[\s\[]*\{\s*"', "".join(content[:3])
    ):
        return _modu(lines, name)
    rows = _top_rows(content)
    if name.endswith(".conllu") or any(cells[1:] for cells in rows):
        spaced = sum(len(cells) in (2, 3) and len(cells[-2].split()) > 1 for cells in rows)
        return _in_rows(lines, name, reading, whole=2 * spaced > len(rows))
    for number, line in top:
        if _KOREAN_TAGGED.search(line) and 2 * sum(
            map(bool, map(_KOREAN_TAGGED.search, content))
        ) > len(content):
            raise InputError(
                f"{name}, line {number}: it has tagged morphemes, but no tab. Put the word or the "
                "sentence first, then a tab, then its morphemes: 갔다<TAB>가/VV+았/EP+다/EF"
            )
    return _plus_marked(lines)


def labelled_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    for words in sentences(lines, name, reading):
        if words is None:
            reading.skipped["unaligned sentence"] += 1
        else:
            yield text_of(words)
