"""Signs that the lines of a text file are not prose: shared markup, columns or a prefix."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from korean_tok.support import hangul

_MOSTLY = 0.7
_FEWEST = 3  # distinct lines, to speak of a pattern that only their likeness shows
_LIST, _ITEM = 12, re.compile(r"\s*(\d{1,2}[.)]|[①-⑳]) ")  # a short numbered list is prose
_STRIP = "Strip it first"
# What a line may hold, the share of lines that must hold it, and what to do about it.
_MARKUP = {
    "HTML or XML tags": (
        r"</[A-Za-z][\w:.-]*>|^\s*<[A-Za-z!?][^<>]*>|<[A-Za-z][^<>]*(=[^<>]*|/)>|<br>",
        0.5,
        _STRIP,
    ),
    "subtitle times": (r"\d\d:\d\d[.,]\d+ --> ", 0.2, _STRIP),
    "wiki markup": (r"\[\[[^\[\]]*[가-힣][^\[\]]*\]\]|\{\{[가-힣]|^=+ ?[가-힣].*=$", 0.4, _STRIP),
    "tagged morphemes": (
        r"[가-힣]/[A-Za-z]+[ +].*/[A-Za-z]+\s*$|^\S*[가-힣]/[A-Z]{2,3}$",
        0.5,
        "Give the plain sentences",
    ),
    "labels inside the text": (r"<[^<>]*[가-힣][^<>]*:[A-Z_]{2,}>", 0.5, _STRIP),
    "escapes in place of Korean": (
        r"(\\u[a-dA-D][0-9a-fA-F]{3}|&#x?[0-9a-fA-F]{4,5};|%E[A-D]%..%..){2}",
        0.5,
        "Decode them first",
    ),
    "records in brackets": (
        r"""^\s*[\[{(]+\s*["'].*[가-힣].*[\]})],?\s*$""",
        _MOSTLY,
        "If they are JSON, pass --format json",
    ),
}
_HTML = re.compile(r"</(p|div|span|td|tr|li|a|html|body|h[1-6])>")
# A prefix is a few labels, numbers or marks, and then a break. A lone word is not one.
_PREFIXES = (
    re.compile(r"\s*(\[[^\[\]]{1,40}\]|\([^()]{1,20}\)|<[^<>]{1,20}>)"),
    re.compile(r"\s*([^\s:]{1,12}(?: [^\s:]{1,8})?) ?: "),
    re.compile(
        r"""\s*(?![A-Za-z]+[,.]?\s)([^\s가-힣ㄱ-ㅣ\u1100-\u11ff\u3400-\u9fff"'“‘「『…]{1,200})\s"""
    ),
)
_DELIMITERS = {"\t": "tsv", "|": "csv", ",": "csv", ";": "csv"}


class Doubt(NamedTuple):
    what: str
    example: str
    fix: str


def html_among(texts: Sequence[str]) -> str | None:
    """An example, if most of these texts are HTML."""
    found = [text for text in texts if _HTML.search(text)]
    return found[0] if found and len(found) >= _MOSTLY * len(texts) else None


def _markup(lines: Sequence[str]) -> Doubt | None:
    for what, (pattern, share, fix) in _MARKUP.items():
        found = list(filter(re.compile(pattern).search, lines))
        if found and len(found) >= share * len(lines):
            return Doubt(what, found[-1], fix)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    """In prose a space follows a comma, and one between digits is part of a number."""
    unquoted = re.sub(r'"[^"]*"', lambda match: match[0].replace(delimiter, " "), line.strip())
    return re.split(
        r",(?! |\d{3}(?!\d)|$)|(?<!\d),(?=\d)" if delimiter == "," else re.escape(delimiter),
        unquoted,
    )


def _columns(lines: Sequence[str]) -> Doubt | None:
    for delimiter, kind in _DELIMITERS.items():
        rows = [row for line in lines if len(row := _cells(line, delimiter)) > 1]
        width, alike = (Counter(map(len, rows)).most_common(1) or [(0, 0)])[0]
        rows = rows if delimiter == "\t" else [row for row in rows if len(row) == width]
        if len(rows) < max(_MOSTLY * len(lines), 2) or not alike:
            continue
        if delimiter == ";" and not any(row[-1] for row in rows):  # statements
            continue
        korean = [sum(hangul.count_korean(r[i]) for r in rows if i < len(r)) for i in range(width)]
        index = korean.index(max(korean))
        names = all(cell and len(cell) < 20 and not re.search(r"[ \d]", cell) for cell in rows[0])
        field = rows[0][index] if names and len(rows[0]) == width else f"column{index + 1}"
        return Doubt("columns", delimiter.join(rows[-1]), f"Pass --format {kind} --field {field}")
    return None


def _prefix(lines: Sequence[str]) -> Doubt | None:
    if len(lines) <= _LIST and any(map(_ITEM.match, lines)):
        return None
    for pattern, kinds in zip(_PREFIXES, (None, 8, 2), strict=True):
        found = [(match[1], line) for line in lines if (match := pattern.match(line))]
        shapes = Counter(re.sub(r"[0-9a-f]*\d[0-9a-f]*", "0", prefix) for prefix, _ in found)
        shared = sum(n for _, n in shapes.most_common(kinds) if n > 1 or kinds is None)
        if len(lines) >= _FEWEST and shared >= _MOSTLY * len(lines):
            return Doubt("a prefix", found[-1][1], _STRIP)
    return None


def doubt_about(lines: Sequence[str]) -> Doubt | None:
    """`lines` are a sample of a file's."""
    lines = [line[:1000] for line in dict.fromkeys(lines) if line.strip()]
    return _markup(lines) or _columns(lines) or _prefix(lines)
