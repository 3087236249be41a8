"""Finds the runs of words that are grammar, which a token may span.

A space may be inside a token in two cases, by the tags on its two sides:

- a bound noun follows it, as in 할␣수, 기␣때문 and 몇␣번;
- a verb follows it, and a particle, an ending or a bound noun is before it, as in 에␣대한, 지␣않
  and 수␣있.

A *construction* is a run of morphemes with such spaces in it. It holds no noun but a bound one, or
one of the few that work alike, such as 때. Nor does it open with a stem of two or more syllables.
So 정책에 대한 gives 에␣대한, and 재미있게 봤다 gives 게␣봤다. Most boilerplate holds nouns, so
little of it can become a token.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.support.arrays import BoolArray, IntArray
from korean_tok.training.flat_arrays import find_syllables
from korean_tok.training.marking import (
    BOUND_NOUN,
    INFLECTED_VERB,
    PARTICLE_OR_ENDING,
    VERB_STEM,
)
from korean_tok.training.text_rows import TextRows

# MeCab tags these as plain nouns or adverbs, but they are grammar: 할 때, 와 함께, 안 된다.
_LIKE_BOUND_NOUNS = pa.array(
    [" 때", " 후", " 뒤", " 동안", " 경우", " 함께", " 같이", " 안", " 못", " 더"]
)


def collect_constructions(passages: TextRows) -> TextRows:
    """Return rows that, added to a corpus's words, join those words into their constructions.

    They are the constructions of the sample `passages`, and the same text as separate words with
    negative counts. `scored_bpe.collect_phrase_chunks` explains why.
    """
    runs = passages.cut_at(_find_run_starts(passages))
    spans_words = np.asarray(pc.match_substring_regex(runs.column(), "[가-힣] [가-힣]"), bool)
    constructions = runs.take(np.flatnonzero(spans_words)).sum_duplicates()

    spaces = np.flatnonzero(constructions.data == ord(" "))
    words = constructions.cut_at(np.union1d(constructions.offsets[:-1], spaces)).sum_duplicates()
    return TextRows.concatenate([constructions, replace(words, counts=-words.counts)])


def _find_run_starts(passages: TextRows) -> IntArray:
    """Return the bytes at which to cut the passages, so that each construction is left whole.

    Each array here has an entry for each morpheme, and `np.roll(x, 1)` gives that of the one
    before. In this example the cuts fall before 정책, 에 and ␣책:

                          정책    에     ␣대한   ␣책
        may_be_inside     no      yes    yes     no
        joins_previous    no      no     yes     no
    """
    morphemes = passages.find_morphemes()
    starts, classes, opens_word, is_short = morphemes
    texts = passages.cut_at(starts).column()
    classes[np.asarray(pc.is_in(texts, _LIKE_BOUND_NOUNS), bool)] = BOUND_NOUN
    first_letters = starts + opens_word  # past the space, and so past the end if that is last
    is_korean = np.append(find_syllables(passages.data), False)[first_letters]
    follows_grammar_space = opens_word & _may_span_space(np.roll(classes, 1), classes)

    is_long_stem = ~is_short & ~np.isin(classes, (PARTICLE_OR_ENDING, BOUND_NOUN))
    may_be_inside = is_korean & ~morphemes.is_noun & (~is_long_stem | follows_grammar_space)
    is_closing_mark = ~is_korean & ~opens_word & is_short  # as in 수 있다.

    joins_previous = np.roll(may_be_inside, 1) & (may_be_inside | is_closing_mark)
    joins_previous &= ~opens_word | follows_grammar_space
    return np.union1d(starts[~joins_previous], passages.offsets[:-1])


def _may_span_space(left: IntArray, right: IntArray) -> BoolArray:
    """Return whether a token may span the space between morphemes of these classes."""
    left_is_grammar = np.isin(left, (PARTICLE_OR_ENDING, INFLECTED_VERB, BOUND_NOUN))
    right_is_verb = np.isin(right, (VERB_STEM, INFLECTED_VERB))
    may_span: BoolArray = (right == BOUND_NOUN) | (left_is_grammar & right_is_verb)
    return may_span
