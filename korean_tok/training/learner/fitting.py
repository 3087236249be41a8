"""Choosing a Unigram's pieces, and then its scores, so that words are cut cheaply."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from korean_tok import progress
from korean_tok.jit import Array
from korean_tok.training.learner.lattice import Lattice, reachable, teach, worth

_START = 4  # times the pieces wanted
_SHRINKING_ROUNDS, _SETTLING_ROUNDS = 10, 4
_PUT_BACK = 0.15, 0.05  # times the pieces wanted, in each round of the two kinds
_TIE = 1e-3  # makes a commoner piece cheaper, so that two equal ones do not both seem spare
_PARTS = 8  # of the words, for threads; fixed, so that sums do not depend on the workers
_DRAWS_A_WORD, _MOST_DRAWS, _FEWEST_DRAWS = 4, 20_000_000, 200_000
_DRAW_POWER, _RATE, _SLOPE = 0.6, 0.12, 0.05
BYTE_PRICE, _GRID = 4.0, 256  # rounded prices make every library break ties alike


class Fitter:
    """`always` marks the pieces that must be kept, and `weight` is how common each piece is."""

    def __init__(self, lattice: Lattice, weight: Array, always: Array, workers: int) -> None:
        self._lattice, self._weight, self._always, self._workers = lattice, weight, always, workers
        self._prices = 1 + _TIE * np.log(weight.max() / weight)

    def _worth(self, lattice: Lattice, prices: Array, kept: Array) -> tuple[Array, Array]:
        edges = np.searchsorted(lattice.offsets, np.linspace(0, lattice.offsets[-1], _PARTS + 1))
        parts = [
            lattice._replace(offsets=lattice.offsets[a : b + 1], weights=lattice.weights[a:b])
            for a, b in pairwise(np.unique(edges))
        ]
        with ThreadPoolExecutor(self._workers) as pool:
            saved, uses = np.sum(list(pool.map(lambda part: worth(part, prices, kept), parts)), 0)
        return saved, uses

    def _best(self, values: Array, number: float) -> Array:
        chosen = np.zeros(len(values), bool)
        order = np.argsort(-np.where(self._always, np.inf, values), kind="stable")
        chosen[order[: round(number)]] = True
        return chosen

    def _pruned(self, kept: Array, number: float) -> Array:
        saved = np.full(len(kept), -np.inf)
        saved[kept] = self._worth(self._lattice.only(kept), self._prices[kept], kept[kept])[0]
        return self._best(saved, min(number, kept.sum()))

    def choose(self, number: int, barred: Array) -> Array:
        """Which pieces to keep. Each round puts some back, and then drops those least missed."""
        first = np.where(barred, -1, self._weight * np.where(self._lattice.length == 1, 8, 1))
        kept = self._best(first, _START * number) & ~barred
        rounds = _SHRINKING_ROUNDS + _SETTLING_ROUNDS
        with progress.stage("Choosing pieces", rounds) as advance:
            for done in range(1, rounds + 1):
                target = number * _START ** (max(0, 1 - done / _SHRINKING_ROUNDS) ** 1.5)
                saved, _ = self._worth(self._lattice, self._prices, kept)
                more = number * _PUT_BACK[done >= _SHRINKING_ROUNDS] + self._always.sum()
                kept |= self._best(np.where(kept | barred, -1, saved), more) & ~barred
                # In two steps, as pieces that stand in for each other would otherwise go together.
                kept = self._pruned(self._pruned(kept, np.sqrt(kept.sum() * target)), target)
                advance(1)
        return kept

    def prices(self, kept: Array, sizes: Array, examples: Array) -> Array:
        """The kept pieces' prices. `sizes` has each character's bytes, and `examples` a place
        where each piece stands."""
        lattice = self._lattice.only(kept)
        blind = lattice._replace(
            cuts=0 * lattice.cuts, spelt=(BYTE_PRICE * sizes).astype(np.float32)
        )
        uses = self._worth(lattice, self._prices[kept], kept[kept])[1] + 0.5
        draws = int(np.clip(_DRAWS_A_WORD * len(lattice.weights), _FEWEST_DRAWS, _MOST_DRAWS))
        running = np.cumsum(lattice.weights**_DRAW_POWER)
        drawn = np.searchsorted(running, (np.arange(draws) + 0.5) * running[-1] / draws)
        np.random.RandomState(0).shuffle(drawn)  # whose stream never changes with numpy's version
        with progress.stage("Fitting scores"):
            prices = teach(lattice, blind, 1 - _SLOPE * np.log(uses / uses.sum()), drawn, _RATE)
        return reachable(blind, np.round(prices * _GRID) / _GRID, examples[kept], 1 / _GRID)
