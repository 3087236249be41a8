"""The notation of an analysis, shared by every analyser and stored in counts files.

`학교에서` is `6/NNG 6/JKB `: each morpheme's length in UTF-8 bytes and its tag. Whitespace belongs
to no morpheme. In the analysis of a text, a tab stands between two words.
"""

import re
from collections.abc import Iterator, Sequence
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


class Analyser(Protocol):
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


def parse(analysis: str) -> Iterator[tuple[int, str]]:
    for item in analysis.split():
        size, _, tag = item.partition("/")
        yield int(size), tag


def segment(analyser: Analyser, text: str) -> list[Morpheme]:
    """Morphemes and runs of whitespace that join to exactly `text`."""
    composed = hangul.compose(text)
    origins = range(len(text) + 1) if composed == text else hangul.composed_origins(text)
    solid = "".join(composed.split()).encode(errors="surrogatepass")
    ends: list[tuple[int, str]] = []
    position = byte = 0
    for size, tag in parse(analyser.analyse(composed)):
        if gap := _SPACES.match(composed, position):
            position = gap.end()
            ends.append((position, SPACE_TAG))
        position += len(solid[byte : byte + size].decode(errors="surrogatepass"))
        byte += size
        ends.append((position, tag))
    if position < len(composed):
        ends.append((len(composed), SPACE_TAG))
    morphemes, start = [], 0
    for end, tag in ends:
        morphemes.append(Morpheme(text[start : origins[end]], tag, start, origins[end]))
        start = origins[end]
    return morphemes


def spaced_pieces(analyser: Analyser, text: str) -> list[str]:
    """Morphemes that each carry the whitespace before them, and join to exactly `text`."""
    pieces, start = [], 0
    for morpheme in segment(analyser, text):
        if not morpheme.text.isspace() or morpheme.end == len(text):
            pieces.append(text[start : morpheme.end])
            start = morpheme.end
    return pieces
