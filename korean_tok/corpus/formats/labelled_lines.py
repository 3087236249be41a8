"""Read the labelled files that are not tables. Most are what an analyser prints.

    a plus at each boundary         학교+에 간다
    a text, and then its analysis   학교에 간다 ⏎ 학교/NNG+에/JKB 가/VV+ㄴ다/EF
    the analysis alone              학교/NNG 에/JKB 가/VV ㄴ다/EF, or a printed list of pairs
    a morpheme a line, then EOS     학교<TAB>NNG,*,F,학교,*,*,*,* from MeCab, or 학교<TAB>NNG

The last two do not say how the text was spelled or spaced. So they are no gold, but they can be
scored against gold that has the text.
"""

import re
from collections.abc import Iterator, Sequence

from korean_tok.corpus.formats import labelled_cells
from korean_tok.corpus.formats.labelled_rows import quote_line
from korean_tok.corpus.formats.labelled_word import Sentences, Word, attach_text, have_same_start
from korean_tok.corpus.formats.marked_up import Lines
from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul
from korean_tok.support.visible import VISIBLE_SPACE

_LINE_CHARACTERS = 1000  # how much of a line is searched for pluses
_MIN_PLUS_SHARE = 0.5  # of the Korean words
_PLUS_BETWEEN_SYLLABLES = re.compile(r"(?<=[가-힣\u1161-\u11ff])\+(?=[가-힣\u1100-\u1112])")
_PLUS_AT_BOUNDARY = re.compile(r"(?<=[^+])\+(?=[^+])")  # the pluses of `C++` and `+82` are text

# A tag has two letters or more, so the O and B-LC of named entities are none.
_MORPHEME_ROW = re.compile(
    r"(?:\d+\t)?(?P<form>[^\t]{1,200}?)(?: *\t *| {2,})"
    r"(?P<tag>[A-Za-z_]{2,}(?:-[IR])?(?:\+[A-Z]+)*)"
    r"(?:,(?P<features>[^\t]*))?(?: *\t.*)?"
)
_TAG_HEADINGS = ("tag", "pos", "label", "type", "feature", "features")
# MeCab's features after the tag. The fourth is the type of entry, and the last its restored forms.
_FEATURE_COUNT = 7
_ENTRY_TYPE = 3
_RESTORED_FORM = re.compile(r"([^/+]+)/([A-Z]+)/[^+]*")  # 하/VV/*

_GUESS_MARK = re.compile(r"(?<=[A-Z])\?(?= |$)")  # as `segment --parts` prints it
_BETWEEN_PRINTED_LISTS = re.compile(r"(?<=[)\]]\]), ?(?=\[[(\[T])")  # in a list of sentences


# A plus at each boundary.


def is_plus_marked(lines: Sequence[str]) -> bool:
    if any("\t" in line for line in lines):
        return False
    korean_words: list[str] = []
    for line in lines:
        korean_words += filter(hangul.count_korean, line[:_LINE_CHARACTERS].split())
    marked_words = [word for word in korean_words if _PLUS_BETWEEN_SYLLABLES.search(word)]
    return bool(marked_words) and len(marked_words) >= _MIN_PLUS_SHARE * len(korean_words)


def read_plus_marked(lines: Lines) -> Sentences:
    """Yield a sentence for each line. One with no plus, as from `mecab -Owakati`, is read too."""
    for _, line in lines:
        words = []
        for marked_word in labelled_cells.unwrap_list(line.removeprefix("\ufeff")).split():
            morphemes = _PLUS_AT_BOUNDARY.split(marked_word)
            words.append(Word("".join(morphemes), morphemes, tags=[]))
        yield words


# A sentence's analysis on each line.


def parse_analysis_line(line: str) -> list[Word]:
    """Return the groups of tagged morphemes on a line, without any cell that holds an id."""
    line = _GUESS_MARK.sub("", line.removeprefix("\ufeff").replace(f" {VISIBLE_SPACE} ", " "))
    return [group for cell in line.split("\t") for group in labelled_cells.parse_tagged(cell)]


def has_text_lines(lines: Sequence[str]) -> bool:
    """Whether most lines of morphemes come after a line that has their text."""
    analysed = 0
    with_text = 0
    text = ""
    for line in lines:
        if groups := parse_analysis_line(line):
            analysed += 1
            with_text += have_same_start(text, groups[0].morphemes[0])
        text = "" if groups else line.strip()
    return 2 * with_text > analysed


def read_text_and_analysis_lines(lines: Lines) -> Sentences:
    """Yield a sentence for each line of text. It has no morphemes if no line of them follows."""
    text = ""
    for _, line in lines:
        if not line.strip():
            continue
        groups = parse_analysis_line(line)
        if text:
            yield attach_text(text, groups)
        elif groups:
            yield None
        text = "" if groups else line.strip()
    if text:
        yield attach_text(text, [])


def _join_printed_lines(lines: Lines) -> Iterator[str]:
    """Yield each printed list whole. `pprint` spreads one over lines that end in a comma."""
    pending: list[str] = []
    for _, line in lines:
        pending.append(line.strip(" "))
        if not (line.endswith(",") and labelled_cells.parse_printed_pairs(line)):
            yield " ".join(pending)
            pending = []
    if pending:
        yield " ".join(pending)


def read_analysis_lines(lines: Lines) -> Sentences:
    """Yield a sentence for each line, whose words have no surface.

    If the whole file is one list of lists, those are its sentences. If each line is, they are the
    line's words, as from KoNLPy's `flatten=False`.
    """
    sentences = list(_join_printed_lines(lines))
    filled = [line for line in sentences if line]
    if len(filled) == 1 and _BETWEEN_PRINTED_LISTS.search(filled[0]):
        sentences = _BETWEEN_PRINTED_LISTS.split(filled[0])
    return map(parse_analysis_line, sentences)


# A morpheme on each line.


def is_morpheme_row(line: str) -> bool:
    return _MORPHEME_ROW.fullmatch(line.rstrip()) is not None


def _parse_morpheme_row(row: re.Match[str]) -> Word:
    form, tag = row["form"].strip(), row["tag"]
    if row["features"] is None:  # it may be a restored form, so it is not known to be text
        return Word("", [form], [tag])
    features = row["features"].split(",")
    restored = []
    # A compound noun lists its parts too, but it stays whole, as it does in MeCab's cuts.
    if len(features) == _FEATURE_COUNT and (features[_ENTRY_TYPE] == "Inflect" or "+" in tag):
        restored = _RESTORED_FORM.findall(features[-1])
    forms, tags = zip(*(restored or [(form, tag)]), strict=True)
    return Word(form, forms, tags, is_one_piece=True)


def read_morpheme_rows(lines: Lines, name: str, reading: Reading) -> Sentences:
    """Yield a sentence for each EOS or blank line.

    A header is left out, and so is a line with no tab, such as the analyser's own warning.
    """
    words: list[Word] = []
    is_at_top = True
    for number, line in lines:
        line = line.removeprefix("\ufeff").rstrip()
        row = _MORPHEME_ROW.fullmatch(line)
        if line.strip() in ("", "EOS"):
            yield words
            words = []
        elif row and row["form"].strip() and row["tag"].lower() not in _TAG_HEADINGS:
            is_at_top = False
            words.append(_parse_morpheme_row(row))
        elif not row and not is_at_top and "\t" in line.strip() and not line.startswith("#"):
            problem = f"expected a morpheme, a tab and its tag, but saw {quote_line(line)}"
            reading.reject_record(f"{name}, line {number}", problem, "Write it as 학교<TAB>NNG")
    if words:
        yield words
