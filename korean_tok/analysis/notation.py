"""The notation of an analysis, shared by every analyser and stored in counts files.

`학교에서` is `6/NNG 6/JKB `: each morpheme's length in UTF-8 bytes and its tag. Whitespace belongs
to no morpheme. In the analysis of a text, a tab stands between two words.
"""

import functools
import re
from collections.abc import Iterable, Iterator

WORD_BREAK = "\t"
# All whitespace but a lone space between two non-spaces, which is where words are cut.
INNER_SPACE = re.compile(r"\s{2,}|[^\S ]|^ | \Z")
_LONE_SPACE = re.compile(r"(?<=\S)(?= \S)")


def is_plain(text: str) -> bool:
    """Whether the only whitespace is lone spaces between words. Much faster than a regex."""
    return text.isprintable() and "  " not in text and text[:1] != " " and text[-1:] != " "


def words(text: str) -> list[str]:
    """Cut only before a lone space, a place that no split pattern crosses."""
    return _LONE_SPACE.split(text)


@functools.lru_cache(maxsize=4096)
def _item(item: str) -> tuple[int, str]:
    size, _, tag = item.partition("/")
    return int(size), tag


def parse(analysis: str) -> Iterator[tuple[int, str]]:
    if len(analysis) < 10_000:
        return map(_item, analysis.split())
    return (_item(item[0]) for item in re.finditer(r"\S+", analysis))  # slower, and holds no list


def written(text: str, slices: Iterable[tuple[str, str]]) -> str:
    """The analysis of `(slice, tag)` pairs that spell the text, whitespace aside."""
    pending = [(part, tag) for piece, tag in slices for part in piece.split()][::-1]
    analyses = []
    for word in words(text):
        analysis = []
        for run in word.split():
            left = len(run)
            while left:
                piece, tag = pending.pop()
                if len(piece) > left:  # the analyser joined two words
                    pending.append((piece[left:], tag))
                    piece = piece[:left]
                analysis.append(f"{len(piece.encode())}/{tag} ")
                left -= len(piece)
        analyses.append("".join(analysis))
    return WORD_BREAK.join(analyses)
