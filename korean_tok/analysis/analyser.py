"""The interface that every analyser has, and the morphemes that it returns.

Training and comparing use the same interface. An analyser's basic result is a compact string, which
`notation.py` describes. The functions at the end of this file turn that into `Morpheme`s.
"""

import functools
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise, repeat
from typing import Any, ClassVar, NamedTuple

from korean_tok.analysis import tag_sets
from korean_tok.analysis.notation import parse_analysis
from korean_tok.analysis.tags import TagMap
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul
from korean_tok.support.errors import InputError

SPACE_TAG = "SP"
NONE = "none"  # in an identity: no dictionary, or no user words

_WHITESPACE = re.compile(r"\s+")
_CACHE_TEXTS_BELOW = 1000  # characters


class Part(NamedTuple):
    """A morpheme in its restored form, which the text need not spell: 갔 is 가 + 았.

    Attributes:
        form: The restored form, such as `았`.
        tag: Its part-of-speech tag, such as `EP`.
    """

    form: str
    tag: str


class _Span(NamedTuple):
    """The tuple behind `Morpheme`. A subclass can add attributes that do not unpack."""

    text: str
    tag: str
    start: int
    end: int


class Morpheme(_Span):
    """A morpheme as it is written in a text, or a run of whitespace between two morphemes.

    It unpacks to `(text, tag, start, end)`, and only those four take part in comparisons.

    Attributes:
        text: The characters as written, so that `text == input[start:end]`.
        tag: Its part-of-speech tag. A contraction has several, joined by `+`: 했 is `VV+EP`.
            Whitespace has the tag `SP`.
        start: Its offset in the input, in characters.
        end: The offset just after it.
        parts: Its restored forms: 하 and 았 for 했. A morpheme that is no contraction is its own
            only part, and whitespace has none.
        guessed: Whether it is a word that the dictionary lacks, so that its tag is a guess.
    """

    parts: tuple[Part, ...] = ()
    guessed = False


class Restoration(NamedTuple):
    """The `parts` and `guessed` of one morpheme. No parts means that it is its own only part."""

    parts: tuple[Part, ...] = ()
    guessed: bool = False


class Identity(NamedTuple):
    """Analysers with the same identity give the same analyses. Counts and signatures record it."""

    analyser: str
    dictionary: str = NONE  # a hash or a version
    user_words: str = NONE  # a hash


class Analyser(ABC):
    """Splits text into morphemes and tags them.

    An analyser is a frozen, hashable value that holds only its settings, so it is cheap to send to
    a worker. It loads its dictionary or model on first use.

    A subclass gives `tags`, `identity` and `analyse`. The rest have defaults. If its tags are of a
    new set, it needs a `TagMap` of its own. If it gives restored forms, it derives from
    `RestoringAnalyser` instead, which aligns them to the text.
    """

    tags: ClassVar[TagMap]
    needs_mecab: ClassVar[bool] = False
    user_words: tuple[str, ...] = ()  # rows of MeCab CSV, as `word_lists.py` reads them

    @abstractmethod
    def identity(self) -> Identity:
        """Return what names this analyser. It must change whenever the analyses would."""

    @abstractmethod
    def analyse(self, text: str) -> str:
        """Analyse a text whose Hangul is composed (NFC): 학교에서 gives `6/NNG 6/JKB `."""

    def analyse_alone(self, words: Sequence[str]) -> list[str]:
        """Analyse each word with no context. None may be empty or have whitespace at an end."""
        return [self.analyse(word) for word in words]

    def check(self) -> None:  # noqa: B027 - most analysers have nothing to check
        """Fail now, and not later in a worker, if this analyser cannot run."""

    def covers(self, texts: Sequence[str]) -> bool:
        """Return whether it can analyse all these. A file of analyses has only its own texts."""
        return True

    def time_analysis(self, text: str) -> float:
        """Return the seconds that the analyser itself takes over a text."""
        start = time.perf_counter()
        self._run_bare(text)
        return time.perf_counter() - start

    def _run_bare(self, text: str) -> None:
        """Do only the analyser's own work on a text, with no cache, so that it can be timed."""
        self.analyse(text)

    # Its tags.

    @property
    def has_coarse_tags(self) -> bool:
        """Whether its tags tell little more than a morpheme's word class."""
        return False

    def to_common_tag(self, tag: str) -> str:
        """Return the tag of the common set that comes nearest to one of its own."""
        return tag_sets.to_common_tag(tag)

    # The same analysis, in other shapes.

    def segment(self, text: str) -> Iterator[Morpheme]:
        """Yield morphemes and runs of whitespace that join to exactly `text`.

        This is the quick way, which leaves `parts` and `guessed` unset.
        """
        composed = hangul.compose(text)
        return locate_morphemes(text, composed, self.analyse(composed))

    def segment_with_parts(self, text: str) -> Iterator[Morpheme]:
        """Yield what `segment` does, with `parts` and `guessed` set."""
        return attach_parts(self.segment(text), repeat(Restoration()))

    def analyse_words(self, text: str) -> list[Word]:
        """Return the text's words, each with its restored forms and tags, as gold has them."""
        return [build_word(morphemes) for morphemes in group_by_word(self.segment_with_parts(text))]

    def split_into_pieces(self, text: str) -> Sequence[str]:
        """Return the text as tokens: morphemes that each carry the whitespace before them."""
        if len(text) < _CACHE_TEXTS_BELOW:
            return _split_into_pieces_cached(self, text)
        return _split_into_pieces(self, text)

    def find_pieces(self, text: str) -> list[tuple[str, bool]]:
        """Return the same pieces, each with whether it is text that the analyser left out."""
        return [(piece, False) for piece in self.split_into_pieces(text)]

    # What its dictionary holds.

    def load_lexicon(self) -> Mapping[str, int]:
        """Return the words of its dictionary, each with a cost that is lower for a likelier one."""
        return {}

    def load_contractions(self) -> Mapping[str, Sequence[str]]:
        """Return the restored forms of each contraction in its dictionary."""
        return {}

    def is_personal_name(self, word: str) -> bool:
        """Return whether its dictionary has the word as a Korean name, and as nothing else."""
        return False

    # Saving it with a tokenizer.

    def to_record(self) -> dict[str, Any]:
        """Return the record that a tokenizer which needs this analyser keeps in its folder."""
        return self.identity()._asdict() | {"user_word_rows": self.user_words}

    def reopen(self, record: Mapping[str, Any], name: str) -> "Analyser":
        """Return this analyser, set up as a saved record says.

        Any other analyser would give other ids, so a record that this one cannot match is an
        error. `name` is the tokenizer or counts file that has the record, for the message.
        """
        for key, value in self.identity()._asdict().items():
            if record[key] != value:
                raise InputError(f"{name} was made with another analyser, {record['analyser']}.")
        return self


