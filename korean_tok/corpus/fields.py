"""Where the text is in a record: the known corpus shapes, and --field paths."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from korean_tok.corpus.decoding import BAD_BYTES, BAD_BYTES_FIX, is_damaged
from korean_tok.corpus.reading import Reading
from korean_tok.errors import InputError

# Tried in order. A shape is recognised by its first path; the others are read where present.
_SHAPES = (
    ("document[].paragraph[].form",),
    ("document[].utterance[].form",),
    ("document[].sentence[].form",),
    ("conversations[].value",),
    ("conversations[].content",),
    ("messages[].content",),
    ("instruction", "input", "output"),
)
_OBVIOUS = ("text", "content", "document", "body", "sentence", "본문", "내용", "문장", "텍스트")


class Trailer(dict[str, Any]):
    """The fields after the last item of a streamed record. They need not hold text."""


def key_of(name: str) -> str:
    """Field names match whatever their case and padding."""
    return name.strip().lower()


def _at(value: Any, path: str) -> Iterator[Any]:
    """The values at a path. Lists are entered wherever they occur, so `[]` is optional."""
    if isinstance(value, list):
        for item in value or ([] if path else [None]):
            yield from _at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        if path in value:
            yield from _at(value[path], "")
            return
        path = key_of(path.replace("[]", "")).lstrip(".")
        for name, child in value.items():
            key = key_of(name)
            if path == key or path.startswith(f"{key}."):
                yield from _at(child, path[len(key) + 1 :])


def _text_paths(value: Any, prefix: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _text_paths(child, f"{prefix}.{name}" if prefix else name)
    elif isinstance(value, list):
        for item in value[:20]:
            yield from _text_paths(item, f"{prefix}[]" if prefix else "")
    elif prefix and (value is None or isinstance(value, str)):
        yield prefix


def _has_text(record: Any, path: str) -> bool:
    return any(value is None or isinstance(value, str) for value in _at(record, path))


def recognise(record: Any) -> Sequence[str] | None:
    """The paths of a record's text, if its shape leaves no doubt."""
    if isinstance(record, str) or (isinstance(record, list) and _has_text(record[:1], "")):
        return [""]
    if _has_text(record, "messages[].content[].text"):  # a message is a string or a list of parts
        return ["messages[].content"]
    for shape in _SHAPES:
        if _has_text(record, shape[0]):
            return shape
    if obvious := [name for name in _OBVIOUS if _has_text(record, name)]:
        return obvious[:1] if len(obvious) == 1 or obvious[0] == "text" else None
    if isinstance(record, dict):  # a wrapper, such as {"version": 1, "data": [...]}
        lists = [name for name, value in record.items() if isinstance(value, list) and value]
        if len(lists) == 1 and isinstance(record[lists[0]][0], dict):
            return [f"{lists[0]}[].{path}" for path in recognise(record[lists[0]][0]) or ()] or None
    return None


def no_field(place: str, wanted: Sequence[str], present: Sequence[str]) -> InputError:
    problem = f"there is no field {', '.join(wanted)}" if wanted else "no field is plainly the text"
    if not present:
        return InputError(f"{place}: {problem}, and none holds a string. Check the file.")
    return InputError(
        f"{place}: {problem}. Its fields are: {', '.join(name[:40] for name in present[:30])}. "
        f"Name the one to read, as in --field {shlex.quote(present[-1][:80])}."
    )


def _values(record: Any, paths: Iterable[str]) -> list[Any]:
    """The values at the paths; a chat message's `{"type": ..., "text": ...}` gives its text."""
    return [
        value.get("text") if isinstance(value, dict) and "type" in value else value
        for path in paths
        for value in _at(record, path)
    ]


def texts_of(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[str]:
    """The texts of one file's records, each of which comes with its place in the file."""
    named = reading.options.fields
    paths: Sequence[str] = named
    first: tuple[str, list[str]] | None = None
    unseen = set(named)
    for place, record in records:
        if first is None:
            first = place, list(dict.fromkeys(_text_paths(record)))
        values = _values(record, paths)
        if not values and isinstance(record, Trailer):
            continue
        if not values and not named and (shape := recognise(record)):
            paths, values = shape, _values(record, shape)
            reading.fields_read.update(p for p in paths if p and _has_text(record, p))
            reading.fields_left.update(
                p for p in _text_paths(record) if key_of(p) not in map(key_of, paths)
            )
        unseen -= {path for path in unseen if any(True for _ in _at(record, path))}
        if not values:
            if unseen == set(paths) and not reading.options.skip_bad:  # no text found so far
                raise no_field(place, named, list(dict.fromkeys(_text_paths(record))))
            reading.bad(place, f"it has no {', '.join(paths) or 'text'}", "Repair the record")
        elif not all(value is None or isinstance(value, str) for value in values):
            reading.bad(place, f"{', '.join(paths)} is not text", "Name a text field with --field")
        elif any(is_damaged(value) for value in values if value):
            reading.bad(place, f"{BAD_BYTES}, or half a surrogate pair", BAD_BYTES_FIX)
        else:
            yield from (value or "" for value in values)
    if first and (not paths or unseen):
        raise no_field(first[0], sorted(unseen), first[1])
    reading.fields_read.update(named)
