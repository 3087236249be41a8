"""Stem consistency: whether a stem gets the same tokens, whatever follows it.

Say that 학교에 and 학교를 both start with the token 학교, while 학교가 is one token. The commonest
tokens over the stem are then 학교. One form is set aside as their example, and one of the other two
agrees with it, so the figure is 1/2. Both counts add up over stems.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from korean_tok.evaluation.batch import Batch, Tokenization
from korean_tok.evaluation.gold import GoldSet
from korean_tok.evaluation.statistics import Estimate, estimate
from korean_tok.support import hangul


class Stem(NamedTuple):
    """The first morpheme of several different words. Both fields count characters."""

    length: int
    starts: list[int]  # in the batch: the first occurrence of each form


def find_stems(gold: GoldSet, batch: Batch) -> list[Stem]:
    """Return the stems that have several forms in the gold, whose sentences `batch` holds.

    A form is the syllables that start a word. Only words after a space count, since tokenizers
    give a word other tokens where there is none.
    """
    starts_by_form: dict[str, dict[str, int]] = defaultdict(dict)  # for each stem
    for offset, sentence in zip(batch.char_bounds.tolist(), gold.sentences, strict=False):
        for start, word in sentence.words:
            follows_space = start > 0 and sentence.text.startswith(" ", start - 1)
            if not follows_space or not word.morphemes:
                continue
            stem = word.morphemes[0]
            form = hangul.SYLLABLE_RUN.match(word.surface)
            if stem and form and form[0].startswith(stem):
                starts_by_form[stem].setdefault(form[0], offset + start)
    return [
        Stem(len(stem), list(starts.values()))
        for stem, starts in starts_by_form.items()
        if len(starts) > 1
    ]


def estimate_stem_consistency(
    stems: Sequence[Stem], batch: Batch, tokens: Tokenization
) -> Estimate:
    """Return the share of a stem's other forms that have its commonest tokens, over all stems."""
    token_ends = tokens.ends.tolist()
    char_to_byte = batch.char_to_byte.tolist()

    def identify_tokens(start: int, end: int) -> tuple[bytes, tuple[int, ...]]:
        """Return the bytes of the tokens that reach into a span, and the cuts between them."""
        first = bisect_right(token_ends, start)
        last = min(bisect_left(token_ends, end), len(token_ends) - 1)
        content = batch.content[tokens.starts[min(first, last)] : token_ends[last]]
        cuts = tuple(token_end - start for token_end in token_ends[first:last])
        return content, cuts

    rows = np.zeros((len(stems), 2))
    for index, stem in enumerate(stems):
        tokenizations = Counter(
            identify_tokens(char_to_byte[start], char_to_byte[start + stem.length])
            for start in stem.starts
        )
        agreeing_forms = max(tokenizations.values()) - 1
        other_forms = len(stem.starts) - 1
        rows[index] = agreeing_forms, other_forms
    return estimate(rows, lambda sums: {"share": sums[:, 0] / sums[:, 1]})["share"]
