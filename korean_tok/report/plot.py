"""What a plot shows. `drawing.py` draws it."""

from collections.abc import Sequence
from typing import NamedTuple


class Point(NamedTuple):
    """An interval is drawn as a bar through the point."""

    x: float
    y: float
    x_interval: Sequence[float] | None = None
    y_interval: Sequence[float] | None = None


class Plot(NamedTuple):
    series: Sequence[tuple[str, Sequence[Point]]]  # each name, with its point or its line
    title: str
    x_title: str
    y_title: str
    caption: str = ""
    may_have_outliers: bool = False  # whether a very high point may be left off the scale
