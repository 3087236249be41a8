"""Fitting counts into the learner's memory, by dropping the rarest words."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from korean_tok.counting import rows
from korean_tok.training.learner.merging import MAX_SYMBOLS

# Learning needs this much memory, and this much more for each byte of distinct words.
_FIXED_MEMORY = 400_000_000
_MEMORY_PER_BYTE = 56


def compute_room(memory: int) -> int:
    """Return how many bytes of distinct words can be learnt from in this much memory."""
    return min(MAX_SYMBOLS, max(memory - _FIXED_MEMORY, 0) // _MEMORY_PER_BYTE + 1)


def keep_commonest(read_words: Callable[[], Iterable[pa.Table]], room: int) -> tuple[pa.Table, int]:
    """Return the commonest rows that fit in `room` bytes, and the bytes of text in the others.

    The rows may be too many to hold, so `read_words` is called for each of two passes.
    """
    # First pass: find the count at which the room runs out.
    bytes_by_count: Counter[int] = Counter()
    for words in read_words():
        counts, groups = np.unique(rows.to_integers(words["count"]), return_inverse=True)
        sizes = np.bincount(groups, rows.to_integers(pc.binary_length(words["word"])))
        bytes_by_count.update(dict(zip(counts.tolist(), map(int, sizes), strict=True)))

    borderline_count = 0
    for count in sorted(bytes_by_count, reverse=True):
        if bytes_by_count[count] > room:
            borderline_count = count
            break
        room -= bytes_by_count[count]

    # Second pass: keep all commoner words, and fill the room that is left with borderline ones.
    # Rows are in the order of a hash, so the first of those are a fair sample.
    kept = []
    dropped_bytes = 0
    for words in read_words():
        counts = rows.to_integers(words["count"])
        sizes = rows.to_integers(pc.binary_length(words["word"]))
        is_borderline = counts == borderline_count
        borderline_sizes = np.where(is_borderline, sizes, 0)
        still_fits = np.cumsum(borderline_sizes) <= room
        room -= int(borderline_sizes.sum())

        is_kept = (counts > borderline_count) | (is_borderline & still_fits)
        kept.append(words.filter(is_kept))
        dropped_bytes += int((counts * sizes)[~is_kept].sum())
    return rows.concatenate(kept), dropped_bytes
