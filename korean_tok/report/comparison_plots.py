"""A comparison's plots: tokens against wrong cuts, accuracy against speed, and figures by size."""

from collections import defaultdict

from korean_tok.evaluation.comparison import FIGURES, MECAB_REFERENCE
from korean_tok.evaluation.labels import make_labels
from korean_tok.report.columns import get_at
from korean_tok.report.comparison_columns import (
    HEADINGS_WITHOUT_GOLD,
    SPEED,
    Data,
    get_measurement,
    has_tokenizers,
    list_real_golds,
    list_references,
)
from korean_tok.report.comparison_tables import is_worth_showing
from korean_tok.report.plot import Plot, Point

# The two costs that a tokenizer trades against each other.
_X_FIGURE = "tokens_per_word"
_Y_FIGURE = "wrong_cuts_per_100_words"


def plot_trade_off(data: Data, gold_name: str) -> Plot | None:
    """Plot tokens against wrong cuts on a gold set, with a point for each system and for MeCab."""
    rows = [
        (system["label"], system["gold"][gold_name], system["intervals"]["gold"][gold_name])
        for system in data["systems"]
    ]
    for reference in list_references(data, gold_name):
        if reference.name == MECAB_REFERENCE:
            rows.append(reference)

    series = []
    for label, values, intervals in rows:
        x = values[_X_FIGURE]
        y = values[_Y_FIGURE]
        if x is not None and y is not None:
            series.append((label, [Point(x, y, intervals[_X_FIGURE], intervals[_Y_FIGURE])]))
    if not series:
        return None

    if data["gold_sets"][gold_name]["by_mecab"]:
        return Plot(
            series,
            title="Tokens against cuts that MeCab does not make",
            x_title=HEADINGS_WITHOUT_GOLD[_X_FIGURE],
            y_title=HEADINGS_WITHOUT_GOLD[_Y_FIGURE],
            caption="Bars are 95% intervals.",
            may_have_outliers=True,
        )
    return Plot(
        series,
        title=f"Tokens against wrong cuts: {gold_name}",
        x_title=f"{FIGURES[_X_FIGURE].heading} on {gold_name}",  # a PDF has no titles
        y_title=FIGURES[_Y_FIGURE].heading,
        caption="Lower and further left is better. Bars are 95% intervals.",
        may_have_outliers=True,
    )


def _plot_accuracy_against_speed(data: Data, gold_name: str) -> Plot | None:
    series = []
    for system in data["systems"]:
        speed = get_at(system, SPEED)
        f1, interval, _ = get_measurement(system, ("gold", gold_name, "morpheme_f1"))
        if speed is not None and f1 is not None:
            series.append((system["label"], [Point(speed, f1, y_interval=interval)]))
    if len(series) < 2:
        return None
    return Plot(
        series,
        title=f"Accuracy against speed: {gold_name}",
        x_title=FIGURES[SPEED[-1]].heading,
        y_title=f"{FIGURES['morpheme_f1'].heading} on {gold_name}",
        caption="Higher and further right is better. Bars are 95% intervals.",
    )


def _plot_compression_against_hangul(data: Data) -> Plot | None:
    series = []
    for system in data["systems"]:
        if hangul_tokens := get_at(system, ("vocabulary", "hangul_tokens")):
            value, interval, _ = get_measurement(system, ("text", "bytes_per_token"))
            series.append(
                (system["label"], [Point(hangul_tokens, value or 0, y_interval=interval)])
            )
    if len(series) < 2:
        return None
    return Plot(
        series,
        title="Compression against Hangul tokens",
        x_title="Hangul tokens in the vocabulary",
        y_title=FIGURES["bytes_per_token"].heading,
        caption="Higher needs fewer tokens. Bars are 95% intervals.",
    )


def _plot_by_size(data: Data, key: str, gold_name: str | None = None) -> Plot | None:
    """Plot a figure with a line for each folder of several sizes, if the figure varies at all.

    With no `gold_name`, it is a figure of the text.
    """
    heading = FIGURES[key].heading
    if gold_name and data["gold_sets"][gold_name]["by_mecab"]:
        if key not in HEADINGS_WITHOUT_GOLD:
            return None
        heading = HEADINGS_WITHOUT_GOLD[key]

    path = ("gold", gold_name, key) if gold_name else ("text", key)
    scale = 100 if FIGURES[key].percent else 1
    lines: dict[str, list[Point]] = defaultdict(list)
    for system in data["systems"]:
        value, interval, _ = get_measurement(system, path)
        if system["series"] and value is not None:
            bar = [scale * edge for edge in interval] if interval else None
            point = Point(system["vocab_size"], scale * value, y_interval=bar)
            lines[system["series"]].append(point)
    distinct_values = {point.y for points in lines.values() for point in points}
    if len(distinct_values) < 2:
        return None

    title = f"{heading[0].upper()}{heading[1:]} by size"
    if gold_name:
        title += f": {gold_name}"
        heading += f" on {gold_name}"
    series = list(zip(make_labels(list(lines)), lines.values(), strict=True))
    return Plot(series, title=title, x_title="vocabulary size", y_title=heading)


def build_plots(data: Data) -> list[Plot]:
    """Return every plot that has something to show."""
    first_system = data["systems"][0]
    plots = [_plot_accuracy_against_speed(data, name) for name in list_real_golds(data)]
    if has_tokenizers(data) or not any(plots):
        plots = [*(plot_trade_off(data, gold_name) for gold_name in data["gold_sets"]), *plots]
    plots.append(_plot_compression_against_hangul(data))
    for key in first_system["text"]:
        if FIGURES[key].places > 0 and is_worth_showing(data, key):  # totals are not plotted
            plots.append(_plot_by_size(data, key))
    for gold_name, figures in first_system["gold"].items():
        plots += [_plot_by_size(data, key, gold_name) for key in figures if FIGURES[key].main]
    return [plot for plot in plots if plot is not None]
