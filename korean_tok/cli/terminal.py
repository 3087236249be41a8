"""Connects the library to the terminal while a command runs: notices, progress and signals."""

import io
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from korean_tok.cli.printing import is_terminal
from korean_tok.support import progress
from korean_tok.support.visible import make_printable

_LOG_EVERY = 30  # seconds between progress lines, where standard error is not a terminal
_SIGNAL_EXIT_BASE = 128  # a shell reports death by signal N as the status 128 + N


def print_notice(message: str) -> None:
    """Write a line to standard error."""
    if sys.stderr is not None:
        sys.stderr.write(make_printable(message) + "\n")


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print_notice(prefix + record.getMessage())


@contextmanager
def _show_progress_bar(title: str, total: int | None, in_bytes: bool) -> Iterator[progress.Advance]:
    """Show a stage's progress on a terminal, as a bar that goes away when the stage ends."""
    from rich import progress as rich
    from rich.console import Console

    columns = [rich.TextColumn("{task.description}", markup=False), rich.BarColumn()]
    if in_bytes:
        columns += [rich.DownloadColumn(), rich.TransferSpeedColumn()]
    columns += [rich.TaskProgressColumn(), rich.TimeElapsedColumn(), rich.TimeRemainingColumn()]

    console = Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(make_printable(title), total=total)
        yield lambda amount: bar.advance(task, amount)


def format_progress(done: int, total: int | None, seconds: float, *, in_bytes: bool) -> str:
    """Return a line such as `25%, 100 MB at 2.0 MB/s, 2 min left`, with what is known of it."""
    rate = done / seconds
    parts = []
    if total:
        parts.append(f"{done / total:.0%}")
    if in_bytes:
        parts.append(f"{done / 1e6:,.0f} MB at {rate / 1e6:.1f} MB/s")
    if total:
        seconds_left = max(total - done, 0) / rate
        parts.append(f"{progress.format_duration(seconds_left)} left")
    return ", ".join(parts)


@contextmanager
def _log_progress(title: str, total: int | None, in_bytes: bool) -> Iterator[progress.Advance]:
    """Show a stage's progress in a log file, as a line now and then."""
    done = 0
    started_at = time.monotonic()
    logged_at = started_at

    def advance(amount: int) -> None:
        nonlocal done, logged_at
        done += amount
        has_figures = done and (total or in_bytes)
        if has_figures and time.monotonic() - logged_at > _LOG_EVERY:
            logged_at = time.monotonic()
            figures = format_progress(done, total, logged_at - started_at, in_bytes=in_bytes)
            print_notice(f"{title}: {figures}")

    yield advance


def _exit_on_signal(number: int, frame: object) -> NoReturn:
    sys.exit(_SIGNAL_EXIT_BASE + number)


def _list_unhandled_signals() -> list[int]:
    """Return the signals that stop a job, but for any that the caller handles or ignores."""
    if threading.current_thread() is not threading.main_thread():
        return []  # only the main thread may set a handler
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    return [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]


@contextmanager
def _unwind_on_signals() -> Iterator[None]:
    """Unwind on a scheduler's signal as on Ctrl-C, so that temporary files are removed."""
    numbers = _list_unhandled_signals()
    for number in numbers:
        signal.signal(number, _exit_on_signal)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def attach() -> Iterator[None]:
    """Write UTF-8 whatever the locale, and show the library's notices and progress."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

    handler = _NoticeHandler()
    previous_level = progress.log.level
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.INFO)
    show_progress = _show_progress_bar if is_terminal(sys.stderr) else _log_progress
    reset_token = progress.listener.set(show_progress)
    try:
        with _unwind_on_signals():
            yield
    finally:
        progress.listener.reset(reset_token)
        progress.log.removeHandler(handler)
        progress.log.setLevel(previous_level)
