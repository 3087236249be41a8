"""Scores where a system cuts words against where the gold's morphemes meet.

- A *junction* is the place between two syllables of one word. 학교에 has two.
- A *boundary* is a junction at which two gold morphemes meet: 학교|에.
- A *cut* is a token's end at a junction, or inside a syllable. It is right if it is at a boundary,
  and wrong otherwise. So a cut inside a syllable is always wrong.

Cuts beside spaces, punctuation or other scripts are not scored, nor are those in unlabelled words.
In an array over characters, a junction has the index of the syllable after it.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from korean_tok.analysis import alignment
from korean_tok.analysis.boundaries import KINDS
from korean_tok.evaluation import morpheme_scores
from korean_tok.evaluation.batch import Batch, Tokenization
from korean_tok.evaluation.figures import (
    HIGHER,
    LOWER,
    Figure,
    estimate_figures,
    mark_not_applicable,
)
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.morpheme_scores import MorphemeScore
from korean_tok.evaluation.statistics import NOT_APPLICABLE, CountArray, Estimate, estimate
from korean_tok.evaluation.stem_consistency import estimate_stem_consistency, find_stems
from korean_tok.evaluation.system import System
from korean_tok.support.arrays import BoolArray, FloatArray, IntArray

_ERRORS_LISTED = 20  # of wrong cuts, and of missed ones
_MAX_CONTEXT = 20  # characters on each side of a listed error
_NO_BOUNDARY = -1  # in place of an index into KINDS


class CutCounts(NamedTuple):
    """What is counted in each sentence. Every field adds up over sentences."""

    tokens: CountArray
    words: CountArray
    labelled_words: CountArray
    cuts: CountArray
    boundaries: CountArray
    right_cuts: CountArray


class HiddenCutCounts(NamedTuple):
    """The same inside syllables, where only a tokenizer of jamo can be right: 간다 is 가 + ㄴ다."""

    cuts: CountArray
    boundaries: CountArray
    right_cuts: CountArray


FIGURES: tuple[Figure[CutCounts], ...] = (
    # Fertility, on the gold's sentences.
    Figure(
        "tokens_per_word", "tokens per word", lambda total: total.tokens / total.words, better=LOWER
    ),
    # The share of cuts that are at a boundary.
    Figure("precision", "precision", lambda total: total.right_cuts / total.cuts, better=HIGHER),
    # The share of boundaries that are cut.
    Figure("recall", "recall", lambda total: total.right_cuts / total.boundaries, better=HIGHER),
    # The harmonic mean of precision and recall.
    Figure(
        "f1",
        "F1",
        lambda total: 2 * total.right_cuts / (total.cuts + total.boundaries),
        better=HIGHER,
    ),
    # How often a morpheme is cut apart. Unlike F1, it does not mind a boundary that is left uncut.
    Figure(
        "wrong_cuts_per_100_words",
        "wrong cuts per 100 words",
        lambda total: 100 * (total.cuts - total.right_cuts) / total.labelled_words,
        places=1,
        better=LOWER,
    ),
    # Whether a stem gets the same tokens whatever follows it. See stem_consistency.py. No default
    # table has it, since cutting at every syllable would win.
    Figure("stem_consistency", "stem consistency", main=False),
)
HIDDEN_FIGURES: tuple[Figure[HiddenCutCounts], ...] = (
    # The share of cuts inside syllables that are at a boundary between two jamo.
    Figure(
        "hidden_precision",
        "hidden precision",
        lambda total: total.right_cuts / total.cuts,
        better=HIGHER,
    ),
    # The share of boundaries between two jamo of a syllable that are cut.
    Figure(
        "hidden_recall",
        "hidden recall",
        lambda total: total.right_cuts / total.boundaries,
        better=HIGHER,
    ),
)


@dataclass(frozen=True)
class BoundaryScore:
    """One system's results on one gold set."""

    figures: dict[str, Estimate]
    recall_by_kind: dict[str, Estimate]
    wrong_cuts: list[dict[str, Any]]  # the commonest, with their counts
    missed_cuts: list[dict[str, Any]]
    is_cut: BoolArray  # for each character, whether the junction before it is cut
    inner_cuts: IntArray  # for each character, how many cuts lie inside it
    tokens: Tokenization | None = None  # None for a file of analyses of other sentences
    morphemes: MorphemeScore = field(default_factory=MorphemeScore)
    lost_share: float | None = None  # of the gold's characters, other than whitespace


