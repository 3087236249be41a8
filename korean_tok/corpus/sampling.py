"""Every sample of texts or words that the package takes.

A text is not sampled by its position or by a random generator. It is hashed to a number from 0 to
1, and picked if that number is low. So a sample does not depend on the order of the files or on how
the work was divided, and a smaller share is part of a larger one.

There are two hashes. `hash_to_fraction` is a compiled CRC, which keeps up with counting. `_rank` is
SHA-256, for the few samples that are taken a text at a time. Released results rest on each of them,
so neither can replace the other.
"""

import hashlib
import heapq
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from korean_tok.corpus.column_bytes import GOLDEN_RATIO, MULTIPLIERS, flatten
from korean_tok.support.arrays import BoolArray, ByteArray, FloatArray, IntArray
from korean_tok.support.jit import jit
from korean_tok.support.progress import log

# Each purpose hashes with its own seed, so that the samples are independent of each other.
_WHOLE_TEXT_SEED = 0
_SHARD_SEED = 1
_THINNING_SEED = 2
_FIRST_USER_SEED = 3  # --seed N takes the odd numbers from here


def _make_crc_table() -> NDArray[np.uint32]:
    """Row k has the CRC-32 step for a byte that k more bytes follow."""
    table = np.empty((4, 256), np.uint32)
    for following, byte in np.ndindex(table.shape):
        message = bytes([byte]) + bytes(following)
        table[following, byte] = zlib.crc32(message, 0xFFFFFFFF) ^ 0xFFFFFFFF
    return table


_CRC_TABLE = _make_crc_table()
_U64 = np.uint64  # numba makes a float of an unsigned and a signed integer, so constants are cast


@jit
def _compute_crcs(
    data: ByteArray, offsets: IntArray, table: NDArray[np.uint32]
) -> NDArray[np.uint64]:
    """Compute zlib's CRC-32 of each text, four bytes at a step ("slicing by 4")."""
    crcs = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(crcs)):
        text = data[offsets[row] : offsets[row + 1]]
        crc = _U64(0xFFFFFFFF)
        at = _U64(0)
        for _ in range(len(text) // 4):
            crc = _U64(
                table[3, (crc ^ text[at]) & _U64(255)]
                ^ table[2, (crc >> _U64(8) ^ text[at + _U64(1)]) & _U64(255)]
                ^ table[1, (crc >> _U64(16) ^ text[at + _U64(2)]) & _U64(255)]
                ^ table[0, crc >> _U64(24) ^ text[at + _U64(3)]]
            )
            at += _U64(4)
        for byte in text[len(text) // 4 * 4 :]:
            crc = table[0, (crc ^ byte) & _U64(255)] ^ crc >> _U64(8)
        crcs[row] = crc ^ _U64(0xFFFFFFFF)
    return crcs


def hash_to_fraction(texts: pa.Array | pa.ChunkedArray, seed: int = _WHOLE_TEXT_SEED) -> FloatArray:
    """Hash each text to a number from 0 to 1. Those below 0.1 are a sample of a tenth."""
    seed_offset = (seed * GOLDEN_RATIO + 1) % 2**64
    hashes = _compute_crcs(*flatten(texts), _CRC_TABLE) + _U64(seed_offset)
    for multiplier in MULTIPLIERS:  # a CRC alone is linear, so like texts would hash alike
        hashes = (hashes ^ (hashes >> _U64(29))) * _U64(multiplier)
    fractions: FloatArray = (hashes >> _U64(32)) / 2**32
    return fractions


def pick_sample(texts: pa.Array, share: float, user_seed: int) -> BoolArray:
    """Return which texts `--sample SHARE --seed N` keeps."""
    return hash_to_fraction(texts, _FIRST_USER_SEED + 2 * user_seed) < share


def assign_shards(texts: pa.Array, jobs: int) -> IntArray:
    """Return the number of the --shard job that each text belongs to, under --dedupe."""
    return (hash_to_fraction(texts, _SHARD_SEED) * jobs).astype(int)


# Thinning, or priority sampling: fewer words that stand for all of them. A word that occurs at
# least `threshold` times is kept as it is. One that occurs n < threshold times is kept with the
# chance n / threshold, and then counts as `threshold`. Every sum keeps its expected value.


def find_thinning_threshold(words_by_count: Mapping[Any, int], max_words: int) -> float:
    """Find the threshold at which about `max_words` words are kept. It is 0 if all can be.

    `words_by_count` says how many distinct words occur once, twice and so on.
    """
    counts = np.array(list(words_by_count), float)
    words = np.array(list(words_by_count.values()))
    if words.sum() <= max_words:
        return 0

    low = 0.0
    high = float(counts @ words) / max_words
    for _ in range(50):  # bisection
        middle = (low + high) / 2
        expected_words = np.minimum(counts / middle, 1) @ words
        if expected_words > max_words:
            low = middle
        else:
            high = middle
    return high


def thin_counts(
    words: pa.Array | pa.ChunkedArray, counts: IntArray | FloatArray, threshold: float
) -> NDArray[Any]:
    """Return each word's count after thinning, which is 0 for a word that is dropped."""
    is_kept = hash_to_fraction(words, _THINNING_SEED) * threshold < counts
    return np.where(is_kept, np.maximum(counts, threshold), 0)


# Samples that are taken a text at a time.

_SHORT_TEXTS_PER_SAMPLE = 10  # a text is short if so many of its size would fit
_HASH_BYTES = 6
_HASH_RANGE = 1 << (8 * _HASH_BYTES)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:_HASH_BYTES], "big")


