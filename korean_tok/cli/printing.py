"""Results, which go to standard output. Notices and progress are in `terminal`."""

import errno
import json
import re
import shutil
import sys
from collections.abc import Iterable
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NoReturn

from korean_tok.support.errors import InputError

if TYPE_CHECKING:
    from korean_tok.report.tables import Table

_WIDTH_IN_A_PIPE = 160
# A long line is written in batches of so many items, so that it is never whole in memory.
_WORDS_AT_ONCE = 10_000
_JSON_ITEMS_AT_ONCE = 1000
# What `json` leaves raw, though a terminal obeys it or a reader takes it for a line end: control
# characters, line separators, the marks that change the direction of text, and lone surrogates.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def is_terminal(stream: IO[str] | None) -> bool:
    return stream is not None and stream.isatty()


def get_width() -> int:
    """Return the number of columns that a table may fill."""
    return shutil.get_terminal_size().columns if is_terminal(sys.stdout) else _WIDTH_IN_A_PIPE


def format_json(value: Any, indent: int | None = None) -> str:
    """Return JSON with its Korean left readable, and with no newline at the end."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _raise_write_error(error: OSError) -> NoReturn:
    if error.errno == errno.EINVAL:  # which is how Windows says that a pipe's reader has gone
        raise BrokenPipeError from error
    raise error


def flush() -> None:
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError as error:
        _raise_write_error(error)


def write(text: str) -> None:
    if sys.stdout is None:
        raise InputError("standard output is closed, so the result cannot be shown. Redirect it.")
    try:
        sys.stdout.write(text)
    except OSError as error:
        _raise_write_error(error)


def write_tables(tables: Iterable["Table"]) -> None:
    from korean_tok.report.tables import format_text

    write(format_text(tables, get_width()))


def write_json(value: Any) -> None:
    """Write the whole result of a command, as --json asks."""
    write(format_json(value, indent=1) + "\n")


def write_joined(parts: Iterable[str], separator: str) -> None:
    """Write `separator.join(parts)`, a batch at a time."""
    parts = iter(parts)
    before_batch = ""
    while batch := list(islice(parts, _WORDS_AT_ONCE)):
        write(before_batch + separator.join(batch))
        before_batch = separator


def write_json_list(items: Iterable[Any]) -> None:
    """Write a JSON list on one line, a batch at a time."""
    items = iter(items)
    before_batch = ""
    write("[")
    while batch := list(islice(items, _JSON_ITEMS_AT_ONCE)):
        without_brackets = format_json(batch)[1:-1]
        write(before_batch + without_brackets)
        before_batch = ", "
    write("]")
