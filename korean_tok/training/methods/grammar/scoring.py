"""What a merge gains in the first two stages of `grammar`, counted in tokens.

A merge saves one token at each place where it applies, and W (`--wrong-cost`) is what a wrong cut
costs. So an occurrence of a pair gains:

    the merge                                  as in            gain
    removes a cut inside a Korean morpheme     학 + 교          1 + W, or 1 + 1.15 W if that
                                                                makes the morpheme whole
    removes a cut that may well be wrong       숙 + 소, which   1 + 0.6 W, or 1 + 0.3 W if the token
                                               MeCab chopped    is part of a morpheme
    is in another script                       re + turn        1 + 0.4 W
    gives a word its space                     ␣ + 학교         1
    joins whole morphemes                      에 + ␣대한       1
    does that after a noun                     학교 + 에서      0.75
    joins a name to a noun                     문재인 + 대통령  0
    joins part of a morpheme to another        학교 + 에        −2, if that 에 is part of 에서

Joins after a noun gain less because they cost a language model most: it has to learn the noun again
in each such token. The last row loses because the cut that it leaves can seldom be removed later.
The numbers were chosen on held-out text and on the KLUE gold set, with KAIST's figures in view.
"""

import numpy as np

from korean_tok.support.arrays import ByteArray, FloatArray
from korean_tok.training.flat_arrays import SYLLABLE_BYTES, find_syllables
from korean_tok.training.marking import NOUN, PROPER_NOUN
from korean_tok.training.methods import scored_bpe
from korean_tok.training.text_rows import TextRows, round_to_grid

# The kinds of edge between two bytes, from the weakest to the strongest.
FOREIGN = 0  # inside a word that is not Korean, or in a run of symbols
IN_MORPHEME = 1  # inside a Korean morpheme
AFTER_SPACE = 2  # between a space and the Korean word that it opens
WEAK = 3  # a morpheme boundary that may well be MeCab's mistake
# A noun or a name here is one of two or more syllables.
AFTER_NAME = 4  # between a name and a noun
AFTER_NOUN = 5  # any other boundary after a noun, in the same word
BOUNDARY = 6  # any other, and both ends of a chunk
_EDGE_KINDS = 7

# How much of a wrong cut's cost is saved, where that is not all of it.
_WHOLE_MORPHEME_SHARE = 1.15  # a whole morpheme is of use in more new text than a part of one
_WEAK_SHARE = 0.6
_WEAK_PARTIAL_SHARE = 0.3
_FOREIGN_SHARE = 0.4

_JOIN_GAINS = {WEAK: 1, AFTER_NAME: 0, AFTER_NOUN: 0.75, BOUNDARY: 1}
_PARTIAL_JOIN_GAIN = -2


def classify_edges(rows: TextRows) -> ByteArray:
    """Return the kind of the edge before each byte. These refine the three of `scored_bpe`."""
    coarse_edges = scored_bpe.classify_edges(rows, scored_bpe.has_hangul(rows))
    edges = np.array([FOREIGN, WEAK, BOUNDARY], np.uint8)[coarse_edges]

    morphemes = rows.find_morphemes()
    starts = morphemes.starts
    is_noun = morphemes.is_noun & ~morphemes.is_short
    follows_noun = np.roll(is_noun, 1) & ~morphemes.opens_word
    edges[starts[follows_noun & (edges[starts] == BOUNDARY)]] = AFTER_NOUN
    follows_name = follows_noun & (np.roll(morphemes.classes, 1) == PROPER_NOUN)
    edges[starts[follows_name & is_noun & (morphemes.classes == NOUN)]] = AFTER_NAME

    # As when `compare` scores cuts, one can be wrong only inside a syllable or between two.
    opens_syllable = find_syllables(rows.data)
    is_inside_syllable = np.roll(opens_syllable, 1) | np.roll(opens_syllable, 2)
    is_between_syllables = opens_syllable & np.roll(opens_syllable, SYLLABLE_BYTES)
    edges[(is_inside_syllable | is_between_syllables) & (edges == FOREIGN)] = IN_MORPHEME
    edges[opens_syllable & np.roll(rows.data == ord(" "), 1)] = AFTER_SPACE
    return edges


def build_gain_table(wrong_cost: float, *, with_joins: bool) -> FloatArray:
    """Return the table that the merge learner looks up, as `Sequences.gains` describes it.

    Without joins, as in stage 1, a merge of whole morphemes gains nothing.
    """

    def compute_gain(before: int, inside: int, joint: int, after: int) -> float:
        """Take the kinds of the edge `before` the pair, of the strongest `inside` either of its
        tokens, of the `joint` between them, and of the edge `after` it."""
        is_partial = not {before, after}.isdisjoint({FOREIGN, IN_MORPHEME})
        if joint == IN_MORPHEME:  # 학 + 교
            is_whole = not is_partial and WEAK not in (before, after)
            return 1 + wrong_cost * (_WHOLE_MORPHEME_SHARE if is_whole else 1)
        if joint == WEAK and inside <= WEAK:  # 숙 + 소, with no sure boundary in either
            return 1 + wrong_cost * (_WEAK_PARTIAL_SHARE if is_partial else _WEAK_SHARE)
        if joint == FOREIGN:  # re + turn
            return 1 + wrong_cost * _FOREIGN_SHARE
        if joint == AFTER_SPACE:  # ␣ + 학교
            return 1
        # What is left crosses a boundary.
        if is_partial:
            return _PARTIAL_JOIN_GAIN
        return _JOIN_GAINS[joint] if with_joins else 0

    gains = np.zeros((_EDGE_KINDS,) * 4)
    for kinds in np.ndindex(gains.shape):
        gains[kinds] = compute_gain(*kinds)
    return round_to_grid(gains)
