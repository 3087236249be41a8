"""Choosing a Unigram's pieces, and then their costs: steps 2 to 4 of `fitted`.

`Fitter.fit` is the outline. Pieces are chosen by what they save in the true lattice, where every
piece costs about one token and the morpheme boundaries are known. The costs that the tokenizer
stores are then fitted by the perceptron.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from korean_tok.support import progress
from korean_tok.support.arrays import BoolArray, FloatArray, IntArray
from korean_tok.training.learner.candidates import Candidates
from korean_tok.training.learner.lattice import Lattice, measure_savings
from korean_tok.training.learner.perceptron import make_reachable, train_perceptron

BYTE_COST = 4.0  # of one byte of byte fallback, in the finished tokenizer
_COST_GRID = 256  # costs are rounded to 1/256, so that every library breaks ties alike

# Choosing the pieces.
_START_FACTOR = 4  # the first vocabulary is this many times as large as the one wanted
_CHARACTER_BONUS = 8  # in choosing it, a single character's weight is multiplied by this
_SHRINKING_ROUNDS = 11
_SHRINKING_CURVE = 1.5  # above 1, the vocabulary shrinks fast at first and gently at the end
_ADDED_SHARE = 0.15  # how many pieces a shrinking round puts in, as a share of those wanted
_REPLACING_ROUNDS = 3
_EXTRA_SHARE = _ADDED_SHARE / 3  # the same for a replacing round, on top of the pieces it replaces
_TIE_BREAK = 1e-3  # makes a commoner piece cheaper, so that two equal ones do not both seem spare
_THREAD_PARTS = 8  # fixed, so that floating-point sums do not depend on the number of workers

# Fitting their costs.
_LEARNING_RATE = 0.16
_INITIAL_SLOPE = 0.05  # a piece's first cost is 1, plus this times its negative log probability
_USAGE_SMOOTHING = 0.5  # gives an unused piece a probability above 0
_DRAW_POWER = 0.6  # a word is drawn in proportion to its weight to this power
_DRAWS_PER_WORD = 6
_MIN_DRAWS = 200_000
_MAX_DRAWS = 20_000_000
_TRIAL_DIVISOR = 5  # a trial run of the perceptron sees a fifth of the draws


class Fitter:
    """Chooses pieces from the candidates, and fits their costs.

    A set of pieces is a mask over the candidates.

    Args:
        lattice: The true lattice, with all candidates.
        candidates: The trie that the lattice was made from.
        mandatory: The pieces that must be kept.
        character_sizes: For each position, how many bytes its character has.
        workers: How many threads may run.
    """

    def __init__(
        self,
        lattice: Lattice,
        candidates: Candidates,
        mandatory: BoolArray,
        character_sizes: IntArray,
        workers: int,
    ) -> None:
        self._lattice = lattice
        self._candidates = candidates
        self._mandatory = mandatory
        self._workers = workers
        rarity = np.log(candidates.weight.max() / candidates.weight)
        self._true_costs = 1 + _TIE_BREAK * rarity
        # "Stock" is the finished tokenizer, run by an ordinary library that knows no morphemes.
        self._stock_fallback_costs = (BYTE_COST * character_sizes).astype(np.float32)

    def fit(self, size: int, forbidden: BoolArray) -> tuple[BoolArray, FloatArray]:
        """Return which `size` pieces are kept, none of them `forbidden`, and the cost of each."""
        forbidden = forbidden.copy()
        kept = self._choose_commonest(_START_FACTOR * size, forbidden)
        draws = self._draw_words()
        with progress.track_stage("Learning", _SHRINKING_ROUNDS + 2) as advance:
            # Step 2: shrink to `size`. Each round also puts pieces in, so no choice is final.
            for rounds_done in range(1, _SHRINKING_ROUNDS + 1):
                share_left = 1 - rounds_done / _SHRINKING_ROUNDS
                target_size = size * _START_FACTOR ** (share_left**_SHRINKING_CURVE)
                kept = self._add_and_prune(kept, forbidden, _ADDED_SHARE * size, target_size)
                advance(1)

            # Step 3: replace the pieces that a trial run of the perceptron makes unreachable.
            # Those help only where the morphemes are known, and a stock Unigram never knows them.
            trial_draws = draws[: len(draws) // _TRIAL_DIVISOR]
            for rounds_done in range(_REPLACING_ROUNDS):
                _, was_unreachable = self._fit_costs(kept, trial_draws)
                useless = np.flatnonzero(kept)[was_unreachable]
                useless = useless[~self._mandatory[useless]]
                spare_count = (~forbidden).sum() - size
                useless = useless[:spare_count]  # enough candidates must be left to fill `size`
                # The first round always runs, as one more exchange at the final size.
                if len(useless) == 0 and rounds_done > 0:
                    break
                forbidden[useless] = True
                kept[useless] = False
                added_count = len(useless) + _EXTRA_SHARE * size
                kept = self._add_and_prune(kept, forbidden, added_count, size)

            # Step 4: fit the final costs, on all the draws.
            costs, _ = self._fit_costs(kept, draws)
        return kept, costs

    def _choose_commonest(self, count: int, forbidden: BoolArray) -> BoolArray:
        bonus = np.where(self._lattice.length == 1, _CHARACTER_BONUS, 1)
        weights = np.where(forbidden, -1, self._candidates.weight * bonus)
        return self._choose_top(weights, count) & ~forbidden

    def _choose_top(self, values: FloatArray, count: float) -> BoolArray:
        """Choose `count` pieces: the mandatory ones, and then those with the highest values."""
        order = np.argsort(-np.where(self._mandatory, np.inf, values), kind="stable")
        is_chosen = np.zeros(len(values), bool)
        is_chosen[order[: round(count)]] = True
        return is_chosen

    def _add_and_prune(
        self, kept: BoolArray, forbidden: BoolArray, added_count: float, target_size: float
    ) -> BoolArray:
        """Put in the pieces with the highest gain if added, then prune to `target_size`."""
        savings, _ = self._measure_savings(self._lattice, self._true_costs, kept)
        gains = np.where(kept | forbidden, -1, savings)
        # `_choose_top` takes the mandatory pieces first, so it is asked for that many more.
        added = self._choose_top(gains, added_count + self._mandatory.sum())
        kept = (kept | added) & ~forbidden
        # Two pieces that stand in for each other both have a low loss if removed. Pruning in two
        # steps, and measuring again in between, makes it less likely that both go.
        halfway_size = np.sqrt(kept.sum() * target_size)
        kept = self._prune(kept, halfway_size)
        return self._prune(kept, target_size)

    def _prune(self, kept: BoolArray, target_size: float) -> BoolArray:
        """Drop the pieces with the lowest loss if removed, until `target_size` are left."""
        losses = np.full(len(kept), -np.inf)
        losses[kept], _ = self._measure_kept(self._lattice.restrict(kept), kept)
        return self._choose_top(losses, min(target_size, kept.sum()))

    def _fit_costs(self, kept: BoolArray, draws: IntArray) -> tuple[FloatArray, BoolArray]:
        """Fit the kept pieces' costs with the perceptron.

        Returns the costs, and a mask of the kept pieces that the perceptron made so dear that
        Viterbi would never pick them. The costs of those are lowered again until it would.
        """
        true_lattice = self._lattice.restrict(kept)
        stock_lattice = true_lattice._replace(
            cut_costs=np.zeros_like(true_lattice.cut_costs),
            fallback_costs=self._stock_fallback_costs,
        )
        # Start from "fewest tokens", with a slight preference for the pieces that are used most.
        _, usage = self._measure_kept(true_lattice, kept)
        usage = usage + _USAGE_SMOOTHING
        initial_costs = 1 - _INITIAL_SLOPE * np.log(usage / usage.sum())

        costs = train_perceptron(true_lattice, stock_lattice, initial_costs, draws, _LEARNING_RATE)
        costs = np.round(costs * _COST_GRID) / _COST_GRID
        examples = self._candidates.example[kept]
        reachable_costs = make_reachable(stock_lattice, costs, examples, margin=1 / _COST_GRID)
        return reachable_costs, reachable_costs < costs

    def _draw_words(self) -> IntArray:
        """Return the words that the perceptron will see, in order. Common ones come often."""
        weights = self._lattice.weights
        count = int(np.clip(_DRAWS_PER_WORD * len(weights), _MIN_DRAWS, _MAX_DRAWS))
        # Evenly spaced points on the running total give each word its share without chance.
        running_total = np.cumsum(weights**_DRAW_POWER)
        points = (np.arange(count) + 0.5) * running_total[-1] / count
        draws: IntArray = np.searchsorted(running_total, points)
        np.random.RandomState(0).shuffle(draws)  # whose stream never changes with numpy's version
        return draws

    def _measure_kept(self, restricted: Lattice, kept: BoolArray) -> tuple[FloatArray, FloatArray]:
        """Return the kept pieces' loss if removed and usage, from the lattice of those alone."""
        costs = self._true_costs[kept]
        return self._measure_savings(restricted, costs, np.ones(len(costs), bool))

    def _measure_savings(
        self, lattice: Lattice, costs: FloatArray, kept: BoolArray
    ) -> tuple[FloatArray, FloatArray]:
        """Run `measure_savings` in threads, on parts of the words of about equal length."""
        even_positions = np.linspace(0, lattice.offsets[-1], _THREAD_PARTS + 1)
        first_words = np.unique(np.searchsorted(lattice.offsets, even_positions))
        parts = []
        for first, end in pairwise(first_words):
            offsets = lattice.offsets[first : end + 1]
            parts.append(lattice._replace(offsets=offsets, weights=lattice.weights[first:end]))
        with ThreadPoolExecutor(self._workers) as pool:
            results = list(pool.map(lambda part: measure_savings(part, costs, kept), parts))
        savings, usage = np.sum(results, axis=0)
        return savings, usage
