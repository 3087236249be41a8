"""The interface that every analyser has, in training and in comparing alike."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise
from typing import Any, ClassVar, NamedTuple

from korean_tok.analysis.notation import parse
from korean_tok.analysis.tags import TagMap
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

SPACE_TAG = "SP"
NONE = "none"  # in an identity: no dictionary, or no user words
_SPACES = re.compile(r"\s+")


class Part(NamedTuple):
    """A morpheme in its restored form, as 았 is in 갔다."""

    form: str
    tag: str


class _Span(NamedTuple):
    text: str
    tag: str
    start: int
    end: int


class Morpheme(_Span):
    """A piece of the input: `text == input[start:end]`. Whitespace has the tag `SP`.

    It unpacks to those four fields. From `segment` it also has `parts`, its restored forms, and
    `guessed`, which is true for a word that the dictionary lacks.
    """

    parts: tuple[Part, ...] = ()
    guessed = False


class Restored(NamedTuple):
    parts: tuple[Part, ...]
    guessed: bool = False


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

    def contractions(self) -> Mapping[str, Sequence[str]]:
        """The restored forms of each contraction in its dictionary."""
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

    def restorations(self, text: str) -> Iterator[Restored] | None:
        """One for each morpheme that `analyse` gives. None where each is its own only part."""
        return None

    def in_full(self, text: str) -> Iterator[Morpheme]:
        """As `segment`, with `parts` and `guessed`."""
        restored = self.restorations(hangul.compose(text))
        for morpheme in self.segment(text):
            if not morpheme.text.isspace():
                parts, morpheme.guessed = next(restored) if restored else ((), False)
                morpheme.parts = parts or (Part(hangul.compose(morpheme.text), morpheme.tag),)
            yield morpheme

    def words(self, text: str) -> list[Word]:
        """The text's runs between whitespace, each with its restored forms and their tags."""
        found = []
        for is_space, run in groupby(self.in_full(text), lambda morpheme: morpheme.text.isspace()):
            if not is_space:
                own = list(run)
                forms, tags = zip(*(part for one in own for part in one.parts), strict=True)
                found.append(Word("".join(one.text for one in own), forms, tags))
        return found

    def covers(self, texts: Sequence[str]) -> bool:
        """Whether it can analyse these. A file of analyses has only its own."""
        return True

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
