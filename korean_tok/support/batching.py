"""Items in batches of about one size."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")


def batched(
    items: Iterable[Item], size: float, weigh: Callable[[Any], float] = len
) -> Iterator[list[Item]]:
    """Yield lists of items. Each ends with the item that brings its total weight to `size`."""
    batch: list[Item] = []
    weight = 0.0
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if weight >= size:
            yield batch
            batch = []
            weight = 0
    if batch:
        yield batch
