"""The merge learner's compiled inner loops, over flat arrays.

`cells` has a row for each initial symbol, and a sentinel row on either side of each piece.
`pairs` has a row for each pair of tokens that has been adjacent. Every new pair holds the
newest token, so all its occurrences arise in one step: they lie together in `places`, and
finding a pair needs no hash table.
"""

from typing import Any

import numpy as np

from korean_tok.support.jit import Array, jit

# Columns of `cells`. TOKEN and PAIR are -1 where there is none; SPAN is kept at a token's last
# cell and gives its length in cells.
TOKEN, PAIR, SPAN, PIECE = range(4)
# Columns of `pairs`. SLOT is the place in the heap; LIVE counts the occurrences left.
LEFT, RIGHT, FIRST, FILLED, LIVE, SLOT, TOUCHED = range(7)
# Columns of `totals`.
SCORE, COUNT, RANK = range(3)
# Entries of `used`.
PAIRS, PLACES, HEAP = range(3)
ABSENT, BARRED = -1, -2  # values of SLOT


@jit
def _before(pairs: Array, totals: Array, a: int, b: int) -> bool:
    """The higher rank goes first; on a tie, the pair with the lowest ids."""
    if totals[a, RANK] != totals[b, RANK]:
        return bool(totals[a, RANK] > totals[b, RANK])
    if pairs[a, LEFT] != pairs[b, LEFT]:
        return bool(pairs[a, LEFT] < pairs[b, LEFT])
    return bool(pairs[a, RIGHT] < pairs[b, RIGHT])


