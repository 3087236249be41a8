"""Results to stdout as UTF-8; notices and progress to stderr."""

import io
import json
import logging
import os
import re
import shlex
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NoReturn, cast

from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.support.visible import make_printable

if TYPE_CHECKING:
    from korean_tok.report.tables import Table

_LOG_EVERY = 30  # seconds between progress lines, where stderr is not a terminal
# What json leaves raw, though a terminal obeys it or a reader takes it for a line end.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def write(text: str) -> None:
    if sys.stdout is None:
        raise InputError("standard output is closed, so the result cannot be shown. Redirect it.")
    sys.stdout.write(text)


def is_terminal(stream: IO[str] | None) -> bool:
    return stream is not None and stream.isatty()


def width() -> int:
    return shutil.get_terminal_size().columns if is_terminal(sys.stdout) else 160


def write_tables(tables: Iterable["Table"]) -> None:
    from korean_tok.report.tables import format_text

    write(format_text(tables, width()))


def as_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def notice(message: str) -> None:
    if sys.stderr is not None:
        sys.stderr.write(make_printable(message) + "\n")


def fail(message: str, status: int) -> NoReturn:
    notice(f"error: {message}")
    sys.exit(status)


def write_joined(parts: Iterable[str], between: str) -> None:
    """A long line is never whole in memory."""
    parts, opening = iter(parts), ""
    while batch := list(islice(parts, 10_000)):
        write(opening + between.join(batch))
        opening = between


def write_json_list(items: Iterable[Any]) -> None:
    items = iter(items)
    batches = iter(lambda: list(islice(items, 1000)), [])
    write("[")
    for number, batch in enumerate(batches):
        write(", " * (number > 0) + as_json(batch)[1:-2])
    write("]")


class _AsItComes:
    """A stream whose reads return what has arrived, so that a pipe is answered line by line."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        if sys.stdout is not None:
            sys.stdout.flush()
        return bytes(self._stream.read1(size))


def input_lines(text: str | None, encoding: str | None) -> Iterator[str]:
    """The lines of the TEXT argument or, without one, of standard input."""
    from korean_tok.corpus.decoding import read_stream_lines
    from korean_tok.corpus.sources import get_standard_input

    if text is None:
        lines = read_stream_lines(
            cast(IO[bytes], _AsItComes(get_standard_input())), "standard input", encoding
        )
    else:
        if os.path.isfile(text):  # noqa: PTH113 - pathlib raises on a long text
            progress.log.warning(
                "TEXT is the text itself, not a file. To read the file, use: < %s",
                shlex.quote(text),
            )
        content = text.encode(errors="surrogateescape") or b"\n"
        lines = read_stream_lines(io.BytesIO(content), "TEXT", "utf-8")
    return (line for _, line in lines)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice("warning: " * (record.levelno >= logging.WARNING) + record.getMessage())


@contextmanager
def _bar(title: str, total: int | None, in_bytes: bool) -> Iterator[progress.Advance]:
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn()
    times = rich.TaskProgressColumn(), rich.TimeElapsedColumn(), rich.TimeRemainingColumn()
    sizes = (rich.DownloadColumn(), rich.TransferSpeedColumn()) if in_bytes else ()
    with rich.Progress(
        *columns,
        *sizes,
        *times,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(make_printable(title), total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def _lines(title: str, total: int | None, in_bytes: bool) -> Iterator[progress.Advance]:
    done = 0
    start = last = time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if done and (total or in_bytes) and time.monotonic() - last > _LOG_EVERY:
            last = time.monotonic()
            rate = done / (last - start)
            said = [f"{done / total:.0%}"] if total else []
            said += [f"{done / 1e6:,.0f} MB at {rate / 1e6:.1f} MB/s"] * in_bytes
            said += (
                [f"{progress.format_duration(max(total - done, 0) / rate)} left"] if total else []
            )
            notice(f"{title}: {', '.join(said)}")

    yield advance


def _stop(number: int, frame: object) -> NoReturn:
    sys.exit(128 + number)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Unwind on a scheduler's signal as on Ctrl-C, so that temporary files are removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, _stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def attached() -> Iterator[None]:
    """Show the library's notices and progress."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    handler, level = _Notices(), progress.log.level
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.INFO)
    before = progress.listener.set(_bar if is_terminal(sys.stderr) else _lines)
    try:
        with _stopping_cleanly():
            yield
    finally:
        progress.listener.reset(before)
        progress.log.removeHandler(handler)
        progress.log.setLevel(level)
