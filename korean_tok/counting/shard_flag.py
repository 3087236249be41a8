"""The flag `--shard I/N`, and the check that a sum of such parts has each of them once."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from korean_tok.support.errors import InputError
from korean_tok.support.progress import log

_MAX_LISTED = 10


class ShardPart(NamedTuple):
    """Part `number`, from 0, of a corpus that is divided among `jobs` runs."""

    number: int
    jobs: int

    def __str__(self) -> str:
        return f"{self.number}/{self.jobs}"


def parse(value: str | None) -> ShardPart:
    match = re.fullmatch(r"(\d+)/(\d+)", value or "0/1")
    if not match or int(match[1]) >= int(match[2]):
        raise InputError(f"--shard cannot be {value}. Write I/N with I from 0 to N-1, as in 0/8.")
    return ShardPart(int(match[1]), int(match[2]))


def _list_some(parts: Iterable[ShardPart]) -> str:
    names = [str(part) for part in islice(parts, _MAX_LISTED + 1)]
    if len(names) > _MAX_LISTED:
        names[-1] = "…"
    return ", ".join(names)


def warn_of_gaps(parts: Iterable[tuple[int, int]]) -> None:
    """Warn if a part is missing or doubled. Several corpora may each bring a whole set."""
    occurrences = Counter(ShardPart(*part) for part in sorted(parts))
    for jobs in sorted({part.jobs for part in occurrences}):
        present = {part: times for part, times in occurrences.items() if part.jobs == jobs}
        fewest = min(present.values())
        if len(present) < jobs:
            whole_set = (ShardPart(number, jobs) for number in range(jobs))
            missing = _list_some(part for part in whole_set if part not in present)
            log.warning(
                f"These counts hold {len(present)} of {jobs} --shard parts, and lack {missing}. "
                "Add those, unless you meant to leave their text out."
            )
        elif max(present.values()) > fewest:
            doubled = _list_some(part for part, times in present.items() if times > fewest)
            log.warning(
                f"These counts hold --shard {doubled} more often than the other parts. "
                "Check for a file given twice, or one left out."
            )
