"""Which of an analysis's boundaries a learner is shown: some kinds, or as many at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from korean_tok.analysis import boundaries
from korean_tok.corpus.hashing import mix_hash
from korean_tok.support.jit import Array, inlined, jit

_U, _ODD = np.uint64, 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class Marking:
    kinds: Sequence[str] | None = None  # as --boundaries names them; None for all
    seed: int = 0
    contractions: bool = False  # whether these get a class of their own

    def shown(self, tags: Sequence[str], numbers: Array) -> Array:
        """For each morpheme in turn, given as its number in `tags`, whether the boundary before
        it is kept."""
        if self.kinds is None or "all" in self.kinds or list(self.kinds) == ["random"]:
            return np.ones(len(numbers), bool)
        pairs, which = np.unique(np.roll(numbers, 1) * len(tags) + numbers, return_inverse=True)
        kinds = (boundaries.boundary_kind(tags[p // len(tags)], tags[p % len(tags)]) for p in pairs)
        return np.array([boundaries.NAMES[kind] in self.kinds for kind in kinds], bool)[which]

    def scatter(self, data: Array, offsets: Array, marks: Array) -> None:
        if "random" in (self.kinds or ()):
            _scatter(data, offsets, marks, self.seed % (1 << 62))


@inlined
def _is_syllable(data: Array, at: int) -> bool:
    if not 0xEA <= data[at] <= 0xED:
        return False
    spelt = np.int64(data[at]) << 16 | np.int64(data[at + 1]) << 8 | data[at + 2]
    return bool(0xEAB080 <= spelt <= 0xED9EA3)


@jit
def _shuffle_word(data: Array, start: int, end: int, marks: Array, seed: int) -> None:
    """Only places between two syllables take part. The word's own text decides the draws."""
    state, places, found = mix_hash(_U(seed), _U(1), _ODD), np.empty(end - start, np.int64), 0
    for at in range(start, end):
        state = mix_hash(state, _U(data[at]), _ODD)
        if at >= start + 3 and _is_syllable(data, at) and _is_syllable(data, at - 3):
            places[found] = at
            found += 1
    for last in range(found - 1, 0, -1):
        state = mix_hash(state, _U(last), _ODD)
        here, other = places[last], places[np.int64(state >> _U(16)) % (last + 1)]
        marks[here], marks[other] = marks[other], marks[here]


@jit
def _scatter(data: Array, offsets: Array, marks: Array, seed: int) -> None:
    for row in range(len(offsets) - 1):
        start = offsets[row]
        for at in range(offsets[row], offsets[row + 1] + 1):
            if at == offsets[row + 1] or data[at] <= 32:
                _shuffle_word(data, start, at, marks, seed)
                start = at + 1
