"""The geometry of the pages' SVG plots."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from korean_tok import hangul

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
_COLOURS = 8
_AXES = ("tokens_per_word", "wrong_cuts_per_100_words")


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
        share = (self._scale(value) - self._low) / (self._high - self._low)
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
        return [(f"{v:g}", self(v)) for v in values if self._low <= self._scale(v) <= self._high]


def scatter(data: Mapping[str, Any], name: str) -> dict[str, Any] | None:
    """Points with their intervals, numbered as the systems are."""
    about = data["gold_sets"][name]
    found = [
        (str(number), system["name"], system["gold"][name], system["intervals"]["gold"][name])
        for number, system in enumerate(data["systems"], 1)
    ]
    found += [
        ("M", who, values, about["reference_intervals"][who])
        for who, values in about["references"].items()
        if who.startswith("MeCab")
    ]
    spans = [
        [[values[axis], *(intervals[axis] or [values[axis]] * 2)] for axis in _AXES]
        for _, _, values, intervals in found
    ]
    if any(None in span for point in spans for span in point):
        return None
    x = _Axis([value for point in spans for value in point[0]], _LEFT, _RIGHT)
    y = _Axis([value for point in spans for value in point[1]], _BOTTOM, _TOP)
    points: list[dict[str, Any]] = []
    for (mark, label, _, _), (across, up) in zip(found, spans, strict=True):
        point = {"mark": mark, "name": label, "x": list(map(x, across)), "y": list(map(y, up))}
        crowd = sum(
            math.dist((p["x"][0], p["y"][0]), (x(across[0]), y(up[0]))) < 16 for p in points
        )
        points.append(point | {"nudge": [(8, -7), (-15, 17), (8, 17), (-15, -7)][crowd % 4]})
    return {"name": name, "points": points, "x": x, "y": y, **_FRAME}


def _label(
    text: str, x: float, y: float, taken: list[tuple[float, float, float]]
) -> dict[str, Any]:
    """Beside its point, in the first place that covers nothing. `taken` has left, right and y."""
    width = 7.5 * len(text) + 5.5 * hangul.amount(text)
    places = [(left, y + rise) for rise in (4, -9, 17, -22, 30) for left in (x + 8, x - 8 - width)]
    inside = [(left, y) for left, y in places if left >= _LEFT and left + width <= WIDTH] or places

    def is_free(left: float, y: float) -> bool:
        return all(left > b or left + width < a or abs(y - level) > 12 for a, b, level in taken)

    left, y = next((place for place in inside if is_free(*place)), inside[0])
    taken.append((left, left + width, y))
    return {
        "text": text,
        "x": left if left > x else x - 8,
        "y": y,
        "anchor": "start" if left > x else "end",
    }


def chart(series: Sequence[tuple[str, Sequence[tuple[float, float]]]]) -> dict[str, Any]:
    """A line for each name. Where all have one point, each is labelled."""
    x = _Axis([point[0] for _, points in series for point in points], _LEFT, _RIGHT)
    y = _Axis([point[1] for _, points in series for point in points], _BOTTOM, _TOP)
    drawn: list[dict[str, Any]] = [
        {"name": name, "colour": number % _COLOURS, "points": [(x(a), y(b)) for a, b in points]}
        for number, (name, points) in enumerate(series)
    ]
    if all(len(one["points"]) == 1 for one in drawn):
        taken = [(a - 5, a + 5, b + 4) for one in drawn for a, b in one["points"]]
        for one in drawn:
            across, up = one["points"][0]
            one["label"] = _label(
                one["name"].rstrip("/").rpartition("/")[2][:24], across, up, taken
            )
    return {"series": drawn, "x": x, "y": y, **_FRAME}
