"""The string notation of an analysis, which every analyser returns and counts files store.

`학교에서` is `6/NNG 6/JKB `. Each morpheme is its length in UTF-8 bytes, a slash, its tag and a
space. The text's whitespace belongs to no morpheme. In the analysis of a text, a tab stands between
two words.

Words are cut only at a *lone space*: a single space with other characters on both sides. No
pre-tokenizer pattern crosses that place, so one count of words serves all the patterns.
"""

import functools
import re
from collections.abc import Iterable, Iterator

WORD_BREAK = "\t"
# All whitespace but a lone space: a run of several, any other kind, or a space at either end.
IRREGULAR_SPACE = re.compile(r"\s{2,}|[^\S ]|^ | \Z")

_BEFORE_LONE_SPACE = re.compile(r"(?<=\S)(?= \S)")
_ITEM = re.compile(r"\S+")
_LONG_ANALYSIS = 10_000  # characters


def has_plain_spacing(text: str) -> bool:
    """Return whether a text is printable, and has no whitespace but lone spaces.

    This is much faster than searching for `IRREGULAR_SPACE`.
    """
    return text.isprintable() and "  " not in text and text[:1] != " " and text[-1:] != " "


def split_words(text: str) -> list[str]:
    """Cut a text before each lone space: `학교에 간다` gives `학교에` and ` 간다`."""
    return _BEFORE_LONE_SPACE.split(text)


def parse_analysis(analysis: str) -> Iterator[tuple[int, str]]:
    """Yield each morpheme's length in bytes, and its tag."""
    if len(analysis) < _LONG_ANALYSIS:
        return map(_parse_item, analysis.split())
    # This is slower, but never holds a list of all the items.
    return (_parse_item(match[0]) for match in _ITEM.finditer(analysis))


@functools.lru_cache(maxsize=4096)
def _parse_item(item: str) -> tuple[int, str]:
    size, _, tag = item.partition("/")
    return int(size), tag


def format_analysis(text: str, tagged_pieces: Iterable[tuple[str, str]]) -> str:
    """Write `(piece, tag)` pairs in this notation. They must spell the text, whitespace aside."""
    pending = [(part, tag) for piece, tag in tagged_pieces for part in piece.split()]
    pending.reverse()  # a stack, with the next piece on top

    word_analyses = []
    for word in split_words(text):
        items = []
        for run in word.split():  # irregular whitespace may stand inside a word
            chars_left = len(run)
            while chars_left:
                piece, tag = pending.pop()
                if len(piece) > chars_left:  # the analyser joined two words, so cut them apart
                    pending.append((piece[chars_left:], tag))
                    piece = piece[:chars_left]
                items.append(f"{len(piece.encode())}/{tag} ")
                chars_left -= len(piece)
        word_analyses.append("".join(items))
    return WORD_BREAK.join(word_analyses)
