"""The report of `probe --task lm`.

A probe that an earlier release stored has no `control`, `controls` or `leaders`.
"""

from collections.abc import Iterator
from dataclasses import replace

from korean_tok.evaluation.figures import LOWER
from korean_tok.evaluation.statistics import judge_significance
from korean_tok.report.columns import Column, build_table, drop_empty_rows
from korean_tok.report.plot import Plot, Point
from korean_tok.report.probes.contents import (
    CsvRow,
    Data,
    ProbeFigure,
    Report,
    add_labels,
    join_names,
    list_labels,
    make_columns,
)
from korean_tok.report.tables import Table

_CSV_SIZES = ("vocab_size", "bytes_per_token", "train_tokens", "test_tokens", "parameters")

FIGURES = (
    ProbeFigure(("vocab_size",), "vocab", ","),
    ProbeFigure(("bits_per_byte",), "bits per byte", ".4f", LOWER, interval_path=("interval",)),
    ProbeFigure(("change",), "change", "+.2%", LOWER, p_value_path=("p_value",)),
    ProbeFigure(("seed_spread",), "seed spread", ".4f"),
    ProbeFigure(("bytes_per_token",), "bytes per token", ".3f"),
    ProbeFigure(("train_tokens",), "training tokens", ","),
    ProbeFigure(("parameters",), "parameters", ","),
    ProbeFigure(("control", "change"), "against its control", "+.2%", LOWER),
    ProbeFigure(("control", "vocab_size"), "control's vocab", ","),
    ProbeFigure(("control", "bits_per_byte"), "control's bits", ".4f"),
    ProbeFigure(("control", "train_tokens"), "control's tokens", ","),
)


def _list_lossless(data: Data) -> list[Data]:
    """Return the systems that have a model. One that loses text gets none."""
    return [system for system in add_labels(data) if not system["lossy_texts"]]


def _has_fair_control(system: Data) -> bool:
    return bool(system.get("control")) and not system["control"]["overfitted"]


def _get_control_p_value(system: Data) -> float | None:
    """A test against a control that overfits means nothing, so it counts as none."""
    return system["control"]["p_value"] if _has_fair_control(system) else None


def _exceeds_seed_spread(system: Data) -> bool:
    """Return whether the gap to the control is wider than the spread between seeds."""
    control = system["control"]
    gap = abs(system["bits_per_byte"] - control["bits_per_byte"])
    return bool(gap > max(system["seed_spread"] or 0, control["seed_spread"] or 0))


# Findings.


def _describe_gains(systems: list[Data]) -> str:
    """Say what each of these systems gains over its control, the largest gain first."""
    gains = []
    level = []
    losses = []
    systems = sorted(systems, key=lambda system: system["control"]["change"])
    are_significant = judge_significance([_get_control_p_value(system) for system in systems])
    for system, is_significant in zip(systems, are_significant, strict=True):
        change = system["control"]["change"]
        if not (is_significant and _exceeds_seed_spread(system)):
            level.append(system["label"])
        elif change < 0:
            gains.append(f"{-change:.1%} for {system['label']}")
        else:
            losses.append(f"{change:.1%} for {system['label']}")

    sentences = [
        "A system's control is a plain BPE that cuts the training text into the same number of "
        "tokens, so a gain over it does not come from shorter tokens."
    ]
    if gains:
        sentences.append(f"The gain over the control, in bits per byte, is {join_names(gains)}.")
    if level:
        sentences.append(f"There is no measurable gain over the control for {join_names(level)}.")
    if level and systems[0]["seed_spread"] is not None:
        sentences.append("A gap that is within the spread between seeds does not count as one.")
    if losses:
        sentences.append(f"The loss against the control is {join_names(losses)}.")
    return " ".join(sentences)


def _describe_overfitting(systems: list[Data]) -> str:
    names = join_names([system["label"] for system in systems])
    excess = max(system["control"]["test_tokens"] / system["test_tokens"] - 1 for system in systems)
    return (
        f"The comparison with the control is unreliable for {names}. The control had too "
        f"little text to learn from, and needs up to {excess:.0%} more tokens for the test text. "
        "Give more --train text, or train the tokenizers on that text alone and test on a separate "
        "--text."
    )


