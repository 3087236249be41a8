"""Boundary-scored BPE: `aligned`, `compact` and `phrase`.

polyglot-ko's recipe learns from cut text and then meets uncut text, so it never sees what its
merges do across a boundary. Here the learner reads uncut chunks, and each occurrence of a pair
scores by the token that it would make. docs/methods.md has the rules and their measurements.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from korean_tok.support.jit import Array
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.methods import bpe
from korean_tok.training.methods.catalogue import MethodOptions, ScoreOptions
from korean_tok.training.pieces import MODIFIER, NOUN, PROPER_NOUN, Pieces, round_to_grid
from korean_tok.training.training_data import TrainingData

NONE, WEAK, STRONG = range(3)  # kinds of edge
_COMPLETES = 1.25  # a token that is exactly one morpheme
_UNSURE = 0.5  # a token that is neither plainly right nor plainly wrong
_SYLLABLE = 3  # bytes


@dataclass(frozen=True)
class Scoring:
    alpha: float  # for a run of whole morphemes
    penalty: float  # λ, for joining part of a morpheme to another
    foreign: float  # the weight of a chunk with no Hangul, where a merge mends no wrong cut
    damping: float = 1.0  # a chunk seen n times weighs n to this power

    def tuned(self, tuning: ScoreOptions) -> "Scoring":
        given = {"alpha": tuning.alpha, "penalty": tuning.penalty}
        return replace(self, **{name: value for name, value in given.items() if value is not None})

    def _gain(self, before: int, inside: int, joint: int, after: int) -> float:
        whole = before != NONE and after != NONE
        if joint == NONE and inside == NONE:
            return _COMPLETES if before == after == STRONG else 1
        if joint == NONE or max(inside, joint) == WEAK:  # it removes a cut that is likely wrong
            return 1 if whole else _UNSURE
        return self.alpha if whole else -self.penalty

    def gains(self) -> Array:
        shape = (STRONG + 1,) * 4
        return round_to_grid(np.array([self._gain(*edges) for edges in np.ndindex(shape)])).reshape(
            shape
        )


ALIGNED = Scoring(alpha=-1, penalty=1, foreign=0.35, damping=0.9)
COMPACT = Scoring(alpha=0.125, penalty=1.5, foreign=0.5, damping=0.9)
PHRASE = Scoring(alpha=0.25, penalty=1, foreign=0.3)


def has_hangul(pieces: Pieces) -> Array:
    return np.asarray(pc.match_substring_regex(pieces.column(), "[가-힣]"), bool)


def edges_of(pieces: Pieces, korean: Array) -> Array:
    """The kind of edge before each byte.

    MeCab chops a word that it does not know into short nouns and names, so the boundaries
    between those are weak. In a chunk with no Hangul, its boundaries are ignored.
    """
    opens = pieces.marks != 0
    opens[pieces.offsets[:-1]] = True
    starts = np.flatnonzero(opens)
    right, spaced = pieces.marks[starts], pieces.data[starts] == ord(" ")
    left = np.roll(right, 1)
    short = np.diff(starts, append=len(opens)) - spaced <= _SYLLABLE
    short |= np.roll(short, 1)
    nouns = np.isin(left, (NOUN, PROPER_NOUN))
    weak = nouns & (short | (left == PROPER_NOUN) | (right == PROPER_NOUN))
    weak = (weak | (short & (left == MODIFIER))) & np.isin(right, (NOUN, PROPER_NOUN)) & ~spaced
    edges = np.zeros(len(opens), np.uint8)
    edges[starts] = np.where(weak, WEAK, STRONG)
    edges *= np.repeat(korean, np.diff(pieces.offsets))
    return edges


def sequences(pieces: Pieces, scoring: Scoring) -> Sequences:
    korean = has_hangul(pieces)
    weights = pieces.counts * np.where(korean, 1, scoring.foreign)
    if scoring.damping != 1:
        numbers = pieces.text_numbers()
        weights *= np.maximum(np.bincount(numbers, pieces.counts), 1)[numbers] ** (
            scoring.damping - 1
        )
    plain = bpe.plain_sequences(pieces)
    return replace(
        plain, weights=round_to_grid(weights), edges=edges_of(pieces, korean), gains=scoring.gains()
    )


def is_tidy(token: bytes) -> bool:
    """Whether a token is whole characters, or the start of one."""
    try:
        token.decode()
    except UnicodeDecodeError as error:
        return error.start == 0 and error.reason == "unexpected end of data"
    return True


def _train(
    chunks: Pieces,
    pattern: str,
    scoring: Scoring,
    tuning: MethodOptions,
    layout: Layout,
    sizes: Sequence[int],
) -> list[Tokenizer]:
    scoring, most_words = scoring.tuned(tuning), tuning.max_token_words or np.inf
    made = bpe.byte_level(
        chunks,
        pattern,
        tuning,
        layout,
        sizes,
        prepare=lambda p: sequences(p, scoring),
        rule=lambda token: is_tidy(token) and len(token.split()) <= most_words,
    )
    for tokenizer in made:
        tokenizer.record |= {"alpha": scoring.alpha, "penalty": scoring.penalty}
    return made


def _within_words(
    scoring: Scoring,
    data: TrainingData,
    tuning: MethodOptions,
    layout: Layout,
    sizes: Sequence[int],
) -> list[Tokenizer]:
    pattern = bpe.pattern_of(tuning)
    chunks = splitting.pre_tokenize(data.words, pattern).distinct()
    return _train(chunks, pattern, scoring, tuning, layout, sizes)


aligned = partial(_within_words, ALIGNED)
compact = partial(_within_words, COMPACT)


def with_phrases(data: TrainingData, pattern: str) -> Pieces:
    """Every word of the corpus, plus the sample's phrases, less the words of those phrases.

    A pair inside a word then keeps its exact count, and only pairs across words are estimated.
    """
    sampled = splitting.pre_tokenize(data.passages, pattern)
    spans_words = pc.match_substring_regex(sampled.column(), r"\S \S")
    phrases = sampled.take(np.flatnonzero(np.asarray(spans_words, bool))).distinct()
    parted = splitting.pre_tokenize(phrases, " ?[^ ]+")
    words = [
        splitting.pre_tokenize(data.words, pattern),
        replace(parted, counts=-parted.counts),
    ]
    return Pieces.joined([Pieces.joined(words).distinct(), phrases])


def phrase(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    pattern = bpe.pattern_of(tuning, splitting.MORE_WORDS)
    return _train(with_phrases(data, pattern), pattern, PHRASE, tuning, layout, sizes)


check_phrase = partial(bpe.check, run_on=splitting.MORE_WORDS)
