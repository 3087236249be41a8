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
from korean_tok.evaluation.figures import HIGHER, Figure, estimate_figures, mark_not_applicable
from korean_tok.evaluation.gold import GoldSet, Sentence
from korean_tok.evaluation.statistics import CountArray, Estimate
from korean_tok.evaluation.system import System
from korean_tok.support import hangul
from korean_tok.support.arrays import FloatArray
from korean_tok.support.progress import log

_NO_TAG = ("", "_")
_TAGS_NAMED = 6  # in a warning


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
        better=HIGHER,
    ),
)


def _compute_tagged_f1(total: MorphemeCounts) -> FloatArray:
    f1: FloatArray = 2 * total.right_tagged / (total.gold_morphemes + total.system_morphemes)
    return f1


_CLASS_FIGURES: tuple[Figure[MorphemeCounts], ...] = (
    # The same as tagged F1, counted with each tag's word class in place of the tag.
    Figure("word_class_f1", "word class F1", _compute_tagged_f1, better=HIGHER),
)
_TAG_FIGURES: tuple[Figure[MorphemeCounts], ...] = (
    # F1 where a morpheme is right only if its tag is right too.
    Figure("tagged_f1", "tagged F1", _compute_tagged_f1, better=HIGHER),
    # The share of words that are analysed exactly as in the gold.
    Figure(
        "word_accuracy",
        "word accuracy",
        lambda total: total.right_words / total.words,
        better=HIGHER,
    ),
)
FIGURES = _FORM_FIGURES + _CLASS_FIGURES + _TAG_FIGURES

Analysis = list[tuple[str, str]]  # of one word: each morpheme's form and tag
TagConverter = Callable[[str], str]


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
    unknown_tags: Sequence[str] = ()  # if there are too many to compare; the commonest first
    missed_sentences: int | None = None  # those for which it has no morpheme


def _normalize_analysis(word: Word) -> Analysis:
    """Return the word's forms and tags, with one spelling for each letter: ᆫ다 equals ㄴ다."""
    tags = word.tags
    if len(tags) != len(word.morphemes):
        tags = [UNTAGGED] * len(word.morphemes)
    return [
        (hangul.normalize_jamo(hangul.compose(form)), UNTAGGED if tag in _NO_TAG else tag)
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
    """Count the tags, each part of `VV+EP` alone. There are none if most morphemes have none."""
    tags = Counter(part for analysis in analyses for _, tag in analysis for part in tag.split("+"))
    untagged = tags.pop(UNTAGGED, 0)
    return tags if untagged <= tags.total() else Counter()


def _convert_tags(pair: _WordPair, of_gold: TagConverter, of_system: TagConverter) -> _WordPair:
    gold = [(form, of_gold(tag)) for form, tag in pair.gold]
    system = [(form, of_system(tag)) for form, tag in pair.system]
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


def _analyse_gold(gold: GoldSet, system: System) -> list[list[Word]] | None:
    """Return the system's words for each sentence, if it is an analyser that has them all."""
    texts = [sentence.text for sentence in gold.sentences]
    analyser = system.start_pass(gold.name).analyser
    if analyser is None or not analyser.covers(texts):
        return None
    return [analyser.analyse_words(text) for text in texts]


def _estimate_class_figures(
    analyser: Analyser, pairs: Sequence[_WordPair], sentence_count: int
) -> dict[str, Estimate]:
    """Score the word classes, if both sides have tags that we know."""
    pairs = [_convert_tags(pair, tag_sets.to_common_tag, analyser.to_common_tag) for pair in pairs]
    for analyses in ([pair.gold for pair in pairs], [pair.system for pair in pairs]):
        tag_counts = _count_tags(analyses)
        if not tag_counts or tag_sets.list_unknown_tags(tag_counts):
            return mark_not_applicable(_CLASS_FIGURES)
    pairs = [_convert_tags(pair, tag_sets.to_word_class, tag_sets.to_word_class) for pair in pairs]
    rows = np.stack(_count_matches(pairs, sentence_count), axis=1)
    return estimate_figures(rows, MorphemeCounts, _CLASS_FIGURES)


def _score_system(
    analyser: Analyser,
    system_words: Sequence[Sequence[Word]],
    pairs: Sequence[_WordPair],
    tags: tag_sets.TagComparison,
) -> MorphemeScore:
    class_figures = _estimate_class_figures(analyser, pairs, len(system_words))
    pairs = [_convert_tags(pair, tags.convert, tags.convert) for pair in pairs]
    rows = np.stack(_count_matches(pairs, len(system_words)), axis=1)
    figures = estimate_figures(rows, MorphemeCounts, _FORM_FIGURES + _TAG_FIGURES) | class_figures
    if not tags.description:
        figures |= mark_not_applicable(_TAG_FIGURES)
    return MorphemeScore(
        figures=figures,
        tags_compared=tags.description,
        confusions=_list_confusions(pairs) if tags.description else [],
        words=system_words,
        unknown_tags=tags.unknown_tags,
        missed_sentences=sum(not any(word.morphemes for word in words) for words in system_words),
    )


def _warn_of_gaps(gold: GoldSet, system: System, score: MorphemeScore) -> None:
    if score.unknown_tags:
        log.warning(
            "%s has no tagged figure on %s: many of their tags are of no set that can be compared, "
            "such as %s. Map them to Sejong's or KAIST's tags to have one.",
            system.name,
            gold.name,
            ", ".join(score.unknown_tags[:_TAGS_NAMED]),
        )
    if score.missed_sentences:
        numbers = (
            number
            for number, words in enumerate(score.words, 1)
            if not any(word.morphemes for word in words)
        )
        log.warning(
            "%s has no morphemes for %s of the %s sentences of %s, first for sentence %d. They are "
            "scored as missed.",
            system.name,
            f"{score.missed_sentences:,}",
            f"{len(gold.sentences):,}",
            gold.name,
            next(numbers),
        )


def score_morphemes(gold: GoldSet, systems: Sequence[System]) -> list[MorphemeScore]:
    """Run each analyser on the gold's sentences, and score its forms and, if possible, its tags.

    The systems are scored together because their tags must all be compared in one set.
    """
    words_by_system = {}
    pairs_by_system = {}
    for index, system in enumerate(systems):
        if system_words := _analyse_gold(gold, system):
            words_by_system[index] = system_words
            pairs_by_system[index] = _pair_words(gold, system_words)

    scores = [MorphemeScore() for _ in systems]
    if not pairs_by_system:
        return scores
    analysers = {index: system.analyser for index, system in enumerate(systems) if system.analyser}
    system_tags = [
        # Coarse tags are scored only by word class, and must not coarsen the others' comparison.
        Counter() if analysers[index].has_coarse_tags else _count_tags([p.system for p in pairs])
        for index, pairs in pairs_by_system.items()
    ]
    gold_tags = _count_tags([pair.gold for pair in next(iter(pairs_by_system.values()))])
    comparisons = tag_sets.choose_comparisons(gold_tags, system_tags)
    for (index, pairs), comparison in zip(pairs_by_system.items(), comparisons, strict=True):
        scores[index] = _score_system(analysers[index], words_by_system[index], pairs, comparison)
        _warn_of_gaps(gold, systems[index], scores[index])
    return scores
