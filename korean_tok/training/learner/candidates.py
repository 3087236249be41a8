"""The substrings of some words that are common enough to be considered as pieces."""

from typing import NamedTuple

import numpy as np

from korean_tok.support.jit import Array
from korean_tok.training.learner.lattice import BYTES
from korean_tok.training.pieces import number_distinct

_CODES = 0x110000


class Candidates(NamedTuple):
    """A trie of pieces, shorter ones first. Each is its parent and one more character."""

    longest: Array  # for each place in the words
    parent: Array
    length: Array
    example: Array  # a place where the piece stands
    weight: Array  # of all its occurrences
    occurrences: Array


def substrings(
    codes: Array,
    offsets: Array,
    weights: Array,
    counts: Array,
    *,
    most: int,
    least: float,
    pinned: Array,
) -> Candidates:
    """Every character, and each substring of up to `most` whose weight reaches `least`.

    The `pinned` words are among them whatever their length and weight.
    """
    lengths = np.diff(offsets)
    word = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    room = (offsets[1:][word] - np.arange(len(codes))).astype(np.int32)
    longest, is_pinned = np.full(len(codes), BYTES, np.int32), np.zeros(len(codes), bool)
    is_pinned[offsets[pinned]] = True
    places, levels, known = np.arange(len(codes), dtype=np.int32), [], 0
    for length in range(1, lengths[pinned].max(initial=most) + 1):
        places = places[(room[places] >= length) & ((length <= most) | is_pinned[places])]
        kinds, distinct = number_distinct(
            longest[places].astype(np.int64) * _CODES + codes[places + length - 1]
        )
        weight, count = (
            np.bincount(kinds, of[word[places]], len(distinct)) for of in (weights, counts)
        )
        common = (weight >= least) | (length == 1)
        common[kinds[is_pinned[places]]] = True
        example = np.zeros(len(distinct), np.int32)
        example[kinds] = places
        example = example[common]
        levels.append(
            (
                longest[example],
                np.full(len(example), length, np.int32),
                example,
                weight[common],
                count[common],
            )
        )
        places, kinds = places[common[kinds]], kinds[common[kinds]]
        longest[places] = known + (np.cumsum(common) - 1)[kinds]
        known += len(example)
    return Candidates(longest, *map(np.concatenate, zip(*levels, strict=True)))
