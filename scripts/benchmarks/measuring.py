"""What the benchmarks share: the wall time and peak memory of a command."""

import contextlib
import resource
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import psutil

KOREAN_TOK = [sys.executable, "-m", "korean_tok"]


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the most that the process and its children held at once, as resident sets
    said: str
    cpu: float = 0  # seconds, of the process and its children
    own_cpu: float = 0  # of the process alone
    disk: float = 0  # the most gigabytes in the watched folder

    def __str__(self):
        return f"{self.seconds:.0f} s, {self.gigabytes:.2f} GB"


def _children_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _size(folder):
    with contextlib.suppress(OSError):
        return sum(path.stat().st_size for path in folder.rglob("*"))
    return 0


def measure(*command, status=0, watched=None, **more):
    with tempfile.TemporaryFile() as log:
        start, peak, disk, own, cpu = time.perf_counter(), 0, 0, 0, _children_cpu()
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, **more)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                own = sum(process.cpu_times()[:2])
            disk = max(disk, _size(watched)) if watched else 0
            with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        log.seek(0)
        said = log.read().decode(errors="replace")
    if process.returncode != status:
        sys.exit(f"{command} exited {process.returncode}:\n{said[-2000:]}")
    return Cost(seconds, peak / 1e9, said, _children_cpu() - cpu, own, disk / 1e9)
