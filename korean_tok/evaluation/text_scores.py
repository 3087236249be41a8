"""Figures that need only text: its length in tokens, fallbacks, losses and vocabulary use."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from korean_tok.evaluation.batch import Batch, Tokenization
from korean_tok.evaluation.figures import (
    HIGHER,
    LOWER,
    Figure,
    estimate_figures,
    mark_not_applicable,
)
from korean_tok.evaluation.statistics import CountArray, Estimate, add_to_groups, estimate
from korean_tok.evaluation.system import System
from korean_tok.support.arrays import BoolArray, FloatArray, IntArray

RENYI_ALPHA = 2.5
# The uses of each token are resampled in fewer groups of lines than the other counts are, since
# each group has a count for the whole vocabulary.
_VOCABULARY_GROUPS = 100


class TextCounts(NamedTuple):
    """What is counted in each line. Every field adds up over lines."""

    tokens: CountArray
    utf8_bytes: CountArray
    words: CountArray  # runs of characters between whitespace
    characters: CountArray  # other than whitespace
    oov_characters: CountArray  # those that are lost, in a fallback token, or cut into bytes
    syllables: CountArray
    broken_syllables: CountArray  # those of them that are cut apart, into bytes or into jamo
    lossy_lines: CountArray  # 1 if the tokens do not give the line back
    failed_lines: CountArray
    whole_oov_characters: CountArray  # the OOV characters that are not merely cut into bytes


_LINE_FIGURES: tuple[Figure[TextCounts], ...] = (
    # The length of the text in tokens, with no special token added.
    Figure("tokens", "tokens", lambda total: total.tokens, places=0, better=LOWER),
    # Compression: how much text the average token holds. Higher means fewer tokens.
    Figure(
        "bytes_per_token",
        "bytes per token",
        lambda total: total.utf8_bytes / total.tokens,
        better=HIGHER,
    ),
    # Fertility: how many tokens the average word takes.
    Figure(
        "tokens_per_word", "tokens per word", lambda total: total.tokens / total.words, better=LOWER
    ),
    # The share of characters, other than whitespace, that are out of the vocabulary.
    Figure(
        "oov_rate",
        "OOV %",
        lambda total: total.oov_characters / total.characters,
        places=2,
        percent=True,
        better=LOWER,
        needs_vocabulary=True,
    ),
    # The part of that which is not cut into bytes. With none, OOV repeats the next figure.
    Figure(
        "whole_oov_rate",
        "OOV beyond bytes %",
        lambda total: total.whole_oov_characters / total.characters,
        places=2,
        percent=True,
        better=LOWER,
        main=False,
        needs_vocabulary=True,
    ),
    # The share of Hangul syllables that are split between tokens.
    Figure(
        "broken_syllable_rate",
        "broken syllables %",
        lambda total: total.broken_syllables / total.syllables,
        places=2,
        percent=True,
        better=LOWER,
        needs_vocabulary=True,
    ),
    # The number of lines that do not decode to themselves.
    Figure("lossy_lines", "lossy lines", lambda total: total.lossy_lines, places=0, better=LOWER),
    # The number of lines for which an analyser has no result, as when it crashes.
    Figure(
        "failed_lines", "failed lines", lambda total: total.failed_lines, places=0, better=LOWER
    ),
)
# These come from how often each token is used. `_measure_vocabulary` has their formulas.
_VOCABULARY_FIGURES: tuple[Figure[TextCounts], ...] = (
    Figure("vocabulary_use", "vocabulary used %", places=1, percent=True, main=False),
    Figure("renyi_efficiency", "Rényi efficiency", main=False),
)
FIGURES = _LINE_FIGURES + _VOCABULARY_FIGURES


def _measure_vocabulary(uses: FloatArray, vocab_size: int) -> dict[str, FloatArray]:
    """Return the vocabulary figures. `uses[i, j]` is how often resample i uses token j."""
    # Vocabulary use is the share of tokens that occur at least once.
    vocabulary_use = (uses > 0).sum(axis=1) / vocab_size

    # Rényi efficiency says how evenly the tokens are used, from 0 to 1. With p for each token's
    # share of all uses, the entropy is log(Σ p^α) / (1 - α), and it is at most log(vocab_size).
    # n^2.5 is taken as n × n × n^0.5, since a square root is much faster than a general power.
    sum_of_powers = np.einsum("ij,ij,ij->i", uses, uses, uses ** (RENYI_ALPHA - 2))
    entropy = np.log(sum_of_powers / uses.sum(axis=1) ** RENYI_ALPHA) / (1 - RENYI_ALPHA)
    return {"vocabulary_use": vocabulary_use, "renyi_efficiency": entropy / np.log(vocab_size)}


def _mark_fallback_characters(batch: Batch, tokens: Tokenization) -> BoolArray:
    """Return, for each character, whether a fallback token covers its first byte."""
    size = len(batch.starts_char)
    opened = np.bincount(tokens.starts[tokens.is_fallback], minlength=size)
    closed = np.bincount(tokens.ends[tokens.is_fallback], minlength=size)
    is_covered: BoolArray = np.cumsum(opened - closed) > 0
    return is_covered[batch.char_to_byte]


class _RunningCounts:
    """The `TextCounts` of the lines so far, summed into a bounded number of groups."""

    def __init__(self) -> None:
        self.groups: FloatArray = np.zeros((0, len(TextCounts._fields)))
        self.line_count = 0

    def add(self, rows: IntArray) -> None:
        self.groups = add_to_groups(self.groups, self.line_count, rows)
        self.line_count += len(rows)


class _TokenUses:
    """How often each group of lines uses each token.

    A Korean text uses few of a multilingual vocabulary's tokens, so only those get a column.
    """

    def __init__(self) -> None:
        self._ids: IntArray = np.zeros(0, np.int64)  # of the columns, in order
        self.counts: IntArray = np.zeros((_VOCABULARY_GROUPS, 0), np.int64)

    def add(self, groups: IntArray, ids: IntArray) -> None:
        new_ids = np.setdiff1d(ids, self._ids)
        if len(new_ids):
            places = np.searchsorted(self._ids, new_ids)
            self._ids = np.insert(self._ids, places, new_ids)
            self.counts = np.insert(self.counts, places, 0, axis=1)
        np.add.at(self.counts, (groups, np.searchsorted(self._ids, ids)), 1)


class TextScorer:
    """Keeps one system's counts, over all the text and for each file, as batches are added."""

    def __init__(self, system: System) -> None:
        self._system = system.start_pass()
        self._characters = 0
        self._lost_characters = 0
        self._has_all_text = True  # False once a file of analyses lacks a line
        self._overall = _RunningCounts()
        self._by_file: dict[str, _RunningCounts] = defaultdict(_RunningCounts)

        vocabulary = system.tokenizer.tokens if system.tokenizer else {}
        id_count = max(vocabulary, default=0) + 1
        self._token_uses = _TokenUses()
        # A partial token holds bytes that are not whole characters.
        partial_ids = [token_id for token_id, token in vocabulary.items() if token.text is None]
        self._is_partial = np.zeros(id_count, bool)
        self._is_partial[partial_ids] = True

    def _count(self, batch: Batch, tokens: Tokenization) -> TextCounts:
        breaks_character = ~batch.starts_char[tokens.ends]
        is_broken = np.zeros(len(batch.char_to_byte), bool)
        is_broken[batch.byte_to_char[tokens.ends[breaks_character]]] = True

        # A syllable that is cut into jamo is broken, but its vocabulary does have it.
        is_oov = _mark_fallback_characters(batch, tokens)
        cuts_bytes = breaks_character & self._is_partial[tokens.ids]
        is_oov[batch.byte_to_char[tokens.ends[cuts_bytes]]] = True
        is_oov[batch.byte_to_char[tokens.lost_bytes]] = True
        return TextCounts(
            tokens=tokens.token_counts,
            utf8_bytes=np.diff(batch.byte_bounds),
            words=batch.word_counts,
            characters=batch.sum_by_text(batch.is_non_space),
            oov_characters=batch.sum_by_text(is_oov & batch.is_non_space),
            syllables=batch.sum_by_text(batch.is_syllable),
            broken_syllables=batch.sum_by_text(is_broken & batch.is_syllable),
            lossy_lines=tokens.is_lossy,
            failed_lines=tokens.has_failed,
            whole_oov_characters=batch.sum_by_text(is_oov & ~is_broken & batch.is_non_space),
        )

    def add(self, batch: Batch, file_names: Sequence[str]) -> None:
        """Tokenize and count a batch. `file_names` has the file of each of its texts."""
        if not (self._has_all_text and self._system.can_tokenize(batch.texts)):
            self._has_all_text = False
            return
        tokens = self._system.tokenize(batch)
        rows = np.stack(self._count(batch, tokens), axis=1)
        self._characters += int(batch.is_non_space.sum())
        self._lost_characters += len(tokens.lost_bytes)

        line_numbers = self._overall.line_count + np.arange(len(rows))
        token_groups = np.repeat(line_numbers, tokens.token_counts) % _VOCABULARY_GROUPS
        self._token_uses.add(token_groups, tokens.ids)
        self._overall.add(rows)

        start = 0
        for file_name, run in groupby(file_names):
            end = start + len(list(run))
            self._by_file[file_name].add(rows[start:end])
            start = end

    @property
    def lost_share(self) -> float | None:
        """The share of the characters, other than whitespace, that no token gives back."""
        if not self._has_all_text:
            return None
        return self._lost_characters / max(self._characters, 1)

    def _estimate_line_figures(self, counts: _RunningCounts) -> dict[str, Estimate]:
        if not self._has_all_text:
            return mark_not_applicable(_LINE_FIGURES)
        estimates = estimate_figures(counts.groups, TextCounts, _LINE_FIGURES)
        if not self._system.tokenizer:
            estimates |= mark_not_applicable(
                figure for figure in _LINE_FIGURES if figure.needs_vocabulary
            )
        return estimates

    def _estimate_vocabulary_figures(self) -> dict[str, Estimate]:
        if not self._system.tokenizer:
            return mark_not_applicable(_VOCABULARY_FIGURES)
        vocab_size = self._system.tokenizer.vocab_size
        # A short text leaves some groups empty.
        uses = self._token_uses.counts[: self._overall.line_count].astype(float)
        estimates = estimate(uses, lambda sums: _measure_vocabulary(sums, vocab_size))
        return {key: biased.recentre() for key, biased in estimates.items()}

    def estimate_overall(self) -> dict[str, Estimate]:
        """Return every figure for the whole text."""
        return self._estimate_line_figures(self._overall) | self._estimate_vocabulary_figures()

    def estimate_file(self, file_name: str) -> dict[str, Estimate]:
        """Return the figures for one file. Those of the vocabulary are not kept by file."""
        return self._estimate_line_figures(self._by_file[file_name])
