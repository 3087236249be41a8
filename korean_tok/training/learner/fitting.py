"""Choosing a Unigram's pieces, and then its scores, so that words are cut cheaply."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from korean_tok.support import progress
from korean_tok.support.jit import Array
from korean_tok.training.learner.candidates import Candidates
from korean_tok.training.learner.lattice import Lattice, reachable, teach, worth

_START = 4  # times the pieces wanted
_SHRINKING_ROUNDS, _SETTLING_ROUNDS = 11, 3
_PUT_BACK = 0.15  # times the pieces wanted, in a shrinking round
_TIE = 1e-3  # makes a commoner piece cheaper, so that two equal ones do not both seem spare
_PARTS = 8  # of the words, for threads; fixed, so that sums do not depend on the workers
_DRAWS_A_WORD, _MOST_DRAWS, _FEWEST_DRAWS = 6, 20_000_000, 200_000
_DRAW_POWER, _RATE, _SLOPE = 0.6, 0.16, 0.05
BYTE_PRICE, _GRID = 4.0, 256  # rounded prices make every library break ties alike


class Fitter:
    """`always` marks the pieces that must be kept, and `sizes` has each character's bytes."""

    def __init__(
        self, lattice: Lattice, found: Candidates, always: Array, sizes: Array, workers: int
    ) -> None:
        self._lattice, self._always, self._workers = lattice, always, workers
        self._weight, self._examples = found.weight, found.example
        self._prices = 1 + _TIE * np.log(found.weight.max() / found.weight)
        self._blind_bytes = (BYTE_PRICE * sizes).astype(np.float32)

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

    def _exchanged(self, kept: Array, barred: Array, more: float, target: float) -> Array:
        """Put in the pieces that would save most, and then drop those that are missed least."""
        saved, _ = self._worth(self._lattice, self._prices, kept)
        kept = kept | self._best(np.where(kept | barred, -1, saved), more + self._always.sum())
        kept &= ~barred
        # In two steps, as pieces that stand in for each other would otherwise go together.
        return self._pruned(self._pruned(kept, np.sqrt(kept.sum() * target)), target)

    def _taught(self, kept: Array, drawn: Array) -> tuple[Array, Array]:
        """The kept pieces' prices, and which of them the perceptron had priced out of all use."""
        lattice = self._lattice.only(kept)
        blind = lattice._replace(cuts=0 * lattice.cuts, spelt=self._blind_bytes)
        uses = self._worth(lattice, self._prices[kept], kept[kept])[1] + 0.5
        prices = teach(lattice, blind, 1 - _SLOPE * np.log(uses / uses.sum()), drawn, _RATE)
        prices = np.round(prices * _GRID) / _GRID
        usable = reachable(blind, prices, self._examples[kept], 1 / _GRID)
        return usable, usable < prices

    def _draws(self) -> Array:
        weights = self._lattice.weights
        number = int(np.clip(_DRAWS_A_WORD * len(weights), _FEWEST_DRAWS, _MOST_DRAWS))
        running = np.cumsum(weights**_DRAW_POWER)
        drawn: Array = np.searchsorted(running, (np.arange(number) + 0.5) * running[-1] / number)
        np.random.RandomState(0).shuffle(drawn)  # whose stream never changes with numpy's version
        return drawn

    def fit(self, number: int, barred: Array) -> tuple[Array, Array]:
        """Which pieces are kept, and the prices of those."""
        first = np.where(barred, -1, self._weight * np.where(self._lattice.length == 1, 8, 1))
        kept, drawn, barred = (
            self._best(first, _START * number) & ~barred,
            self._draws(),
            barred.copy(),
        )
        with progress.stage("Learning", _SHRINKING_ROUNDS + 2) as advance:
            for done in range(1, _SHRINKING_ROUNDS + 1):
                target = number * _START ** ((1 - done / _SHRINKING_ROUNDS) ** 1.5)
                kept = self._exchanged(kept, barred, _PUT_BACK * number, target)
                advance(1)
            for settled in range(_SETTLING_ROUNDS):
                # Such a piece helps only where the morphemes are known, which a Unigram never does.
                useless = np.flatnonzero(kept)[self._taught(kept, drawn[: len(drawn) // 5])[1]]
                useless = useless[~self._always[useless]][: (~barred).sum() - number]
                if not len(useless) and settled:
                    break
                barred[useless], kept[useless] = True, False
                kept = self._exchanged(kept, barred, len(useless) + _PUT_BACK / 3 * number, number)
            return kept, self._taught(kept, drawn)[0]
