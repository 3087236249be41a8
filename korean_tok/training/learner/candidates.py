"""The substrings that may become pieces of a Unigram: step 1 of `fitted`.

The words lie end to end in one array of code points, and a *position* is an index into it. The
candidates form a trie, in which a piece's parent is that piece without its last character:

    학 ─┬─ 학교 ── 학교에
        └─ 학생

So one number for each position is enough to list every piece that starts there: the longest such
piece, then its parent, and so on.
"""

from typing import NamedTuple

import numpy as np

from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.training.flat_arrays import CODE_POINT_COUNT, number_distinct, sum_by_number

NO_PIECE = -1  # the root of the trie, and so the parent of every single character


class Candidates(NamedTuple):
    """The trie. Pieces are numbered with the shorter ones first, so a parent precedes its child."""

    longest: IntArray  # for each position, the longest piece that starts there
    # The rest have an entry for each piece.
    parent: IntArray
    length: IntArray  # in characters
    example: IntArray  # a position where it starts, from which its text can be read
    weight: FloatArray  # the sum of the words' weights, over its occurrences
    occurrences: FloatArray  # the same sum of the words' counts


def find_candidates(
    codes: IntArray,
    offsets: IntArray,
    weights: FloatArray,
    counts: FloatArray,
    *,
    max_length: int,
    min_weight: float,
    required_words: IntArray,
) -> Candidates:
    """Return every character, and every substring of a word that is short and common enough.

    The trie grows by one character in each round. A substring is never commoner than its own
    prefix, so a position is looked at again only if its substring was common in the last round.

    Args:
        codes: The code points of all words.
        offsets: Word `i` is `codes[offsets[i]:offsets[i + 1]]`.
        weights: The weight of each word.
        counts: The count of each word.
        max_length: The longest substring, in characters.
        min_weight: The least weight that a substring's occurrences must add up to.
        required_words: The numbers of words that are candidates, with all their prefixes,
            whatever their length and weight.
    """
    word_lengths = np.diff(offsets)
    word_at = np.repeat(np.arange(len(word_lengths), dtype=np.int32), word_lengths)
    characters_left = (offsets[1:][word_at] - np.arange(len(codes))).astype(np.int32)
    starts_required = np.zeros(len(codes), bool)
    starts_required[offsets[required_words]] = True

    longest = np.full(len(codes), NO_PIECE, np.int32)
    positions = np.arange(len(codes), dtype=np.int32)  # those whose substring is still growing
    levels = []
    piece_count = 0
    for length in range(1, word_lengths[required_words].max(initial=max_length) + 1):
        positions = positions[characters_left[positions] >= length]
        if length > max_length:
            positions = positions[starts_required[positions]]

        # A substring is a piece of the last round plus one character. Number the distinct ones.
        substrings, distinct = number_distinct(
            longest[positions].astype(np.int64) * CODE_POINT_COUNT + codes[positions + length - 1]
        )
        weight = sum_by_number(substrings, weights[word_at[positions]], len(distinct))
        count = sum_by_number(substrings, counts[word_at[positions]], len(distinct))

        # Decide which of them become pieces.
        is_piece = (weight >= min_weight) | (length == 1)
        is_piece[substrings[starts_required[positions]]] = True
        example = np.zeros(len(distinct), np.int32)
        example[substrings] = positions
        example = example[is_piece]
        parent = longest[example]
        lengths = np.full(len(example), length, np.int32)
        levels.append((parent, lengths, example, weight[is_piece], count[is_piece]))

        # Go on only from the positions where a new piece starts.
        goes_on = is_piece[substrings]
        positions = positions[goes_on]
        piece_numbers = piece_count + np.cumsum(is_piece) - 1
        longest[positions] = piece_numbers[substrings[goes_on]]
        piece_count += len(example)

    columns = [np.concatenate(column) for column in zip(*levels, strict=True)]
    return Candidates(longest, *columns)
