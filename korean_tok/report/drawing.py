"""Draws plots with matplotlib: as SVG for a page, and as PDF for LaTeX.

A point's name goes beside it if there is a place where it touches nothing. Any other name goes in a
legend below the axes, and so do the names of lines. So no name is ever drawn over something else.
"""

import contextlib
import io
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from korean_tok.report.plot import Plot, Point
from korean_tok.support import hangul
from korean_tok.support.output_kinds import PLOTS_CREATOR
from korean_tok.support.progress import log
from korean_tok.support.visible import make_printable

_SIZE_INCHES = (4.2, 3.0)
_DPI = 72  # so that a pixel is a typographic point
# There are eight of one and seven of the other, so 56 series each get a pair of their own.
_COLOURS = ("#1f6fc4", "#c8541a", "#14866a", "#9c4bad", "#957600", "#c73a6b", "#59636e", "#148ba6")
_MARKERS = ("o", "s", "D", "v", "P", "X", "p")
_OUTLIER_MARKER = "^"
_OPENTYPE_FONTS = ("Noto Sans CJK KR", "Noto Sans CJK JP")  # the second has Hangul too
_KOREAN_FONTS = ("Malgun Gothic", "AppleGothic", "NanumGothic", *_OPENTYPE_FONTS)

_LOG_SCALE_RATIO = 2.2  # values that are further apart than this get a log scale
_AXIS_MARGIN = 0.12  # of the values' range, on each side
# A value is an outlier if it is so many times the one below it, and the gap between them is so
# many times the range of all the lower ones.
_OUTLIER_RATIO = 1.8
_OUTLIER_GAP = 2.5

_MAX_NAME_LENGTH = 28  # characters
_MAX_NAME_IN_TWO_COLUMNS = 20
_MARKER_RADIUS = 3.5
_LABEL_MARGIN = 1
# Where a label may go, in order: its offset from the point, and which part of it lies there.
_LABEL_PLACES = (
    ((6, 0), "left", "center"),
    ((-6, 0), "right", "center"),
    ((5, 3), "left", "bottom"),
    ((-5, 3), "right", "bottom"),
    ((5, -3), "left", "top"),
    ((-5, -3), "right", "top"),
    ((0, 6), "center", "bottom"),
    ((0, -6), "center", "top"),
)


def _find_outlier_limit(values: Sequence[float]) -> float:
    """Return the highest value that is not an outlier, or infinity if none is one.

    At least two values, and at least half of them, are never outliers.
    """
    ordered = sorted(values)
    half = (len(ordered) + 1) // 2
    for index in range(max(2, half), len(ordered)):
        below = ordered[index - 1]
        spread = below - ordered[0]
        gap = ordered[index] - below
        if ordered[index] > _OUTLIER_RATIO * below and spread > 0 and gap > _OUTLIER_GAP * spread:
            return below
    return math.inf


def _list_inliers(plot: Plot) -> list[Point]:
    """Leave out the few lone points that lie so far out that they would squeeze the rest."""
    all_points = [point for _, points in plot.series for point in points]
    if len(all_points) > len(plot.series) or not plot.may_have_outliers:
        return all_points
    x_limit = _find_outlier_limit([point.x for point in all_points])
    y_limit = _find_outlier_limit([point.y for point in all_points])
    return [
        point for point in all_points if point.x <= x_limit and point.y <= y_limit
    ] or all_points


def _choose_log_ticks(ratio: float) -> tuple[float, ...]:
    """Return the ticks within each power of ten. The wider the axis, the fewer of them fit."""
    if ratio <= 12:  # about one power of ten
        return (1, 1.5, 2, 3, 5, 7)
    if ratio <= 220:  # a little over two
        return (1, 3)
    return (1,)


def _set_up_axis(axes: Axes, axis: Axis, title: str, values: Sequence[float]) -> None:
    """An axis is linear, unless the high values would squeeze the low ones together."""
    if min(values) > 0 and max(values) > _LOG_SCALE_RATIO * min(values):
        title += " (log scale)"
        axes.set(**{"xscale" if axis is axes.xaxis else "yscale": "log"})
        ticks = _choose_log_ticks(max(values) / min(values))
        axis.set_major_locator(ticker.LogLocator(subs=ticks))
        axis.set_minor_locator(ticker.NullLocator())
    else:
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.7g}"))
    axis.set_label_text(make_printable(title))  # it may hold a gold set's name


def _draw_series(axes: Axes, points: Sequence[Point], colour: str, marker: str) -> Line2D:
    for x, y, x_interval, y_interval in points:
        if x_interval:
            axes.plot(x_interval, [y, y], color=colour, linewidth=0.8)
        if y_interval:
            axes.plot([x, x], y_interval, color=colour, linewidth=0.8)
    (line,) = axes.plot(
        [point.x for point in points],
        [point.y for point in points],
        color=colour,
        marker=marker,
        markersize=5 if len(points) == 1 else 3.5,
        linestyle="-" if len(points) > 1 else "none",
        clip_on=False,
    )
    return line


def _touches_line(box: Bbox, line: Line2D) -> bool:
    pixels = line.get_transform().transform(line.get_xydata())
    has_markers = line.get_marker() != "None"
    if has_markers and box.padded(_MARKER_RADIUS).count_contains(pixels):
        return True
    return len(pixels) > 1 and Path(pixels).intersects_bbox(box, filled=False)


