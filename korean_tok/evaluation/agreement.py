"""Where systems cut alike and where they do not, with no gold to say who is right."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from korean_tok.evaluation.boundary_scores import BoundaryScore, Scorer
from korean_tok.support import hangul

_COMMONEST = 20


def _shown(word: str, cut: Sequence[bool], inside: Sequence[int]) -> str:
    letters = zip(word, cut, inside, strict=True)
    return "".join(
        "|" * before + (f"[{char}]" if broken else char) for char, before, broken in letters
    )


def between(scorer: Scorer, scores: Sequence[BoundaryScore]) -> dict[str, Any]:
    """`agreement` is, for each pair, twice their shared cuts between syllables over all of both."""
    cuts = np.array([score.cut for score in scores])
    shared = np.array([(cuts & one).sum(axis=1) for one in cuts])
    sums = shared.diagonal() + shared.diagonal()[:, None]
    differs = np.append(0, np.cumsum(cuts.any(axis=0) & ~cuts.all(axis=0)))
    ways: Counter[tuple[str, ...]] = Counter()
    for first, text in zip(scorer.batch.char_bounds.tolist(), scorer.batch.texts, strict=False):
        for match in hangul.SYLLABLES.finditer(text):
            span = slice(first + match.start(), first + match.end())
            if differs[span.stop] > differs[span.start]:
                each = (
                    _shown(match[0], s.cut[span].tolist(), s.inside[span].tolist()) for s in scores
                )
                ways[(match[0], *each)] += 1
    return {
        "agreement": np.where(sums > 0, 2 * shared / np.maximum(sums, 1), 1).tolist(),
        "disagreements": [
            {"word": word, "count": count, "cuts": each}
            for (word, *each), count in ways.most_common(_COMMONEST)
        ],
    }
