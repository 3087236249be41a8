"""The merge learner's arrays, and the compiled loops that count and merge pairs in them.

The text is the array `cells`. It has a row for each initial symbol, and an empty separator row on
either side of each sequence. Here are the sequences "abc" and "ab", before and after (a, b) is
merged into the token X. A dash is -1, and brackets show a stale value that is never read again.

    cell      0   1   2   3   4   5   6   7       pair 0 = (a, b), at cells 1 and 5
    TOKEN     -   a   b   c   -   a   b   -       pair 1 = (b, c), at cell 2
    PAIR      -   0   1   -   -   0   -   -
    LENGTH    -   1   1   1   -   1   1   -

    cell      0   1   2   3   4   5   6   7       pair 0 and pair 1 have no occurrence left
    TOKEN     -   X  (b)  c   -   X  (b)  -       pair 2 = (X, c), at cell 1
    PAIR      -   2   -   -   -   -   -   -
    LENGTH    -  (1)  2   1   -  (1)  2   -

Nothing ever moves: a token covers the cells of its symbols. Its first cell holds its id, and the
number of the pair that it forms with the next token. Its last cell holds its length. So the cells
work as a doubly linked list. The next token is one token length ahead, and the previous token is
LENGTH cells back, as read from the cell just before.

The other arrays, by what they have a row for:

    a cell       edges           the kinds of edge that `Sequences.gains` is indexed by
    a sequence   weights         its weight in a score, and its count
    a token      token_counts    how often it now occurs
                 token_lengths   how many cells it covers
                 new_pairs       the numbers of (it, X) and (X, it), where X is the token being made
    a pair       pairs, totals   its tokens and bookkeeping; its score and count

`places` lists the cells where each pair starts, one pair after another. Every pair that a merge
creates holds the new token, so all its occurrences arise in that one merge. Its list is therefore
written once and never grows. An occurrence that a later merge destroys stays listed, and is skipped
because its cell no longer names the pair.

Once the first pairs are numbered, no hash table is needed to find a pair. An old pair's number is
in its cell, and a new pair's is in `new_pairs`, under the one of its tokens that is not new.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from korean_tok.support.arrays import ByteArray, FloatArray, IntArray
from korean_tok.support.jit import jit

# Columns of `cells`. SEQUENCE is the number of the sequence that the cell is in.
TOKEN, PAIR, LENGTH, SEQUENCE = range(4)

# Columns of `edges`, which are read at a token's first cell.
EDGE_BEFORE = 0  # the kind of the edge before the token
EDGE_INSIDE = 1  # the strongest kind of edge inside it

# Columns of `pairs`.
LEFT = 0  # the id of the first token
RIGHT = 1  # the id of the second token
FIRST_PLACE = 2  # where its list starts in `places`
LISTED = 3  # the length of that list
LIVE = 4  # how many cells still start it
SLOT = 5  # its index in the heap, or one of the two values below
IS_CHANGED = 6  # whether the current merge has already noted that its totals changed
_PAIR_COLUMNS = 8  # one is spare, so that a row is half a cache line
NOT_IN_HEAP = -1  # not yet
DROPPED = -2  # for good

# Columns of `totals`. PRIORITY is what the heap is ordered by. `weights` has the first two.
SCORE, COUNT, PRIORITY = range(3)

# Entries of `used`, which says how much of `pairs`, `places` and the heap is filled.
PAIR_COUNT, PLACE_COUNT, HEAP_SIZE = range(3)


def lay_out_text(
    symbols: IntArray, edge_kinds: ByteArray | None, offsets: IntArray, end_kind: int
) -> tuple[IntArray, ByteArray]:
    """Return `cells` and `edges`. The edges at both ends of a sequence get `end_kind`."""
    if edge_kinds is None:
        edge_kinds = np.zeros(len(symbols), np.uint8)
    cells = np.full((len(symbols) + len(offsets), 4), -1, np.int32)
    edges = np.zeros((len(cells), 2), np.uint8)
    _fill_cells(symbols.astype(np.int32), edge_kinds, offsets, cells, edges)
    separators = offsets + np.arange(len(offsets))
    edges[separators[:-1] + 1, EDGE_BEFORE] = end_kind
    edges[separators[1:], EDGE_BEFORE] = end_kind
    return cells, edges


@jit
def _fill_cells(
    symbols: IntArray, edge_kinds: ByteArray, offsets: IntArray, cells: IntArray, edges: ByteArray
) -> None:
    for sequence in range(len(offsets) - 1):
        for index in range(offsets[sequence], offsets[sequence + 1]):
            cell = index + sequence + 1
            cells[cell, TOKEN] = symbols[index]
            cells[cell, LENGTH] = 1
            cells[cell, SEQUENCE] = sequence
            edges[cell, EDGE_BEFORE] = edge_kinds[index]


def number_initial_pairs(cells: IntArray) -> IntArray:
    """Number the distinct pairs of symbols, write the numbers into `cells`, and return `pairs`."""
    is_symbol = cells[:, TOKEN] >= 0
    starts_pair = is_symbol[:-1] & is_symbol[1:]
    # Each pair as one integer, with its left token in the high 32 bits.
    keys = cells[:-1, TOKEN][starts_pair].astype(np.int64)
    keys <<= 32
    keys |= cells[1:, TOKEN][starts_pair]
    encoded = pa.array(keys).dictionary_encode()
    cells[:-1, PAIR][starts_pair] = encoded.indices.to_numpy()

    distinct_keys = encoded.dictionary.to_numpy()
    pairs = np.zeros((len(distinct_keys), _PAIR_COLUMNS), np.int32)
    pairs[:, LEFT] = distinct_keys >> 32
    pairs[:, RIGHT] = distinct_keys & 0xFFFFFFFF
    pairs[:, SLOT] = NOT_IN_HEAP
    return pairs


@jit
def _look_up_gain(edges: ByteArray, gains: FloatArray, left: int, right: int, after: int) -> float:
    """Return what joining the tokens at the cells `left` and `right` would score there."""
    before = edges[left, EDGE_BEFORE]
    inside = max(edges[left, EDGE_INSIDE], edges[right, EDGE_INSIDE])
    joint = edges[right, EDGE_BEFORE]
    return float(gains[before, inside, joint, edges[after, EDGE_BEFORE]])


@jit
def count_initial_pairs(
    cells: IntArray,
    edges: ByteArray,
    weights: FloatArray,
    gains: FloatArray,
    pairs: IntArray,
    totals: FloatArray,
    token_counts: FloatArray,
) -> None:
    """Count the symbols, and count and score their pairs, in one pass over the text."""
    for cell in range(len(cells) - 1):
        if cells[cell, TOKEN] < 0:
            continue
        sequence = cells[cell, SEQUENCE]
        token_counts[cells[cell, TOKEN]] += weights[sequence, COUNT]
        pair = cells[cell, PAIR]
        if pair >= 0:
            gain = _look_up_gain(edges, gains, cell, cell + 1, cell + 2)
            pairs[pair, LIVE] += 1
            totals[pair, COUNT] += weights[sequence, COUNT]
            totals[pair, SCORE] += weights[sequence, SCORE] * gain


@jit
def list_places(
    cells: IntArray,
    pairs: IntArray,
    places: IntArray,
    used: IntArray,
    first_new_pair: int,
    start_cells: IntArray,
) -> None:
    """Append the new pairs' lists to `places`. `start_cells` has every cell that starts one."""
    for pair in range(first_new_pair, used[PAIR_COUNT]):
        pairs[pair, FIRST_PLACE] = used[PLACE_COUNT]
        used[PLACE_COUNT] += pairs[pair, LIVE]
    for cell in start_cells:
        pair = cells[cell, PAIR]
        if pair >= first_new_pair and pairs[pair, LISTED] < pairs[pair, LIVE]:
            places[pairs[pair, FIRST_PLACE] + pairs[pair, LISTED]] = cell
            pairs[pair, LISTED] += 1


