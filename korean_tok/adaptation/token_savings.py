"""Telling the user how many tokens a corpus takes, before and after `extend`."""

from collections import Counter
from itertools import compress

import numpy as np

from korean_tok.corpus import sampling
from korean_tok.support import hangul
from korean_tok.support.arrays import FloatArray
from korean_tok.support.progress import log
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training.text_rows import TextRows

_MAX_WORDS = 100_000  # a corpus with more distinct words is estimated from a sample of so many

# --jamo is suggested if lone letters take more than this share of the tokens, and a run of the
# commonest one, such as ㅋㅋㅋㅋ, takes more than so many tokens.
_MIN_JAMO_SHARE = 0.001
_JAMO_RUN_LENGTH = 4
_MAX_JAMO_RUN_TOKENS = 2


def _count_tokens(tokenizer: Tokenizer, words: list[str], counts: FloatArray) -> tuple[int, float]:
    """Return how many tokens the words take, and the share of words that hold an unknown token."""
    # Only a text's first word has no space before it, and a tokenizer may put one there.
    is_first = np.array([not word.startswith(" ") for word in words], bool)
    all_ids = tokenizer.continuing_many(list(compress(words, ~is_first)))
    all_ids += tokenizer.encode_many(list(compress(words, is_first)))
    counts = np.concatenate([counts[~is_first], counts[is_first]])

    unknown_ids = set(tokenizer.ids_of_kind("unknown"))
    token_count = np.array([len(ids) for ids in all_ids]) @ counts
    unknown_words = np.array([not unknown_ids.isdisjoint(ids) for ids in all_ids]) @ counts
    return round(float(token_count)), float(unknown_words / counts.sum())


def _suggest_jamo(extended: Tokenizer, words: TextRows, total_tokens: int) -> None:
    # The zeros give a count to letters beyond the corpus's last character.
    letters = hangul.list_lone_jamo()
    character_counts = np.append(words.count_characters(), np.zeros(ord(letters[-1]) + 1))
    letter_counts = {letter: character_counts[ord(letter)] for letter in letters}
    letter_tokens = sum(
        len(extended.continuing(letter)) * count for letter, count in letter_counts.items()
    )
    run = max(letters, key=lambda letter: letter_counts[letter]) * _JAMO_RUN_LENGTH
    run_tokens = len(extended.continuing(run))
    if letter_tokens > _MIN_JAMO_SHARE * total_tokens and run_tokens > _MAX_JAMO_RUN_TOKENS:
        log.info(
            "Lone letters take about %.1f%% of those tokens, and %s takes %d. --jamo learns tokens "
            "for them too.",
            100 * letter_tokens / total_tokens,
            run,
            run_tokens,
        )


def report_savings(
    base: Tokenizer, extended: Tokenizer, words: TextRows, *, learnt_jamo: bool
) -> dict[str, int]:
    """Log how many tokens the corpus's words take, and return that as `before` and `after`."""
    threshold = sampling.find_thinning_threshold(Counter(words.counts.tolist()), _MAX_WORDS)
    thinned_counts = sampling.thin_counts(words.column(), words.counts, threshold)
    sample = words.take(np.flatnonzero(thinned_counts)).texts()
    sample_counts = thinned_counts[thinned_counts > 0]

    before, unknown_before = _count_tokens(base, sample, sample_counts)
    after, unknown_after = _count_tokens(extended, sample, sample_counts)
    log.info(
        "The corpus took %s%s tokens, and now takes %s: %.1f%% as many.",
        "about " if threshold else "",
        f"{before:,}",
        f"{after:,}",
        100 * after / max(before, 1),
    )
    if unknown_before > 0:
        log.info(
            "Words with an unknown token, which stands for any length of text, were %.2f%% of the "
            "corpus, and are now %.2f%%.",
            100 * unknown_before,
            100 * unknown_after,
        )
    if not learnt_jamo:
        _suggest_jamo(extended, words, after)
    return {"before": before, "after": after}