def locate_morphemes(text: str, composed: str, analysis: str) -> Iterator[Morpheme]:
    """Yield the morphemes and whitespace of `text`, from the analysis of its composed form."""
    start = 0
    for end, tag in _find_ends(text, composed, analysis):
        yield Morpheme(text[start:end], tag or SPACE_TAG, start, end)
        start = end


def attach_parts(
    morphemes: Iterable[Morpheme], restorations: Iterator[Restoration]
) -> Iterator[Morpheme]:
    """Set `parts` and `guessed`. There is a restoration for each morpheme but whitespace."""
    for morpheme in morphemes:
        if not morpheme.text.isspace():
            parts, guessed = next(restorations)
            morpheme.parts = parts or (Part(hangul.compose(morpheme.text), morpheme.tag),)
            morpheme.guessed = guessed
        yield morpheme


def group_by_word(morphemes: Iterable[Morpheme]) -> Iterator[list[Morpheme]]:
    """Yield the morphemes of each word. A word is a run between whitespace (an eojeol)."""
    for is_space, run in groupby(morphemes, key=lambda morpheme: morpheme.text.isspace()):
        if not is_space:
            yield list(run)


def build_word(morphemes: Sequence[Morpheme]) -> Word:
    """Join one word's morphemes, whose `parts` are set, into its surface, forms and tags."""
    surface = "".join(morpheme.text for morpheme in morphemes)
    parts = [part for morpheme in morphemes for part in morpheme.parts]
    forms, tags = zip(*parts, strict=True)
    return Word(surface, forms, tags)


def _find_ends(text: str, composed: str, analysis: str) -> Iterator[tuple[int, str | None]]:
    """Yield where in `text` each morpheme ends, with its tag. Whitespace has None for a tag.

    The analysis counts the UTF-8 bytes of the composed text, and leaves whitespace out. So this
    walks the composed text in bytes and in characters at once, and maps each end back to `text`.
    """
    text_offsets = range(len(text) + 1) if composed == text else hangul.map_composed_offsets(text)
    encoded = composed.encode(errors="surrogatepass")
    char_offset = 0
    byte_offset = 0
    for size, tag in parse_analysis(analysis):
        # The first test spares most morphemes the slower regular expression.
        if composed[char_offset].isspace() and (space := _WHITESPACE.match(composed, char_offset)):
            char_offset = space.end()
            byte_offset += len(space[0].encode())
            yield text_offsets[char_offset], None
        surface = encoded[byte_offset : byte_offset + size].decode("utf-8", "surrogatepass")
        char_offset += len(surface)
        byte_offset += size
        yield text_offsets[char_offset], tag
    if char_offset < len(composed):
        yield len(text), None


def _split_into_pieces(analyser: Analyser, text: str) -> tuple[str, ...]:
    composed = hangul.compose(text)
    ends = _find_ends(text, composed, analyser.analyse(composed))
    # Whitespace joins the morpheme after it. Only at the end of the text is it a piece of its own.
    cuts = [end for end, tag in ends if tag or end == len(text)]
    return tuple(text[start:end] for start, end in pairwise([0, *cuts]))


# A comparison gives the same lines to several systems that each need MeCab.
_split_into_pieces_cached = functools.lru_cache(maxsize=8192)(_split_into_pieces)


def clear_cached_pieces() -> None:
    """Call this before timing a system, which would otherwise gain from an earlier one's work."""
    _split_into_pieces_cached.cache_clear()
