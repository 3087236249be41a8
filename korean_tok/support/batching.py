"""Items in batches of about one size."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")


def batched(
    items: Iterable[Item], size: float, weigh: Callable[[Any], float] = len
) -> Iterator[list[Item]]:
    """Each batch ends with the item that brings it to `size`."""
    held: list[Item] = []
    total = 0.0
    for item in items:
        held.append(item)
        total += weigh(item)
        if total >= size:
            yield held
            held, total = [], 0
    if held:
        yield held
