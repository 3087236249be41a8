"""The merge learner, which BPE, boundary-scored BPE and WordPiece share.

Plain BPE starts with every word cut into single symbols, and repeats three steps:

    1. Count each pair of neighbouring tokens, over all words.
    2. Take the best pair. On a tie, take the one with the lowest ids.
    3. Make that pair a new token, and replace it wherever it occurs, from left to right.

With 학교에 five times, 학교는 three times and 학생 four times, and syllables as the symbols:

    학·교·에  학·교·는  학·생     (학, 교) occurs 8 times, so 학교 becomes a token
    학교·에   학교·는   학·생     (학교, 에) occurs 5 times, so 학교에 is next
    학교에    학교·는   학·생     and then (학, 생), at 4

The methods differ only in what "best" means:

    BPE                   the pair's count
    WordPiece             count(ab) / (count(a) × count(b))
    boundary-scored BPE   a sum over the pair's occurrences, each of which gains or loses by
                          how the new token would sit among the morpheme boundaries there

Done as written, step 1 reads the whole corpus again for every merge. `MergeLearner` gives the
same merges, but counts only once. It then keeps three things up to date:

    - for each pair, a list of where it occurs, so that step 3 visits only those places;
    - for each pair, its running total, which a merge changes only for the pairs next to it;
    - a heap of the pairs, so that step 2 just looks at the top.

`merge_loops` has the first two, with a picture, and `pair_heap` has the third.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from korean_tok.support.arrays import ByteArray, FloatArray, IntArray
from korean_tok.training.learner import merge_loops as loops
from korean_tok.training.learner import pair_heap

# `places` is indexed with 32-bit integers, and can need three entries for each symbol.
MAX_SYMBOLS = 600_000_000


@dataclass(frozen=True)
class Sequences:
    """What the learner reads: short texts, such as distinct words, as token ids end to end.

    No merge crosses from one sequence to the next. The last three fields are for boundary-scored
    BPE. Without them, every occurrence of a pair scores its sequence's count, as in plain BPE.

    Attributes:
        symbols: The initial token ids of all sequences.
        offsets: Sequence `i` is `symbols[offsets[i]:offsets[i + 1]]`.
        counts: How often each sequence occurs in the corpus.
        weights: What each sequence weighs in a pair's score, where that is not its count.
        edges: For each symbol, the kind of the edge before it. An edge is the place between two
            symbols, and its kind is a small number that is higher for a stronger boundary. Both
            ends of a sequence are taken to be of the highest kind.
        gains: What one occurrence of a pair scores, as `gains[before, inside, joint, after]`.
            Those are the kinds of the edge before the pair, the strongest edge already inside
            either token, the edge between the two tokens, and the edge after the pair.
    """

    symbols: IntArray
    offsets: IntArray
    counts: FloatArray
    weights: FloatArray | None = None
    edges: ByteArray | None = None
    gains: FloatArray | None = None


class ScoredPair(NamedTuple):
    """Two neighbouring tokens by id, the score that ranks them, and their count in the corpus."""

    left: int
    right: int
    score: float
    occurrences: float


class MergeLearner:
    """Learns merges, one for each call of `merge_best`.

    Scores are sums of doubles. Callers round weights and gains to multiples of 1/64, which makes
    those sums exact. So the order of the sequences cannot change which pair wins a tie.

    Args:
        sequences: The text to learn from.
        first_id: The id of the first new token. Every initial symbol is below it.
        max_merges: The most merges that will be asked for.
        min_count: A pair that occurs fewer times is never chosen.
        likelihood: Whether to rank pairs by WordPiece's score.
    """

    def __init__(
        self,
        sequences: Sequences,
        first_id: int,
        max_merges: int,
        *,
        min_count: float = 0,
        likelihood: bool = False,
    ) -> None:
        self.next_id = first_id
        self._likelihood = likelihood
        # Counts can be negative (`phrase` subtracts some), so "no minimum" is not the same as 0.
        self._min_count = float(min_count) if min_count else -np.inf
        self._offsets = sequences.offsets

        # The text. `merge_loops` describes each of the arrays from here on.
        self._gains = np.ones((1, 1, 1, 1)) if sequences.gains is None else sequences.gains
        self._cells, self._edges = loops.lay_out_text(
            sequences.symbols, sequences.edges, sequences.offsets, end_kind=len(self._gains) - 1
        )
        weights = sequences.counts if sequences.weights is None else sequences.weights
        self._weights = np.stack([weights, sequences.counts], axis=1).astype(np.float64)

        # The tokens, with room for those still to be made.
        max_tokens = first_id + max_merges
        self.token_counts = np.zeros(max_tokens)
        self._token_lengths = np.ones(max_tokens, np.int32)
        self._new_pairs = np.full((max_tokens, 2), -1, np.int32)

        # The pairs.
        self._pairs = loops.number_initial_pairs(self._cells)
        pair_count = len(self._pairs)
        self._totals = np.zeros((pair_count, 3))
        self._heap = np.zeros(pair_count, np.int32)
        self._places = np.empty(3 * len(sequences.symbols), np.int32)
        self._used = np.array([pair_count, 0, 0], np.int64)

        # Step 1, for the only time: count every pair, list where it occurs, and rank it.
        loops.count_initial_pairs(
            self._cells,
            self._edges,
            self._weights,
            self._gains,
            self._pairs,
            self._totals,
            self.token_counts,
        )
        every_cell = np.arange(len(self._cells), dtype=np.int32)
        loops.list_places(self._cells, self._pairs, self._places, self._used, 0, every_cell)
        self._update_heap(np.arange(pair_count, dtype=np.int32))

    def merge_best(self, is_allowed: Callable[[int, int], bool] | None = None) -> ScoredPair | None:
        """Merge the best pair into the token `next_id`, and return it. None if no pair is left.

        The best pair is merged even if its score is negative. A pair whose two ids `is_allowed`
        refuses is dropped for good, and the next best is tried.
        """
        while self._used[loops.HEAP_SIZE] > 0:
            pair = int(self._heap[0])  # step 2
            left, right = self._get_ids(pair)
            if is_allowed is None or is_allowed(left, right):
                return self._merge(pair)
            self._drop(pair)
        return None

    def count_best_pair(self) -> float:
        """Return how often the best pair occurs. While `is_allowed` runs, that is its pair."""
        return self._describe(int(self._heap[0])).occurrences

    def merge_first_pair(self, sequence: int) -> ScoredPair:
        """Merge a sequence's first two tokens, here and everywhere else, whatever they score."""
        cell = self._find_first_cell(sequence)
        return self._merge(int(self._cells[cell, loops.PAIR]))

    def list_pairs(self) -> list[ScoredPair]:
        """Return every pair that could be merged next, best first."""
        heap = self._heap[: self._used[loops.HEAP_SIZE]]
        pairs = [self._describe(pair) for pair in heap]
        return sorted(pairs, key=lambda pair: (-pair.score, pair.left, pair.right))

    def list_tokens(self, sequence: int) -> list[int]:
        """Return the ids of the tokens that a sequence is now cut into."""
        tokens = []
        cell = self._find_first_cell(sequence)
        while self._cells[cell, loops.TOKEN] >= 0:
            token = int(self._cells[cell, loops.TOKEN])
            tokens.append(token)
            cell += int(self._token_lengths[token])
        return tokens

    def count_tokens(self, sequences: IntArray) -> IntArray:
        """Return how many tokens each of these sequences is now cut into."""
        counts = np.zeros(len(sequences), np.int64)
        if len(sequences):  # most runs ask about none, and so need not compile the loop
            first_cells = self._offsets[sequences] + sequences + 1
            loops.count_tokens(self._cells, self._token_lengths, first_cells, counts)
        return counts

    def apply_merges(self, sequences: Sequences) -> Sequences:
        """Return `sequences` in the tokens learnt so far, for another learner to go on from.

        They must have the same text as this learner's, but may be scored in another way.
        """
        first_symbols = loops.find_token_starts(self._cells, self._token_lengths)
        sequence_numbers = np.searchsorted(self._offsets, first_symbols, side="right") - 1
        return replace(
            sequences,
            symbols=self._cells[first_symbols + sequence_numbers + 1, loops.TOKEN],
            offsets=np.searchsorted(first_symbols, self._offsets),
            edges=None if sequences.edges is None else sequences.edges[first_symbols],
        )

    def _merge(self, pair: int) -> ScoredPair:
        """Step 3: replace the pair everywhere, and rank again the pairs whose totals changed."""
        merged = self._describe(pair)
        self._reserve_pairs(pair)
        self._drop(pair)
        changed = loops.merge_pair(
            self._cells,
            self._edges,
            self._weights,
            self._gains,
            self._pairs,
            self._totals,
            self._places,
            self._used,
            self.token_counts,
            self._token_lengths,
            self._new_pairs,
            pair,
            self.next_id,
        )
        self.next_id += 1
        self._update_heap(changed)
        if self._likelihood:
            # The two tokens are now rarer, which raises WordPiece's score of their other pairs.
            heap = self._heap[: self._used[loops.HEAP_SIZE]]
            tokens = (merged.left, merged.right)
            self._update_heap(pair_heap.find_pairs(self._pairs, heap, tokens))
        return merged

    def _reserve_pairs(self, pair: int) -> None:
        """Grow the arrays of pairs, if merging this pair could overfill them."""
        # On each side, a merge makes at most one new pair per occurrence, and one per token.
        occurrences = int(self._pairs[pair, loops.LIVE])
        needed = self._used[loops.PAIR_COUNT] + 2 * min(occurrences, self.next_id + 1)
        if needed > len(self._heap):
            for array in (self._pairs, self._totals, self._heap):
                array.resize((needed + needed // 3, *array.shape[1:]), refcheck=False)

    def _update_heap(self, changed: IntArray) -> None:
        pair_heap.update(
            self._pairs,
            self._totals,
            self._heap,
            self._used,
            changed,
            self.token_counts,
            self._likelihood,
            self._min_count,
        )

    def _drop(self, pair: int) -> None:
        # Compiled callers pass an int32. With another type, numba would compile `drop` twice.
        pair_heap.drop(self._pairs, self._totals, self._heap, self._used, np.int32(pair))

    def _get_ids(self, pair: int) -> tuple[int, int]:
        return int(self._pairs[pair, loops.LEFT]), int(self._pairs[pair, loops.RIGHT])

    def _describe(self, pair: int) -> ScoredPair:
        left, right = self._get_ids(pair)
        totals = self._totals[pair].tolist()
        return ScoredPair(left, right, totals[loops.PRIORITY], totals[loops.COUNT])

    def _find_first_cell(self, sequence: int) -> int:
        """Skip the symbols of earlier sequences, and the separator before each sequence."""
        return int(self._offsets[sequence]) + sequence + 1
