"""The report of `probe --task classify`."""

from collections.abc import Iterator

from korean_tok.evaluation.figures import HIGHER
from korean_tok.report.columns import build_table
from korean_tok.report.plot import Plot, Point
from korean_tok.report.probes import task_rows
from korean_tok.report.probes.contents import (
    CsvRow,
    Data,
    ProbeFigure,
    Report,
    join_names,
    list_labels,
    make_column,
    make_columns,
)
from korean_tok.report.tables import Table

_LISTED_LABELS = 10

_MAIN_FIGURES = (
    task_rows.declare_score("accuracy", "accuracy"),
    task_rows.declare_score("macro_f1", "macro F1"),
    ProbeFigure(("terms",), "distinct terms", ","),
)
FIGURES = (*_MAIN_FIGURES, ProbeFigure(("vocab_size",), "vocab", ","))


def _has_curve(data: Data) -> bool:
    return len(data["systems"][0]["curve"]) > 1


def _build_main_table(data: Data) -> Table:
    test = data["test"]
    texts = "held-out texts" if test["held_out"] else "texts"
    title = (
        f"A linear classifier of {len(data['labels']):,} labels, trained on "
        f"{data['train']['texts']:,} texts and tested on {test['texts']:,} {texts}"
    )
    note = "Higher is better."
    note += (
        f" Always giving the commonest label has an accuracy of {data['majority_accuracy']:.3f}."
    )
    if len(data["labels"]) <= _LISTED_LABELS:
        note += f" The labels are {join_names(data['labels'])}."
    if test["left_out"]:
        note += f" Test texts left out as they are in the training set: {test['left_out']:,}."
    if test["unknown_labels"]:
        note += f" Test texts with a label that was never trained on: {test['unknown_labels']:,}."
    rows = task_rows.list_rows(data)
    return build_table(
        title, list_labels(rows), make_columns(rows, _MAIN_FIGURES), note, "classify"
    )


def _build_curve_table(data: Data) -> Table:
    rows = task_rows.list_rows(data)
    columns = []
    for points in zip(*(row["curve"] for row in rows), strict=True):
        size = f"{points[0]['train_texts']:,}"
        figure = ProbeFigure(("accuracy",), size, ".3f", HIGHER, p_value_path=("p_value",))
        columns.append(make_column(points, figure))
    note = (
        "Each is the mean over up to five disjoint training sets. The test resamples those sets "
        "and the test texts."
    )
    title = "Accuracy by the number of training texts"
    return build_table(title, list_labels(rows), columns, note, "curve")


def _describe_curve(data: Data) -> str:
    """Say how far apart the systems are with the fewest training texts, and with all of them."""
    systems = task_rows.list_systems(data)
    gaps = []
    for points in zip(*(system["curve"] for system in systems), strict=True):
        accuracies = [point["accuracy"] for point in points]
        gaps.append((max(accuracies) - min(accuracies), points[0]["train_texts"]))
    first_gap, first_size = gaps[0]
    last_gap, last_size = gaps[-1]
    return (
        f"The best and the worst system are {100 * first_gap:.1f} points of accuracy apart with "
        f"{first_size:,} training texts, and {100 * last_gap:.1f} with {last_size:,}."
    )


def _beats(row: Data, accuracy: float) -> bool:
    interval = row["intervals"]["accuracy"]
    return bool(interval and interval[0] > accuracy)


def _list_findings(data: Data) -> Iterator[str]:
    majority = data["majority_accuracy"]
    if not any(_beats(row, majority) for row in data["systems"]):
        yield (
            "No system is significantly more accurate than always giving the commonest label, "
            f"which scores {majority:.3f}. So accuracy cannot rank them on this data."
        )
        if _beats(task_rows.get_pairs(data), majority):
            yield task_rows.compare_with_pairs(data, "accuracy")
        return
    yield from task_rows.list_findings(data, "accuracy", "accuracy")
    if _has_curve(data) and len(data["systems"]) > 1:
        yield _describe_curve(data)


def _build_plots(data: Data) -> list[Plot]:
    curves = []
    gaps = []
    first_curve = data["systems"][0]["curve"]
    for row in task_rows.list_rows(data):
        curve = []
        gap = []
        for point, first in zip(row["curve"], first_curve, strict=True):
            curve.append(Point(point["train_texts"], point["accuracy"]))
            gap.append(Point(point["train_texts"], 100 * (point["accuracy"] - first["accuracy"])))
        curves.append((row["label"], curve))
        gaps.append((row["label"], gap))
    return [
        Plot(curves, title="Learning curves", x_title="training texts", y_title="accuracy"),
        Plot(
            gaps,
            title="The same, against the first system",
            x_title="training texts",
            y_title="accuracy points over the first system",
        ),
    ]


def _list_csv_rows(row: Data) -> Iterator[CsvRow]:
    yield from task_rows.list_figure_rows(row)
    yield CsvRow(row["name"], row["section"], None, "terms", row["terms"])
    for point in row["curve"]:
        for key, interval in point["intervals"].items():
            p_value = point["p_value"] if key == "accuracy" else None
            size = point["train_texts"]
            yield CsvRow(
                row["name"], f"{row['section']}_curve", size, key, point[key], interval, p_value
            )


def build_report(data: Data) -> Report:
    tables = [_build_main_table(data)]
    if _has_curve(data):
        tables.append(_build_curve_table(data))
    csv_rows = [cells for row in task_rows.list_rows(data) for cells in _list_csv_rows(row)]
    majority = data["majority_accuracy"]
    csv_rows.append(CsvRow("commonest label", "baseline", None, "accuracy", majority))
    return Report(
        title="Tokenizers in a classifier",
        introduction=(
            "The same linear classifier was trained on each system's tokens. Accuracy is the share "
            "of test texts that get their label. Macro F1 weighs every label alike, however rare."
        ),
        findings=list(_list_findings(data)),
        labels=list_labels(task_rows.list_rows(data)),
        columns=make_columns(task_rows.list_rows(data), FIGURES),
        tables=tables,
        plots=_build_plots(data) if _has_curve(data) else [],
        csv_rows=csv_rows,
    )
