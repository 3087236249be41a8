"""The cheapest way to cut a word into pieces, and what each piece saves.

A word's *lattice* is the graph whose nodes are the places between its characters, and whose arcs
are the pieces that occur in it. A *path* from the first node to the last is one way to cut it:

    0 ──학──▶ 1 ──교──▶ 2 ──에──▶ 3
    ├───────학교───────▶┤         │
    └───────────학교에───────────▶┘

Each arc costs its piece's cost, plus the cost of a cut where it ends. Every character also has a
byte fallback arc, so there is always a path. The *Viterbi path* is the cheapest one.
"""

from typing import NamedTuple

import numpy as np

from korean_tok.support.arrays import BoolArray, FloatArray, IntArray
from korean_tok.support.jit import inlined, jit
from korean_tok.training.learner.candidates import NO_PIECE

_INFINITE = 1e30  # the cost of an arc that may not be taken


class Lattice(NamedTuple):
    """The lattices of all words. The last three fields are the trie of `Candidates`.

    The arcs that leave a position are `longest[position]` and its ancestors. That chain ends at
    NO_PIECE, which stands for the byte fallback arc. The pieces' costs are passed separately.
    """

    offsets: IntArray  # the position where each word starts, and then the end of the last
    weights: FloatArray  # of each word
    cut_costs: FloatArray  # for each position, the cost of a cut after its character
    fallback_costs: FloatArray  # for each position, the cost of writing its character in bytes
    longest: IntArray  # for each position, the longest piece that starts there, or NO_PIECE
    parent: IntArray  # for each piece, the longest piece that it starts with, or NO_PIECE
    length: IntArray  # for each piece, in characters

    @property
    def max_word_length(self) -> int:
        return int(np.diff(self.offsets).max())

    def restrict(self, kept: BoolArray) -> "Lattice":
        """Return the lattice of the kept pieces alone, numbered afresh in their old order."""
        # The extra entry at the end is what the index NO_PIECE, being -1, finds.
        new_numbers = np.full(len(self.parent) + 1, NO_PIECE, np.int32)
        _renumber(self.parent, kept, new_numbers)
        return self._replace(
            longest=new_numbers[self.longest],
            parent=new_numbers[self.parent[kept]],
            length=self.length[kept],
        )


@jit
def _renumber(parent: IntArray, kept: BoolArray, new_numbers: IntArray) -> None:
    """Give each kept piece the next number, and any other that of its nearest kept ancestor."""
    next_number = 0
    for piece in range(len(parent)):
        if kept[piece]:
            new_numbers[piece] = next_number
            next_number += 1
        else:
            new_numbers[piece] = new_numbers[parent[piece]]


@inlined
def run_viterbi(
    lattice: Lattice, costs: FloatArray, word: int, cost_to_end: FloatArray, path: IntArray
) -> None:
    """Find a word's Viterbi path, working back from its last character.

    Fills `cost_to_end[i]` with the least cost from character `i` to the end of the word, and
    `path[i]` with the piece to take there. So `cost_to_end[0]` is the cost of the whole word, and
    the path is read by starting at 0 and jumping ahead by the length of each piece.
    """
    start = lattice.offsets[word]
    size = lattice.offsets[word + 1] - start
    cost_to_end[size] = 0
    for i in range(size - 1, -1, -1):
        position = start + i
        best_piece = NO_PIECE
        fallback_cost = lattice.fallback_costs[position] + lattice.cut_costs[position]
        best_total = fallback_cost + cost_to_end[i + 1]
        piece = lattice.longest[position]
        while piece != NO_PIECE:
            end = i + lattice.length[piece]
            total = costs[piece] + lattice.cut_costs[start + end - 1] + cost_to_end[end]
            if total < best_total:
                best_total = total
                best_piece = piece
            piece = lattice.parent[piece]
        cost_to_end[i] = best_total
        path[i] = best_piece


