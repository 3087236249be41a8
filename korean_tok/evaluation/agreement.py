"""Where systems cut alike and where they do not, when there is no gold to say who is right."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.boundary_scores import BoundaryScore
from korean_tok.support import hangul

_DISAGREEMENTS_LISTED = 20


def measure_agreement(scores: Sequence[BoundaryScore]) -> list[list[float]]:
    """Return how far each pair of systems agrees on cuts between syllables, from 0 to 1.

    It is twice the cuts that both make, over the cuts of one plus the cuts of the other. That is
    the F1 of either against the other. Two systems that make no cut agree fully.
    """
    cuts = np.array([score.is_cut for score in scores])
    shared = np.array([(cuts & system_cuts).sum(axis=1) for system_cuts in cuts])
    cut_counts = shared.diagonal()
    pair_totals = cut_counts + cut_counts[:, None]
    shares = np.where(pair_totals > 0, 2 * shared / np.maximum(pair_totals, 1), 1)
    table: list[list[float]] = shares.tolist()
    return table


def _format_cuts(word: str, score: BoundaryScore, span: slice) -> str:
    """Return the word at `span` with | at each cut, and [ ] around a syllable that is cut apart."""
    is_cut = score.is_cut[span].tolist()
    inner_cuts = score.inner_cuts[span].tolist()
    marked = ""
    for index, syllable in enumerate(word):
        if is_cut[index]:
            marked += "|"
        marked += f"[{syllable}]" if inner_cuts[index] else syllable
    return marked


def list_disagreements(batch: Batch, scores: Sequence[BoundaryScore]) -> list[dict[str, Any]]:
    """Return the runs of syllables that are most often cut differently, with each system's cuts."""
    cuts = np.array([score.is_cut for score in scores])
    is_disputed = cuts.any(axis=0) & ~cuts.all(axis=0)
    # How many disputed cuts come before each character.
    disputes_before = np.append(0, np.cumsum(is_disputed))

    disagreements: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for offset, text in zip(batch.char_bounds.tolist(), batch.texts, strict=False):
        for match in hangul.SYLLABLE_RUN.finditer(text):
            span = slice(offset + match.start(), offset + match.end())
            if disputes_before[span.stop] > disputes_before[span.start]:
                word = match[0]
                versions = tuple(_format_cuts(word, score, span) for score in scores)
                disagreements[word, versions] += 1
    return [
        {"word": word, "count": count, "cuts": list(versions)}
        for (word, versions), count in disagreements.most_common(_DISAGREEMENTS_LISTED)
    ]
