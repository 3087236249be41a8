"""The interface that every analyser has, in training and in comparing alike."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, ClassVar, NamedTuple

from korean_tok import hangul
from korean_tok.analysis.notation import parse
from korean_tok.analysis.tags import TagMap
from korean_tok.errors import InputError

SPACE_TAG = "SP"
NONE = "none"  # in an identity: no dictionary, or no user words
_SPACES = re.compile(r"\s+")


class Morpheme(NamedTuple):
    """A piece of the input: `text == input[start:end]`. Whitespace has the tag `SP`."""

    text: str
    tag: str
    start: int
    end: int


class Identity(NamedTuple):
    """Analysers with one identity give the same analyses. Counts and signatures record it."""

    analyser: str
    dictionary: str = NONE  # a hash or a version
    user_words: str = NONE  # a hash


class Analyser(ABC):
    """A frozen, hashable value that is cheap to send to a worker, and opens itself on first use.

    An implementation gives `tags`, `identity` and `analyse`. The rest have defaults.
    """

    tags: ClassVar[TagMap]
    needs_mecab: ClassVar[bool] = False
    user_words: tuple[str, ...] = ()  # rows, as `word_lists` gives them

    @abstractmethod
    def identity(self) -> Identity: ...

    @abstractmethod
    def analyse(self, text: str) -> str:
        """The analysis of a text whose Hangul is composed, in the form that `notation` gives."""

    def analyse_alone(self, words: Sequence[str]) -> list[str]:
        """The analysis of each word with no context. None is empty or has whitespace at an end."""
        return list(map(self.analyse, words))

    def check(self) -> None:  # noqa: B027 - most analysers have nothing to check
        """Fail now, and not in a worker, if it cannot run."""

    def lexicon(self) -> Mapping[str, int]:
        """The words of its dictionary, each with a cost that is lower for a likelier word."""
        return {}

    def is_personal_name(self, word: str) -> bool:
        """Whether its dictionary has the word as a Korean person's name, and as nothing else."""
        return False

    def stored(self) -> dict[str, Any]:
        """What a tokenizer that needs this analyser keeps in its folder."""
        return self.identity()._asdict() | {"user_word_rows": self.user_words}

    def restored(self, stored: Mapping[str, Any], name: str) -> "Analyser":
        """This analyser, set up as the stored one was. Any other would give other ids."""
        if any(stored[key] != value for key, value in self.identity()._asdict().items()):
            raise InputError(f"{name} was made with another analyser, {stored['analyser']}.")
        return self

    def segment(self, text: str) -> Iterator[Morpheme]:
        """Morphemes and runs of whitespace that join to exactly `text`."""
        for (start, _), (end, tag) in pairwise(chain([(0, None)], _ends(self, text))):
            yield Morpheme(text[start:end], tag or SPACE_TAG, start, end)

    def pieces(self, text: str) -> Sequence[str]:
        """The text as tokens: morphemes that each carry the whitespace before them."""
        return (_remembered if len(text) < 1000 else _spaced_pieces)(self, text)


def _ends(analyser: Analyser, text: str) -> Iterator[tuple[int, str | None]]:
    """Where each morpheme ends, with its tag, and each run of whitespace, with None."""
    composed = hangul.compose(text)
    origins = range(len(text) + 1) if composed == text else hangul.composed_origins(text)
    content = composed.encode(errors="surrogatepass")
    position = byte = 0
    for size, tag in parse(analyser.analyse(composed)):
        if composed[position].isspace() and (gap := _SPACES.match(composed, position)):
            position, byte = gap.end(), byte + len(gap[0].encode())
            yield origins[position], None
        position += len(content[byte : byte + size].decode("utf-8", "surrogatepass"))
        byte += size
        yield origins[position], tag
    if position < len(composed):
        yield len(text), None


def _spaced_pieces(analyser: Analyser, text: str) -> tuple[str, ...]:
    ends = [end for end, tag in _ends(analyser, text) if tag or end == len(text)]
    return tuple(text[start:end] for start, end in pairwise([0, *ends]))


# A comparison gives the same lines to several systems that each need MeCab.
_remembered = functools.lru_cache(maxsize=8192)(_spaced_pieces)
