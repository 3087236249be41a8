"""How a memory limit is divided between the workers and the learner."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from korean_tok.support.errors import InputError

# Peak resident bytes, with some room to spare. A worker's include the mapped dictionary.
_DRIVER_BYTES = 350_000_000
_WORKER_BYTES = 450_000_000
_MIN_MEMORY = 500_000_000
# A limit on memory can change which words are learnt from. With a fixed default, every machine
# that has the room gives the same vocabulary.
_DEFAULT_LEARNING_MEMORY = 10 << 30
_PREFIXES = ("", "K", "M", "G", "T")


def parse_size(size: str | int, flag: str, kilo: int = 1024) -> int:
    """Turn a size such as `2G` into bytes. `kilo` is what K stands for; Ki is always 1,024."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(IB|B|)", str(size).upper())
    if not match:
        raise InputError(f"{flag} {size} is not a size. Write it like 2G or 800M.")
    number, prefix, suffix = match.groups()
    if suffix == "IB":
        kilo = 1024
    return int(float(number) * kilo ** _PREFIXES.index(prefix))


def parse_memory(size: str | int) -> int:
    memory = parse_size(size, "--max-memory")
    if memory < _MIN_MEMORY:
        raise InputError(f"--max-memory {size} is too little. Use 500M or more.")
    return memory


def read_cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """Yield the memory limits of a container or a batch job: its group's, and those above it."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return

    for membership in memberships:
        _, controllers, group_name = membership.split(":", 2)
        if not controllers:  # cgroups version 2 has one tree for all controllers
            tree = root / "sys/fs/cgroup"
            limit_file = "memory.max"
        elif "memory" in controllers.split(","):
            tree = root / "sys/fs/cgroup" / controllers
            limit_file = "memory.limit_in_bytes"
        else:
            continue

        group = Path(group_name.lstrip("/"))
        for level in (group, *group.parents):
            with contextlib.suppress(OSError, ValueError):  # no such file, or it says `max`
                yield int((tree / level / limit_file).read_text())


@dataclass(frozen=True)
class Budget:
    learning_memory: int  # bytes
    workers: int


def plan_budget(max_memory: int | None, workers: int | None) -> Budget:
    """By default, use every core and three quarters of the memory that the process may have."""
    import loky
    import psutil

    if max_memory is None:
        available = min([psutil.virtual_memory().total, *read_cgroup_limits()])
        memory = max(_MIN_MEMORY, available * 3 // 4)
        learning_memory = min(memory, _DEFAULT_LEARNING_MEMORY)
    else:
        memory = learning_memory = max_memory

    workers_that_fit = max(1, (memory - _DRIVER_BYTES) // _WORKER_BYTES)
    return Budget(learning_memory, min(workers or loky.cpu_count(), workers_that_fit))
