"""The merge learner's priority queue: a binary heap of pair numbers, with the best at slot 0.

The children of slot `i` are at `2i + 1` and `2i + 2`. Each pair records its own slot, so when its
score changes it is moved up or down from there, and the heap holds no stale entries.
`merge_loops` describes the arrays `pairs`, `totals` and `used`.
"""

import numpy as np

from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.support.jit import jit
from korean_tok.training.learner.merge_loops import (
    COUNT,
    DROPPED,
    HEAP_SIZE,
    IS_CHANGED,
    LEFT,
    LIVE,
    NOT_IN_HEAP,
    PRIORITY,
    RIGHT,
    SCORE,
    SLOT,
)


@jit
def update(
    pairs: IntArray,
    totals: FloatArray,
    heap: IntArray,
    used: IntArray,
    changed: IntArray,
    token_counts: FloatArray,
    likelihood: bool,
    min_count: float,
) -> None:
    """Put each of the `changed` pairs where it now belongs, whether it is new to the heap or not.

    A pair's priority is its score. With `likelihood` that is divided by the counts of its two
    tokens, which gives WordPiece's score. A pair that has vanished or become too rare is dropped.
    """
    for pair in changed:
        pairs[pair, IS_CHANGED] = 0
        if pairs[pair, SLOT] == DROPPED:
            continue
        if pairs[pair, LIVE] == 0 or totals[pair, COUNT] < min_count:
            drop(pairs, totals, heap, used, pair)
            continue
        priority = totals[pair, SCORE]
        if likelihood:
            priority /= token_counts[pairs[pair, LEFT]] * token_counts[pairs[pair, RIGHT]]
        totals[pair, PRIORITY] = priority
        if pairs[pair, SLOT] == NOT_IN_HEAP:
            pairs[pair, SLOT] = used[HEAP_SIZE]
            used[HEAP_SIZE] += 1
        _sift(pairs, totals, heap, used[HEAP_SIZE], pair)


@jit
def drop(
    pairs: IntArray, totals: FloatArray, heap: IntArray, used: IntArray, pair: np.int32
) -> None:
    """Take a pair out of the heap, and keep it from ever coming back."""
    slot = pairs[pair, SLOT]
    pairs[pair, SLOT] = DROPPED
    if slot < 0:
        return
    used[HEAP_SIZE] -= 1
    size = used[HEAP_SIZE]
    if slot < size:  # the heap's last pair fills the hole
        last_pair = heap[size]
        pairs[last_pair, SLOT] = slot
        _sift(pairs, totals, heap, size, last_pair)


@jit
def find_pairs(pairs: IntArray, heap: IntArray, tokens: tuple[int, int]) -> IntArray:
    """Return the pairs in `heap` that hold either of two tokens."""
    matches = np.empty(len(heap), np.int32)
    match_count = 0
    for pair in heap:
        left = pairs[pair, LEFT]
        right = pairs[pair, RIGHT]
        if left in tokens or right in tokens:
            matches[match_count] = pair
            match_count += 1
    return matches[:match_count]


@jit
def _is_better(pairs: IntArray, totals: FloatArray, pair: int, other: int) -> bool:
    """The higher priority wins. On a tie the lower left id wins, and then the lower right id."""
    if totals[pair, PRIORITY] != totals[other, PRIORITY]:
        return bool(totals[pair, PRIORITY] > totals[other, PRIORITY])
    if pairs[pair, LEFT] != pairs[other, LEFT]:
        return bool(pairs[pair, LEFT] < pairs[other, LEFT])
    return bool(pairs[pair, RIGHT] < pairs[other, RIGHT])


@jit
def _sift(pairs: IntArray, totals: FloatArray, heap: IntArray, size: int, pair: int) -> None:
    """Move a pair from its recorded slot up past worse parents, or down past better children."""
    slot = pairs[pair, SLOT]
    while slot > 0:
        parent = (slot - 1) // 2
        if not _is_better(pairs, totals, pair, heap[parent]):
            break
        heap[slot] = heap[parent]
        pairs[heap[slot], SLOT] = slot
        slot = parent
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and _is_better(pairs, totals, heap[child + 1], heap[child]):
            child += 1
        if not _is_better(pairs, totals, heap[child], pair):
            break
        heap[slot] = heap[child]
        pairs[heap[slot], SLOT] = slot
        slot = child
    heap[slot] = pair
    pairs[pair, SLOT] = slot
