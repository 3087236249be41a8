"""The geometry of the pages' SVG plots."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from korean_tok.support import hangul

WIDTH, HEIGHT = 520, 340
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, WIDTH - 16, 14, HEIGHT - 46
_FRAME = {
    "width": WIDTH,
    "height": HEIGHT,
    "left": _LEFT,
    "right": _RIGHT,
    "top": _TOP,
    "bottom": _BOTTOM,
}
_COLOURS = ("#2f7ed8", "#d9662b", "#21a07a", "#b562c4", "#b8940a", "#d94f7e", "#7d8590", "#27a7c4")
_LONGEST = 28  # characters of a label


class _Axis:
    """Linear, unless one value would squeeze the others into a corner."""

    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        low, high = min(values), max(values)
        self.logarithmic = low > 0 and high / low > 2.2
        self._scale = math.log if self.logarithmic else float
        margin = (self._scale(high) - self._scale(low)) * 0.1 or 0.5
        self._low, self._high = self._scale(low) - margin, self._scale(high) + margin
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        """A value beyond the range is put at its edge."""
        share = (self._scale(max(value, 1e-9) if self.logarithmic else value) - self._low) / (
            self._high - self._low
        )
        share = min(max(share, 0), 1)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[str, float]]:
        if self.logarithmic:
            steps = (1, 2, 5) if self._high - self._low > 2.5 else (1, 1.5, 2, 3, 4, 5, 7)
            values = [step * 10.0**power for power in range(-4, 7) for step in steps]
        else:
            rough = (self._high - self._low) / 7
            power = 10.0 ** math.floor(math.log10(rough))
            step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
            values = [step * (math.ceil(self._low / step) + i) for i in range(8)]
        return [(f"{v:,g}", self(v)) for v in values if self._low <= self._scale(v) <= self._high]


class Point(NamedTuple):
    x: float
    y: float
    x_span: Sequence[float] | None = None  # an interval
    y_span: Sequence[float] | None = None


Series = Sequence[tuple[str, Sequence[Point]]]
Box = tuple[float, float, float]  # a label's left and right, and its baseline


def _limit(values: Sequence[float]) -> float:
    """The highest value to draw in its place. A few far beyond would squeeze the rest together."""
    ordered = sorted(values)
    for kept in range(max(2, (len(ordered) + 1) // 2), len(ordered)):
        low, high, beyond = ordered[0], ordered[kept - 1], ordered[kept]
        if beyond > 1.8 * high and beyond - high > 2.5 * (high - low) > 0:
            return high
    return math.inf


def _reach(point: Point) -> tuple[float, float]:
    """The left and right of a point with its bar."""
    ends = (point.x - 5, point.x + 5, *(point.x_span or ()))
    return min(ends), max(ends)


def _label(text: str, point: Point, taken: list[Box]) -> dict[str, Any]:
    """In the nearest place that covers nothing. One that is far from its point gets a line."""
    width = 6.9 * len(text) + 5.5 * hangul.count_korean(text)
    (start, end), x, y = _reach(point), point.x, point.y
    rises = sorted(range(-195, 196, 13), key=abs)
    places = [(left, y + 4 + rise) for rise in rises for left in (end + 4, start - 4 - width)]
    inside = [(a, b) for a, b in places if _LEFT <= a <= WIDTH - width and _TOP + 8 < b < _BOTTOM]

    def is_free(left: float, level: float) -> bool:
        return all(left > b or left + width < a or abs(level - at) > 12.5 for a, b, at in taken)

    left, level = next((place for place in inside if is_free(*place)), (inside or places)[0])
    taken.append((left, left + width, level))
    side = 1 if left > x else -1
    far = abs(level - 4 - y) > 1
    return {
        "text": text,
        "x": end + 4 if side > 0 else start - 4,
        "y": round(level, 1),
        "side": side,
        "far": far,
    }


def chart(series: Series, title: str, across: str, up: str, caption: str = "") -> dict[str, Any]:
    """A labelled point, or line, for each name."""
    every = [point for _, points in series for point in points]
    alone = all(len(points) == 1 for _, points in series)
    limits = [
        _limit(values) if alone else math.inf
        for values in ([p.x for p in every], [p.y for p in every])
    ]
    near = [p for p in every if p.x <= limits[0] and p.y <= limits[1]] or every
    x = _Axis([v for p in near for v in (p.x, *(p.x_span or ()))], _LEFT, _RIGHT)
    y = _Axis([v for p in near for v in (p.y, *(p.y_span or ()))], _BOTTOM, _TOP)
    drawn: list[dict[str, Any]] = []
    for number, (name, points) in enumerate(series):
        off = points[0] not in near
        placed = [
            Point(
                x(p.x),
                y(p.y),
                *([] if off else [[*map(x, p.x_span or ())], [*map(y, p.y_span or ())]]),
            )
            for p in points
        ]
        name = name if len(name) <= _LONGEST else f"…{name[-_LONGEST:]}"
        name += f" ({points[0].x:.3g}, {points[0].y:.3g})" * off
        drawn.append(
            {"name": name, "colour": _COLOURS[number % len(_COLOURS)], "points": placed, "off": off}
        )
    taken = [(*_reach(p), p.y + 4) for one in drawn for p in one["points"]]
    for one in drawn:
        one["label"] = _label(one["name"], one["points"][-1], taken)
    caption += " A triangle lies beyond the edge, at the values given." * (len(near) < len(every))
    words = {"title": title, "across": across, "up": up, "caption": caption.strip()}
    return {"series": drawn, "x": x, "y": y, **words, **_FRAME}
