"""How a memory limit is divided."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from korean_tok.support.errors import InputError

# Peak resident bytes, with some room to spare. A worker's include the mapped dictionary.
_DRIVER, _WORKER = 350_000_000, 450_000_000
_LEAST = 500_000_000
# The default for learning, so that any machine with the room gives the same vocabulary.
_LEARNING = 10 << 30
_UNITS = ("", "K", "M", "G", "T")


def parse_size(size: str | int, flag: str, kilo: int = 1024) -> int:
    """`kilo` is what K stands for; Ki is always 1,024."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(IB|B|)", str(size).upper())
    if not match:
        raise InputError(f"{flag} {size} is not a size. Write it like 2G or 800M.")
    return int(float(match[1]) * (1024 if match[3] == "IB" else kilo) ** _UNITS.index(match[2]))


def parse_memory(size: str | int) -> int:
    if (memory := parse_size(size, "--max-memory")) < _LEAST:
        raise InputError(f"--max-memory {size} is too little. Use 500M or more.")
    return memory


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """The memory limits of a container or a batch job: its own group's, and those above it."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, group in (line.split(":", 2) for line in memberships):
        if controllers and "memory" not in controllers.split(","):
            continue
        # Version 2 names no controllers; version 1 has a tree for each.
        tree, name = (controllers, "memory.limit_in_bytes") if controllers else ("", "memory.max")
        for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            with contextlib.suppress(OSError, ValueError):  # no such file, or `max`
                yield int((root / "sys/fs/cgroup" / tree / level / name).read_text())


@dataclass(frozen=True)
class Budget:
    learning: int  # bytes
    workers: int

    @classmethod
    def of(cls, max_memory: int | None, workers: int | None) -> "Budget":
        """By default every core, and three quarters of the memory that the process may use."""
        import loky
        import psutil

        memory = max_memory or max(
            _LEAST, min([psutil.virtual_memory().total, *cgroup_limits()]) * 3 // 4
        )
        fitting = max(1, (memory - _DRIVER) // _WORKER)
        learning = min(memory, _LEARNING) if max_memory is None else memory
        return cls(learning, min(workers or loky.cpu_count(), fitting))
