"""The report of `probe --task classify`."""

from collections.abc import Iterator

from korean_tok.report.plot import Plot, Point, lay_out_plot
from korean_tok.report.probes import task_rows
from korean_tok.report.probes.contents import (
    CsvRow,
    Data,
    Report,
    join_names,
    make_table,
)
from korean_tok.report.tables import MARKS_NOTE, Table, format_number

_LISTED_LABELS = 10


def _has_curve(data: Data) -> bool:
    return len(data["systems"][0]["curve"]) > 1


def _build_main_table(data: Data) -> Table:
    test = data["test"]
    texts = "held-out texts" if test["held_out"] else "texts"
    title = (
        f"A linear classifier of {len(data['labels']):,} labels, trained on "
        f"{data['train']['texts']:,} texts and tested on {test['texts']:,} {texts}"
    )
    note = f"Higher is better. {MARKS_NOTE}"
    note += (
        f" Always giving the commonest label has an accuracy of {data['majority_accuracy']:.3f}."
    )
    if len(data["labels"]) <= _LISTED_LABELS:
        note += f" The labels are {join_names(data['labels'])}."
    if test["left_out"]:
        note += f" Test texts left out as they are in the training set: {test['left_out']:,}."
    if test["unknown_labels"]:
        note += f" Test texts with a label that was never trained on: {test['unknown_labels']:,}."
    rows = [
        {
            "system": row["label"],
            "accuracy": task_rows.format_figure(row, "accuracy"),
            "macro F1": task_rows.format_figure(row, "macro_f1"),
            "distinct terms": f"{row['terms']:,}",
        }
        for row in task_rows.list_rows(data)
    ]
    return make_table(title, rows, note)


def _build_curve_table(data: Data) -> Table:
    rows = []
    for row in task_rows.list_rows(data):
        cells = {"system": row["label"]}
        for point in row["curve"]:
            cell = format_number(point["accuracy"], ".3f", p_value=point["p_value"])
            cells[f"{point['train_texts']:,}"] = cell
        rows.append(cells)
    note = (
        "Each is the mean over up to five disjoint training sets. * differs from the first system, "
        "by a paired test that resamples those sets and the test texts."
    )
    return make_table("Accuracy by the number of training texts", rows, note)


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
        lay_out_plot(curves, title="Learning curves", x_title="training texts", y_title="accuracy"),
        lay_out_plot(
            gaps,
            title="The same, against the first system",
            x_title="training texts",
            y_title="points of accuracy gained",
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
        tables=tables,
        plots=_build_plots(data) if _has_curve(data) else [],
        csv_rows=csv_rows,
    )
