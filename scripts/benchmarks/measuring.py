"""Measure the time and memory of a command."""

import contextlib
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from scripts.scratch import data_folder

KOREAN_TOK = [sys.executable, "-m", "korean_tok"]
RUN_PEER = [sys.executable, Path(__file__).with_name("peers.py")]


class Cost(NamedTuple):
    """What a command took, with the processes that it started."""

    seconds: float
    cpu_seconds: float
    memory_gb: float  # the largest sum of their resident sets
    disk_gb: float | None  # the largest size of the watched folder, if there was one


def _read_cpu_seconds_of_children():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _sum_file_sizes(folder):
    with contextlib.suppress(OSError):  # the command may delete a file meanwhile
        return sum(path.stat().st_size for path in folder.rglob("*"))
    return 0


def measure(*command, watched_folder=None, **popen_options):
    """Run a command to its end, and return its `Cost`."""
    peak_memory = peak_disk = 0
    cpu_before = _read_cpu_seconds_of_children()
    start = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log, **popen_options)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak_memory = max(peak_memory, sum(one.memory_info().rss for one in family))
            if watched_folder:
                peak_disk = max(peak_disk, _sum_file_sizes(watched_folder))
            with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            printed = log.read().decode(errors="replace")
            sys.exit(f"{command} exited {process.returncode}:\n{printed[-2000:]}")
    cpu_seconds = _read_cpu_seconds_of_children() - cpu_before
    disk_gb = peak_disk / 1e9 if watched_folder else None
    return Cost(seconds, cpu_seconds, peak_memory / 1e9, disk_gb)


def compile_learners(work):
    """Train small tokenizers, so that no timed run has to wait for numba's compiler."""
    small_corpus = data_folder() / "train/law.txt.gz"
    for method in ("polyglot", "grammar"):
        flags = "--method", method, "--vocab-size", 999, "--analysis", "fast"
        measure(*KOREAN_TOK, "train", small_corpus, "-o", work / "warm-up", *flags)
