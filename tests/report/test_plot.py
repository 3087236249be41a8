"""The plots: their scales, and that no name is drawn over anything."""

import random
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from korean_tok.report.drawing import draw_figure, draw_pdf, draw_svg, use_style
from korean_tok.report.plot import Plot, Point


def make_plot(series):
    return Plot(series, "title", "across", "up", may_have_outliers=True)


def draw(series):
    with use_style():
        figure = draw_figure(make_plot(series))
        figure.canvas.draw()
    return figure.axes[0]


def list_legend(axes):
    legend = axes.get_legend()
    return [text.get_text() for text in legend.get_texts()] if legend else []


def list_drawn_pixels(axes):
    """Points along every line and bar, close together."""
    pixels = []
    for line in axes.lines:
        corners = axes.transData.transform(line.get_xydata())
        for start, end in zip(corners, [*corners[1:], corners[-1]], strict=True):
            pixels += list(np.linspace(start, end, 200))
    return np.array(pixels)


@pytest.mark.parametrize("seed", range(4))
def test_every_name_is_shown_and_none_covers_anything(seed):
    generator = random.Random(seed)
    series = [("a line", [Point(x, 1 + generator.random()) for x in (1, 1.3, 1.6, 2)])]
    for number in range(14):
        x, y = 1 + generator.random(), 1 + generator.random()
        series.append((f"system {number}", [Point(x, y, [x - 0.05, x + 0.05], [y - 0.1, y + 0.1])]))
    axes = draw(series)

    beside = [text.get_text() for text in axes.texts]
    assert beside and "a line" in list_legend(axes)
    assert sorted(beside + list_legend(axes)) == sorted(name for name, _ in series)
    boxes = [text.get_window_extent() for text in axes.texts]
    assert not any(box.count_contains(list_drawn_pixels(axes)) for box in boxes)
    boxes += [axes.get_legend().get_window_extent(), axes.xaxis.label.get_window_extent()]
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_a_name_in_an_axis_title_stays_text_and_needs_a_font(monkeypatch, caplog):
    plot = Plot([("a", [Point(1, 1)])], title="", x_title="F1 on 뉴스\x1b", y_title="up")
    assert "\x1b" not in draw_svg(plot)
    monkeypatch.setattr("korean_tok.report.drawing._KOREAN_FONTS", ())
    draw_pdf([plot])
    assert "boxes in place of Korean" in caplog.text


def test_no_two_series_look_alike():
    axes = draw([(str(number), [Point(1, number), Point(2, number)]) for number in range(20)])
    assert len({(line.get_color(), line.get_marker()) for line in axes.lines}) == 20


def test_an_axis_is_logarithmic_only_if_its_values_are_far_apart():
    axes = draw([("a", [Point(10, 10), Point(99, 12)])])
    assert (axes.get_xscale(), axes.get_xlabel()) == ("log", "across (log scale)")
    assert (axes.get_yscale(), axes.get_ylabel()) == ("linear", "up")
    assert draw([("a", [Point(0, 1), Point(99, 1)])]).get_xscale() == "linear"


@pytest.mark.parametrize(
    ("values", "has_outlier"),
    [
        ([10, 11, 20], True),
        ([10, 11, 19], False),  # under 1.8 times the value below it
        ([1, 11, 30], False),  # the gap is under 2.5 times the range of the others
        ([10, 10, 99], False),  # the others have no range to be squeezed
        ([10, 11, 97, 98, 99], False),  # most points cannot be outliers
    ],
)
def test_an_outlier_is_left_off_the_scale(values, has_outlier):
    axes = draw([("a", [Point(1, value)]) for value in values])
    names = [text.get_text() for text in axes.texts] + list_legend(axes)
    assert (f"a, off the scale: 1, {values[-1]}" in names) == has_outlier
    assert (axes.get_ylim()[1] < values[-1]) == has_outlier


def test_names_stay_text_and_the_same_plot_gives_the_same_file():
    names = ["<b>$x^$</b>", "_학교", "x" * 20 + "y" * 20]
    plot = make_plot([(name, [Point(1, 1), Point(2, len(name))]) for name in names])
    texts = list(ElementTree.fromstring(draw_svg(plot)).itertext())
    assert {"<b>$x^$</b>", "_학교", "…" + "x" * 8 + "y" * 20} <= set(texts)
    assert draw_svg(plot) == draw_svg(plot)


def test_the_pdf_has_a_page_for_each_plot():
    plot = make_plot([("a", [Point(1, 1)])])
    assert b"/Count 2" in draw_pdf([plot, plot])
