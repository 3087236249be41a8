"""Fitting the pieces' costs, so that a Unigram which knows no morphemes still cuts at them.

Two lattices of the same words and pieces are used here:

    true lattice    Each piece costs 1, and a cut costs more or less by whether it is at a morpheme
                    boundary. A path's cost here is its *true cost*, and the Viterbi path is the
                    *oracle path*. Only training can find that, because it needs the analysis.
    stock lattice   Cuts are free, and each piece has a cost of its own, which is minus its Unigram
                    score. The Viterbi path is the *predicted path*: what the tokenizer will do.

The aim is costs under which the predicted path has a true cost as low as the oracle path's.
"""

import numpy as np

from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.support.jit import inlined, jit
from korean_tok.training.learner.candidates import NO_PIECE
from korean_tok.training.learner.lattice import Lattice, run_viterbi

_MIN_REGRET = 1e-3  # anything less is rounding error
_MAX_REGRET = 3.0  # so that one badly cut word cannot move the costs far


def train_perceptron(
    true_lattice: Lattice,
    stock_lattice: Lattice,
    initial_costs: FloatArray,
    draws: IntArray,
    learning_rate: float,
) -> FloatArray:
    """Return the pieces' costs after one run of an averaged structured perceptron.

    For each word in `draws`, in turn:

    1. Find the predicted path under the current costs, and the oracle path.
    2. The *regret* is how much higher the predicted path's true cost is. If there is none, go on
       to the next word, even if the two paths differ.
    3. Otherwise make a perceptron update, with a step of `learning_rate` × the capped regret. Each
       piece of the predicted path gets dearer by the step, and each of the oracle path cheaper.

    If 집에서 is predicted as 집에·서 where the oracle has 집·에서, then 집에 and 서 get dearer,
    and 집 and 에서 cheaper.

    The costs swing with the latest words, so the result is their mean over the run, which is far
    steadier. An update at draw t of T is absent from a share t/T of that mean. So the mean is the
    final costs, less the sum of each update times its t/T, which is kept in `corrections`.
    """
    costs = initial_costs.copy()
    corrections = np.zeros(len(costs))
    unit_costs = np.ones(len(costs))
    node_count = true_lattice.max_word_length + 1
    _run_updates(
        true_lattice,
        stock_lattice,
        draws,
        learning_rate,
        costs,
        corrections,
        unit_costs,
        cost_to_end=np.empty(node_count),
        predicted_path=np.empty(node_count, np.int32),
        oracle_path=np.empty(node_count, np.int32),
    )
    return costs - corrections


@jit
def _run_updates(
    true_lattice: Lattice,
    stock_lattice: Lattice,
    draws: IntArray,
    learning_rate: float,
    costs: FloatArray,
    corrections: FloatArray,
    unit_costs: FloatArray,
    cost_to_end: FloatArray,
    predicted_path: IntArray,
    oracle_path: IntArray,
) -> None:
    """The loop of `train_perceptron`. It changes `costs` and `corrections` in place."""
    for draw in range(len(draws)):
        word = draws[draw]
        run_viterbi(stock_lattice, costs, word, cost_to_end, predicted_path)
        run_viterbi(true_lattice, unit_costs, word, cost_to_end, oracle_path)
        oracle_cost = cost_to_end[0]
        regret = _measure_true_cost(true_lattice, word, predicted_path) - oracle_cost
        if regret > _MIN_REGRET:
            step = learning_rate * min(regret, _MAX_REGRET)
            correction = step * draw / len(draws)
            size = true_lattice.offsets[word + 1] - true_lattice.offsets[word]
            lengths = true_lattice.length
            _add_along_path(predicted_path, size, lengths, costs, step, corrections, correction)
            _add_along_path(oracle_path, size, lengths, costs, -step, corrections, -correction)


@inlined
def _measure_true_cost(true_lattice: Lattice, word: int, path: IntArray) -> float:
    start = true_lattice.offsets[word]
    size = true_lattice.offsets[word + 1] - start
    cost = 0.0
    i = 0
    while i < size:
        if path[i] == NO_PIECE:
            cost += true_lattice.fallback_costs[start + i]
            i += 1
        else:
            cost += 1
            i += true_lattice.length[path[i]]
        cost += true_lattice.cut_costs[start + i - 1]
    return cost


@jit
def _add_along_path(
    path: IntArray,
    word_length: int,
    piece_lengths: IntArray,
    costs: FloatArray,
    step: float,
    corrections: FloatArray,
    correction: float,
) -> None:
    """Add `step` to the cost of each piece on a path, and `correction` to its correction."""
    i = 0
    while i < word_length:
        piece = path[i]
        if piece == NO_PIECE:  # the cost of byte fallback is not learnt
            i += 1
        else:
            costs[piece] += step
            corrections[piece] += correction
            i += piece_lengths[piece]


def make_reachable(
    stock_lattice: Lattice, costs: FloatArray, examples: IntArray, margin: float
) -> FloatArray:
    """Return the costs, lowered where needed so that every piece can be produced.

    If 학교 costs more than 학 and 교 together, no Viterbi path ever takes it, and its slot in the
    vocabulary is dead. Such a piece is made cheaper, by `margin`, than any other path through its
    own text. `examples` has a position where each piece starts.
    """
    lowered_costs = costs.copy()
    cost_to_end = np.zeros(stock_lattice.length.max() + 1)
    _lower_unreachable(stock_lattice, lowered_costs, examples, margin, cost_to_end)
    return lowered_costs


@jit
def _lower_unreachable(
    lattice: Lattice, costs: FloatArray, examples: IntArray, margin: float, cost_to_end: FloatArray
) -> None:
    # Shorter pieces come first, so the costs of those inside the target are already final.
    for target in range(len(costs)):
        start = examples[target]
        size = lattice.length[target]
        # Viterbi over the target's own text, without the target.
        cost_to_end[size] = 0
        for i in range(size - 1, -1, -1):
            best_total = lattice.fallback_costs[start + i] + cost_to_end[i + 1]
            piece = lattice.longest[start + i]
            while piece != NO_PIECE:
                end = i + lattice.length[piece]
                if piece != target and end <= size:
                    best_total = min(best_total, costs[piece] + cost_to_end[end])
                piece = lattice.parent[piece]
            cost_to_end[i] = best_total
        costs[target] = min(costs[target], cost_to_end[0] - margin)
