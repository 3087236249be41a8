"""Scores an analyser's restored forms and tags against the gold's, word by word.

Unlike a cut, a restored form can get a contraction right: 했다 is 하 + 았 + 다.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.restoring import UNTAGGED
from korean_tok.corpus.formats.labelled import Word
from korean_tok.evaluation.figures import Figure, estimate_figures, mark_not_applicable
from korean_tok.evaluation.gold import GoldSet, Sentence
from korean_tok.evaluation.statistics import CountArray, Estimate
from korean_tok.support import hangul


class MorphemeCounts(NamedTuple):
    """What is counted in each sentence's labelled words. Every field adds up over sentences.

    Morphemes are matched within a word, in any order, and each is matched at most once. So a form
    that the gold has twice is right twice only if the system has it twice too.
    """

    gold_morphemes: CountArray
    system_morphemes: CountArray
    right_forms: CountArray  # morphemes that match by form
    right_tagged: CountArray  # morphemes that match by both form and tag
    words: CountArray
    right_words: CountArray  # those whose forms and tags all match, in order


# F1 is the harmonic mean of precision (right / system) and recall (right / gold).
# That comes to 2 × right / (gold + system).
_FORM_FIGURES: tuple[Figure[MorphemeCounts], ...] = (
    # F1 of the forms, whatever their tags.
    Figure(
        "morpheme_f1",
        "morpheme F1",
        lambda total: 2 * total.right_forms / (total.gold_morphemes + total.system_morphemes),
    ),
)
_TAG_FIGURES: tuple[Figure[MorphemeCounts], ...] = (
    # F1 where a morpheme is right only if its tag is right too.
    Figure(
        "tagged_f1",
        "tagged F1",
        lambda total: 2 * total.right_tagged / (total.gold_morphemes + total.system_morphemes),
    ),
    # The share of words that are analysed exactly as in the gold.
    Figure("word_accuracy", "word accuracy", lambda total: total.right_words / total.words),
)
FIGURES = _FORM_FIGURES + _TAG_FIGURES

Analysis = list[tuple[str, str]]  # of one word: each morpheme's form and tag


class _WordPair(NamedTuple):
    """The two analyses of one word."""

    sentence_index: int
    gold: Analysis
    system: Analysis


@dataclass(frozen=True)
class MorphemeScore:
    """One analyser's results on one gold set. The defaults are for a system that has none."""

    figures: dict[str, Estimate] = field(default_factory=lambda: mark_not_applicable(FIGURES))
    tags_compared: str | None = None  # how, in words; None if the two sets of tags cannot be
    confusions: list[dict[str, Any]] = field(default_factory=list)  # the commonest first
    words: Sequence[Sequence[Word]] = ()  # the system's, for each sentence


def _normalize_analysis(word: Word) -> Analysis:
    """Return the word's forms and tags, with one spelling for each letter: ᆫ다 equals ㄴ다."""
    tags = word.tags
    if len(tags) != len(word.morphemes):
        tags = [UNTAGGED] * len(word.morphemes)
    return [
        (hangul.normalize_jamo(hangul.compose(form)), tag or UNTAGGED)
        for form, tag in zip(word.morphemes, tags, strict=True)
    ]


def _list_gold_analyses(sentence: Sentence) -> Iterator[Analysis]:
    """Yield the analysis of each run of text between spaces. It is empty if that is unlabelled.

    A treebank may give punctuation a row of its own, so one run can take several rows.
    """
    remaining = deque(sentence.words)
    for run in re.finditer(r"\S+", sentence.text):
        rows = []
        while remaining and remaining[0][0] < run.end():
            _, row = remaining.popleft()
            rows.append(row)
        analysis: Analysis = []
        spells_run = "".join(row.surface for row in rows) == run[0]
        if spells_run and all(row.morphemes for row in rows):
            for row in rows:
                analysis += _normalize_analysis(row)
        yield analysis


def _pair_words(gold: GoldSet, system_words: Sequence[Sequence[Word]]) -> list[_WordPair]:
    """Pair each labelled gold word with the system's analysis of it."""
    pairs = []
    for index, sentence in enumerate(gold.sentences):
        gold_analyses = _list_gold_analyses(sentence)
        for gold_analysis, word in zip(gold_analyses, system_words[index], strict=True):
            if gold_analysis:
                pairs.append(_WordPair(index, gold_analysis, _normalize_analysis(word)))
    return pairs


def _count_tags(analyses: Sequence[Analysis]) -> Counter[str]:
    tags = Counter(tag for analysis in analyses for _, tag in analysis)
    del tags[UNTAGGED]
    return tags


def _convert_tags(pair: _WordPair, convert: Callable[[str], str]) -> _WordPair:
    gold = [(form, convert(tag)) for form, tag in pair.gold]
    system = [(form, convert(tag)) for form, tag in pair.system]
    return _WordPair(pair.sentence_index, gold, system)


def _count_matches(pairs: Sequence[_WordPair], sentence_count: int) -> MorphemeCounts:
    counts = MorphemeCounts(*np.zeros((len(MorphemeCounts._fields), sentence_count)))
    for index, gold, system in pairs:
        gold_forms = Counter(form for form, _ in gold)
        system_forms = Counter(form for form, _ in system)
        counts.gold_morphemes[index] += len(gold)
        counts.system_morphemes[index] += len(system)
        # `&` keeps each item as many times as both sides have it.
        counts.right_forms[index] += (gold_forms & system_forms).total()
        counts.right_tagged[index] += (Counter(gold) & Counter(system)).total()
        counts.words[index] += 1
        if gold == system:
            counts.right_words[index] += 1
    return counts


def _find_confusions(gold: Analysis, system: Analysis) -> Iterator[tuple[str, str]]:
    """Yield the gold tag and the system's, for each form that is right but for its tag."""
    gold_counts = Counter(gold)
    system_counts = Counter(system)
    unmatched = list((system_counts - gold_counts).elements())
    for gold_form, gold_tag in (gold_counts - system_counts).elements():
        for form, tag in unmatched:
            if form == gold_form:
                unmatched.remove((form, tag))
                yield gold_tag, tag
                break


def _list_confusions(pairs: Sequence[_WordPair]) -> list[dict[str, Any]]:
    confusions: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        confusions.update(_find_confusions(pair.gold, pair.system))
    return [
        {"gold": gold_tag, "found": system_tag, "count": count}
        for (gold_tag, system_tag), count in confusions.most_common()
    ]


def score_morphemes(gold: GoldSet, analyser: Analyser) -> MorphemeScore:
    """Run the analyser on the gold's sentences, and score its forms and, if possible, its tags."""
    system_words = [analyser.analyse_words(sentence.text) for sentence in gold.sentences]
    pairs = _pair_words(gold, system_words)

    # Tags of two different sets are both converted to a common one, if both are known.
    gold_tags = _count_tags([pair.gold for pair in pairs])
    system_tags = _count_tags([pair.system for pair in pairs])
    tags_compared = None
    if tag_comparison := tag_sets.choose_comparison(gold_tags, system_tags):
        tags_compared, convert = tag_comparison
        pairs = [_convert_tags(pair, convert) for pair in pairs]

    rows = np.stack(_count_matches(pairs, len(gold.sentences)), axis=1)
    figures = estimate_figures(rows, MorphemeCounts, FIGURES)
    if not tags_compared:
        return MorphemeScore(figures | mark_not_applicable(_TAG_FIGURES), words=system_words)
    return MorphemeScore(figures, tags_compared, _list_confusions(pairs), system_words)
