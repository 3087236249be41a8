"""Boundary-scored BPE: the methods `aligned`, `compact` and `phrase`.

`polyglot` learns from text that is cut into morphemes, and then meets uncut text, so it never sees
what its merges do across a boundary. Here the learner reads uncut chunks, as the tokenizer will,
and the boundaries only change the scores.

In plain BPE every occurrence of a pair scores 1. Here it scores a *gain*. That depends on the cut
that the merge would remove at that place, and on where the new token would start and end. Take the
word ␣학교|에서|는, where | is a morpheme boundary and the space ␣ belongs to the first morpheme:

    the merge                                          as in            gain
    completes a morpheme                               ␣학 + 교         1.25
    stays inside a morpheme, and leaves some of it     학 + 교          1
    joins whole morphemes                              ␣학교 + 에서     α
    joins part of a morpheme to another                ␣학교 + 에       −λ
    removes a cut inside a morpheme, though one of     ␣학교에 + 서     1 if the new token is whole
    its two tokens has crossed a boundary already                       morphemes, and else 0.5

MeCab is often wrong about words that it does not know, so some boundaries count as *weak*: see
`classify_edges`. A merge that crosses only weak boundaries scores as in the last row. A morpheme
with a weak boundary at either end scores 1 when it is completed, and not 1.25.

A pair's score is the sum of its gains, each times the weight of its chunk, and the pair with the
highest score is merged.

Say that (길, 이) occurs 10 times as the morpheme 길이 (length), and 30
times as 길|이 (the road). Plain BPE scores it 40. `polyglot` sees only the first kind, and scores
it 10. With α = −1 it scores 10 × 1.25 − 30 = −17.5 here, which puts it behind every useful pair.

The three methods are three settings of `Scoring`:

    aligned   α is negative, so tokens follow the morphemes as closely as they can
    compact   α is small but positive, so a very common 학교에서 gets a token, and text is shorter
    phrase    like `compact`, with a split pattern that lets a token span words, as in ␣수␣있다

The result is an ordinary BPE `tokenizer.json`, which needs no analyser.

Most wrong cuts lie inside words that the vocabulary lacks, so the rules mostly free slots for more
words. They were chosen on held-out text and on the KLUE gold set, and confirmed on KAIST's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from korean_tok.support.arrays import BoolArray, ByteArray, FloatArray
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.marking import MODIFIER, NOUN, PROPER_NOUN
from korean_tok.training.methods import bpe
from korean_tok.training.methods.catalogue import MethodOptions, ScoreOptions
from korean_tok.training.text_rows import TextRows, round_to_grid
from korean_tok.training.training_data import TrainingData

# The kinds of edge, an edge being the place between two bytes.
NONE = 0  # inside a morpheme
WEAK = 1  # a morpheme boundary that may well be MeCab's mistake
STRONG = 2  # any other boundary, and both ends of a chunk
EDGE_KINDS = 3

_WHOLE_MORPHEME_GAIN = 1.25
_UNSURE_GAIN = 0.5  # for a token that is neither plainly right nor plainly wrong


@dataclass(frozen=True)
class Scoring:
    """What an occurrence of a pair gains, and what a chunk weighs.

    Attributes:
        alpha: α, the gain for joining whole morphemes.
        penalty: λ, the loss for joining part of a morpheme to another.
        non_korean_weight: A factor for a chunk with no Hangul, where a merge mends no wrong cut.
        count_power: A chunk that is seen n times weighs n to this power. Below 1, that damps the
            favourite words of one source.
    """

    alpha: float
    penalty: float
    non_korean_weight: float
    count_power: float = 1.0

    def compute_gain(self, before: int, inside: int, joint: int, after: int) -> float:
        """Return the gain of one occurrence of a pair, from four kinds of edge.

        They are the edge `before` the pair, the strongest edge already `inside` either token, the
        `joint` between the two, and the edge `after` the pair.
        """
        if joint == NONE and inside == NONE:  # the new token stays within one morpheme
            is_whole_morpheme = before == STRONG and after == STRONG
            return _WHOLE_MORPHEME_GAIN if is_whole_morpheme else 1

        # The new token crosses a boundary. It is partial unless both its ends are boundaries.
        is_partial = before == NONE or after == NONE
        # The cut that this merge removes is likely wrong in two cases. Either it is inside a
        # morpheme, and an earlier merge did the crossing, or every boundary crossed is weak.
        if joint == NONE or max(inside, joint) == WEAK:
            return _UNSURE_GAIN if is_partial else 1
        return -self.penalty if is_partial else self.alpha

    def build_gain_table(self) -> FloatArray:
        """Return `compute_gain` of all 81 cases, as the table that the merge learner looks up."""
        gains = np.zeros((EDGE_KINDS,) * 4)
        for kinds in np.ndindex(gains.shape):
            gains[kinds] = self.compute_gain(*kinds)
        return round_to_grid(gains)

    def with_options(self, options: ScoreOptions) -> "Scoring":
        """Return these settings with `--alpha` and `--lambda` applied, where they are given."""
        alpha = self.alpha if options.alpha is None else options.alpha
        penalty = self.penalty if options.penalty is None else options.penalty
        return replace(self, alpha=alpha, penalty=penalty)


ALIGNED = Scoring(alpha=-1, penalty=1, non_korean_weight=0.35, count_power=0.9)
COMPACT = Scoring(alpha=0.125, penalty=1.5, non_korean_weight=0.5, count_power=0.9)
PHRASE = Scoring(alpha=0.25, penalty=1, non_korean_weight=0.3)


def train_aligned(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    pattern = bpe.build_pattern(options)
    chunks = splitting.pre_tokenize(data.words, pattern).sum_duplicates()
    return _train(chunks, pattern, ALIGNED, options, layout, sizes)


def train_compact(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    pattern = bpe.build_pattern(options)
    chunks = splitting.pre_tokenize(data.words, pattern).sum_duplicates()
    return _train(chunks, pattern, COMPACT, options, layout, sizes)


def train_phrase(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """A chunk here runs on over each next word that starts with Hangul, and then any of .,?!)"""
    pattern = bpe.build_pattern(options, splitting.MORE_WORDS)
    chunks = collect_phrase_chunks(data, pattern)
    return _train(chunks, pattern, PHRASE, options, layout, sizes)


def check_phrase_options(options: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    bpe.check_options(options, layout, sizes, splitting.MORE_WORDS)


def _train(
    chunks: TextRows,
    pattern: str,
    default_scoring: Scoring,
    options: MethodOptions,
    layout: Layout,
    sizes: Sequence[int],
) -> list[Tokenizer]:
    scoring = default_scoring.with_options(options)
    max_words = options.max_token_words or np.inf

    def is_allowed(token: bytes) -> bool:
        return respects_characters(token) and len(token.split()) <= max_words

    tokenizers = bpe.train_on_chunks(
        chunks,
        pattern,
        options,
        layout,
        sizes,
        to_sequences=lambda rows: to_scored_sequences(rows, scoring),
        rule=is_allowed,
    )
    for tokenizer in tokenizers:
        tokenizer.record |= {"alpha": scoring.alpha, "penalty": scoring.penalty}
    return tokenizers


def to_scored_sequences(chunks: TextRows, scoring: Scoring) -> Sequences:
    """Return the merge learner's input: the chunks' bytes, with weights, edges and gains."""
    is_korean = has_hangul(chunks)
    weights = chunks.counts * np.where(is_korean, 1, scoring.non_korean_weight)
    if scoring.count_power != 1:
        weights *= chunks.compute_damping(scoring.count_power)
    return replace(
        bpe.to_byte_sequences(chunks),
        weights=round_to_grid(weights),  # to multiples of 1/64, which add up exactly
        edges=classify_edges(chunks, is_korean),
        gains=scoring.build_gain_table(),
    )


def has_hangul(chunks: TextRows) -> BoolArray:
    """Return, for each chunk, whether it holds a Hangul syllable."""
    return np.asarray(pc.match_substring_regex(chunks.column(), "[가-힣]"), bool)


def classify_edges(chunks: TextRows, is_korean: BoolArray) -> ByteArray:
    """Return the kind of the edge before each byte: NONE, WEAK or STRONG.

    MeCab chops a word that it does not know into names and one-syllable nouns. So a boundary
    inside a word is weak in two cases:

    - between two nouns, if either is a name or is short;
    - between a modifier (a determiner, an adverb or a prefix) and a noun, if either is short.

    Short means at most three bytes, which is one syllable.
    In a chunk with no Hangul, MeCab's boundaries are ignored.
    """
    # These arrays have an entry for each morpheme, and describe the boundary before it.
    starts, right_class, opens_word, right_is_short = chunks.find_morphemes()
    left_class = np.roll(right_class, 1)
    either_is_short = right_is_short | np.roll(right_is_short, 1)
    either_is_name = (left_class == PROPER_NOUN) | (right_class == PROPER_NOUN)
    left_is_noun = np.isin(left_class, (NOUN, PROPER_NOUN))
    right_is_noun = np.isin(right_class, (NOUN, PROPER_NOUN))

    weak_after_noun = left_is_noun & (either_is_short | either_is_name)
    weak_after_modifier = (left_class == MODIFIER) & either_is_short
    is_weak = (weak_after_noun | weak_after_modifier) & right_is_noun & ~opens_word

    edges = np.full(len(chunks.data), NONE, np.uint8)
    edges[starts] = np.where(is_weak, WEAK, STRONG)
    edges[np.repeat(~is_korean, np.diff(chunks.offsets))] = NONE
    return edges


def respects_characters(token: bytes) -> bool:
    """Whether a token is whole characters, or else just the first bytes of one character."""
    try:
        token.decode()
    except UnicodeDecodeError as error:
        return error.start == 0 and error.reason == "unexpected end of data"
    return True


def collect_phrase_chunks(data: TrainingData, pattern: str) -> TextRows:
    """Return chunks for `phrase`: all words, plus a sample's phrases, less those phrases' words.

    Phrases are nearly all distinct, so the counts hold only a sample of whole texts: `passages`,
    which are about 32 MB, picked by a hash and weighted to stand for the corpus.

    Adding the sample's phrases would count their words twice, so those are subtracted, even where
    that leaves a negative count. With ␣수 ×100, ␣있다 ×80, and the phrase ␣수␣있다 ×60, the chunks
    are ␣수 ×40, ␣있다 ×20 and ␣수␣있다 ×60.

    A pair inside a word then keeps its exact count, and only pairs across words are estimated.
    """
    sampled = splitting.pre_tokenize(data.passages, pattern)
    spans_words = np.asarray(pc.match_substring_regex(sampled.column(), r"\S \S"), bool)
    phrases = sampled.take(np.flatnonzero(spans_words)).sum_duplicates()

    phrase_words = splitting.pre_tokenize(phrases, " ?[^ ]+")  # each with the space before it
    subtracted = replace(phrase_words, counts=-phrase_words.counts)
    all_words = splitting.pre_tokenize(data.words, pattern)
    remaining_words = TextRows.concatenate([all_words, subtracted]).sum_duplicates()
    return TextRows.concatenate([remaining_words, phrases])
