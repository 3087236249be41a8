"""Cuts against gold boundaries.

A junction lies between two syllables of one word. A cut is a token's end at a junction or
inside a syllable. It is right at a gold boundary; inside a syllable it is always wrong.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from korean_tok.analysis import alignment
from korean_tok.analysis.boundaries import KINDS
from korean_tok.evaluation import morpheme_scores
from korean_tok.evaluation.figures import Figure, estimates
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.morpheme_scores import MorphemeScore
from korean_tok.evaluation.statistics import NOT_APPLICABLE, Array, Estimate, estimate
from korean_tok.evaluation.systems import Batch, Cutting, System
from korean_tok.support import hangul

_COMMONEST = 20
_COLUMNS = TOKENS, WORDS, SCORED_WORDS, CUTS, GOLD, RIGHT, INNER_CUTS, INNER_GOLD, INNER_RIGHT = (
    range(9)
)
FIGURES = (
    Figure("tokens_per_word", "tokens per word", lambda n: n[TOKENS] / n[WORDS]),
    Figure("precision", "precision", lambda n: n[RIGHT] / n[CUTS]),
    Figure("recall", "recall", lambda n: n[RIGHT] / n[GOLD]),
    Figure("f1", "F1", lambda n: 2 * n[RIGHT] / (n[CUTS] + n[GOLD])),
    Figure(
        "wrong_cuts_per_100_words",
        "wrong cuts per 100 words",
        lambda n: 100 * (n[CUTS] - n[RIGHT]) / n[SCORED_WORDS],
        places=1,
    ),
    Figure("stem_consistency", "stem consistency", main=False),
)
# For tokenizers of jamo: their cuts inside syllables, against the boundaries that lie there.
HIDDEN_FIGURES = (
    Figure("hidden_precision", "hidden precision", lambda n: n[INNER_RIGHT] / n[INNER_CUTS]),
    Figure("hidden_recall", "hidden recall", lambda n: n[INNER_RIGHT] / n[INNER_GOLD]),
)


def _recalls(sums: Array) -> dict[str, Array]:
    return {kind: sums[:, 2 * i] / sums[:, 2 * i + 1] for i, kind in enumerate(KINDS)}


@dataclass(frozen=True)
class BoundaryScore:
    figures: dict[str, Estimate]
    recall_by_kind: dict[str, Estimate]
    wrong: list[dict[str, Any]]  # the most frequent
    missed: list[dict[str, Any]]
    cut: Array  # for each character, whether a cut lies at the junction before it
    inside: Array  # for each character, how many cuts lie inside it
    cutting: Cutting | None = None  # None for a file of other sentences
    morphemes: MorphemeScore = field(default_factory=MorphemeScore)


class Scorer:
    """One gold set, laid out to score any number of systems."""

    def __init__(self, gold: GoldSet) -> None:
        self.gold, self.batch = gold, Batch([sentence.text for sentence in gold.sentences])
        self._text = "".join(self.batch.texts)
        syllable, firsts = self.batch.syllable, self.batch.char_bounds
        self._junction = syllable & np.roll(syllable, 1)
        self._junction[firsts] = False
        self._kinds = np.full(len(syllable), -1)
        self._labelled = np.ones(len(syllable), bool)
        self._unlabelled_words = np.array([len(s.unlabelled()) for s in gold.sentences])
        stems: dict[str, dict[str, int]] = defaultdict(dict)
        for first, sentence in zip(firsts.tolist(), gold.sentences, strict=False):
            for position, kind in sentence.boundaries.items():
                if position < len(sentence.text):
                    self._kinds[first + position] = kind
            for span in sentence.unlabelled():
                self._labelled[first:][span] = False
            for start, word in sentence.words:
                stem, form = "".join(word.morphemes[:1]), hangul.SYLLABLES.match(word.surface)
                if (
                    stem
                    and form
                    and form[0].startswith(stem)
                    and sentence.text[start - 1 : start] == " "
                ):
                    stems[stem].setdefault(form[0], first + start)
        self._junction &= self._labelled
        self._kinds[~self._junction] = -1
        self.boundary = self._kinds >= 0
        self._stems = [
            (len(stem), list(forms.values())) for stem, forms in stems.items() if len(forms) > 1
        ]

    @cached_property
    def _inner(self) -> Array:
        """For each byte, whether a boundary lies before it. A syllable's jamo have a byte each."""
        found, firsts = np.zeros(len(self.batch.opens), bool), self.batch.char_bounds.tolist()
        for first, sentence in zip(firsts, self.gold.sentences, strict=False):
            for start, word in sentence.words:
                for at, before in alignment.jamo_joints(word):
                    found[self.batch.char_starts[first + start + at] + before] = True
        return found

    def _inner_counts(self, system: System, ends: Array, inside: Array) -> list[Array]:
        batch = self.batch
        if not (system.tokenizer and system.tokenizer.cuts_jamo):
            return [np.zeros(len(batch.texts))] * 3
        gold, right = (
            np.bincount(batch.char_of[on], minlength=len(inside))
            for on in (self._inner, self._inner & ends)
        )
        return list(map(batch.per_text, (inside, gold, right)))

    def _absent(self) -> BoundaryScore:
        keys = [figure.key for figure in (*FIGURES, *HIDDEN_FIGURES, *morpheme_scores.FIGURES)]
        nowhere = np.zeros(len(self.boundary), bool)
        figures, kinds = (dict.fromkeys(names, NOT_APPLICABLE) for names in (keys, KINDS))
        return BoundaryScore(figures, kinds, [], [], nowhere, nowhere)

    def hidden_share(self) -> float | None:
        """The share of gold boundaries that no tokenizer of whole syllables can find."""
        hidden = sum(sentence.hidden for sentence in self.gold.sentences)
        total = hidden + int(self.boundary.sum())
        return None if self.gold.by_mecab or not total else hidden / total

    def _commonest(self, junctions: Array, broken: Array) -> list[dict[str, Any]]:
        """Places, each in its run of syllables: 숙|소, or [똠]얌꿍 for a broken syllable."""
        found: Counter[str] = Counter()
        edges, text = np.flatnonzero(~self._junction), self._text
        for flags, width in ((junctions, 0), (broken, 1)):
            places = np.flatnonzero(flags)
            runs = np.searchsorted(edges, places, side="right")
            starts, ends = (
                np.maximum(edges[runs - 1], places - 20),
                np.minimum(edges[runs], places + 20),
            )
            found.update(
                text[start:at] + (f"[{text[at]}]" if width else "|") + text[at + width : end]
                for start, at, end in np.stack([starts, places, ends], axis=1).tolist()
            )
        return [{"cut": cut, "count": count} for cut, count in found.most_common(_COMMONEST)]

    def _consistency(self, cutting: Cutting) -> Estimate:
        """Of a stem's other forms, the share that have the same tokens over it as its commonest."""
        ends, at, rows = cutting.ends.tolist(), self.batch.char_starts.tolist(), []
        for length, starts in self._stems:
            ways: Counter[tuple[bytes, tuple[int, ...]]] = Counter()
            for start in starts:
                first = bisect_right(ends, at[start])
                last = min(bisect_left(ends, at[start + length]), len(ends) - 1)
                spelt = self.batch.content[cutting.starts[min(first, last)] : ends[last]]
                ways[spelt, tuple(end - at[start] for end in ends[first:last])] += 1
            rows.append((max(ways.values()) - 1, len(starts) - 1))
        counts = np.array(rows, float).reshape(-1, 2)
        return estimate(counts, lambda sums: {"": sums[:, 0] / sums[:, 1]})[""]

    def score(self, system: System, *, restored: bool = True) -> BoundaryScore:
        batch = self.batch
        if not system.covers(batch.texts):
            return self._absent()
        cutting, _ = system.cut(batch)
        ends = cutting.cuts(batch)
        cut = ends[batch.char_starts] & self._junction
        inside = np.bincount(batch.char_of[ends & ~batch.opens], minlength=len(cut)) * (
            batch.syllable & self._labelled
        )
        per_character = (cut + inside, self.boundary, cut & self.boundary)
        scored = np.maximum(batch.words - self._unlabelled_words, 0)
        counts = np.stack(
            [
                cutting.counts,
                batch.words,
                scored,
                *map(batch.per_text, per_character),
                *self._inner_counts(system, ends, inside),
            ],
            axis=1,
        )
        by_kind = [
            batch.per_text((self._kinds == kind) & found)
            for kind in range(len(KINDS))
            for found in (cut, True)
        ]
        analyser = system.analyser if restored and not self.gold.by_mecab else None
        morphemes = morpheme_scores.score(self.gold, analyser) if analyser else MorphemeScore()
        figures = estimates(counts, FIGURES) | {"stem_consistency": self._consistency(cutting)}
        return BoundaryScore(
            figures | estimates(counts, HIDDEN_FIGURES) | morphemes.figures,
            estimate(np.stack(by_kind, axis=1), _recalls),
            self._commonest(cut & ~self.boundary, inside),
            self._commonest(self.boundary & ~cut, inside[:0]),
            cut,
            inside,
            cutting,
            morphemes,
        )
