"""The geometry of the plots."""

from xml.etree import ElementTree

import pytest

from korean_tok.report.pages import render
from korean_tok.report.plot import Axis, Label, Point, lay_out_plot
from korean_tok.report.probes.contents import Report
from korean_tok.report.tables import Table


def lay_out(series):
    return lay_out_plot(series, title="title", x_title="across", y_title="up")


def draw(plot):
    page = render("probe.html", report=Report("", "", [], [Table("", [], [])], [plot], []))
    start = page.index("<svg")
    end = page.index("</svg>") + len("</svg>")
    return ElementTree.fromstring(page[start:end])


def test_a_linear_axis():
    # With a tenth of the range on each side, it runs from 9 to 21: ten pixels for each unit.
    axis = Axis([10, 20], start=0, end=120)
    assert [axis.to_pixel(value) for value in (0, 10, 15.55, 99)] == [0, 10, 65.5, 120]
    assert axis.ticks == [("10", 10), ("12", 30), ("14", 50), ("16", 70), ("18", 90), ("20", 110)]
    assert Axis([3], start=0, end=100).to_pixel(3.25) == 75  # it runs from 2.5 to 3.5


def test_a_logarithmic_axis():
    axis = Axis([1, 100], start=0, end=120)
    assert [axis.to_pixel(value) for value in (0, 1, 10, 100)] == [0, 10, 60, 110]
    assert [text for text, _ in axis.ticks] == ["1", "3", "10", "30", "100"]
    assert [text for text, _ in Axis([1, 3], 0, 120).ticks] == ["1", "1.5", "2", "3"]
    assert not Axis([0, 100], 0, 120).logarithmic


def test_a_label_goes_to_the_right_if_it_can_and_else_to_the_nearest_free_place():
    # All three points are in the middle, at (280, 154). A label is 5 + 4 pixels to the side.
    plot = lay_out([(name, [Point(1, 1)]) for name in "abc"])
    assert [trace.label for trace in plot.traces] == [
        Label("a", x=289, y=158, side=1, has_leader=False),
        Label("b", x=271, y=158, side=-1, has_leader=False),
        Label("c", x=289, y=145, side=1, has_leader=True),
    ]


def test_a_long_label_is_shortened_and_stays_in_the_picture():
    plot = lay_out([("a", [Point(1, 1)]), ("x" * 20 + "y" * 20, [Point(2, 2)])])
    label = plot.traces[1].label
    assert (label.text, label.side) == ("…" + "x" * 8 + "y" * 20, -1)


def test_labels_cover_nothing_and_a_far_point_squeezes_nothing():
    series = [(f"system <{n}>", [Point(2 + n / 50, 20 + n % 2)]) for n in range(8)]
    plot = lay_out([*series, ("llama", [Point(6.5, 330, [6, 7], [300, 360])])])
    *near, far = plot.traces
    assert far.is_outlier and far.label.text == "llama (6.5, 330)"
    assert far.points == [Point(plot.frame.right, plot.frame.top, [], [])]
    assert plot.caption.startswith("A triangle")
    assert near[-1].points[0].x - near[0].points[0].x > 300
    assert len({(trace.label.x, trace.label.y) for trace in near}) == 8
    svg = draw(plot)
    assert "system <3>" in "".join(svg.itertext())
    assert (len(svg.findall(".//{*}circle")), len(svg.findall(".//{*}path"))) == (8, 1)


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
def test_what_makes_an_outlier(values, has_outlier):
    plot = lay_out([("a", [Point(1, value)]) for value in values])
    assert plot.traces[-1].is_outlier == has_outlier


def test_the_labels_of_lines_that_end_together_stand_in_the_margin():
    names = ["a", "a much longer name", "학교", "b"]
    plot = lay_out([(name, [Point(1, n), Point(2, 5)]) for n, name in enumerate(names)])
    assert all(trace.label.x > trace.points[-1].x for trace in plot.traces)
    assert all(
        trace.label.x + 7 * len(trace.label.text) < plot.frame.width for trace in plot.traces
    )
    assert [trace.label.y - plot.traces[0].label.y for trace in plot.traces] == pytest.approx(
        [0, 13, 26, 39]
    )


def test_a_points_label_keeps_off_a_line():
    plot = lay_out(
        [
            ("point", [Point(1.4, 1)]),
            ("line", [Point(1.5, 0), Point(1.5, 2), Point(1, 2), Point(2, 2)]),
        ]
    )
    assert plot.traces[0].label.side == -1


def test_a_line_is_drawn_whole_with_its_bars():
    plot = lay_out([("a", [Point(10, 10), Point(11, 11), Point(99, 12, y_interval=[11, 20])])])
    (trace,) = plot.traces
    assert not trace.is_outlier and plot.caption == ""
    # The y axis runs from 9 at the pixel 294 up to 21 at the pixel 14.
    assert trace.points[-1].y_interval == [247.3, 37.3]
    svg = draw(plot)
    assert len(svg.find(".//{*}polyline").get("points").split()) == 3
    assert "across (log scale)" in svg.itertext() and "up" in svg.itertext()