def _place_label(axes: Axes, name: str, line: Line2D) -> bool:
    """Write a name beside a lone point. Return False if every place there touches something."""
    taken = [label.get_window_extent() for label in axes.texts]
    (point,) = line.get_path().vertices.tolist()  # type: ignore[union-attr]
    for offset, across, up in _LABEL_PLACES:
        label = axes.annotate(
            name,
            point,
            offset,
            textcoords="offset points",
            ha=across,
            va=up,
            color=line.get_color(),
        )
        box = label.get_window_extent().padded(_LABEL_MARGIN)
        is_inside = axes.bbox.count_contains(box.get_points()) == 2
        is_free = not any(_touches_line(box, other) for other in axes.lines)
        if is_inside and is_free and not box.count_overlaps(taken):
            return True
        label.remove()
    return False


def _shorten(name: str) -> str:
    name = make_printable(name)
    return name if len(name) <= _MAX_NAME_LENGTH else f"…{name[-_MAX_NAME_LENGTH:]}"


def _add_legend(axes: Axes, entries: Sequence[tuple[str, Line2D]]) -> None:
    names = [name for name, _ in entries]
    legend = axes.legend(
        [line for _, line in entries],
        ["name"] * len(entries),  # matplotlib would leave out one that starts with _
        loc="upper center",
        bbox_to_anchor=(0.45, -0.19),
        ncols=2 if max(map(len, names)) <= _MAX_NAME_IN_TWO_COLUMNS else 1,
        frameon=False,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def draw_figure(plot: Plot) -> Figure:
    """Draw a plot. An outlier becomes a triangle at the edge, and the legend gives its values."""
    figure = Figure(_SIZE_INCHES, _DPI)
    FigureCanvasAgg(figure)  # it measures the labels
    axes = figure.add_subplot()
    axes.margins(_AXIS_MARGIN)
    inliers = _list_inliers(plot)
    _set_up_axis(axes, axes.xaxis, plot.x_title, [point.x for point in inliers])
    _set_up_axis(axes, axes.yaxis, plot.y_title, [point.y for point in inliers])

    # Every point and line is drawn before any name, so that the names can keep off them all.
    entries = []
    outliers = []
    for index, (name, points) in enumerate(plot.series):
        colour = _COLOURS[index % len(_COLOURS)]
        if points[0] in inliers:
            line = _draw_series(axes, points, colour, _MARKERS[index % len(_MARKERS)])
            entries.append((_shorten(name), line))
        else:
            outliers.append((_shorten(name), points[0], colour))
    right = axes.get_xlim()[1]
    top = axes.get_ylim()[1]
    axes.set_autoscale_on(False)
    unplaced = []
    for name, point, colour in outliers:
        at_edge = Point(min(point.x, right), min(point.y, top))
        line = _draw_series(axes, [at_edge], colour, _OUTLIER_MARKER)
        unplaced.append((f"{name}, off the scale: {point.x:.3g}, {point.y:.3g}", line))

    for name, line in entries:
        if len(line.get_path()) > 1 or not _place_label(axes, name, line):
            unplaced.append((name, line))
    if unplaced:
        _add_legend(axes, unplaced)
    return figure


def _find_korean_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [font for font in _KOREAN_FONTS if font in installed]


@contextlib.contextmanager
def use_style(**more: Any) -> Iterator[None]:
    """Draw and save inside this, so that a user's own matplotlib settings play no part."""
    settings = {
        "font.family": ["sans-serif", *_find_korean_fonts()],
        "font.size": 9,
        "text.parse_math": False,  # a name may hold $
        "axes.spines.top": False,
        "axes.spines.right": False,
        "savefig.bbox": "tight",
        "svg.fonttype": "none",  # the browser draws the text, with its own Korean font
        "svg.hashsalt": "",  # the same plot gives the same file
    }
    with matplotlib.style.context(["default", settings | more]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|.* does not support")
        yield


def draw_svg(plot: Plot) -> str:
    """Return an `<svg>` element, in which all text is escaped."""
    output = io.StringIO()
    with use_style():
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        draw_figure(plot).savefig(output, format="svg", metadata=no_metadata)
    document = output.getvalue()
    return document[document.index("<svg") :]


def draw_pdf(plots: Sequence[Plot]) -> bytes:
    """Return a PDF with a page for each plot, cropped to it."""
    texts = [name for plot in plots for name, _ in plot.series]
    texts += [plot.x_title + plot.y_title for plot in plots]
    has_korean = any(map(hangul.count_korean, texts))
    korean_fonts = _find_korean_fonts()
    needs_opentype = has_korean and korean_fonts and korean_fonts[0] in _OPENTYPE_FONTS
    if has_korean and not korean_fonts:
        log.warning(
            "The plots have boxes in place of Korean, as matplotlib finds no font for it. Install "
            "NanumGothic, or give the systems and gold files English names."
        )
    # Publishers ask for TrueType (42), but matplotlib can embed an OpenType font only as Type 3.
    font_type = {"pdf.fonttype": 3 if needs_opentype else 42}
    metadata = {"Creator": PLOTS_CREATOR, "CreationDate": None}
    output = io.BytesIO()
    with use_style(**font_type), PdfPages(output, metadata=metadata) as pages:
        for plot in plots:
            pages.savefig(draw_figure(plot))
    return output.getvalue()
