"""How many tokens a corpus takes before and after an extension."""

from collections import Counter
from typing import Any

import numpy as np

from korean_tok.corpus import sampling
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training.pieces import Pieces
from korean_tok.training.token_rules import JAMO

_SAMPLED = 100_000  # words; a corpus of more is estimated from so many
_WORTH_SAYING = 0.001  # the share of the tokens that lone letters take


def _tokens(tokenizer: Tokenizer, words: list[str], counts: Any) -> int:
    """Only a text's first word has no space before it."""
    spaced = np.array([word.startswith(" ") for word in words], bool)
    total = 0.0
    for chosen, encode in ((spaced, tokenizer.continuing_many), (~spaced, tokenizer.encode_many)):
        encoded = encode([word for word, taken in zip(words, chosen, strict=True) if taken])
        total += float(np.array(list(map(len, encoded))) @ counts[chosen])
    return round(total)


def reported(base: Tokenizer, extended: Tokenizer, words: Pieces, *, jamo: bool) -> dict[str, int]:
    level = sampling.find_thinning_threshold(Counter(words.counts.tolist()), _SAMPLED)
    counts = sampling.thin_counts(words.column(), words.counts, level)
    sample, counts = words.take(np.flatnonzero(counts)).texts(), counts[counts > 0]
    before, after = (_tokens(tokenizer, sample, counts) for tokenizer in (base, extended))
    log.info(
        "The corpus took %s%s tokens, and now takes %s: %.1f%% as many.",
        *("about " * bool(level), f"{before:,}", f"{after:,}", 100 * after / max(before, 1)),
    )
    characters = np.append(words.character_counts(), np.zeros(ord(JAMO[-1]) + 1))
    letters = sum(len(extended.continuing(one)) * characters[ord(one)] for one in JAMO)
    run = 4 * max(JAMO, key=lambda one: characters[ord(one)])
    if not jamo and letters > _WORTH_SAYING * after and len(extended.continuing(run)) > 2:
        log.info(
            "Lone letters take about %.1f%% of those tokens, and %s takes %d. --jamo learns tokens "
            "for them too.",
            *(100 * letters / after, run, len(extended.continuing(run))),
        )
    return {"before": before, "after": after}