@jit
def merge_pair(
    cells: IntArray,
    edges: ByteArray,
    weights: FloatArray,
    gains: FloatArray,
    pairs: IntArray,
    totals: FloatArray,
    places: IntArray,
    used: IntArray,
    token_counts: FloatArray,
    token_lengths: IntArray,
    new_pairs: IntArray,
    merged_pair: int,
    new_token: int,
) -> IntArray:
    """Replace each occurrence of a pair with `new_token`. Returns the pairs whose totals changed.

    At one occurrence of (a, b), these variables are the first cells of the tokens around it:

        before   left   right   after   beyond
          p       a       b       q       ...       becomes       p   X   q

    So (p, a) and (b, q) each lose an occurrence, and (p, X) and (X, q) each gain one.

    Occurrences may overlap. In `a a a` the pair (a, a) counts twice, but only the first is
    replaced, which gives `X a`. The second is then skipped.
    """
    left_token = pairs[merged_pair, LEFT]
    right_token = pairs[merged_pair, RIGHT]
    token_lengths[new_token] = token_lengths[left_token] + token_lengths[right_token]
    first_new_pair = used[PAIR_COUNT]

    # Two lists that the loop fills: the pairs that change, and the cells that start a new pair.
    changed = np.empty(4 * pairs[merged_pair, LIVE] + 1, np.int32)
    changed_count = 0
    start_cells = np.empty(2 * pairs[merged_pair, LIVE], np.int32)
    start_count = 0

    first_place = pairs[merged_pair, FIRST_PLACE]
    for place in range(first_place, first_place + pairs[merged_pair, LISTED]):
        left: Any = np.int64(places[place])  # numba needs one type throughout the tuples below
        if cells[left, PAIR] != merged_pair:
            continue  # an earlier merge, or the occurrence just before, took one of its tokens

        # 1. Find the neighbours. `before` and `beyond` are -1 where the sequence has no p or no q.
        right = left + token_lengths[left_token]
        after = left + token_lengths[new_token]
        before = left - cells[left - 1, LENGTH] if cells[left - 1, LENGTH] > 0 else -1
        beyond = after + token_lengths[cells[after, TOKEN]] if cells[after, TOKEN] >= 0 else -1
        weight = weights[cells[left, SEQUENCE], SCORE]
        count = weights[cells[left, SEQUENCE], COUNT]

        # 2. Take this occurrence out of the totals of (p, a) and (b, q).
        for first, second, end in ((before, left, right), (right, after, beyond)):
            if first < 0 or end < 0:
                continue
            pair = cells[first, PAIR]
            pairs[pair, LIVE] -= 1
            totals[pair, COUNT] -= count
            totals[pair, SCORE] -= weight * _look_up_gain(edges, gains, first, second, end)
            if not pairs[pair, IS_CHANGED]:
                pairs[pair, IS_CHANGED] = 1
                changed[changed_count] = pair
                changed_count += 1

        # 3. Write X over a and b. The edge between them is now inside a token.
        cells[left, TOKEN] = new_token
        cells[left, PAIR] = -1
        cells[right, PAIR] = -1
        cells[after - 1, LENGTH] = token_lengths[new_token]
        inside = max(edges[left, EDGE_INSIDE], edges[right, EDGE_INSIDE])
        edges[left, EDGE_INSIDE] = max(inside, edges[right, EDGE_BEFORE])
        token_counts[left_token] -= count
        token_counts[right_token] -= count
        token_counts[new_token] += count

        # 4. Add this occurrence to the totals of (p, X) and (X, q).
        for first, second, end in ((before, left, after), (left, after, beyond)):
            if first < 0 or end < 0:
                continue
            # One token of the pair is X, so the other token and its side identify the pair.
            if cells[second, TOKEN] == new_token:
                other_token = cells[first, TOKEN]
                side = LEFT
            else:
                other_token = cells[second, TOKEN]
                side = RIGHT
            pair = new_pairs[other_token, side]
            if pair < first_new_pair:  # the entry is from an earlier merge, so create the pair
                pair = used[PAIR_COUNT]
                used[PAIR_COUNT] += 1
                new_pairs[other_token, side] = pair
                pairs[pair, LEFT] = cells[first, TOKEN]
                pairs[pair, RIGHT] = cells[second, TOKEN]
                pairs[pair, SLOT] = NOT_IN_HEAP
                pairs[pair, IS_CHANGED] = 1
                changed[changed_count] = pair
                changed_count += 1
            cells[first, PAIR] = pair
            pairs[pair, LIVE] += 1
            totals[pair, COUNT] += count
            totals[pair, SCORE] += weight * _look_up_gain(edges, gains, first, second, end)
            # Two occurrences in a row share a cell here, which must be listed only once.
            if start_count == 0 or start_cells[start_count - 1] != first:
                start_cells[start_count] = first
                start_count += 1

    pairs[merged_pair, LIVE] = 0
    list_places(cells, pairs, places, used, first_new_pair, start_cells[:start_count])
    return changed[:changed_count]


@jit
def count_tokens(
    cells: IntArray, token_lengths: IntArray, first_cells: IntArray, counts: IntArray
) -> None:
    """Add to `counts` the number of tokens in the sequences that start at `first_cells`."""
    for index in range(len(first_cells)):
        cell = first_cells[index]
        while cells[cell, TOKEN] >= 0:
            cell += token_lengths[cells[cell, TOKEN]]
            counts[index] += 1


@jit
def find_token_starts(cells: IntArray, token_lengths: IntArray) -> IntArray:
    """Return where each token now starts, as an index into the initial symbols."""
    starts = np.empty(len(cells), np.int32)
    start_count = 0
    cell = 0
    while cell < len(cells):
        if cells[cell, TOKEN] < 0:
            cell += 1
            continue
        starts[start_count] = cell - cells[cell, SEQUENCE] - 1  # less the separators before it
        start_count += 1
        cell += token_lengths[cells[cell, TOKEN]]
    return starts[:start_count]
