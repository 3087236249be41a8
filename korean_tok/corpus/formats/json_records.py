"""Read records from JSON Lines, and from JSON of any size.

The standard decoder reads each value; only the outermost list or object is walked here. ijson 3.6
is about twice as fast (105 against 48 MB/s on a file of Modu's shape), and both far outrun MeCab.
But it silently turns half a surrogate pair into `?`, refuses the raw tabs and NaN that scraped
corpora hold, and names no line in an error.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from korean_tok.corpus.decoding import split_lines
from korean_tok.corpus.formats.fields import Outermost, Part, Records
from korean_tok.corpus.reading import MAX_JSON_DEPTH, MAX_RECORD, Reading, make_too_long_error
from korean_tok.support.errors import InputError

# An outermost object that is longer than this is streamed, a list item at a time.
_STREAMING_CHARACTERS = 1 << 22
# An error this near the end of the buffer may only be a value that is cut off, such as `-Infin`.
_CUT_OFF_CHARACTERS = 16
# A number may go on after so many characters that are not yet part of it, as in `1e+`.
_NUMBER_TAIL_CHARACTERS = 2
_QUOTED_CHARACTERS = 12  # of the text at a syntax error

# Raw tabs are allowed in strings. Integers are read as floats, since int() refuses very long ones.
_DECODER = json.JSONDecoder(strict=False, parse_int=float)
_NOT_BLANK = re.compile(r"[^ \t\r\n\ufeff]")
_TOO_DEEP = f"it is nested past the limit of {MAX_JSON_DEPTH} levels"


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        children: list[Any] = []
        for parent in level:
            if isinstance(parent, dict):
                children += parent.values()
            elif isinstance(parent, list):
                children += parent
        level = children
    return any(isinstance(item, dict | list) for item in level)


def _decode_value(text: str, start: int = 0) -> tuple[Any, int]:
    """Return the value at `start`, and where it ends. RecursionError means that it is too deep."""
    value, end = _DECODER.raw_decode(text, start)
    # Counting brackets is quick, and spares most values the walk through their levels.
    brackets = text.count("[", start, end) + text.count("{", start, end)
    if brackets > MAX_JSON_DEPTH and _is_too_deep(value):
        raise RecursionError
    return value, end


def _describe_syntax_error(problem: str, text: str, position: int) -> str:
    excerpt = text[position : position + _QUOTED_CHARACTERS]
    return f"it is not valid JSON ({problem}, at {excerpt!r})"


def read_jsonl_records(
    blocks: Iterable[str], name: str, reading: Reading, first: int = 1
) -> Records:
    """Yield the JSON value on each line, and report a line that holds anything else as bad.

    `first` is the number of the first line, for blocks that start in the middle of a file. Every
    place counts from it, whether it is yielded or is in an error.
    """
    for number, line in split_lines(blocks, name, first):
        place = f"{name}, line {number}"
        line = line.strip(" \t\ufeff")
        if not line:
            reading.skipped["blank line"] += 1
            continue
        try:
            record, end = _decode_value(line)
            if end < len(line):
                raise json.JSONDecodeError("Extra data", line, end)
        except RecursionError:
            reading.reject_record(place, _TOO_DEEP, "Flatten the record")
        except json.JSONDecodeError as error:
            problem = _describe_syntax_error(error.msg, line, error.pos)
            reading.reject_record(
                place, problem, "Repair it (--format json reads records that span lines)"
            )
        else:
            yield place, record


class _Cursor:
    """A position in a stream of JSON, from which one value or one mark is read at a time.

    It holds only a buffer of the stream. A value that runs past the end of the buffer is decoded
    again from its start, after more has been read.
    """

    def __init__(self, blocks: Iterable[str], name: str) -> None:
        self._blocks = iter(blocks)
        self._name = name
        self._buffer = ""
        self._position = 0  # in the buffer
        self._line = 1

    @property
    def place(self) -> str:
        return f"{self._name}, line {self._line}"

    def _move_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _refill(self) -> bool:
        """Drop the text before the cursor, and read more. Return False at the end of the stream.

        The buffer at least doubles, up to the limit for a record, so that decoding a long value
        again and again still takes linear time.
        """
        unread = self._buffer[self._position :]
        size_wanted = min(len(unread), MAX_RECORD - len(unread))
        parts = [unread]
        size_added = 0
        for block in self._blocks:
            parts.append(block)
            size_added += len(block)
            if size_added > size_wanted:
                break
        self._buffer = "".join(parts)
        self._position = 0
        return size_added > 0

    def make_syntax_error(self, problem: str) -> InputError:
        return InputError(
            f"{self.place}: {_describe_syntax_error(problem, self._buffer, self._position)}. "
            "Repair it; a JSON file cannot be read past a syntax error."
        )

    def peek(self) -> str:
        """Skip whitespace and return the next character, or "" at the end of the stream."""
        while True:
            if match := _NOT_BLANK.search(self._buffer, self._position):
                self._move_to(match.start())
                return match[0]
            self._move_to(len(self._buffer))
            if not self._refill():
                return ""

    def read_mark(self, expected: str) -> str:
        """Read the next character, which must be one of those in `expected`."""
        char = self.peek()
        if not char or char not in expected:
            raise self.make_syntax_error(f"expected {' or '.join(expected)}")
        self._move_to(self._position + 1)
        return char

    def _may_be_cut_off(self, error: json.JSONDecodeError) -> bool:
        """Whether an error may come from the end of the buffer, and not from the file."""
        is_open_string = error.msg.startswith("Unterminated")
        return is_open_string or len(self._buffer) - error.pos < _CUT_OFF_CHARACTERS

    def read_value(self, limit: int = MAX_RECORD) -> Any:
        """Read the next value.

        If `limit` characters are buffered and the value has not ended, this raises OverflowError,
        and leaves the cursor before the value.
        """
        self.peek()
        while True:
            # A refill moves the text within the buffer, so offsets are taken from the cursor.
            try:
                value, end = _decode_value(self._buffer, self._position)
            except RecursionError:
                raise InputError(f"{self.place}: {_TOO_DEEP}. Flatten the record.") from None
            except json.JSONDecodeError as error:
                error_offset = error.pos - self._position
                if self._may_be_cut_off(error):
                    if len(self._buffer) - self._position > limit:
                        raise OverflowError from None
                    if self._refill():
                        continue
                self._move_to(self._position + error_offset)
                raise self.make_syntax_error(error.msg) from None

            end_offset = end - self._position
            may_go_on = len(self._buffer) - end <= _NUMBER_TAIL_CHARACTERS
            if may_go_on and self._refill():
                continue
            self._move_to(self._position + end_offset)
            return value

    def visit_entries(self, opening: str, closing: str) -> Iterator[None]:
        """Read the brackets and commas of a list or an object.

        It yields with the cursor before each entry, which the caller must then read.
        """
        self.read_mark(opening)
        if self.peek() == closing:
            self.read_mark(closing)
            return
        yield
        while self.read_mark("," + closing) == ",":
            yield


def _read_list_items(cursor: _Cursor) -> Records:
    for number, _ in enumerate(cursor.visit_entries("[", "]"), 1):
        cursor.peek()  # so that the place is the line on which the item starts
        place = f"{cursor.place} (item {number})"
        yield place, cursor.read_value()


def _stream_object(cursor: _Cursor) -> Records:
    """Yield a large object as many small ones, each with one item of a long list.

    `{"id": 1, "data": [A, B], "end": 2}` gives `{"id": 1, "data": [A]}`, `{"data": [B]}` and
    `{"end": 2}`. So a path means what it does in the whole object, and no field is read twice.
    """
    place = cursor.place
    pending_fields: dict[str, Any] = {}
    has_streamed = False
    for _ in cursor.visit_entries("{", "}"):
        if cursor.peek() != '"':
            raise cursor.make_syntax_error("expected a name in double quotes")
        key = cursor.read_value()
        cursor.read_mark(":")
        if cursor.peek() != "[":
            pending_fields[key] = cursor.read_value()
            continue
        try:
            pending_fields[key] = cursor.read_value(_STREAMING_CHARACTERS)
        except OverflowError:
            for item_place, item in _read_list_items(cursor):
                yield item_place, Part({**pending_fields, key: [item]})
                pending_fields = {}
                has_streamed = True
    if not has_streamed:
        yield place, Outermost(pending_fields)
    elif pending_fields:
        yield place, Part(pending_fields)


def _read_object(cursor: _Cursor) -> Records:
    """Yield an object whole if it is small, and in parts if it is large."""
    place = cursor.place
    try:
        record = cursor.read_value(_STREAMING_CHARACTERS)
    except OverflowError:
        yield from _stream_object(cursor)
    else:
        yield place, Outermost(record)


def read_json_records(blocks: Iterable[str], name: str, reading: Reading) -> Records:
    """Yield the records of a JSON file, which may hold several values one after another.

    A list gives a record for each item. Any other value is a record itself.
    """
    cursor = _Cursor(blocks, name)
    try:
        while opening := cursor.peek():
            if opening == "[":
                yield from _read_list_items(cursor)
            elif opening == "{":
                yield from _read_object(cursor)
            else:
                place = cursor.place
                yield place, cursor.read_value()
    except OverflowError:
        raise make_too_long_error(cursor.place) from None
