"""Lays out the pages' plots: their axes, points and labels. `parts.html` draws them as SVG.

Positions are in pixels. As in SVG, y grows downwards.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from korean_tok.support import hangul


class Frame(NamedTuple):
    """The size of the picture, and the edges of the area inside its axes."""

    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int


_FRAME = Frame(width=520, height=340, left=56, right=504, top=14, bottom=294)
_COLOURS = ("#2f7ed8", "#d9662b", "#21a07a", "#b562c4", "#b8940a", "#d94f7e", "#7d8590", "#27a7c4")

_LOG_SCALE_RATIO = 2.2  # values that are further apart than this get a log scale
_AXIS_MARGIN = 0.1  # of the values' range, on each side
_MAX_STEPS = 7  # between the ticks of a linear axis
_WIDE_LOG_RANGE = 2.5  # in natural logs, so about twelvefold; past it, a log axis has fewer ticks
# A value is an outlier if it is so many times the one below it, and the gap between them is so
# many times the range of all the lower ones.
_OUTLIER_RATIO = 1.8
_OUTLIER_GAP = 2.5

_MAX_LABEL_LENGTH = 28  # characters
_CHARACTER_WIDTH = 6.9  # an estimate, since the browser picks the font
_HANGUL_EXTRA_WIDTH = 5.5
_LINE_HEIGHT = 13
_TEXT_HEIGHT = 12.5
_BASELINE_DROP = 4  # from the middle of a line of text to its baseline
_MARKER_RADIUS = 5
_LABEL_GAP = 4  # between a label and its point
_MAX_LINES_AWAY = 15  # how far up or down a label may move from its point


class Axis:
    """Maps values to pixels. It is linear, unless one value would squeeze the others together."""

    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        """Fit the axis to `values`. Low ones go towards the pixel `start`, and high ones `end`."""
        self._start = start
        self._end = end
        self.logarithmic = min(values) > 0 and max(values) / min(values) > _LOG_SCALE_RATIO
        low = self._scale(min(values))
        high = self._scale(max(values))
        margin = (high - low) * _AXIS_MARGIN if high > low else 0.5
        self._low = low - margin
        self._high = high + margin

    def _scale(self, value: float) -> float:
        if self.logarithmic:
            return math.log(max(value, 1e-9))  # zero has no logarithm
        return float(value)

    def to_pixel(self, value: float) -> float:
        """Return where a value lies. One beyond the axis is put at its edge."""
        share = (self._scale(value) - self._low) / (self._high - self._low)
        share = min(max(share, 0), 1)
        return round(self._start + share * (self._end - self._start), 1)

    def _list_round_values(self) -> list[float]:
        """Return round numbers that cover the axis, and perhaps run past it."""
        extent = self._high - self._low
        if self.logarithmic:
            factors = (1, 3) if extent > _WIDE_LOG_RANGE else (1, 1.5, 2, 3, 4, 5, 7)
            return [factor * 10.0**power for power in range(-4, 7) for factor in factors]
        smallest_step = extent / _MAX_STEPS
        power_of_ten = 10.0 ** math.floor(math.log10(smallest_step))
        round_steps = [power_of_ten * factor for factor in (1, 2, 5, 10)]
        step = min(step for step in round_steps if step >= smallest_step)
        first = math.ceil(self._low / step)
        return [step * (first + index) for index in range(_MAX_STEPS + 1)]

    @property
    def ticks(self) -> list[tuple[str, float]]:
        """The text and the pixel of each tick."""
        return [
            (f"{value:,g}", self.to_pixel(value))
            for value in self._list_round_values()
            if self._low <= self._scale(value) <= self._high
        ]


class Point(NamedTuple):
    """A point, in values or in pixels. An interval is drawn as a bar through it."""

    x: float
    y: float
    x_interval: Sequence[float] | None = None
    y_interval: Sequence[float] | None = None


class Label(NamedTuple):
    text: str
    x: float  # of its end that is nearer to the point
    y: float  # of its baseline
    side: int  # 1 if it lies to the right of the point, and -1 if to the left
    has_leader: bool  # whether it has moved up or down, so that a line joins it to the point


class Trace(NamedTuple):
    """One system's point or line, in pixels."""

    points: list[Point]
    label: Label
    colour: str
    is_outlier: bool  # it is then drawn as a triangle at the edge


