"""Scores how far noise changes a system's tokens, by cutting each text with and without it.

Every array here has an item for each character of the *clean* texts, laid end to end.

The fall in F1 scores the clean and the noisy gold at the same places, which are the junctions of
the noisy text. So `noisy_f1` and `f1_fall` need not add up to the usual F1.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from korean_tok.analysis.analyser import locate_morphemes
from korean_tok.analysis.function import FunctionAnalyser
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.evaluation import noise
from korean_tok.evaluation.analysis_files import AnalysisFile
from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.boundary_scores import BoundaryScorer
from korean_tok.evaluation.examples import choose_example_lines
from korean_tok.evaluation.figures import (
    HIGHER,
    LOWER,
    Figure,
    estimate_figures,
    mark_not_applicable,
)
from korean_tok.evaluation.noise import NoiseSettings
from korean_tok.evaluation.statistics import NOT_APPLICABLE, CountArray, Estimate
from korean_tok.evaluation.system import System
from korean_tok.support import progress
from korean_tok.support.arrays import BoolArray, FloatArray, IntArray
from korean_tok.support.batching import batched

_SAMPLE_CHARACTERS = 200_000  # each is cut five times, and some analysers are slow


class NoiseCounts(NamedTuple):
    """What is counted in each line. Every field adds up over lines."""

    clean_tokens: CountArray
    noisy_tokens: CountArray
    untouched_words: CountArray
    recut_words: CountArray  # those of them that are cut differently in the noisy line
    failed_lines: CountArray  # 1 if an analyser has no result for the noisy line


class NoisyCutCounts(NamedTuple):
    """What is counted in each gold sentence, at the same places with and without noise."""

    boundaries: CountArray
    clean_cuts: CountArray
    clean_right_cuts: CountArray
    noisy_cuts: CountArray
    noisy_right_cuts: CountArray


def _compute_f1(right_cuts: CountArray, cuts: CountArray, boundaries: CountArray) -> FloatArray:
    f1: FloatArray = 2 * right_cuts / (cuts + boundaries)
    return f1


def _compute_noisy_f1(total: NoisyCutCounts) -> FloatArray:
    return _compute_f1(total.noisy_right_cuts, total.noisy_cuts, total.boundaries)


def _compute_f1_fall(total: NoisyCutCounts) -> FloatArray:
    clean_f1 = _compute_f1(total.clean_right_cuts, total.clean_cuts, total.boundaries)
    return clean_f1 - _compute_noisy_f1(total)


TEXT_FIGURES: tuple[Figure[NoiseCounts], ...] = (
    Figure(
        "extra_tokens",
        "extra tokens %",
        lambda total: total.noisy_tokens / total.clean_tokens - 1,
        places=1,
        percent=True,
        better=LOWER,
    ),
    Figure(
        "recut_words",
        "untouched words recut %",
        lambda total: total.recut_words / total.untouched_words,
        places=2,
        percent=True,
        better=LOWER,
    ),
    Figure("failed_lines", "failed lines", lambda total: total.failed_lines, places=0, main=False),
)
GOLD_FIGURES: tuple[Figure[NoisyCutCounts], ...] = (
    Figure("f1_fall", "fall in F1", _compute_f1_fall, better=LOWER),
    Figure("noisy_f1", "F1 under noise", _compute_noisy_f1, better=HIGHER, main=False),
)


class _Cuts(NamedTuple):
    """Where a system's tokens end, for each character other than whitespace.

    If 학교에 is cut as `학교` `<0xEC><0x97>` `<0x90>`, both `before` and `inside` are 0 0 1.
    """

    before: IntArray  # how many tokens end between the character and the one before it
    inside: IntArray  # how many end inside it
    token_counts: IntArray  # for each text
    has_failed: BoolArray  # for each text


def _mark_next(marks: BoolArray) -> BoolArray:
    """Return the characters that come just after a marked one."""
    return np.roll(marks, 1)


def _mark_previous(marks: BoolArray) -> BoolArray:
    return np.roll(marks, -1)


class _NoisyBatch:
    """The texts of a batch with one kind of noise, or with none."""

    def __init__(self, clean: Batch, characters_by_text: Sequence[Sequence[str]]) -> None:
        self.batch = Batch(["".join(characters) for characters in characters_by_text])
        noisy = [string for characters in characters_by_text for string in characters]
        originals = "".join(clean.texts)
        self._positions = np.flatnonzero(clean.is_non_space)
        self._size = len(clean.is_non_space)

        # Where each character other than whitespace lies in the noisy bytes.
        self._ends = np.cumsum([len(string.encode()) for string in noisy])[self._positions]
        sizes = np.array([len(string.lstrip().encode()) for string in noisy])
        self._starts = self._ends - sizes[self._positions]

        changes = [string != original for string, original in zip(noisy, originals, strict=True)]
        # As in a Batch, these have one more item, for the end.
        self.is_changed = np.array([*changes, False])
        self.is_removed = np.array([*(string == "" for string in noisy), False])
        has_space = np.array([*(string.startswith(" ") for string in noisy), False])
        self.has_space_added = has_space & self.is_changed

    def find_cuts(self, system: System) -> _Cuts:
        tokens = system.tokenize(self.batch)
        ends_up_to = np.cumsum(tokens.mark_token_ends(self.batch))  # for each byte, with its own
        last_bytes = self._ends - 1
        before = np.zeros(self._size, np.int64)
        inside = np.zeros(self._size, np.int64)
        before[self._positions[1:]] = ends_up_to[self._starts[1:]] - ends_up_to[last_bytes[:-1]]
        inside[self._positions] = ends_up_to[last_bytes] - ends_up_to[self._starts]
        return _Cuts(before, inside, tokens.token_counts, tokens.has_failed)


def _bypass_composing(system: System) -> System:
    """Return a system that gives MeCab NFD text unchanged, as every other analyser gets it.

    Elsewhere we compose such text before MeCab sees it. Any other system is returned as it is.
    """
    mecab = system.analyser
    if not isinstance(mecab, Mecab):
        return system

    def cut(text: str) -> list[str]:
        morphemes = locate_morphemes(text, composed=text, analysis=mecab.analyse(text))
        return [morpheme.text for morpheme in morphemes if not morpheme.text.isspace()]

    return System(system.name, FunctionAnalyser(cut))


class _NoisyTexts:
    """Some texts as they are, and with each kind of noise."""

    def __init__(self, batch: Batch, settings: NoiseSettings) -> None:
        self.batch = batch
        self.clean = _NoisyBatch(batch, batch.texts)
        self.by_kind = {
            kind: _NoisyBatch(
                batch, [noise.add_noise(text, kind, settings) for text in batch.texts]
            )
            for kind in noise.KINDS
        }

    def cut(self, system: System) -> Iterator[tuple[str, _NoisyBatch, _Cuts, _Cuts]]:
        """Yield each kind of noise, with its texts, the clean cuts and the noisy cuts."""
        if isinstance(system.analyser, AnalysisFile):  # it has only the clean sentences
            return
        clean_cuts = self.clean.find_cuts(system)
        for kind, noisy_batch in self.by_kind.items():
            runner = _bypass_composing(system) if kind == noise.NFD else system
            yield kind, noisy_batch, clean_cuts, noisy_batch.find_cuts(runner)


def _mark_words(batch: Batch, marks: BoolArray) -> BoolArray:
    """Return a mark at the first character of each word that has a marked character."""
    starts_word = batch.is_non_space & ~_mark_next(batch.is_non_space)
    starts_word[batch.char_bounds] = batch.is_non_space[batch.char_bounds]
    word_numbers = np.cumsum(starts_word)
    marked_numbers = word_numbers[marks & batch.is_non_space]
    marked_starts: BoolArray = starts_word & np.isin(word_numbers, marked_numbers)
    return marked_starts


def _count_text(batch: Batch, noisy_batch: _NoisyBatch, clean: _Cuts, noisy: _Cuts) -> NoiseCounts:
    # A space that is left out touches the words on both sides of it.
    is_beside_removal = _mark_next(noisy_batch.is_removed) | _mark_previous(noisy_batch.is_removed)
    is_touched = _mark_words(batch, noisy_batch.is_changed | is_beside_removal)
    is_untouched = _mark_words(batch, batch.is_non_space) & ~is_touched

    is_different = (clean.before != noisy.before) | (clean.inside != noisy.inside)
    # A word is also recut if its last token now runs on into the next word, or no longer does.
    positions = np.flatnonzero(batch.is_non_space)
    is_cut_moved = (clean.before > 0) != (noisy.before > 0)
    is_different[positions[:-1]] |= is_cut_moved[positions[1:]]
    return NoiseCounts(
        clean_tokens=clean.token_counts,
        noisy_tokens=noisy.token_counts,
        untouched_words=batch.sum_by_text(is_untouched),
        recut_words=batch.sum_by_text(is_untouched & _mark_words(batch, is_different)),
        failed_lines=noisy.has_failed,
    )


def _count_cuts(
    scorer: BoundaryScorer, noisy_batch: _NoisyBatch, clean: _Cuts, noisy: _Cuts
) -> NoisyCutCounts:
    """Score the junctions of the noisy text, in both texts.

    Where a space was left out, there is a new junction, which is a boundary. Where one was added,
    there is no junction any more, so no system is blamed for cutting there.
    """
    batch = scorer.batch
    is_joined = _mark_next(noisy_batch.is_removed)
    is_junction = (scorer.is_junction & ~noisy_batch.has_space_added) | is_joined
    is_boundary = (scorer.is_boundary & is_junction) | is_joined

    def count_all(cuts: _Cuts) -> IntArray:
        inside_syllables = cuts.inside * (batch.is_syllable & scorer.is_labelled)
        return batch.sum_by_text(((cuts.before > 0) & is_junction) + inside_syllables)

    def count_right(cuts: _Cuts) -> IntArray:
        return batch.sum_by_text((cuts.before > 0) & is_boundary)

    return NoisyCutCounts(
        boundaries=batch.sum_by_text(is_boundary),
        clean_cuts=count_all(clean),
        clean_right_cuts=count_right(clean),
        noisy_cuts=count_all(noisy),
        noisy_right_cuts=count_right(noisy),
    )


def _score_text(system: System, texts: _NoisyTexts) -> dict[str, dict[str, Estimate]]:
    scores = {kind: mark_not_applicable(TEXT_FIGURES) for kind in noise.KINDS}
    for kind, noisy_batch, clean, noisy in texts.cut(system):
        counts = _count_text(texts.batch, noisy_batch, clean, noisy)
        scores[kind] = estimate_figures(np.stack(counts, axis=1), NoiseCounts, TEXT_FIGURES)
    # NFD leaves only the words with no Hangul untouched, which says nothing.
    scores[noise.NFD]["recut_words"] = NOT_APPLICABLE
    return scores


def _score_gold(
    system: System, scorer: BoundaryScorer, texts: _NoisyTexts
) -> dict[str, dict[str, Estimate]]:
    scores = {kind: mark_not_applicable(GOLD_FIGURES) for kind in noise.KINDS}
    for kind, noisy_batch, clean, noisy in texts.cut(system):
        counts = _count_cuts(scorer, noisy_batch, clean, noisy)
        scores[kind] = estimate_figures(np.stack(counts, axis=1), NoisyCutCounts, GOLD_FIGURES)
    return scores


class NoiseScorer:
    """Adds noise to a sample of the text and to each gold set once, to score any system on."""

    def __init__(
        self, sample: Sequence[str], scorers: Sequence[BoundaryScorer], settings: NoiseSettings
    ) -> None:
        self._settings = settings
        self._text = _NoisyTexts(Batch(next(batched(sample, _SAMPLE_CHARACTERS))), settings)
        self._golds = [(scorer, _NoisyTexts(scorer.batch, settings)) for scorer in scorers]

    def describe(self) -> dict[str, Any]:
        """Return the settings, the number of lines, and one line with each kind of noise."""
        lines = self._text.batch.texts
        example = choose_example_lines(lines)[0]
        noisy_examples = {
            kind: "".join(noise.add_noise(example, kind, self._settings._replace(rate=1)))
            for kind in noise.KINDS
        }
        examples = {"clean": example, **noisy_examples}
        return {**self._settings._asdict(), "lines": len(lines), "examples": examples}

    def score_all(self, systems: Sequence[System]) -> list[dict[str, Any]]:
        """Return each one's estimates, under `text` by kind and under `gold` by set and kind."""
        trees = []
        with progress.track_stage("Scoring with noise", len(systems)) as advance:
            for system in systems:
                gold_scores = {
                    scorer.gold.name: _score_gold(system, scorer, texts)
                    for scorer, texts in self._golds
                }
                trees.append({"text": _score_text(system, self._text), "gold": gold_scores})
                advance(1)
        return trees
