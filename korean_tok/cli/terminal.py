"""Results to stdout as UTF-8; notices and progress to stderr."""

import io
import json
import logging
import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, NoReturn, cast

from korean_tok import progress
from korean_tok.visible import printable

if TYPE_CHECKING:
    from korean_tok.report.tables import Table

_LOG_EVERY = 30  # seconds between progress lines, where stderr is not a terminal
# What json leaves raw, though a terminal obeys it or a reader takes it for a line end.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def write(text: str) -> None:
    sys.stdout.write(text)


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 160


def write_tables(tables: Iterable["Table"]) -> None:
    from korean_tok.report.tables import as_text

    write(as_text(tables, width()))


def as_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def notice(message: str) -> None:
    sys.stderr.write(printable(message) + "\n")


def fail(message: str, status: int) -> NoReturn:
    notice(f"error: {message}")
    sys.exit(status)


class _AsItComes:
    """A stream whose reads return what has arrived, so that a pipe is answered line by line."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        sys.stdout.flush()
        return bytes(self._stream.read1(size))


def input_lines(text: str | None, encoding: str | None) -> Iterator[str]:
    """The lines of the TEXT argument or, without one, of standard input."""
    from korean_tok.corpus.decoding import strict_lines

    if text is None:
        lines = strict_lines(
            cast(IO[bytes], _AsItComes(sys.stdin.buffer)), "standard input", encoding
        )
    else:
        content = text.encode(errors="surrogateescape") or b"\n"
        lines = strict_lines(io.BytesIO(content), "TEXT", "utf-8")
    return (line for _, line in lines)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice("warning: " * (record.levelno >= logging.WARNING) + record.getMessage())


@contextmanager
def _bar(title: str, total: int | None) -> Iterator[progress.Advance]:
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn()
    times = rich.TaskProgressColumn(), rich.TimeElapsedColumn(), rich.TimeRemainingColumn()
    with rich.Progress(
        *columns, *times, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(printable(title), total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def _lines(title: str, total: int | None) -> Iterator[progress.Advance]:
    done, last = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, last
        done += amount
        if total and time.monotonic() - last > _LOG_EVERY:
            last = time.monotonic()
            notice(f"{title}: {done / total:.0%}")

    yield advance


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
    before = progress.listener.set(_bar if sys.stderr.isatty() else _lines)
    try:
        yield
    finally:
        progress.listener.reset(before)
        progress.log.removeHandler(handler)
        progress.log.setLevel(level)
