"""Paths to the values inside a record, as --field takes them.

In `{"data": [{"body": "가"}, {"body": "나"}]}`, the path `data[].body` leads to 가 and 나. The
empty path leads to the record itself.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from korean_tok.support import hangul

_SAMPLED_ITEMS = 30  # of a list, when a record's fields are listed


def normalize_name(name: str) -> str:
    """Return the form in which names are compared: unpadded, in lower case, and not in NFD."""
    name = name.strip().lower()
    return name if name.isascii() else hangul.compose(name)


def normalize_path(path: str) -> str:
    """Return the form in which paths are compared: `Data[].Body` is `data.body`."""
    return normalize_name(path.replace("[]", ""))


def find_values(value: Any, path: str) -> Iterator[Any]:
    """Yield the values at a path. Lists are entered wherever they occur, so `[]` is optional."""
    if isinstance(value, list):
        if not value and not path:
            yield None  # the field is there, but empty
        for item in value:
            yield from find_values(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        if path in value:
            yield from find_values(value[path], "")
            return
        # A key may hold a dot itself, so the path cannot simply be split at its dots.
        path = normalize_path(path).lstrip(".")
        for name, child in value.items():
            key = normalize_name(name)
            if path == key or path.startswith(f"{key}."):
                yield from find_values(child, path[len(key) + 1 :])


def has_value(record: Any, path: str) -> bool:
    return any(True for _ in find_values(record, path))


def has_text(record: Any, path: str) -> bool:
    """Whether a path leads to a string, or to a null, which is an empty text."""
    return any(value is None or isinstance(value, str) for value in find_values(record, path))


def _sample_leaves(value: Any, path: str = "", weight: int = 1) -> Iterator[tuple[str, Any, int]]:
    if isinstance(value, dict):
        for name, child in value.items():
            child_path = f"{path}.{name}" if path else name
            yield from _sample_leaves(child, child_path, weight)
    elif isinstance(value, list):
        item_path = f"{path}[]" if path else ""
        step = len(value) // _SAMPLED_ITEMS + 1
        for item in value[::step]:
            yield from _sample_leaves(item, item_path, weight * step)
    elif path:
        yield path, "" if value is None else value, weight


def list_paths(record: Any) -> list[str]:
    """Return the path of each field in a record, whatever it holds. Some may repeat."""
    return [path for path, _, _ in _sample_leaves(record)]


def sample_strings(record: Any) -> Iterator[tuple[str, str, int]]:
    """Yield the path and text of each string in a record, and how many strings it stands for.

    Of a long list, only some evenly spaced items are looked at. A list that mixes strings with
    numbers, such as `["서울", 0, 2]`, is a label that --field could not read, and is left out.
    """
    leaves = list(_sample_leaves(record))
    not_text = {normalize_path(path) for path, leaf, _ in leaves if not isinstance(leaf, str)}
    for path, leaf, weight in leaves:
        if normalize_path(path) not in not_text:
            yield path, leaf, weight


def holds_korean(record: Any) -> bool:
    """Whether a record has Korean in any string, even one that `sample_strings` leaves out."""
    leaves = (leaf for _, leaf, _ in _sample_leaves(record))
    return any(isinstance(leaf, str) and hangul.count_korean(leaf) for leaf in leaves)


def make_record(names: Sequence[str], cells: Sequence[Any]) -> dict[str, Any]:
    """Pair a row's cells with their names. If a name repeats, each name gets a list of cells."""
    record: dict[str, Any] = dict(zip(names, cells, strict=False))
    if len(record) < min(len(names), len(cells)):
        record = {name: [] for name in record}
        for name, cell in zip(names, cells, strict=False):
            record[name].append(cell)
    return record
