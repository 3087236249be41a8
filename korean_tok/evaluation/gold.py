"""Gold sentences: where their morpheme boundaries show in the text, and of what kind each is.

Gold restores contractions, so a word's morphemes need not spell it. For example, 공부했다 is
공부 + 하 + 았 + 다. Two of its boundaries show, as 공부|했|다. The third is *hidden* inside 했.
"""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.boundaries import KINDS, classify_boundary
from korean_tok.analysis.treebank import compose_word
from korean_tok.corpus.formats.labelled import Word

_OTHER_KIND = KINDS.index("other")
# A syllable, a letter on its own (ㄴ), or a conjoining jamo.
_KOREAN = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")


@dataclass
class Sentence:
    """A labelled sentence. Every position is in the characters of `text`."""

    text: str = ""
    words: list[tuple[int, Word]] = field(default_factory=list)  # each with its start
    # Each boundary's position, and its kind as an index into KINDS. The edges of words are here.
    boundaries: dict[int, int] = field(default_factory=dict)
    hidden_boundaries: int = 0  # between Korean morphemes

    @property
    def unlabelled_spans(self) -> list[slice]:
        """The spans of the words that have no morphemes, and so are not scored."""
        return [
            slice(start, start + len(word.surface))
            for start, word in self.words
            if not word.morphemes
        ]


@dataclass(frozen=True)
class GoldSet:
    """The sentences that cuts are scored against."""

    name: str
    sentences: Sequence[Sentence]
    unaligned: int = 0  # sentences left out, because their words are not in their text
    by_mecab: bool = False  # whether this is MeCab's analysis, standing in for real gold

    def hash_content(self) -> str:
        """Return a short hash of the texts and boundaries, for a comparison's signature."""
        content = [
            (sentence.text, sorted(sentence.boundaries.items()), *sentence.unlabelled_spans)
            for sentence in self.sentences
        ]
        return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def _classify_boundary(word: Word, index: int) -> int:
    """Return the kind of the boundary after the word's morpheme number `index`."""
    has_tags = len(word.tags) == len(word.morphemes)
    if has_tags and 0 <= index < len(word.morphemes) - 1:
        return classify_boundary(word.tags[index], word.tags[index + 1])
    return _OTHER_KIND


def _count_hidden_boundaries(word: Word, visible_boundaries: Sequence[tuple[int, int]]) -> int:
    """Count the boundaries between Korean morphemes that are not among `visible_boundaries`."""
    visible = {index for index, position in visible_boundaries if 0 < position < len(word.surface)}
    count = 0
    for index in range(len(word.morphemes) - 1):
        if index in visible:
            continue
        if _KOREAN.match(word.morphemes[index][-1:]) and _KOREAN.match(word.morphemes[index + 1]):
            count += 1
    return count


def build_sentence(words: Iterable[Word]) -> Sentence:
    """Join labelled words into a sentence, and find where their boundaries lie in its text."""
    sentence = Sentence()
    for word in map(compose_word, words):
        start = len(sentence.text)
        visible_boundaries = alignment.find_visible_boundaries(word)
        for index, position in visible_boundaries:
            sentence.boundaries.setdefault(start + position, _classify_boundary(word, index))
        sentence.boundaries[start] = _OTHER_KIND
        sentence.boundaries[start + len(word.surface)] = _OTHER_KIND
        sentence.hidden_boundaries += _count_hidden_boundaries(word, visible_boundaries)
        sentence.words.append((start, word))
        sentence.text += word.surface + word.after
    sentence.text = sentence.text.rstrip()
    return sentence


def _join_morphemes(morphemes: Sequence[Morpheme], space_after: str) -> Word:
    forms = [morpheme.text for morpheme in morphemes]
    tags = [morpheme.tag for morpheme in morphemes]
    return Word("".join(forms), forms, tags, space_after)


def build_sentence_from_analysis(morphemes: Iterable[Morpheme]) -> Sentence:
    """Return an analyser's output as if it were gold. Its whitespace divides it into words."""
    words = []
    pending: list[Morpheme] = []
    for morpheme in morphemes:
        if not morpheme.text.isspace():
            pending.append(morpheme)
        elif pending:
            words.append(_join_morphemes(pending, space_after=morpheme.text))
            pending = []
    if pending:
        words.append(_join_morphemes(pending, space_after=" "))
    return build_sentence(words)
