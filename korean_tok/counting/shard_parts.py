"""The parts that --shard divides a corpus into, and whether a sum has them all."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from korean_tok.support.errors import InputError

_NAMED = 10


class ShardPart(NamedTuple):
    number: int
    jobs: int

    def __str__(self) -> str:
        return f"{self.number}/{self.jobs}"


def parse(value: str | None) -> ShardPart:
    match = re.fullmatch(r"(\d+)/(\d+)", value or "0/1")
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"--shard cannot be {value}. Write I/N with I from 0 to N-1, as in 0/8.")
    return ShardPart(int(match[1]), int(match[2]))


def _some(parts: Iterable[ShardPart]) -> str:
    names = list(map(str, islice(parts, _NAMED + 1)))
    return ", ".join(names[:_NAMED] + ["…"] * (len(names) > _NAMED))


def gaps(parts: Iterable[ShardPart]) -> Iterator[str]:
    """What is wrong with a sum of these parts. Several corpora may each bring a whole set."""
    seen = Counter(parts)
    for jobs in sorted({part.jobs for part in seen}):
        times = {part: n for part, n in sorted(seen.items()) if part.jobs == jobs}
        if len(times) < jobs:
            absent = (ShardPart(n, jobs) for n in range(jobs) if ShardPart(n, jobs) not in times)
            yield (
                f"These counts hold {len(times)} of {jobs} --shard parts, and lack "
                f"{_some(absent)}. Add those, unless you meant to leave their text out."
            )
        elif max(times.values()) > (least := min(times.values())):
            extra = (part for part, n in times.items() if n > least)
            yield (
                f"These counts hold --shard {_some(extra)} more often than the other parts. "
                "Check for a file given twice, or one left out."
            )
