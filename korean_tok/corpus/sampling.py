"""Picking texts by their content, so that no order or division of the work matters."""

import hashlib
import heapq
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

TextFilter = Callable[[Iterable[str]], Iterable[str]]


def is_picked(text: str, share: float, seed: int = 0) -> bool:
    """Whether a text is among this share of all texts."""
    mixed = (zlib.crc32(text.encode()) + seed * 0x9E3779B97F4A7C15 + 1) & 0xFFFFFFFFFFFFFFFF
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # a CRC alone is linear
        mixed = ((mixed ^ (mixed >> 29)) * multiplier) & 0xFFFFFFFFFFFFFFFF
    return mixed >> 32 < share * (1 << 32)


class HeldOut:
    """The lines with the lowest hashes: one in fifty, up to a cap. No copy of one is trained on."""

    SHARE, CAP, LONGEST = 0.02, 3000, 10_000

    def __init__(self) -> None:
        self.lines: Counter[str] = Counter()
        self._highest_first: list[tuple[float, str]] = []

    def __call__(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            rank = int.from_bytes(hashlib.sha256(text.encode()).digest()[:6], "big") / (1 << 48)
            if rank >= self.SHARE or len(text) > self.LONGEST:
                yield text
                continue
            if text not in self.lines:
                heapq.heappush(self._highest_first, (-rank, text))
            self.lines[text] += 1
            if len(self.lines) > self.CAP:
                _, returned = heapq.heappop(self._highest_first)
                yield from [returned] * self.lines.pop(returned)
