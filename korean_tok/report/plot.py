"""What a plot shows. `drawing.py` draws it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike

_OTHER_IMAGE_SUFFIXES = (".png", ".svg", ".jpg", ".jpeg", ".eps", ".pgf")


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


def check_pdf_path(path: PathLike | None) -> None:
    if path and Path(path).suffix.lower() in _OTHER_IMAGE_SUFFIXES:
        raise InputError(f"{path} would hold a PDF. End it in .pdf, or save an SVG from the page.")
