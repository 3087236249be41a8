"""The one merge learner: BPE, boundary-scored BPE and WordPiece, from weighted pieces."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from korean_tok.support.jit import Array
from korean_tok.training.learner import kernels as k

MAX_SYMBOLS = 600_000_000  # places are 32-bit, and each symbol can take three


@dataclass(frozen=True)
class Sequences:
    """Pieces of text as token ids, end to end. No merge crosses from one piece to the next."""

    symbols: Array
    offsets: Array
    counts: Array  # how often each piece occurs
    weights: Array | None = None  # what it weighs in a score, where that is not its count
    edges: Array | None = None  # for each symbol, the kind of edge before it
    # gains[edge before, strongest edge already inside, edge at the joint, edge after] is what
    # one occurrence of a pair scores. The last kind of edge stands around every piece.
    gains: Array | None = None


class Candidate(NamedTuple):
    left: int
    right: int
    score: float
    occurrences: float


class Learner:
    """Merges the best pair, a step at a time. Ties go to the pair with the lowest ids.

    Scores are sums of doubles. With weights and gains on a binary grid they are exact, so the
    order of the pieces changes nothing.
    """

    def __init__(
        self,
        sequences: Sequences,
        first_id: int,
        capacity: int,
        *,
        min_count: float = 0,
        likelihood: bool = False,
    ) -> None:
        self.next_id = first_id
        self._min_count, self._likelihood = float(min_count) or -np.inf, likelihood
        self._gains = np.ones((1, 1, 1, 1)) if sequences.gains is None else sequences.gains
        symbols, edges, counts = sequences.symbols, sequences.edges, sequences.counts
        self._offsets = sequences.offsets
        self._cells, self._edges = k.lay_out(
            symbols.astype(np.int32),
            np.zeros(len(symbols), np.uint8) if edges is None else edges,
            sequences.offsets,
            len(self._gains) - 1,
        )
        weights = counts if sequences.weights is None else sequences.weights
        self._weights = np.stack([weights, counts], axis=1).astype(np.float64)
        self._spans = np.ones(first_id + capacity, np.int32)
        self._neighbours = np.full((first_id + capacity, 2), -1, np.int32)
        self.token_counts = np.zeros(first_id + capacity)
        self._places = np.empty(3 * len(symbols), np.int32)

        keys = k.number_pairs(self._cells)
        self._pairs, self._totals = np.zeros((len(keys), 8), np.int32), np.zeros((len(keys), 3))
        self._heap = np.zeros(len(keys), np.int32)
        self._pairs[:, k.LEFT], self._pairs[:, k.RIGHT] = keys >> 32, keys & 0xFFFFFFFF
        self._pairs[:, k.SLOT] = k.ABSENT
        self._used = np.array([len(keys), 0, 0], np.int64)
        k.tally(*self._state())
        self._rank(np.arange(len(keys), dtype=np.int32))

    def _state(self) -> tuple[Array, Array, Array, Array, Array, Array, Array, Array, Array]:
        text = self._cells, self._edges, self._weights, self._gains
        return *text, self._pairs, self._totals, self._places, self._used, self.token_counts

    def _queue(self) -> tuple[Array, Array, Array, Array]:
        return self._pairs, self._totals, self._heap, self._used

    def _rank(self, changed: Array) -> None:
        k.rank(*self._queue(), changed, self.token_counts, self._likelihood, self._min_count)

    def _candidate(self, pair: int) -> Candidate:
        left, right = self._pairs[pair, :2].tolist()
        _, count, rank = self._totals[pair].tolist()
        return Candidate(left, right, rank, count)

    def _merge(self, pair: int) -> Candidate:
        chosen = self._candidate(pair)
        room = self._used[k.PAIRS] + 2 * min(int(self._pairs[pair, k.LIVE]), self.next_id + 1)
        if room > len(self._heap):
            for array in (self._pairs, self._totals, self._heap):
                array.resize((room + room // 3, *array.shape[1:]), refcheck=False)
        k.bar(*self._queue(), pair)
        changed = k.merge(*self._state(), self._spans, self._neighbours, pair, self.next_id)
        self.next_id += 1
        self._rank(changed)
        if self._likelihood:  # the two tokens grew rarer, which raises their other pairs
            self._rank(k.holding(self._pairs, self._heap, self._used[k.HEAP], *chosen[:2]))
        return chosen

    def step(
        self, allowed: Callable[[int, int], bool] = lambda left, right: True
    ) -> Candidate | None:
        """Merge the best pair that is allowed, into token `next_id`. None when none is left."""
        while self._used[k.HEAP]:
            pair = int(self._heap[0])
            if allowed(*self._pairs[pair, :2].tolist()):
                return self._merge(pair)
            k.bar(*self._queue(), pair)
        return None

    def candidates(self) -> list[Candidate]:
        """Every pair in the running, best first."""
        found = map(self._candidate, self._heap[: self._used[k.HEAP]])
        return sorted(found, key=lambda pair: (-pair.score, pair.left, pair.right))

    def _first_cell(self, piece: int) -> int:
        return int(self._offsets[piece]) + piece + 1

    def tokens_of(self, piece: int) -> list[int]:
        """How a piece is cut now."""
        tokens, cell = [], self._first_cell(piece)
        while (token := int(self._cells[cell, k.TOKEN])) >= 0:
            tokens.append(token)
            cell += int(self._spans[token])
        return tokens

    def lengths(self, pieces: Array) -> Array:
        return k.lengths(self._cells, self._spans, self._offsets[pieces] + pieces + 1)

    def join(self, piece: int) -> Candidate:
        """Merge a piece's first two tokens, whatever they score."""
        return self._merge(int(self._cells[self._first_cell(piece), k.PAIR]))
