"""Picking texts by their content, so that no order or division of the work matters."""

import hashlib
import heapq
import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

TextFilter = Callable[[Iterable[str]], Iterable[str]]
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)


def seed_offset(seed: int) -> int:
    return (seed * 0x9E3779B97F4A7C15 + 1) & 0xFFFFFFFFFFFFFFFF


def is_picked(text: str, share: float, seed: int = 0) -> bool:
    """Whether a text is among this share of all texts."""
    mixed = (zlib.crc32(text.encode()) + seed_offset(seed)) & 0xFFFFFFFFFFFFFFFF
    for multiplier in MULTIPLIERS:  # a CRC alone is linear
        mixed = ((mixed ^ (mixed >> 29)) * multiplier) & 0xFFFFFFFFFFFFFFFF
    return mixed >> 32 < share * (1 << 32)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6], "big")


def _rank(text: str) -> float:
    return _hash(text) / (1 << 48)


def hash_texts(texts: Iterable[str], before: str = "0") -> str:
    """A hash of texts in any order. `before` is the digest of others, to go on from."""
    return f"{(int(before, 16) + sum(map(_hash, texts))) % (1 << 48):012x}"


class HeldOut:
    """The lines with the lowest hashes: one in fifty, up to a cap. No copy of one is trained on."""

    SHARE, CAP, LONGEST = 0.02, 3000, 10_000

    def __init__(self) -> None:
        self.lines: Counter[str] = Counter()
        self._highest_first: list[tuple[float, str]] = []

    def __call__(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            rank = _rank(text)
            if rank >= self.SHARE or len(text) > self.LONGEST:
                yield text
                continue
            if text not in self.lines:
                heapq.heappush(self._highest_first, (-rank, text))
            self.lines[text] += 1
            if len(self.lines) > self.CAP:
                _, returned = heapq.heappop(self._highest_first)
                yield from [returned] * self.lines.pop(returned)


def sample_to_size(texts: Iterable[str], size: int) -> list[str]:
    """The texts with the lowest hashes, up to `size` bytes with a line end for each."""
    highest_first: list[tuple[float, str]] = []
    held, limit = 0, 1.0
    for text in texts:
        if (rank := _rank(text)) < limit:
            heapq.heappush(highest_first, (-rank, text))
            held += len(text.encode()) + 1
            while held > size:
                negated, dropped = heapq.heappop(highest_first)
                # Nothing that ranks after a dropped text gets in later. Its copies still may.
                held, limit = held - len(dropped.encode()) - 1, math.nextafter(-negated, 1)
    return [text for _, text in sorted(highest_first, reverse=True)]
