"""Recognise and read the gold formats, whose text is labelled with morphemes.

There are three families: rows of tab-separated cells (CoNLL-U, KLUE and Sejong), Modu's JSON, and
plain text with a plus at each boundary, as in `학교+에 간다`. As a corpus, such a file is its
sentences without their labels.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from korean_tok.corpus.formats import labelled_rows
from korean_tok.corpus.formats.labelled_modu import read_modu_sentences
from korean_tok.corpus.formats.labelled_rows import MAX_SEJONG_WIDTH, Row
from korean_tok.corpus.formats.labelled_word import Sentences
from korean_tok.corpus.formats.labelled_word import Word as Word
from korean_tok.corpus.formats.marked_up import Lines, skip_tei_header
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

_DETECTION_LINES = 200  # that show whether a file is gold
_FAMILY_LINES = 400  # that show which family a gold file is of
_LINE_CHARACTERS = 1000  # how much of a line is searched for pluses
_MIN_LABELLED_SHARE = 2 / 3  # of the rows
_MIN_PLUS_SHARE = 0.5  # of the Korean words

_JSON_START = re.compile(r'[\s\[]*\{\s*"')
_JSON_START_LINES = 3  # indented JSON has `[`, `{` and its first key on a line each
_KOREAN_WITH_TAG = re.compile(r"[가-힣ㄱ-ㅣ\u1100-\u11ff](__\d+)?/[A-Za-z]+")  # 책/NNG, 배__01/NNG
_PLUS_BETWEEN_SYLLABLES = re.compile(r"(?<=[가-힣\u1161-\u11ff])\+(?=[가-힣\u1100-\u1112])")
_PLUS_AT_BOUNDARY = re.compile(r"(?<=[^+])\+(?=[^+])")  # the pluses of `C++` and `+82` are text


def join_words(words: Iterable[Word]) -> str:
    """Return the sentence that some words spell."""
    return "".join(word.surface + word.after for word in words).rstrip()


def _is_plus_marked(lines: Sequence[str]) -> bool:
    if any("\t" in line for line in lines):
        return False
    korean_words: list[str] = []
    for line in lines:
        korean_words += filter(hangul.count_korean, line[:_LINE_CHARACTERS].split())
    marked_words = [word for word in korean_words if _PLUS_BETWEEN_SYLLABLES.search(word)]
    return bool(marked_words) and len(marked_words) >= _MIN_PLUS_SHARE * len(korean_words)


def _has_labelled_rows(rows: Sequence[Row], allow_title: bool) -> bool:
    if not rows:
        return False
    are_labelled = [labelled_rows.is_labelled_word(row) for row in rows]
    if not allow_title and not are_labelled[0]:
        return False
    return sum(are_labelled) / len(rows) >= _MIN_LABELLED_SHARE


def is_labelled(lines: Sequence[str], *, allow_title: bool) -> bool:
    """Whether a file's first lines are labelled rows, or text with pluses.

    Unless `allow_title` is set, the very first row must be a labelled word.
    """
    body = skip_tei_header(enumerate(lines), Reading())
    top_lines = [line for _, line in islice(body, _DETECTION_LINES)]
    rows = labelled_rows.split_rows(top_lines)
    if not _has_labelled_rows(rows, allow_title):
        return _is_plus_marked(top_lines)
    if len(rows[-1]) > MAX_SEJONG_WIDTH:
        return True
    # A path such as `docs/index` also looks like a morpheme and its tag, so ask for Korean.
    return any(_KOREAN_WITH_TAG.search(row[-1]) for row in rows)


def _is_json(name: str, top_lines: Sequence[str]) -> bool:
    if name.lower().endswith((".json", ".jsonl")):
        return True
    return _JSON_START.match("".join(top_lines[:_JSON_START_LINES])) is not None


def _has_sentence_per_row(rows: Sequence[Row]) -> bool:
    """Whether most rows are like `책을 샀다<TAB>책/NNG 을/JKO 사/VV 았/EP 다/EF`."""
    surfaces = [row[-2] for row in rows if 2 <= len(row) <= MAX_SEJONG_WIDTH]
    with_several_words = sum(len(surface.split()) > 1 for surface in surfaces)
    return with_several_words > len(rows) / 2


def _check_not_tagged(lines: Sequence[tuple[int, str]], name: str) -> None:
    """Refuse lines such as `가/VV+았/EP+다/EF`, which do not say how the text was written."""
    tagged_numbers = [number for number, line in lines if _KOREAN_WITH_TAG.search(line)]
    if len(tagged_numbers) > len(lines) / 2:
        raise InputError(
            f"{name}, line {tagged_numbers[0]}: it has tagged morphemes, but no tab. Put the word "
            "or the sentence first, then a tab, then its morphemes: 갔다<TAB>가/VV+았/EP+다/EF"
        )


def _read_plus_marked(lines: Lines) -> Sentences:
    for _, line in lines:
        words = []
        for marked_word in line.split():
            morphemes = _PLUS_AT_BOUNDARY.split(marked_word)
            words.append(Word("".join(morphemes), morphemes, tags=[]))
        if words:
            yield words


def read_sentences(lines: Lines, name: str, reading: Reading) -> Sentences:
    """Return the sentences of a file in any gold format, each as a list of labelled words.

    The format is chosen at once, by the file's name and first lines. The rest is read lazily.
    """
    lines = skip_tei_header(lines, reading)
    top = list(islice(lines, _FAMILY_LINES))
    lines = chain(top, lines)
    filled_top = [(number, line) for number, line in top if line.strip()]
    top_lines = [line for _, line in filled_top]

    if _is_json(name, top_lines):
        return read_modu_sentences(lines, name)
    rows = labelled_rows.split_rows(top_lines)
    if name.endswith(".conllu") or any(len(row) > 1 for row in rows):
        return labelled_rows.read_row_sentences(
            lines, name, reading, sentence_per_row=_has_sentence_per_row(rows)
        )
    _check_not_tagged(filled_top, name)
    return _read_plus_marked(lines)


def read_labelled_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    """Yield the sentences of a gold file as plain text."""
    for words in read_sentences(lines, name, reading):
        if words is None:
            reading.skipped["unaligned sentence"] += 1
        else:
            yield join_words(words)