def _name_winner(data: Data, systems: list[Data]) -> str:
    """Say which of several systems is the best, or why that cannot be said."""
    label_by_name = {system["name"]: system["label"] for system in systems}
    leaders = [label_by_name[name] for name in data.get("leaders", ())]
    if leaders:
        verdict = "needs the fewest bits per byte" if len(leaders) == 1 else "tie for first"
        return f"The tokens are about equal in length, and {join_names(leaders)} {verdict}."

    lengths = [system["bytes_per_token"] for system in systems]
    difference = (
        f"The tokens differ in length ({min(lengths):.2f} to {max(lengths):.2f} bytes), which by "
        "itself moves bits per byte"
    )
    if all(map(_has_fair_control, systems)):
        if data["model_size"]:
            return (
                f"{difference}. So trust a gain only if it shows both against the control and "
                "against a plain BPE with a vocabulary of the same size."
            )
        return f"{difference}. So judge the cuts by the gain over the control, and not by the bits."
    if data.get("controls"):
        return f"{difference}, and not every system has a fair control. So no winner is named."
    return f"{difference}, and there is no control. So no winner is named. Add --control."


def _list_findings(data: Data) -> Iterator[str]:
    systems = _list_lossless(data)
    if len(systems) > 1 and "leaders" in data:
        yield _name_winner(data, systems)
    if fair := list(filter(_has_fair_control, systems)):
        yield _describe_gains(fair)
    if overfitted := [system for system in systems if system.get("control") and system not in fair]:
        yield _describe_overfitting(overfitted)
    unmatched = [system["label"] for system in systems if not system.get("control")]
    if unmatched and data.get("controls"):
        yield (
            f"No control can match {join_names(unmatched)}: at no size does a plain BPE cut the "
            "training text into as many tokens."
        )


# Tables.


def _format_control_change(system: Data, cell: str) -> str:
    if system.get("control") and system["control"]["overfitted"]:
        return f"({cell})"
    return cell


def _make_columns(data: Data) -> list[Column]:
    systems = add_labels(data)
    columns = {column.name: column for column in make_columns(systems, FIGURES)}

    bits = columns["bits_per_byte"]
    pairs = zip(systems, bits.cells, strict=True)
    cells = ["loses text" if system["lossy_texts"] else cell for system, cell in pairs]
    all_rows = range(len(systems))
    unranked = () if data.get("leaders") else all_rows  # as where the findings name no winner
    columns["bits_per_byte"] = replace(bits, cells=cells, unranked=unranked)
    columns["change"] = replace(columns["change"], unranked=all_rows)  # it repeats the bits
    if not data["model_size"]:
        columns["parameters"] = replace(columns["parameters"], heading="n-grams")

    change = columns["control_change"]
    columns["control_change"] = replace(
        change,
        cells=list(map(_format_control_change, systems, change.cells)),
        p_values=[_get_control_p_value(system) for system in systems],
        tested_against="its control",
        unranked=[row for row, system in enumerate(systems) if not _has_fair_control(system)],
    )
    return list(columns.values())


def _build_main_table(data: Data) -> Table:
    test = data["test"]
    model = f"A {data['model_size']} transformer" if data["model_size"] else "A 5-gram"
    texts = "held-out texts" if test["held_out"] else "texts"
    title = (
        f"{model}, at equal {data['budget']} from {data['train']['bytes']:,} bytes, tested on "
        f"{test['texts']:,} {texts}"
    )
    note = "Lower is better. The paired test sees far smaller gaps than the intervals suggest."
    if data.get("leaders") == [] and len(_list_lossless(data)) > 1:
        note += " The tokens differ in length, which by itself moves the bits, so no row is ranked."
    if test["left_out"]:
        note += f" Test texts left out as they are in the training text: {test['left_out']:,}."
    columns = [column for column in _make_columns(data) if not column.name.startswith("control_")]
    if data["seeds"] == 1:
        columns = [column for column in columns if column.name != "seed_spread"]
    return build_table(title, list_labels(add_labels(data)), columns, note, "lm")


