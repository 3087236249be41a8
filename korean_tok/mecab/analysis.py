"""The notation of an analysis, shared by every analyser and stored in counts files.

`학교에서` is `6/NNG 6/JKB `: each morpheme's length in UTF-8 bytes and its tag. Whitespace belongs
to no morpheme. In the analysis of a text, a tab stands between two words.
"""

import functools
import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from korean_tok import hangul

SPACE_TAG = "SP"
WORD_BREAK = "\t"
# All whitespace but a lone space between two non-spaces, which is where words are cut.
INNER_SPACE = re.compile(r"\s{2,}|[^\S ]|^ | \Z")
_SPACES = re.compile(r"\s+")
_LONE_SPACE = re.compile(r"(?<=\S)(?= \S)")


class Morpheme(NamedTuple):
    """A piece of the input: `text == input[start:end]`. Whitespace has the tag `SP`."""

    text: str
    tag: str
    start: int
    end: int


class Analyser(Hashable, Protocol):
    def analyse(self, text: str) -> str:
        """The analysis of a text whose Hangul is composed."""

    def analyse_alone(self, words: Sequence[str]) -> list[str]:
        """The analysis of each word with no context. None is empty or has whitespace at an end."""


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
    return map(_item, analysis.split())


def _ends(analyser: Analyser, text: str) -> list[tuple[int, str | None]]:
    """Where each morpheme ends, with its tag, and each run of whitespace, with None."""
    composed = hangul.compose(text)
    solid = "".join(composed.split()).encode(errors="surrogatepass")
    gaps = dict(map(re.Match.span, _SPACES.finditer(composed)))
    ends: list[tuple[int, str | None]] = []
    position = byte = 0
    for size, tag in parse(analyser.analyse(composed)):
        if position in gaps:
            position = gaps[position]
            ends.append((position, None))
        position += len(solid[byte : byte + size].decode("utf-8", "surrogatepass"))
        byte += size
        ends.append((position, tag))
    if position < len(composed):
        ends.append((len(composed), None))
    if composed == text:
        return ends
    origins = hangul.composed_origins(text)
    return [(origins[end], tag) for end, tag in ends]


def segment(analyser: Analyser, text: str) -> list[Morpheme]:
    """Morphemes and runs of whitespace that join to exactly `text`."""
    return [
        Morpheme(text[start:end], tag or SPACE_TAG, start, end)
        for (start, _), (end, tag) in pairwise([(0, None), *_ends(analyser, text)])
    ]


def _spaced_pieces(analyser: Analyser, text: str) -> tuple[str, ...]:
    ends = [end for end, tag in _ends(analyser, text) if tag or end == len(text)]
    return tuple(text[start:end] for start, end in pairwise([0, *ends]))


# A comparison gives the same lines to several systems that each need MeCab.
_remembered = functools.lru_cache(maxsize=8192)(_spaced_pieces)


def spaced_pieces(analyser: Analyser, text: str) -> tuple[str, ...]:
    """Morphemes that each carry the whitespace before them, and join to exactly `text`."""
    return (_remembered if len(text) < 1000 else _spaced_pieces)(analyser, text)
