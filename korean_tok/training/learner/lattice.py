"""Every way to cut some words into candidate pieces, and the compiled walks over those ways.

The words lie end to end, a character to a place. The candidates form a trie, so the pieces that
start at a place are the longest one and its ancestors.

Cutting a word has a cost: each piece has a price, and so has each place where a piece ends. A
character that is no piece is spelt in bytes, at its `spelt` price.
"""

from typing import NamedTuple

import numpy as np

from korean_tok.support.jit import Array, inlined, jit

BYTES = -1  # in place of a piece: one character, spelt in bytes
NEVER = 1e30


class Lattice(NamedTuple):
    offsets: Array  # where each word starts
    weights: Array  # of each word
    cuts: Array  # for each place, the price of a piece's end after it
    spelt: Array  # for each place, the price of spelling its character in bytes
    longest: Array  # for each place, the longest piece that starts there, or BYTES
    parent: Array  # for each piece, the longest that it starts with, or BYTES
    length: Array  # for each piece, in characters

    def only(self, kept: Array) -> "Lattice":
        """The lattice of the kept pieces alone, which are numbered afresh in their order."""
        nearest = _nearest_kept(self.parent, kept)
        parent, length = nearest[self.parent[kept]], self.length[kept]
        return self._replace(longest=nearest[self.longest], parent=parent, length=length)


@jit
def _nearest_kept(parent: Array, kept: Array) -> Array:
    """Each piece's new number, or its nearest kept ancestor's. The last entry is for BYTES."""
    nearest, number = np.full(len(parent) + 1, BYTES, np.int32), 0
    for piece in range(len(parent)):
        nearest[piece] = number if kept[piece] else nearest[parent[piece]]
        number += kept[piece]
    return nearest


@inlined
def _onward(lattice: Lattice, prices: Array, word: int, rest: Array, choice: Array) -> None:
    """Viterbi's algorithm: from each place of a word, the least cost to its end, and the way."""
    start, size = lattice.offsets[word], lattice.offsets[word + 1] - lattice.offsets[word]
    rest[size] = 0
    for i in range(size - 1, -1, -1):
        best, chosen = lattice.spelt[start + i] + lattice.cuts[start + i] + rest[i + 1], BYTES
        piece = lattice.longest[start + i]
        while piece != BYTES:
            end = i + lattice.length[piece]
            cost = prices[piece] + lattice.cuts[start + end - 1] + rest[end]
            if cost < best:
                best, chosen = cost, piece
            piece = lattice.parent[piece]
        rest[i], choice[i] = best, chosen


@jit
def worth(lattice: Lattice, prices: Array, kept: Array) -> tuple[Array, Array]:
    """What each piece saves over all words, and how much it is used, given the kept pieces.

    For a kept piece that is what the words would cost more without it. For another it is what
    they would cost less with it. Both come from the cheapest way through each occurrence.
    """
    saved, uses = np.zeros(len(prices)), np.zeros(len(prices))
    open_prices = np.where(kept, prices, NEVER)
    most = np.max(lattice.offsets[1:] - lattice.offsets[:-1]) + 1
    rest, so_far, other = np.empty(most), np.empty(most), np.empty(most)
    choice = np.empty(most, np.int32)
    for word in range(len(lattice.weights)):
        start, size = lattice.offsets[word], lattice.offsets[word + 1] - lattice.offsets[word]
        weight = lattice.weights[word]
        _onward(lattice, open_prices, word, rest, choice)
        # other[i] becomes the cheapest way that covers character i otherwise than the best does.
        so_far[0], so_far[1 : size + 1], other[:size], taken = 0, NEVER, NEVER, 0
        for i in range(size):
            piece, is_on_the_way = lattice.longest[start + i], i == taken
            while True:
                end = i + (1 if piece == BYTES else lattice.length[piece])
                price = lattice.spelt[start + i] if piece == BYTES else prices[piece]
                cost = so_far[i] + price + lattice.cuts[start + end - 1]
                if piece != BYTES and not kept[piece]:
                    saved[piece] += weight * max(rest[0] - cost - rest[end], 0)
                else:
                    so_far[end] = min(so_far[end], cost)
                    if is_on_the_way and piece == choice[i]:
                        taken = end
                    else:
                        for covered in range(i, end):
                            other[covered] = min(other[covered], cost + rest[end])
                if piece == BYTES:
                    break
                piece = lattice.parent[piece]
        i = 0
        while i < size:
            if choice[i] != BYTES:
                saved[choice[i]] += weight * (other[i] - rest[0])
                uses[choice[i]] += weight
            i += 1 if choice[i] == BYTES else lattice.length[choice[i]]
    return saved, uses


@inlined
def _follow(lattice: Lattice, word: int, choice: Array, prices: Array, step: float) -> float:
    """The true cost of a way through a word. Each of its pieces' prices moves by `step`."""
    start, cost, i = lattice.offsets[word], 0.0, 0
    while start + i < lattice.offsets[word + 1]:
        if choice[i] == BYTES:
            cost += lattice.spelt[start + i]
            i += 1
        else:
            prices[choice[i]] += step
            cost += 1
            i += lattice.length[choice[i]]
        cost += lattice.cuts[start + i - 1]
    return cost


@jit
def teach(lattice: Lattice, blind: Lattice, prices: Array, drawn: Array, rate: float) -> Array:
    """A perceptron: the prices under which `blind`, with no prices on cuts, finds the best ways.

    Where it takes a worse way through a drawn word, that way's pieces get dearer, and the best
    way's cheaper. The result is the mean of the prices over the run, which is far steadier.
    """
    prices, drift, ones = prices.copy(), np.zeros(len(prices)), np.ones(len(prices))
    most = np.max(lattice.offsets[1:] - lattice.offsets[:-1]) + 1
    rest, best, found = np.empty(most), np.empty(most, np.int32), np.empty(most, np.int32)
    for number, word in enumerate(drawn):
        _onward(blind, prices, word, rest, found)
        _onward(lattice, ones, word, rest, best)
        regret = _follow(lattice, word, found, prices, 0.0) - rest[0]
        if regret > 1e-3:
            step = rate * min(regret, 3.0)
            for way, sign in ((found, 1.0), (best, -1.0)):
                _follow(lattice, word, way, prices, sign * step)
                _follow(lattice, word, way, drift, sign * step * number / len(drawn))
    averaged: Array = prices - drift
    return averaged


@jit
def reachable(blind: Lattice, prices: Array, examples: Array, margin: float) -> Array:
    """Prices under which each piece is cheaper than any other way to spell it."""
    prices, rest = prices.copy(), np.zeros(blind.length.max() + 2)
    for own in range(len(prices)):  # shorter pieces come first
        start, size = examples[own], blind.length[own]
        rest[size] = 0
        for i in range(size - 1, -1, -1):
            rest[i], piece = blind.spelt[start + i] + rest[i + 1], blind.longest[start + i]
            while piece != BYTES:
                if piece != own and i + blind.length[piece] <= size:
                    rest[i] = min(rest[i], prices[piece] + rest[i + blind.length[piece]])
                piece = blind.parent[piece]
        prices[own] = min(prices[own], rest[0] - margin)
    return prices
