"""Gold sentences: where their morpheme boundaries show in the text, and of what kind each is."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from korean_tok.analysis import alignment
from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.boundaries import KINDS, boundary_kind
from korean_tok.analysis.treebank import composed
from korean_tok.corpus.formats.labelled import Word

OTHER = KINDS.index("other")
_KOREAN = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")


@dataclass
class Sentence:
    text: str = ""
    words: list[tuple[int, Word]] = field(default_factory=list)  # each with its start
    boundaries: dict[int, int] = field(default_factory=dict)  # a position, and its kind
    hidden: int = 0  # boundaries between Korean morphemes that a contraction hides

    def unlabelled(self) -> list[slice]:
        return [slice(at, at + len(w.surface)) for at, w in self.words if not w.morphemes]


@dataclass(frozen=True)
class GoldSet:
    name: str
    sentences: Sequence[Sentence]
    unaligned: int = 0  # sentences left out, because their words are not in their text
    by_mecab: bool = False

    def digest(self) -> str:
        content = [(s.text, sorted(s.boundaries.items()), *s.unlabelled()) for s in self.sentences]
        return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def sentence_of(words: Iterable[Word]) -> Sentence:
    sentence = Sentence()
    for word in map(composed, words):
        start, last, joints = len(sentence.text), len(word.morphemes) - 1, alignment.joints(word)
        tagged = len(word.tags) == len(word.morphemes)
        for index, position in joints:
            known = tagged and 0 <= index < last
            kind = boundary_kind(*word.tags[index : index + 2]) if known else OTHER
            sentence.boundaries.setdefault(start + position, kind)
        sentence.boundaries.update(dict.fromkeys((start, start + len(word.surface)), OTHER))
        shown = {index for index, position in joints if 0 < position < len(word.surface)}
        sentence.hidden += sum(
            bool(_KOREAN.match(word.morphemes[i][-1:]) and _KOREAN.match(word.morphemes[i + 1]))
            for i in set(range(last)) - shown
        )
        sentence.words.append((start, word))
        sentence.text += word.surface + word.after
    sentence.text = sentence.text.rstrip()
    return sentence


def from_morphemes(morphemes: Iterable[Morpheme]) -> Sentence:
    """An analyser's output as if it were gold."""
    words: list[Word] = []
    run: list[Morpheme] = []
    for morpheme in [*morphemes, Morpheme(" ", "", 0, 0)]:
        if not morpheme.text.isspace():
            run.append(morpheme)
        elif run:
            texts = [part.text for part in run]
            words.append(Word("".join(texts), texts, [part.tag for part in run], morpheme.text))
            run = []
    return sentence_of(words)