def _rank(text: str) -> float:
    return _hash(text) / _HASH_RANGE


def hash_texts(texts: Iterable[str], before: str = "0") -> str:
    """Hash texts so that their order does not matter. `before` is a hash of others to add to."""
    total = int(before, 16) + sum(_hash(text) for text in texts)
    return f"{total % _HASH_RANGE:012x}"


class _LowestRanks:
    """Keeps the texts of lowest rank that together fit in `size` bytes."""

    def __init__(self, size: int) -> None:
        self.heap: list[tuple[float, str]] = []  # ranks are negated, so the highest is on top
        self._room = size
        self._rank_limit = 1.0

    def add(self, text: str, text_size: int) -> None:
        rank = _rank(text)
        if rank >= self._rank_limit:
            return
        heapq.heappush(self.heap, (-rank, text))
        self._room -= text_size
        while self._room < 0:
            negated_rank, dropped = heapq.heappop(self.heap)
            self._room += _measure(dropped)
            # Nothing that ranks after a dropped text may get in later, or the order would matter.
            # Its own copies still may.
            self._rank_limit = math.nextafter(-negated_rank, 1)


def _measure(text: str) -> int:
    return len(text.encode()) + 1  # with a line end


def sample_to_size(texts: Iterable[str], size: int) -> list[str]:
    """Return whole texts of low rank that nearly fill `size` bytes, with a line end for each.

    Texts are taken in order of rank, until a short one does not fit. A *long* text, of over a
    tenth of the size, could leave much room empty if it ended the sample. So it is passed over.
    """
    # Long texts wait apart, by how many of them would fit, so that none crowds out shorter ones.
    pools = [_LowestRanks(size) for _ in range(_SHORT_TEXTS_PER_SAMPLE + 1)]
    corpus_size = 0
    for text in texts:
        text_size = _measure(text)
        corpus_size += text_size
        pools[min(size // text_size, _SHORT_TEXTS_PER_SAMPLE)].add(text, text_size)

    sample = []
    room = size
    for _, text in sorted((entry for pool in pools for entry in pool.heap), reverse=True):
        text_size = _measure(text)
        if text_size <= room:
            sample.append(text)
            room -= text_size
        elif size // text_size >= _SHORT_TEXTS_PER_SAMPLE:
            break

    if sample and size - room < min(size, corpus_size) / 2:
        log.warning(
            "The sample has only %s of the %s bytes asked for, as the other texts are too long to "
            "fit. Ask for more bytes, or give shorter texts.",
            f"{size - room:,}",
            f"{size:,}",
        )
    return sample


class HoldOut:
    """Sets some texts aside to test on: those of lowest rank, one in fifty, up to a cap.

    Copies of a text have one rank, so no copy of a test text is left in the training text.
    """

    SHARE = 0.02
    MAX_TEXTS = 3000
    MAX_LENGTH = 10_000  # characters

    def __init__(self) -> None:
        self.texts: Counter[str] = Counter()  # complete only when the last text has been filtered
        self._heap: list[tuple[float, str]] = []  # ranks are negated, so the highest is on top

    def filter(self, texts: Iterable[str]) -> Iterator[str]:
        """Yield the texts that are left to train on."""
        for text in texts:
            rank = _rank(text)
            if rank >= self.SHARE or len(text) > self.MAX_LENGTH:
                yield text
                continue

            if text not in self.texts:
                heapq.heappush(self._heap, (-rank, text))
            self.texts[text] += 1
            if len(self.texts) > self.MAX_TEXTS:
                _, released = heapq.heappop(self._heap)
                for _ in range(self.texts.pop(released)):
                    yield released
