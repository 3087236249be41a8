"""Cuts against gold boundaries.

A junction lies between two syllables of one word. A cut is a token's end at a junction or
inside a syllable. It is right at a gold boundary; inside a syllable it is always wrong.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from korean_tok import hangul
from korean_tok.evaluation.gold import KINDS, GoldSet
from korean_tok.evaluation.statistics import Array, Estimate, estimate
from korean_tok.evaluation.systems import Batch, Cutting, System

_COMMONEST = 20
_COLUMNS = TOKENS, WORDS, CUTS, GOLD, RIGHT = range(5)


def _figures(sums: Array) -> dict[str, Array]:
    n = sums.T
    return {
        "tokens_per_word": n[TOKENS] / n[WORDS],
        "precision": n[RIGHT] / n[CUTS],
        "recall": n[RIGHT] / n[GOLD],
        "f1": 2 * n[RIGHT] / (n[CUTS] + n[GOLD]),
        "wrong_cuts_per_100_words": 100 * (n[CUTS] - n[RIGHT]) / n[WORDS],
    }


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


class Scorer:
    """One gold set, laid out to score any number of systems."""

    def __init__(self, gold: GoldSet) -> None:
        self.gold, self.batch = gold, Batch([sentence.text for sentence in gold.sentences])
        self._text = "".join(self.batch.texts)
        syllable, firsts = self.batch.syllable, self.batch.char_bounds
        self._junction = syllable & np.roll(syllable, 1)
        self._junction[firsts] = False
        self._kinds = np.full(len(syllable), -1)
        stems: dict[str, dict[str, int]] = defaultdict(dict)
        for first, sentence in zip(firsts.tolist(), gold.sentences, strict=False):
            for position, kind in sentence.boundaries.items():
                if position < len(sentence.text):
                    self._kinds[first + position] = kind
            for start, word in sentence.words:
                stem, form = word.morphemes[0], hangul.SYLLABLES.match(word.surface)
                if (
                    stem
                    and form
                    and form[0].startswith(stem)
                    and sentence.text[start - 1 : start] == " "
                ):
                    stems[stem].setdefault(form[0], first + start)
        self._kinds[~self._junction] = -1
        self.boundary = self._kinds >= 0
        self._stems = [
            (len(stem), list(forms.values())) for stem, forms in stems.items() if len(forms) > 1
        ]

    def hidden_share(self) -> float | None:
        """The share of gold boundaries that no tokenizer of whole syllables can find."""
        hidden = sum(sentence.hidden for sentence in self.gold.sentences)
        total = hidden + int(self.boundary.sum())
        return None if self.gold.by_mecab or not total else hidden / total

    def _commonest(self, where: Array, inside: Array | None = None) -> list[dict[str, Any]]:
        """Places, each as the run of syllables around it: 숙|소, or [똠]얌꿍 for a broken one."""
        found: Counter[str] = Counter()
        bounds, text = self.batch.char_bounds, self._text
        for places, broken in ((where, False), (inside, True)):
            for at in [] if places is None else np.flatnonzero(places).tolist():
                sentence = int(np.searchsorted(bounds, at, side="right"))
                before = re.split("[^가-힣]", text[max(bounds[sentence - 1], at - 20) : at])[-1]
                after = re.split("[^가-힣]", text[at : min(bounds[sentence], at + 20)])[0]
                found[f"{before}[{after[0]}]{after[1:]}" if broken else f"{before}|{after}"] += 1
        return [{"cut": cut, "count": count} for cut, count in found.most_common(_COMMONEST)]

    def _consistency(self, cutting: Cutting) -> Estimate:
        """Of a stem's other forms, the share that have the same tokens over it as its commonest."""
        ends, at, rows = cutting.ends, self.batch.char_starts, []
        for length, starts in self._stems:
            ways: Counter[tuple[bytes, tuple[int, ...]]] = Counter()
            for start in starts:
                first, last = np.searchsorted(ends, [at[start] + 1, at[start + length]])
                last = min(last, len(ends) - 1)
                spelt = self.batch.content[cutting.starts[min(first, last)] : ends[last]]
                ways[spelt, tuple((ends[first:last] - at[start]).tolist())] += 1
            rows.append((max(ways.values()) - 1, len(starts) - 1))
        counts = np.array(rows, float).reshape(-1, 2)
        return estimate(counts, lambda sums: {"": sums[:, 0] / sums[:, 1]})[""]

    def score(self, system: System) -> BoundaryScore:
        batch = self.batch
        cutting, _ = system.cut(batch)
        ends = cutting.cuts(batch)
        cut = ends[batch.char_starts] & self._junction
        inside = (
            np.bincount(batch.char_of[ends & ~batch.opens], minlength=len(cut)) * batch.syllable
        )
        per_character = (cut + inside, self.boundary, cut & self.boundary)
        counts = np.stack(
            [cutting.counts, batch.words, *map(batch.per_text, per_character)], axis=1
        )
        by_kind = [
            batch.per_text((self._kinds == kind) & found)
            for kind in range(len(KINDS))
            for found in (cut, True)
        ]
        return BoundaryScore(
            estimate(counts, _figures) | {"stem_consistency": self._consistency(cutting)},
            estimate(np.stack(by_kind, axis=1), _recalls),
            self._commonest(cut & ~self.boundary, inside),
            self._commonest(self.boundary & ~cut),
            cut,
            inside,
        )