@jit
def _settle(pairs: Array, totals: Array, heap: Array, size: int, pair: int, slot: int) -> None:
    """Put `pair` in the heap's `slot`, and move it up or down to where it belongs."""
    while slot and _before(pairs, totals, pair, heap[(slot - 1) // 2]):
        heap[slot] = heap[(slot - 1) // 2]
        pairs[heap[slot], SLOT] = slot
        slot = (slot - 1) // 2
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and _before(pairs, totals, heap[child + 1], heap[child]):
            child += 1
        if not _before(pairs, totals, heap[child], pair):
            break
        heap[slot] = heap[child]
        pairs[heap[slot], SLOT] = slot
        slot = child
    heap[slot] = pair
    pairs[pair, SLOT] = slot


@jit
def bar(pairs: Array, totals: Array, heap: Array, used: Array, pair: int) -> None:
    """Take a pair out of the running for good."""
    slot = pairs[pair, SLOT]
    pairs[pair, SLOT] = BARRED
    if slot >= 0:
        used[HEAP] -= 1
        if slot < used[HEAP]:
            _settle(pairs, totals, heap, used[HEAP], heap[used[HEAP]], slot)


@jit
def rank(
    pairs: Array,
    totals: Array,
    heap: Array,
    used: Array,
    changed: Array,
    token_counts: Array,
    likelihood: bool,
    min_count: float,
) -> None:
    """Bring the heap up to date. With `likelihood`, rank by WordPiece's score."""
    for pair in changed:
        pairs[pair, TOUCHED] = 0
        if pairs[pair, SLOT] == BARRED:
            continue
        if pairs[pair, LIVE] == 0 or totals[pair, COUNT] < min_count:
            bar(pairs, totals, heap, used, pair)
            continue
        totals[pair, RANK] = totals[pair, SCORE]
        if likelihood:
            totals[pair, RANK] /= token_counts[pairs[pair, LEFT]] * token_counts[pairs[pair, RIGHT]]
        slot = pairs[pair, SLOT]
        if slot == ABSENT:
            slot = used[HEAP]
            used[HEAP] += 1
        _settle(pairs, totals, heap, used[HEAP], pair, slot)


@jit
def holding(pairs: Array, heap: Array, size: int, a: int, b: int) -> Array:
    """The pairs in the heap that hold token `a` or `b`."""
    found = np.empty(size, np.int32)
    number = 0
    for pair in heap[:size]:
        left, right = pairs[pair, LEFT], pairs[pair, RIGHT]
        if left in (a, b) or right in (a, b):
            found[number] = pair
            number += 1
    return found[:number]


@jit
def _new_pair(pairs: Array, used: Array, left: int, right: int) -> int:
    pair = int(used[PAIRS])
    used[PAIRS] += 1
    pairs[pair, LEFT], pairs[pair, RIGHT], pairs[pair, SLOT] = left, right, ABSENT
    return pair


@jit
def _worth(edges: Array, gains: Array, left: int, right: int, after: int) -> float:
    """What joining two tokens is worth here, from the edges around and inside the result."""
    inside = max(edges[left, 1], edges[right, 1])
    return float(gains[edges[left, 0], inside, edges[right, 0], edges[after, 0]])


@jit
def _file_places(
    cells: Array, pairs: Array, places: Array, used: Array, oldest: int, starts: Array
) -> None:
    """List the occurrences of the pairs from `oldest` on, which all begin at `starts`."""
    for pair in range(oldest, used[PAIRS]):
        pairs[pair, FIRST] = used[PLACES]
        used[PLACES] += pairs[pair, LIVE]
    for cell in starts:
        pair = cells[cell, PAIR]
        if pair >= oldest and pairs[pair, FILLED] < pairs[pair, LIVE]:
            places[pairs[pair, FIRST] + pairs[pair, FILLED]] = cell
            pairs[pair, FILLED] += 1


@jit
def lay_out(symbols: Array, kinds: Array, offsets: Array, outer: int) -> tuple[Array, Array]:
    """`cells`, and `edges`: the kind of edge before each cell, and the strongest in its token."""
    cells = np.full((len(symbols) + len(offsets), 4), -1, np.int32)
    edges = np.zeros((len(cells), 2), np.uint8)
    for piece in range(len(offsets) - 1):
        for i in range(offsets[piece], offsets[piece + 1]):
            cell = i + piece + 1
            cells[cell, TOKEN], cells[cell, SPAN], cells[cell, PIECE] = symbols[i], 1, piece
            edges[cell, 0] = kinds[i]
        edges[offsets[piece] + piece + 1, 0] = edges[offsets[piece + 1] + piece + 1, 0] = outer
    return cells, edges


@jit
def number_pairs(cells: Array) -> Array:
    """Number the initial pairs, and return the two tokens of each as one integer."""
    numbers = {0: 0}
    numbers.clear()
    for cell in range(len(cells) - 1):
        if cells[cell, TOKEN] >= 0 and cells[cell + 1, TOKEN] >= 0:
            key = (np.int64(cells[cell, TOKEN]) << 32) + cells[cell + 1, TOKEN]
            if key not in numbers:
                numbers[key] = len(numbers)
            cells[cell, PAIR] = numbers[key]
    return np.array(list(numbers.keys()), np.int64)


@jit
def tally(
    cells: Array,
    edges: Array,
    weights: Array,
    gains: Array,
    pairs: Array,
    totals: Array,
    places: Array,
    used: Array,
    token_counts: Array,
) -> None:
    """Count and score the initial pairs."""
    for cell in range(len(cells) - 1):
        if cells[cell, TOKEN] >= 0:
            piece, pair = cells[cell, PIECE], cells[cell, PAIR]
            token_counts[cells[cell, TOKEN]] += weights[piece, COUNT]
            if pair >= 0:
                pairs[pair, LIVE] += 1
                totals[pair, COUNT] += weights[piece, COUNT]
                worth = _worth(edges, gains, cell, cell + 1, cell + 2)
                totals[pair, SCORE] += weights[piece, SCORE] * worth
    _file_places(cells, pairs, places, used, 0, np.arange(0, len(cells), dtype=np.int32))


@jit
def merge(
    cells: Array,
    edges: Array,
    weights: Array,
    gains: Array,
    pairs: Array,
    totals: Array,
    places: Array,
    used: Array,
    token_counts: Array,
    spans: Array,
    neighbours: Array,
    chosen: int,
    token: int,
) -> Array:
    """Replace each occurrence of `chosen` with `token`; return the pairs whose totals changed."""
    a, b, oldest = pairs[chosen, LEFT], pairs[chosen, RIGHT], used[PAIRS]
    spans[token] = spans[a] + spans[b]
    changed = np.empty(4 * pairs[chosen, LIVE] + 1, np.int32)
    starts = np.empty(2 * pairs[chosen, LIVE], np.int32)
    n_changed = n_starts = 0
    for place in places[pairs[chosen, FIRST] : pairs[chosen, FIRST] + pairs[chosen, FILLED]]:
        left: Any = np.int64(place)
        if cells[left, PAIR] != chosen:
            continue
        right, after = left + spans[a], left + spans[token]
        before = left - cells[left - 1, SPAN] if cells[left - 1, SPAN] > 0 else -1
        beyond = after + spans[cells[after, TOKEN]] if cells[after, TOKEN] >= 0 else -1
        weight, count = weights[cells[left, PIECE], SCORE], weights[cells[left, PIECE], COUNT]

        for first, second, third in ((before, left, right), (right, after, beyond)):
            if first >= 0 and third >= 0:
                pair = cells[first, PAIR]
                pairs[pair, LIVE] -= 1
                totals[pair, COUNT] -= count
                totals[pair, SCORE] -= weight * _worth(edges, gains, first, second, third)
                if not pairs[pair, TOUCHED]:
                    pairs[pair, TOUCHED] = 1
                    changed[n_changed] = pair
                    n_changed += 1

        edges[left, 1] = max(edges[left, 1], edges[right, 1], edges[right, 0])
        cells[left, TOKEN], cells[left, PAIR], cells[right, PAIR] = token, -1, -1
        cells[after - 1, SPAN] = spans[token]
        token_counts[a] -= count
        token_counts[b] -= count
        token_counts[token] += count

        for first, second, third in ((before, left, after), (left, after, beyond)):
            if first >= 0 and third >= 0:
                x, y = cells[first, TOKEN], cells[second, TOKEN]
                other, side = (x, 0) if y == token else (y, 1)
                pair = neighbours[other, side]
                if pair < oldest:
                    pair = neighbours[other, side] = _new_pair(pairs, used, x, y)
                    pairs[pair, TOUCHED] = 1
                    changed[n_changed] = pair
                    n_changed += 1
                cells[first, PAIR] = pair
                pairs[pair, LIVE] += 1
                totals[pair, COUNT] += count
                totals[pair, SCORE] += weight * _worth(edges, gains, first, second, third)
                if not n_starts or starts[n_starts - 1] != first:
                    starts[n_starts] = first
                    n_starts += 1
    pairs[chosen, LIVE] = 0
    _file_places(cells, pairs, places, used, oldest, starts[:n_starts])
    return changed[:n_changed]


@jit
def lengths(cells: Array, spans: Array, firsts: Array) -> Array:
    """How many tokens there are in the pieces that start at these cells."""
    found = np.zeros(len(firsts), np.int64)
    for piece in range(len(firsts)):
        cell = firsts[piece]
        while cells[cell, TOKEN] >= 0:
            cell += spans[cells[cell, TOKEN]]
            found[piece] += 1
    return found