class Plot(NamedTuple):
    """All that the template needs to draw one picture."""

    title: str
    x_title: str
    y_title: str
    caption: str
    x_axis: Axis
    y_axis: Axis
    traces: list[Trace]
    frame: Frame = _FRAME


class _Box(NamedTuple):
    """The room that a label or a point takes. It is one line of text high."""

    left: float
    right: float
    baseline: float

    def overlaps(self, other: "_Box") -> bool:
        same_line = abs(self.baseline - other.baseline) <= _TEXT_HEIGHT
        return same_line and self.left <= other.right and other.left <= self.right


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


def _drop_outliers(points: list[Point]) -> list[Point]:
    """Leave out the few points that lie so far out that they would squeeze the rest together."""
    x_limit = _find_outlier_limit([point.x for point in points])
    y_limit = _find_outlier_limit([point.y for point in points])
    inliers = [point for point in points if point.x <= x_limit and point.y <= y_limit]
    return inliers or points


def _fit_axes(points: Sequence[Point], frame: Frame) -> tuple[Axis, Axis]:
    x_values: list[float] = []
    y_values: list[float] = []
    for point in points:
        x_values += [point.x, *(point.x_interval or ())]
        y_values += [point.y, *(point.y_interval or ())]
    return Axis(x_values, frame.left, frame.right), Axis(y_values, frame.bottom, frame.top)


def _to_pixels(point: Point, x_axis: Axis, y_axis: Axis) -> Point:
    return Point(
        x_axis.to_pixel(point.x),
        y_axis.to_pixel(point.y),
        [x_axis.to_pixel(edge) for edge in point.x_interval or ()],
        [y_axis.to_pixel(edge) for edge in point.y_interval or ()],
    )


def _measure_point(point: Point) -> _Box:
    """Return the room that a point takes, with its horizontal bar."""
    edges = [point.x - _MARKER_RADIUS, point.x + _MARKER_RADIUS, *(point.x_interval or ())]
    return _Box(min(edges), max(edges), point.y + _BASELINE_DROP)


def _measure_line(points: Sequence[Point]) -> Iterator[_Box]:
    """Yield boxes that cover the line through these points."""
    for start, end in pairwise(points):
        steps = math.ceil(math.dist(start[:2], end[:2]) / _LINE_HEIGHT)
        for step in range(1, steps):
            x = start.x + (end.x - start.x) * step / steps
            y = start.y + (end.y - start.y) * step / steps
            yield _measure_point(Point(x, y))


def _measure_text(text: str) -> float:
    return _CHARACTER_WIDTH * len(text) + _HANGUL_EXTRA_WIDTH * hangul.count_korean(text)


def _shorten(name: str) -> str:
    return name if len(name) <= _MAX_LABEL_LENGTH else f"…{name[-_MAX_LABEL_LENGTH:]}"


def _is_in_frame(left: float, width: float, baseline: float) -> bool:
    """A label may run into the right margin, but not over an axis."""
    fits_across = _FRAME.left <= left <= _FRAME.width - width
    return fits_across and _FRAME.top + 2 * _BASELINE_DROP < baseline < _FRAME.bottom


def _choose_box(candidates: Sequence[_Box], width: float, taken: Sequence[_Box]) -> _Box:
    """Return the first box in the frame that covers nothing, or else the best that there is."""
    inside = [box for box in candidates if _is_in_frame(box.left, width, box.baseline)]
    for box in inside:
        if not any(box.overlaps(other) for other in taken):
            return box
    return inside[0] if inside else candidates[0]


