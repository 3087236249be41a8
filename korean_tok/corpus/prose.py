"""Find signs that the lines of a text file are not prose: shared markup, columns or a prefix.

A vocabulary would learn those along with the Korean. A sign only leads to a warning: the file is
still read as it is.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_MOSTLY = 0.7  # the share of lines that must show a sign, unless its rule has another
_LINE_CHARACTERS = 1000  # how much of each line is looked at
_STRIP = "Strip it first"
_TAKE_OUT = "Take the text out first"


class NonProseSign(NamedTuple):
    """The parts of a warning that a file is not prose."""

    sign: str  # completes "its lines have ..."
    example: str  # a line that shows it
    fix: str
    formats: tuple[str, ...] = ()  # those that may read the lines, which would spare that fix


class _Markup(NamedTuple):
    sign: str
    pattern: str
    min_share: float  # of the lines
    fix: str
    formats: tuple[str, ...] = ()


_MARKUPS = (
    _Markup(
        sign="HTML or XML tags",
        pattern=(
            r"</[A-Za-z][\w:.-]*>"  # a closing tag: </p>
            r"|^\s*<[A-Za-z!?][^<>]*>"  # any tag that opens the line: <p>
            r"|<[A-Za-z][^<>]*(=[^<>]*|/)>"  # <a href="x"> or <hr/>
            r"|<br>"
        ),
        min_share=0.5,
        fix=_STRIP,
    ),
    _Markup(
        sign="subtitle times",
        pattern=r"\d\d:\d\d[.,]\d+ --> ",  # 00:00:01,000 --> 00:00:04,000
        min_share=0.2,  # each subtitle also has a line for its number, and some for its text
        fix=_STRIP,
    ),
    _Markup(
        sign="wiki markup",
        pattern=(
            r"\[\[[^\[\]]*[가-힣][^\[\]]*\]\]"  # a link: [[서울]]
            r"|\{\{[가-힣]"  # a template: {{출처}}
            r"|^=+ ?[가-힣].*=$"  # a heading: == 역사 ==
        ),
        min_share=0.4,
        fix=_STRIP,
    ),
    _Markup(
        sign="tagged morphemes",
        pattern=(
            r"[가-힣]/[A-Za-z]+[ +].*/[A-Za-z]+\s*$"  # several: 학교/NNG 에/JKB
            r"|^\S*[가-힣]/[A-Z]{2,3}$"  # one alone: 학교/NNG
        ),
        min_share=0.5,
        fix="Give the plain sentences",
    ),
    _Markup(
        sign="labels inside the text",
        pattern=r"<[^<>]*[가-힣][^<>]*:[A-Z_]{2,}>",  # a named entity: <서울:LC>
        min_share=0.5,
        fix=_STRIP,
    ),
    _Markup(
        sign="records in brackets",
        pattern=r"""^\s*[\[{(]+\s*["'].*[가-힣].*[\]})],?\s*$""",  # ('학교에 간다', 1),
        min_share=_MOSTLY,
        fix=_TAKE_OUT,
        formats=("jsonl", "json"),
    ),
)
_HTML_CLOSING_TAG = re.compile(r"</(p|div|span|td|tr|li|a|html|body|h[1-6])>")

_FORMAT_BY_DELIMITER = {"\t": "tsv", "|": "csv", ",": "csv", ";": "csv"}
_QUOTED = re.compile(r'"[^"]*"')
# In prose, a comma ends the line, has a space after it, or is part of a number such as 1,000.
_COMMA_BETWEEN_CELLS = re.compile(r",(?! |\d{3}(?!\d)|$)|(?<!\d),(?=\d)")
_MIN_TABLE_ROWS = 2


class _Prefix(NamedTuple):
    pattern: re.Pattern[str]  # its first group is the prefix
    # If set, a prefix counts only when it recurs, and is among so many of the commonest.
    max_variants: int | None


# A prefix is a few labels, numbers or marks, and then a break. A lone word is not one.
_PREFIXES = (
    # Anything short in brackets: `[2024-01-01 12:00] 안녕`, `(웃음) 안녕`, `<민지> 안녕`.
    _Prefix(re.compile(r"\s*(\[[^\[\]]{1,40}\]|\([^()]{1,20}\)|<[^<>]{1,20}>)"), None),
    # A speaker's name of one or two words: `손님: 안녕`, `상담원 2 : 안녕`.
    _Prefix(re.compile(r"\s*([^\s:]{1,12}(?: [^\s:]{1,8})?) ?: "), 8),
    # A code: `__label__1 안녕`, `clip_07.pcm :: 안녕`.
    _Prefix(
        re.compile(
            r"\s*(?![A-Za-z]+[,.]?\s)"  # a first word that is not plain English,
            # and has no Hangul, hanja, opening quote or ellipsis
            r"""([^\s가-힣ㄱ-ㅣ\u1100-\u11ff\u3400-\u9fff"'“‘「『…]{1,200})\s"""
        ),
        2,
    ),
)
_NUMBER = re.compile(r"[0-9a-f]*\d[0-9a-f]*")  # decimal or hexadecimal
_MIN_PREFIXED_LINES = 3  # fewer distinct lines may well be alike by chance
_LIST_ITEM = re.compile(r"\s*(\d{1,2}[.)]|[①-⑳]) ")  # `1. `, `2) ` or `③ `
_MAX_LIST_LINES = 12  # a numbered list this short is prose


def find_html_example(texts: Sequence[str]) -> str | None:
    """Return one of the texts that are HTML, if most of them are."""
    html_texts = [text for text in texts if _HTML_CLOSING_TAG.search(text)]
    if html_texts and len(html_texts) >= _MOSTLY * len(texts):
        return html_texts[0]
    return None


def _find_markup(lines: Sequence[str]) -> NonProseSign | None:
    for markup in _MARKUPS:
        pattern = re.compile(markup.pattern)
        marked_lines = [line for line in lines if pattern.search(line)]
        if marked_lines and len(marked_lines) >= markup.min_share * len(lines):
            return NonProseSign(markup.sign, marked_lines[-1], markup.fix, markup.formats)
    return None


def _split_as_row(line: str, delimiter: str) -> list[str]:
    """Split a line where a table would have a delimiter, but prose would not."""
    line = _QUOTED.sub(lambda match: match[0].replace(delimiter, " "), line.strip())
    if delimiter == ",":
        return _COMMA_BETWEEN_CELLS.split(line)
    return line.split(delimiter)


def _find_columns(lines: Sequence[str]) -> NonProseSign | None:
    """Find a delimiter that cuts most lines into cells, as in `1|학교에 간다|0`."""
    for delimiter, table_format in _FORMAT_BY_DELIMITER.items():
        rows = [_split_as_row(line, delimiter) for line in lines]
        rows = [row for row in rows if len(row) > 1]
        if not rows:
            continue
        usual_width, _ = Counter(map(len, rows)).most_common(1)[0]
        if delimiter != "\t":  # prose has no tabs, so any number of them is a sign
            rows = [row for row in rows if len(row) == usual_width]
        if len(rows) < _MIN_TABLE_ROWS or len(rows) < _MOSTLY * len(lines):
            continue
        if delimiter == ";" and not any(row[-1] for row in rows):
            continue  # these are statements of a program, each ended by a semicolon
        return NonProseSign("columns", delimiter.join(rows[-1]), _TAKE_OUT, (table_format,))
    return None


def _count_shared(prefixes: Sequence[str], max_variants: int | None) -> int:
    """Count the prefixes that follow a common pattern. `clip_07` and `clip_08` are one variant."""
    if max_variants is None:
        return len(prefixes)
    variants = Counter(_NUMBER.sub("0", prefix) for prefix in prefixes)
    return sum(count for _, count in variants.most_common(max_variants) if count > 1)


def _find_prefix(lines: Sequence[str]) -> NonProseSign | None:
    if len(lines) < _MIN_PREFIXED_LINES:
        return None
    if len(lines) <= _MAX_LIST_LINES and any(map(_LIST_ITEM.match, lines)):
        return None
    for pattern, max_variants in _PREFIXES:
        matches = [match for match in map(pattern.match, lines) if match]
        prefixes = [match[1] for match in matches]
        if _count_shared(prefixes, max_variants) >= _MOSTLY * len(lines):
            return NonProseSign("a prefix", matches[-1].string, _STRIP)
    return None


def find_non_prose_sign(lines: Sequence[str]) -> NonProseSign | None:
    """Return the first sign that a sample of a file's lines is not prose, or None."""
    distinct_lines = dict.fromkeys(lines)
    sample = [line[:_LINE_CHARACTERS] for line in distinct_lines if line.strip()]
    return _find_markup(sample) or _find_columns(sample) or _find_prefix(sample)
