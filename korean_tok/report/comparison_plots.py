"""A comparison's plots: tokens against wrong cuts, and each figure against the size."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from korean_tok.evaluation.systems import short_names
from korean_tok.report.comparison_tables import BESIDE_MECAB, FIGURES, Data, references
from korean_tok.report.plot import Point, chart

_ACROSS, _UP = "tokens_per_word", "wrong_cuts_per_100_words"


def _heading(data: Data, name: str | None, key: str) -> str | None:
    by_mecab = name and data["gold_sets"][name]["by_mecab"]
    return BESIDE_MECAB.get(key) if by_mecab else FIGURES[key].heading


def scatter(data: Data, name: str) -> dict[str, Any] | None:
    found = [(s["label"], s["gold"][name], s["intervals"]["gold"][name]) for s in data["systems"]]
    found += [one for one in references(data, name) if one[0].startswith("MeCab")]
    points = [
        (label, [Point(values[_ACROSS], values[_UP], intervals[_ACROSS], intervals[_UP])])
        for label, values, intervals in found
        if None not in (values[_ACROSS], values[_UP])
    ]
    if data["gold_sets"][name]["by_mecab"]:
        title, caption = "Tokens against cuts that MeCab does not make", ""
    else:
        title, caption = f"Tokens against wrong cuts: {name}", "Lower and further left is better. "
    across, up = (str(_heading(data, name, key)) for key in (_ACROSS, _UP))
    return chart(points, title, across, up, f"{caption}Bars are 95% intervals.") if points else None


def _against_size(data: Data, name: str | None, key: str) -> dict[str, Any] | None:
    """`name` is the gold set, or None for a figure of the text."""
    lines, scale = defaultdict[str, list[Point]](list), 100 if FIGURES[key].percent else 1
    for system in data["systems"]:
        value, span = (
            (t["gold"][name] if name else t["text"])[key] for t in (system, system["intervals"])
        )
        if system["series"] and value is not None:
            bar = span and [scale * edge for edge in span]
            lines[system["series"]].append(Point(system["vocab_size"], scale * value, None, bar))
    heading = _heading(data, name, key)
    if not heading or len({point.y for line in lines.values() for point in line}) < 2:
        return None
    series = list(zip(short_names(list(lines)), lines.values(), strict=True))
    title = f"{heading[0].upper()}{heading[1:]} by size" + (f": {name}" if name else "")
    return chart(series, title, "vocabulary size", heading)


def plots(data: Data) -> Iterator[dict[str, Any]]:
    first = data["systems"][0]
    figures = [(None, key) for key in first["text"] if FIGURES[key].places]
    figures += [(name, key) for name, own in first["gold"].items() for key in own]
    yield from filter(None, (scatter(data, name) for name in data["gold_sets"]))
    yield from filter(None, (_against_size(data, name, key) for name, key in figures))
