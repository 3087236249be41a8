"""The control of a tokenizer: a plain BPE that cuts the training text into as many tokens.

A probe's figure depends on how long the tokens are, as well as on where they are cut. An n-gram
does better with short tokens of any kind, for example. A tokenizer and its control have tokens of
the same length, so what one gains over the other comes from its cuts.

Each merge of a BPE shortens the text by a known number of tokens. So one run of the learner gives
the length at every vocabulary size, and each control is the first so many merges of that run.

A plain BPE never joins two words. So a tokenizer that needs fewer tokens than the text has words
gets no control.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from korean_tok.support import progress
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import MergeLearner
from korean_tok.training.methods import bpe
from korean_tok.training.text_rows import TextRows

_EQUAL_COUNTS_RATIO = 1.02  # token counts within this ratio are taken to be equal
_MAX_MERGES = 1_000_000


def are_about_equal(token_counts: Sequence[int]) -> bool:
    return max(token_counts) <= _EQUAL_COUNTS_RATIO * min(token_counts)


def _count_chunks(texts: Sequence[str]) -> TextRows:
    """Return the distinct chunks that GPT-2's split pattern makes, each with its count."""
    pattern = regex.compile(GPT2)
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(pattern.findall(text))
    return TextRows.from_texts(list(counts), list(counts.values()))


class ControlTrainer:
    """Learns BPE on the texts until they come to `fewest_tokens`, or no pair is left to merge."""

    def __init__(self, texts: Sequence[str], fewest_tokens: int) -> None:
        self._merges: list[bpe.Merge] = []
        with progress.track_stage("Learning the controls"):
            tokens = list(bpe.BYTE_TOKENS)
            sequences = bpe.to_byte_sequences(_count_chunks(texts))
            learner = MergeLearner(sequences, len(tokens), _MAX_MERGES)
            # The texts' length in tokens after no merges, after one, and so on.
            self._lengths = [int(learner.token_counts.sum())]
            while self._lengths[-1] > fewest_tokens and len(self._merges) < _MAX_MERGES:
                pair = learner.merge_best()
                if pair is None:
                    break
                self._merges.append((tokens[pair.left], tokens[pair.right]))
                tokens.append(tokens[pair.left] + tokens[pair.right])
                # Each use of the new token stands where two tokens were.
                uses = int(learner.token_counts[len(tokens) - 1])
                self._lengths.append(self._lengths[-1] - uses)

    def build_control(self, token_count: int) -> Tokenizer | None:
        """Return the BPE that cuts the texts into so many tokens, or None if no size does."""
        merge_count = int(np.abs(np.array(self._lengths) - token_count).argmin())
        if not are_about_equal([self._lengths[merge_count], token_count]):
            return None
        tokenizer = bpe.build_tokenizer(self._merges[:merge_count], GPT2, Layout(), nfc=False)
        tokenizer.name = f"the control with a vocabulary of {tokenizer.vocab_size:,}"
        return tokenizer