def _place_label(text: str, point: Point, taken: list[_Box]) -> Label:
    """Put a label in the nearest free place beside its point, and add that place to `taken`."""
    width = _measure_text(text)
    marker = _measure_point(point)
    right_anchor = marker.right + _LABEL_GAP
    left_anchor = marker.left - _LABEL_GAP

    candidates = []
    for lines_away in sorted(range(-_MAX_LINES_AWAY, _MAX_LINES_AWAY + 1), key=abs):
        baseline = marker.baseline + lines_away * _LINE_HEIGHT
        for left in (right_anchor, left_anchor - width):
            candidates.append(_Box(left, left + width, baseline))
    box = _choose_box(candidates, width, taken)
    taken.append(box)

    is_on_right = box.left > point.x
    return Label(
        text,
        x=right_anchor if is_on_right else left_anchor,
        y=round(box.baseline, 1),
        side=1 if is_on_right else -1,
        has_leader=box.baseline != marker.baseline,
    )


def _stack_labels(texts: Sequence[str], ends: Sequence[Point]) -> list[Label]:
    """Put the labels of some lines in one column on their right, in the order of their ends."""
    x = max(end.x for end in ends) + _MARKER_RADIUS + 3 * _LABEL_GAP
    from_top = sorted(range(len(ends)), key=lambda index: ends[index].y)
    labels = {}
    highest_free = 0.0
    for position, index in enumerate(from_top):
        level = ends[index].y + _BASELINE_DROP
        # A label moves down past the one above it, and up to leave room for those below.
        lowest = _FRAME.bottom - (len(ends) - 1 - position) * _LINE_HEIGHT
        baseline = min(max(level, highest_free), lowest)
        labels[index] = Label(texts[index], x, round(baseline, 1), side=1, has_leader=True)
        highest_free = baseline + _LINE_HEIGHT
    return [labels[index] for index in range(len(ends))]


def lay_out_plot(
    series: Sequence[tuple[str, Sequence[Point]]],
    *,
    title: str,
    x_title: str,
    y_title: str,
    caption: str = "",
) -> Plot:
    """Return a plot with a labelled point, or a line of points, for each name in `series`.

    Where every series is a single point, the axes leave out any outlier. It is drawn at the edge,
    and its label gives its values.
    """
    all_points = [point for _, points in series for point in points]
    inliers = all_points
    if all(len(points) == 1 for _, points in series):
        inliers = _drop_outliers(all_points)
    if len(inliers) < len(all_points):
        caption += " A triangle lies beyond the edge, at the values given."

    # Lines leave no room among them, so a plot of lines has a margin on the right for its labels.
    frame = _FRAME
    are_all_lines = all(len(points) > 1 for _, points in series)
    if are_all_lines:
        widest = max(_measure_text(_shorten(name)) for name, _ in series)
        frame = frame._replace(right=max(frame.right - round(widest), frame.width // 2))
    x_axis, y_axis = _fit_axes(inliers, frame)

    pixel_series = []
    for _, points in series:
        if points[0] not in inliers:
            points = [Point(point.x, point.y) for point in points]  # an outlier gets no bars
        pixel_series.append([_to_pixels(point, x_axis, y_axis) for point in points])

    texts = []
    for name, points in series:
        values = "" if points[0] in inliers else f" ({points[0].x:.3g}, {points[0].y:.3g})"
        texts.append(_shorten(name) + values)
    ends = [pixels[-1] for pixels in pixel_series]
    if are_all_lines:
        labels = _stack_labels(texts, ends)
    else:
        # Every point and line takes its room first, so that no label covers one.
        taken = [_measure_point(point) for pixels in pixel_series for point in pixels]
        taken += [box for pixels in pixel_series for box in _measure_line(pixels)]
        labels = [_place_label(text, end, taken) for text, end in zip(texts, ends, strict=True)]

    traces = []
    for index, (_, points) in enumerate(series):
        colour = _COLOURS[index % len(_COLOURS)]
        traces.append(Trace(pixel_series[index], labels[index], colour, points[0] not in inliers))
    return Plot(title, x_title, y_title, caption.strip(), x_axis, y_axis, traces, frame)