def _build_tables(data: Data) -> Iterator[Table]:
    yield _build_main_table(data)
    systems = _list_lossless(data)
    if any(system.get("control") for system in systems):
        note = "Below zero, the system needs fewer bits per byte than its control."
        if any(system["control"]["overfitted"] for system in systems if system.get("control")):
            note += " A figure in brackets is unreliable: its control overfits the training text."
        if data["test"]["held_out"]:
            note += (
                " A tokenizer that was learnt from the whole corpus has seen the test texts, and "
                "its control has not, which inflates its gain. Test on other text."
            )
        title = "The controls: plain BPEs with as many training tokens"
        columns = [column for column in _make_columns(data) if column.name.startswith("control_")]
        table = build_table(title, list_labels(add_labels(data)), columns, note, "controls")
        yield drop_empty_rows(table)


def _build_breakdown(systems: list[Data]) -> Iterator[Table]:
    if systems and len(systems[0]["by_file"]) > 1:
        header = ["file"] + [system["label"] for system in systems]
        file_rows = []
        for file_name in systems[0]["by_file"]:
            cells = [f"{system['by_file'][file_name]:.4f}" for system in systems]
            file_rows.append([file_name, *cells])
        note = "Only the files that gave a test text are listed."
        yield Table("Bits per byte by file", header, file_rows, note)


# Plots.


def _to_point(figures: Data) -> Point:
    return Point(figures["test_tokens"] / 1000, figures["bits_per_byte"])


def _plot_bits_against_tokens(systems: list[Data]) -> Plot:
    series = [(system["label"], [_to_point(system)]) for system in systems]
    caption = "Lower is a better model, and further left a cheaper one to run."
    if controls := {
        _to_point(system["control"]) for system in systems if _has_fair_control(system)
    }:
        series.append(("controls", sorted(controls)))
        caption += " A system below the controls beats plain BPE at its length."
    return Plot(
        series,
        title="Bits against tokens",
        x_title="thousand tokens in the test text",
        y_title="bits per byte",
        caption=caption,
    )


def _plot_curves(data: Data, systems: list[Data]) -> Plot:
    budget = "tokens" if data["budget"] == "tokens" else "bytes"
    curves = []
    for system in systems:
        curve = [Point(step[budget] / 1e6, step["bits_per_byte"]) for step in system["curve"]]
        curves.append((system["label"], curve))
    if data["model_size"]:
        caption = "The first seed, during its one pass, on a part of the test text."
    else:
        caption = "Each point is a model of its own."
    return Plot(
        curves,
        title="Learning curves",
        x_title=f"million {budget} trained on",
        y_title="bits per byte",
        caption=caption,
    )


# CSV.


def _list_model_rows(name: str, section: str, figures: Data) -> Iterator[CsvRow]:
    """Yield the figures that a system and its control both have."""
    yield CsvRow(
        name, section, None, "bits_per_byte", figures["bits_per_byte"], figures["interval"]
    )
    for key in ("seed_spread", *_CSV_SIZES):
        yield CsvRow(name, section, None, key, figures[key])


def _list_csv_rows(system: Data) -> Iterator[CsvRow]:
    name = system["name"]
    yield from _list_model_rows(name, "system", system)
    yield CsvRow(name, "system", None, "change", system["change"], p_value=system["p_value"])
    if control := system.get("control"):
        measurement = control["change"], control["change_interval"], control["p_value"]
        yield CsvRow(name, "system", None, "change_against_control", *measurement)
        yield CsvRow(name, "control", None, "overfitted", int(control["overfitted"]))
        yield from _list_model_rows(name, "control", control)
    for seed, bits in enumerate(system.get("by_seed", ()), 1):
        yield CsvRow(name, "by_seed", seed, "bits_per_byte", bits)
    for file_name, bits in system["by_file"].items():
        yield CsvRow(name, "by_file", file_name, "bits_per_byte", bits)
    for step in system["curve"]:
        yield CsvRow(name, "curve", step["bytes"], "bits_per_byte", step["bits_per_byte"])


def build_report(data: Data) -> Report:
    systems = _list_lossless(data)
    return Report(
        title="Tokenizers under a language model",
        introduction=(
            "The same model was trained under each tokenizer. Bits per byte is how well it "
            "predicts text that it has not seen: lower is better."
        ),
        findings=list(_list_findings(data)),
        labels=list_labels(add_labels(data)),
        columns=_make_columns(data),
        tables=list(_build_tables(data)),
        plots=[_plot_bits_against_tokens(systems), _plot_curves(data, systems)] if systems else [],
        breakdowns=list(_build_breakdown(systems)),
        csv_rows=[row for system in data["systems"] for row in _list_csv_rows(system)],
    )
