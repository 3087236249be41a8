"""JSON Lines, and JSON of any size.

The standard decoder reads each value; only the outermost list or object is walked here. ijson 3.6
is about twice as fast (105 against 48 MB/s on a file of Modu's shape), and both far outrun MeCab.
But it turns half a surrogate pair into `?` without a word, refuses the raw tabs and NaN that
scraped corpora hold, and names no line in an error.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from korean_tok.corpus.decoding import numbered_lines
from korean_tok.corpus.formats.fields import Records, Trailer
from korean_tok.corpus.reading import MAX_JSON_DEPTH, MAX_RECORD, Reading, too_long
from korean_tok.support.errors import InputError

WHOLE = 1 << 22  # characters; a larger object at the top is read a list item at a time
_DECODER = json.JSONDecoder(strict=False, parse_int=float)
_NOT_BLANK = re.compile(r"[^ \t\r\n\ufeff]")
_TOO_DEEP = f"it is nested past the limit of {MAX_JSON_DEPTH} levels"


def _decode(text: str, start: int = 0) -> tuple[Any, int]:
    value, end = _DECODER.raw_decode(text, start)
    if text.count("[", start, end) + text.count("{", start, end) > MAX_JSON_DEPTH:
        level = [value]
        for _ in range(MAX_JSON_DEPTH):
            level = [
                child
                for parent in level
                if isinstance(parent, dict | list)
                for child in (parent.values() if isinstance(parent, dict) else parent)
            ]
        if any(isinstance(item, dict | list) for item in level):
            raise RecursionError
    return value, end


def jsonl_records(blocks: Iterable[str], name: str, reading: Reading, first: int = 1) -> Records:
    for number, line in numbered_lines(blocks, name, first):
        place, line = f"{name}, line {number}", line.strip(" \t\ufeff")
        if not line:
            reading.skipped["blank line"] += 1
            continue
        try:
            record, end = _decode(line)
            if end < len(line):
                raise json.JSONDecodeError("Extra data", line, end)
        except RecursionError:
            reading.bad(place, _TOO_DEEP, "Flatten the record")
        except json.JSONDecodeError as error:
            problem = f"it is not valid JSON ({error.msg}, at {line[error.pos :][:12]!r})"
            reading.bad(place, problem, "Repair it (--format json reads records that span lines)")
        else:
            yield place, record


class _Cursor:
    """A position in a stream of JSON, from which the standard decoder takes one value a time."""

    def __init__(self, blocks: Iterable[str], name: str) -> None:
        self._blocks, self._name = iter(blocks), name
        self._text, self._at, self._line = "", 0, 1

    @property
    def place(self) -> str:
        return f"{self._name}, line {self._line}"

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """At least double what is held, so that decoding again stays linear."""
        held, added = self._text[self._at :], []
        for block in self._blocks:
            added.append(block)
            if sum(map(len, added)) > min(len(held), MAX_RECORD - len(held)):
                break
        self._text, self._at = "".join([held, *added]), 0
        return any(added)

    def error(self, problem: str) -> InputError:
        return InputError(
            f"{self.place}: it is not valid JSON ({problem}, at {self._text[self._at :][:12]!r}). "
            "Repair it; a JSON file cannot be read past a syntax error."
        )

    def peek(self) -> str:
        while not (found := _NOT_BLANK.search(self._text, self._at)):
            self._move(len(self._text))
            if not self._read_more():
                return ""
        self._move(found.start())
        return found[0]

    def take(self, expected: str) -> str:
        char = self.peek()
        if not char or char not in expected:
            raise self.error(f"expected {' or '.join(expected)}")
        self._move(self._at + 1)
        return char

    def value(self, limit: int = MAX_RECORD) -> Any:
        """The next value. OverflowError, with nothing consumed, if it is longer than `limit`."""
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except RecursionError:
                raise InputError(f"{self.place}: {_TOO_DEEP}. Flatten the record.") from None
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or len(self._text) - error.pos < 16
                if cut_off and len(self._text) - self._at > limit:
                    raise OverflowError from None
                offset = error.pos - self._at
                if not (cut_off and self._read_more()):
                    self._move(self._at + offset)
                    raise self.error(error.msg) from None
            else:
                size = end - self._at
                # A number at the end of a block may go on in the next.
                if len(self._text) - end > 2 or not self._read_more():
                    self._move(self._at + size)
                    return value

    def entries(self, brackets: str) -> Iterator[None]:
        """Stop before each entry of a list or an object, for the caller to consume it."""
        self.take(brackets[0])
        if self.peek() == brackets[1]:
            self.take(brackets[1])
            return
        yield
        while self.take("," + brackets[1]) == ",":
            yield


def _items(cursor: _Cursor) -> Records:
    for number, _ in enumerate(cursor.entries("[]"), 1):
        cursor.peek()
        yield f"{cursor.place} (item {number})", cursor.value()


def _large_object(cursor: _Cursor) -> Records:
    """Each item of the object's long lists as a record; the other fields come once."""
    others: dict[str, Any] = {}
    place, streamed = cursor.place, False
    for _ in cursor.entries("{}"):
        if cursor.peek() != '"':
            raise cursor.error("expected a name in double quotes")
        key = cursor.value()
        cursor.take(":")
        try:
            others[key] = cursor.value(WHOLE if cursor.peek() == "[" else MAX_RECORD)
        except OverflowError:
            if cursor.peek() != "[":
                raise
            for item_place, item in _items(cursor):
                yield item_place, {**others, key: [item]}
                others, streamed = {}, True
    if not streamed:
        yield place, others
    elif others:
        yield place, Trailer(others)


def json_records(blocks: Iterable[str], name: str, reading: Reading) -> Records:
    """The items of a list, an object, or several of either one after another."""
    cursor = _Cursor(blocks, name)
    try:
        while opening := cursor.peek():
            if opening == "[":
                yield from _items(cursor)
                continue
            place = cursor.place
            try:
                record = cursor.value(WHOLE if opening == "{" else MAX_RECORD)
            except OverflowError:
                if opening != "{":
                    raise
                yield from _large_object(cursor)
            else:
                yield place, record
    except OverflowError:
        raise too_long(cursor.place) from None
