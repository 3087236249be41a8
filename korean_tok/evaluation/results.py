"""What a comparison hands to the report: its figures, and each system's cuts in each sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from korean_tok.corpus.formats.labelled import Word
from korean_tok.evaluation.boundary_scores import BoundaryScore, BoundaryScorer
from korean_tok.evaluation.system import System
from korean_tok.support.arrays import BoolArray, IntArray

SentenceToken = tuple[int, int, int]  # a token's id, and its start and end in its sentence's bytes


class ScoredGold(NamedTuple):
    """One gold set's scorer, and the score that it gave to each system."""

    scorer: BoundaryScorer
    scores: Sequence[BoundaryScore]


class ScoredSentence:
    """One gold sentence, with what every system made of it.

    Positions count the sentence's characters. `cuts`, `broken` and `absent` have an item for each
    system.
    """

    def __init__(self, scored: ScoredGold, index: int) -> None:
        scorer, scores = scored
        self._scores = scores
        self._batch = scorer.batch
        self._index = index
        self._span = slice(self._batch.char_bounds[index], self._batch.char_bounds[index + 1])

        self.gold_name = scorer.gold.name
        self.number = index + 1
        self.text = scorer.gold.sentences[index].text
        self.words = scorer.gold.sentences[index].words
        self.boundaries = self._find_positions(scorer.is_boundary)
        self.cuts = [self._find_positions(score.is_cut) for score in scores]
        # The syllables that have a cut inside them.
        self.broken = [self._find_positions(score.inner_cuts) for score in scores]
        # Whether the system is a file of analyses that lacks this gold set.
        self.absent = [score.tokens is None for score in scores]

    def _find_positions(self, marks: BoolArray | IntArray) -> list[int]:
        positions: list[int] = np.flatnonzero(marks[self._span]).tolist()
        return positions

    def list_tokens(self, system_index: int) -> list[SentenceToken]:
        """Return a system's tokens in this sentence."""
        tokens = self._scores[system_index].tokens
        if tokens is None:
            return []
        first = tokens.token_counts[: self._index].sum()
        in_sentence = slice(first, first + tokens.token_counts[self._index])
        offset = self._batch.byte_bounds[self._index]
        ids = tokens.ids[in_sentence].tolist()
        starts = (tokens.starts[in_sentence] - offset).tolist()
        ends = (tokens.ends[in_sentence] - offset).tolist()
        return list(zip(ids, starts, ends, strict=True))

    def get_analyses(self, system_index: int) -> Sequence[Word]:
        """Return a system's analysis of each run between spaces, if its morphemes were scored."""
        words = self._scores[system_index].morphemes.words
        return words[self._index] if words else ()


@dataclass(frozen=True)
class Results:
    """A finished comparison."""

    data: dict[str, Any]  # what comparison.json holds
    scored_golds: Sequence[ScoredGold]
    systems: Sequence[System]
    sample: Sequence[str]  # some lines of the text

    def iter_sentences(self) -> Iterator[ScoredSentence]:
        """Yield every sentence of every gold set, in order."""
        for scored in self.scored_golds:
            for index in range(len(scored.scorer.gold.sentences)):
                yield ScoredSentence(scored, index)
