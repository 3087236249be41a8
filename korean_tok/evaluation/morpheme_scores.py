"""An analyser's restored forms and tags against gold's, word by word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.restoring import UNTAGGED
from korean_tok.corpus.formats.labelled import Word
from korean_tok.evaluation.figures import Figure, estimates
from korean_tok.evaluation.gold import GoldSet, Sentence
from korean_tok.evaluation.statistics import NOT_APPLICABLE, Estimate
from korean_tok.support import hangul

_COLUMNS = GOLD, FOUND, FORMS, TAGGED, WORDS, RIGHT_WORDS = range(6)
FIGURES = (
    Figure("morpheme_f1", "morpheme F1", lambda n: 2 * n[FORMS] / (n[GOLD] + n[FOUND])),
    Figure("tagged_f1", "tagged F1", lambda n: 2 * n[TAGGED] / (n[GOLD] + n[FOUND])),
    Figure("word_accuracy", "word accuracy", lambda n: n[RIGHT_WORDS] / n[WORDS]),
)
Pairs = list[tuple[str, str]]  # one word's forms with their tags


@dataclass(frozen=True)
class MorphemeScore:
    figures: dict[str, Estimate] = field(
        default_factory=lambda: {figure.key: NOT_APPLICABLE for figure in FIGURES}
    )
    tags_compared: str | None = None
    confusions: list[dict[str, Any]] = field(default_factory=list)  # the commonest first
    words: Sequence[Sequence[Word]] = ()  # the system's, for each sentence


def _pairs(word: Word) -> Pairs:
    tags = word.tags if len(word.tags) == len(word.morphemes) else [UNTAGGED] * len(word.morphemes)
    forms = (hangul.normalize_jamo(hangul.compose(form)) for form in word.morphemes)
    return [(form, tag or UNTAGGED) for form, tag in zip(forms, tags, strict=True)]


def _gold_words(sentence: Sentence) -> Iterator[Pairs | None]:
    """A treebank may give punctuation a row of its own. None for a word that is not labelled."""
    rows = iter(sentence.words)
    row = next(rows, None)
    for match in re.finditer(r"\S+", sentence.text):
        own = []
        while row and row[0] < match.end():
            own.append(row[1])
            row = next(rows, None)
        whole = "".join(word.surface for word in own) == match[0]
        labelled = whole and all(word.morphemes for word in own)
        yield [pair for word in own for pair in _pairs(word)] if labelled else None


def _confused(
    gold: Counter[tuple[str, str]], found: Counter[tuple[str, str]]
) -> Iterator[tuple[str, str]]:
    """The two tags of each form that is right, but for its tag."""
    extra = list((found - gold).elements())
    for form, tag in (gold - found).elements():
        if other := next((pair for pair in extra if pair[0] == form), None):
            extra.remove(other)
            yield tag, other[1]


def score(gold: GoldSet, analyser: Analyser) -> MorphemeScore:
    analysed = [analyser.words(sentence.text) for sentence in gold.sentences]
    paired = [
        [
            (ours, _pairs(word))
            for ours, word in zip(_gold_words(sentence), words, strict=True)
            if ours
        ]
        for sentence, words in zip(gold.sentences, analysed, strict=True)
    ]
    used = [
        Counter(
            tag for words in paired for pair in words for _, tag in pair[side] if tag != UNTAGGED
        )
        for side in (0, 1)
    ]
    how, mapped = tag_sets.comparison(*used) or (None, str)
    counts, confusions = np.zeros((len(paired), len(_COLUMNS))), Counter[tuple[str, str]]()
    for row, words in zip(counts, paired, strict=True):
        for pair in words:
            ours, theirs = ([(form, mapped(tag)) for form, tag in side] for side in pair)
            forms = Counter(form for form, _ in ours) & Counter(form for form, _ in theirs)
            tagged = Counter(ours) & Counter(theirs)
            row += len(ours), len(theirs), forms.total(), tagged.total(), 1, ours == theirs
            confusions.update(_confused(Counter(ours), Counter(theirs)) if how else ())
    figures = estimates(counts, FIGURES)
    figures |= {} if how else {figure.key: NOT_APPLICABLE for figure in FIGURES[1:]}
    listed = [{"gold": a, "found": b, "count": n} for (a, b), n in confusions.most_common()]
    return MorphemeScore(figures, how, listed, analysed)
