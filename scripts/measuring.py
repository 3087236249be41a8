"""What the benchmarks share: the wall time and peak memory of a command."""

import contextlib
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

    def __str__(self):
        return f"{self.seconds:.0f} s, {self.gigabytes:.2f} GB"


def measure(*command, status=0):
    with tempfile.TemporaryFile() as log:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        log.seek(0)
        said = log.read().decode(errors="replace")
    if process.returncode != status:
        sys.exit(f"{command} exited {process.returncode}:\n{said[-2000:]}")
    return Cost(seconds, peak / 1e9, said)