def _list_commonest(errors: list[str]) -> list[dict[str, Any]]:
    commonest = Counter(errors).most_common(_ERRORS_LISTED)
    return [{"cut": cut, "count": count} for cut, count in commonest]


class BoundaryScorer:
    """Lays one gold set out as arrays over its characters, to score any number of systems."""

    def __init__(self, gold: GoldSet) -> None:
        self.gold = gold
        self.batch = Batch([sentence.text for sentence in gold.sentences])
        self._text = "".join(self.batch.texts)
        self._sentence_starts: list[int] = self.batch.char_bounds[:-1].tolist()
        self._stems = find_stems(gold, self.batch)

        is_syllable = self.batch.is_syllable
        self._kinds = np.full(len(is_syllable), _NO_BOUNDARY)
        self.is_labelled = np.ones(len(is_syllable), bool)
        for offset, sentence in zip(self._sentence_starts, gold.sentences, strict=True):
            for position, kind in sentence.boundaries.items():
                if position < len(sentence.text):
                    self._kinds[offset + position] = kind
            for span in sentence.unlabelled_spans:
                self.is_labelled[offset + span.start : offset + span.stop] = False
        unlabelled_words = [  # a row of gold may hold several
            sum(len(sentence.text[span].split()) for span in sentence.unlabelled_spans)
            for sentence in gold.sentences
        ]
        self._labelled_words = np.maximum(self.batch.word_counts - np.array(unlabelled_words), 0)

        follows_syllable = np.roll(is_syllable, 1)
        follows_syllable[self.batch.char_bounds] = False  # no word runs on into the next sentence
        self.is_junction = is_syllable & follows_syllable & self.is_labelled
        self._kinds[~self.is_junction] = _NO_BOUNDARY
        self.is_boundary: BoolArray = self._kinds != _NO_BOUNDARY

    @property
    def hidden_share(self) -> float | None:
        """The share of gold boundaries that no tokenizer of whole syllables can find."""
        hidden = sum(sentence.hidden_boundaries for sentence in self.gold.sentences)
        total = hidden + int(self.is_boundary.sum())
        if self.gold.by_mecab or total == 0:
            return None
        return hidden / total

    @cached_property
    def _is_jamo_boundary(self) -> BoolArray:
        """For each byte, whether a boundary between two jamo of a syllable lies before it.

        A syllable has three bytes and at most three jamo, so offsets give each jamo one byte.
        """
        is_boundary = np.zeros(len(self.batch.starts_char), bool)
        for offset, sentence in zip(self._sentence_starts, self.gold.sentences, strict=True):
            for start, word in sentence.words:
                for position, jamo_before in alignment.find_jamo_boundaries(word):
                    syllable_start = self.batch.char_to_byte[offset + start + position]
                    is_boundary[syllable_start + jamo_before] = True
        return is_boundary

    def _count_by_character(self, byte_mask: BoolArray) -> IntArray:
        """Return how many of each character's bytes are marked."""
        characters = self.batch.byte_to_char[byte_mask]
        return np.bincount(characters, minlength=len(self.batch.char_to_byte))

    def _estimate_cut_figures(
        self, tokens: Tokenization, is_cut: BoolArray, inner_cuts: IntArray
    ) -> dict[str, Estimate]:
        batch = self.batch
        counts = CutCounts(
            tokens=tokens.token_counts,
            words=batch.word_counts,
            labelled_words=self._labelled_words,
            cuts=batch.sum_by_text(is_cut + inner_cuts),
            boundaries=batch.sum_by_text(self.is_boundary),
            right_cuts=batch.sum_by_text(is_cut & self.is_boundary),
        )
        estimates = estimate_figures(np.stack(counts, axis=1), CutCounts, FIGURES)
        estimates["stem_consistency"] = estimate_stem_consistency(self._stems, batch, tokens)
        return estimates

    def _estimate_hidden_figures(
        self, is_token_end: BoolArray, inner_cuts: IntArray
    ) -> dict[str, Estimate]:
        boundaries = self._count_by_character(self._is_jamo_boundary)
        right_cuts = self._count_by_character(self._is_jamo_boundary & is_token_end)
        counts = HiddenCutCounts(
            cuts=self.batch.sum_by_text(inner_cuts),
            boundaries=self.batch.sum_by_text(boundaries),
            right_cuts=self.batch.sum_by_text(right_cuts),
        )
        return estimate_figures(np.stack(counts, axis=1), HiddenCutCounts, HIDDEN_FIGURES)

    def _estimate_recall_by_kind(self, is_cut: BoolArray) -> dict[str, Estimate]:
        """Return, for each kind of boundary, the share of them that are cut."""
        masks = [self._kinds == kind for kind in range(len(KINDS))]
        right_cuts = [self.batch.sum_by_text(is_kind & is_cut) for is_kind in masks]
        boundaries = [self.batch.sum_by_text(is_kind) for is_kind in masks]

        def divide(sums: FloatArray) -> dict[str, FloatArray]:
            recalls = sums[:, : len(KINDS)] / sums[:, len(KINDS) :]
            return dict(zip(KINDS, recalls.T, strict=True))

        return estimate(np.stack([*right_cuts, *boundaries], axis=1), divide)

    def _find_contexts(self, marks: BoolArray | IntArray) -> Iterator[tuple[str, str]]:
        """Yield the run of syllables around each marked character, split just before it."""
        positions = np.flatnonzero(marks)
        run_edges = np.flatnonzero(~self.is_junction)
        next_edges = np.searchsorted(run_edges, positions, side="right")
        starts = np.maximum(run_edges[next_edges - 1], positions - _MAX_CONTEXT)
        ends = np.minimum(run_edges[next_edges], positions + _MAX_CONTEXT)
        for start, position, end in np.stack([starts, positions, ends], axis=1).tolist():
            yield self._text[start:position], self._text[position:end]

    def _format_junctions(self, marks: BoolArray) -> list[str]:
        """Return each marked junction in its run of syllables, as in 숙|소."""
        return [f"{before}|{after}" for before, after in self._find_contexts(marks)]

    def _format_broken_syllables(self, inner_cuts: IntArray) -> list[str]:
        """Return each syllable that has a cut inside it in its run, as in [똠]얌꿍."""
        contexts = self._find_contexts(inner_cuts)
        return [f"{before}[{after[0]}]{after[1:]}" for before, after in contexts]

    def _make_empty_score(self) -> BoundaryScore:
        return BoundaryScore(
            figures=mark_not_applicable([*FIGURES, *HIDDEN_FIGURES, *morpheme_scores.FIGURES]),
            recall_by_kind=dict.fromkeys(KINDS, NOT_APPLICABLE),
            wrong_cuts=[],
            missed_cuts=[],
            is_cut=np.zeros(len(self.is_boundary), bool),
            inner_cuts=np.zeros(len(self.is_boundary), np.int64),
        )

    def score(self, system: System, morphemes: MorphemeScore | None = None) -> BoundaryScore:
        """Run a system on the gold's sentences, and return its figures and commonest errors.

        Args:
            system: If it is a file of analyses of other sentences, no figure applies.
            morphemes: The score of an analyser's restored forms and tags, to go with the rest.
        """
        batch = self.batch
        morphemes = morphemes or MorphemeScore()
        system = system.start_pass(self.gold.name)
        if not system.can_tokenize(batch.texts):
            return self._make_empty_score()
        tokens = system.tokenize(batch)
        is_token_end = tokens.mark_token_ends(batch)
        is_cut = is_token_end[batch.char_to_byte] & self.is_junction
        inner_cuts = self._count_by_character(is_token_end & ~batch.starts_char)
        inner_cuts[~(batch.is_syllable & self.is_labelled)] = 0

        figures = self._estimate_cut_figures(tokens, is_cut, inner_cuts)
        if system.tokenizer and system.tokenizer.cuts_jamo:
            figures |= self._estimate_hidden_figures(is_token_end, inner_cuts)
        else:
            figures |= mark_not_applicable(HIDDEN_FIGURES)

        wrong_cuts = self._format_junctions(is_cut & ~self.is_boundary)
        wrong_cuts += self._format_broken_syllables(inner_cuts)
        missed_cuts = self._format_junctions(self.is_boundary & ~is_cut)
        return BoundaryScore(
            figures=figures | morphemes.figures,
            recall_by_kind=self._estimate_recall_by_kind(is_cut),
            wrong_cuts=_list_commonest(wrong_cuts),
            missed_cuts=_list_commonest(missed_cuts),
            is_cut=is_cut,
            inner_cuts=inner_cuts,
            tokens=tokens,
            morphemes=morphemes,
            lost_share=len(tokens.lost_bytes) / max(int(batch.is_non_space.sum()), 1),
        )