def measure_savings(
    lattice: Lattice, costs: FloatArray, kept: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Return what each piece saves, and how much it is used, when the vocabulary is `kept`.

    A kept piece saves its *loss if removed*: how much more the words would cost without it. Any
    other piece saves its *gain if added*: how much less they would cost with it. A piece's usage
    is how often the Viterbi paths take it. Both figures are sums over the words, by weight.

    If every piece costs 1 and 학교·에 is the best path, while the best without 학교 is 학·교·에,
    then 학교 has a loss if removed of 1, and 학교에 a gain if added of 1.

    Each occurrence of a piece is judged on its own, with the rest of the vocabulary fixed. That
    takes two passes over each word for all pieces together, instead of one for each piece.
    """
    savings = np.zeros(len(costs))
    usage = np.zeros(len(costs))
    _add_savings(lattice, costs, kept, lattice.max_word_length, savings, usage)
    return savings, usage


@jit
def _add_savings(
    lattice: Lattice,
    costs: FloatArray,
    kept: BoolArray,
    max_word_length: int,
    savings: FloatArray,
    usage: FloatArray,
) -> None:
    """Add every word's share to `savings` and `usage`.

    The cheapest path through an arc from `i` to `end` costs

        cost_from_start[i] + the arc's cost + cost_to_end[end]

    For a piece that is not kept, that tells the gain if added. For the loss if removed, note that
    a path which avoids an arc must cover that arc's first character with some other arc.
    `best_detour[i]` is the cheapest path that covers character `i` by an arc off the Viterbi path.
    """
    kept_costs = np.empty(len(costs))
    for piece in range(len(costs)):
        kept_costs[piece] = costs[piece] if kept[piece] else _INFINITE
    cost_from_start = np.empty(max_word_length + 1)
    cost_to_end = np.empty(max_word_length + 1)
    best_detour = np.empty(max_word_length + 1)
    path = np.empty(max_word_length + 1, np.int32)

    for word in range(len(lattice.weights)):
        start = lattice.offsets[word]
        size = lattice.offsets[word + 1] - start
        weight = lattice.weights[word]

        # 1. Backward: the Viterbi path over the kept pieces.
        run_viterbi(lattice, kept_costs, word, cost_to_end, path)
        word_cost = cost_to_end[0]

        # 2. Forward: visit every arc, kept or not.
        cost_from_start[0] = 0
        for i in range(size):
            cost_from_start[i + 1] = _INFINITE
            best_detour[i] = _INFINITE
        next_on_path = 0  # where the Viterbi path's next arc starts
        for i in range(size):
            is_node_on_path = i == next_on_path
            piece = lattice.longest[start + i]
            while True:  # over the pieces that start here, and last the byte fallback arc
                if piece == NO_PIECE:
                    end = i + 1
                    piece_cost = lattice.fallback_costs[start + i]
                else:
                    end = i + lattice.length[piece]
                    piece_cost = costs[piece]
                cost_so_far = cost_from_start[i] + piece_cost + lattice.cut_costs[start + end - 1]

                if piece != NO_PIECE and not kept[piece]:
                    gain = word_cost - cost_so_far - cost_to_end[end]
                    savings[piece] += weight * max(gain, 0.0)
                else:
                    cost_from_start[end] = min(cost_from_start[end], cost_so_far)
                    if is_node_on_path and piece == path[i]:
                        next_on_path = end
                    else:
                        detour = cost_so_far + cost_to_end[end]
                        for covered in range(i, end):
                            best_detour[covered] = min(best_detour[covered], detour)

                if piece == NO_PIECE:
                    break
                piece = lattice.parent[piece]

        # 3. Along the Viterbi path: without a piece, the word would take the best detour.
        i = 0
        while i < size:
            piece = path[i]
            if piece == NO_PIECE:
                i += 1
            else:
                savings[piece] += weight * (best_detour[i] - word_cost)
                usage[piece] += weight
                i += lattice.length[piece]
