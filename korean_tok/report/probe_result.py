"""`Probe`, the public result of `probe`, with its tables and plots."""

import copy
from collections.abc import Mapping
from typing import Any

from korean_tok.evaluation.labels import make_labels
from korean_tok.report.pages import render
from korean_tok.report.plot import Plot, Point, lay_out_plot
from korean_tok.report.tables import (
    DASH,
    SIGNIFICANCE_LEVEL,
    Table,
    format_text,
    is_significant,
    make_paragraph,
)

Data = Mapping[str, Any]  # what `probe --json` prints, or a part of it


def _list_lossless(data: Data) -> list[Data]:
    """Return the systems that have a model. One that loses text gets none."""
    return [system for system in data["systems"] if not system["lossy_texts"]]


def _format_or_dash(value: float | None, number_format: str) -> str:
    return DASH if value is None else format(value, number_format)


def _format_cells(system: Data, *, with_seed_spread: bool) -> dict[str, str]:
    """Return one system's row of the main table, by heading."""
    bits = "loses text" if system["lossy_texts"] else f"{system['bits_per_byte']:.4f}"
    if system["interval"]:
        low, high = system["interval"]
        bits += " ±" + f"{(high - low) / 2:.4f}".removeprefix("0")
    change = _format_or_dash(system["change"], "+.2%")
    if is_significant(system["p_value"]):
        change += "*"

    cells = {
        "system": system["name"],
        "vocab": f"{system['vocab_size']:,}",
        "bits per byte": bits,
        "change": change,
    }
    if with_seed_spread:
        cells["seed spread"] = _format_or_dash(system["seed_spread"], ".4f")
    cells["bytes per token"] = f"{system['bytes_per_token']:.3f}"
    cells["training tokens"] = _format_or_dash(system["train_tokens"], ",")
    cells["parameters"] = _format_or_dash(system["parameters"], ",")
    return cells


def _build_main_table(data: Data) -> Table:
    test = data["test"]
    model = f"A {data['model_size']} transformer" if data["model_size"] else "A 5-gram"
    texts = "held-out texts" if test["held_out"] else "texts"
    title = (
        f"{model}, at equal {data['budget']} from {data['train']['bytes']:,} bytes, tested on "
        f"{test['texts']:,} {texts}"
    )
    note = (
        f"Lower is better. ± is half the {data['confidence']:.0%} bootstrap interval over test "
        f"texts. * differs from the first system (paired bootstrap, p < {SIGNIFICANCE_LEVEL}), a "
        "test that sees far smaller gaps than the intervals suggest."
    )
    if test["left_out"]:
        note += f" Test texts left out as they are in the training text: {test['left_out']:,}."
    rows = [_format_cells(system, with_seed_spread=data["seeds"] > 1) for system in data["systems"]]
    return Table(title, list(rows[0]), [list(row.values()) for row in rows], note)


def _build_tables(data: Data) -> list[Table]:
    """Return the main table, and one by file if there are several test files."""
    tables = [_build_main_table(data)]
    systems = _list_lossless(data)
    if systems and len(systems[0]["by_file"]) > 1:
        header = ["file"] + [system["name"] for system in systems]
        rows = []
        for file_name in systems[0]["by_file"]:
            cells = [f"{system['by_file'][file_name]:.4f}" for system in systems]
            rows.append([file_name, *cells])
        tables.append(Table("Bits per byte by file", header, rows))
    return tables


def _build_plots(data: Data) -> list[Plot]:
    systems = _list_lossless(data)
    if not systems:
        return []
    labels = make_labels([system["name"] for system in systems])
    budget = "tokens" if data["budget"] == "tokens" else "bytes"
    final_points = []
    curves = []
    for label, system in zip(labels, systems, strict=True):
        final_points.append((label, [Point(system["test_tokens"] / 1000, system["bits_per_byte"])]))
        curve = [Point(step[budget] / 1e6, step["bits_per_byte"]) for step in system["curve"]]
        curves.append((label, curve))

    if data["model_size"]:
        curve_caption = "The first seed, during its one pass, on a part of the test text."
    else:
        curve_caption = "Each point is a model of its own."
    return [
        lay_out_plot(
            final_points,
            title="Bits against tokens",
            x_title="thousand tokens in the test text",
            y_title="bits per byte",
            caption="Lower is a better model, and further left a cheaper one to run.",
        ),
        lay_out_plot(
            curves,
            title="Learning curves",
            x_title=f"million {budget} trained on",
            y_title="bits per byte",
            caption=curve_caption,
        ),
    ]


class Probe:
    """The result of `probe`: how well one language model does under each tokenizer.

    The main figure is bits per byte on the test text, where lower is better. A probe prints as a
    table, and shows as one in a notebook. Its methods return it in other forms, and none of them
    writes a file.

    Example:
        probe = korean_tok.probe(["polyglot-ko", "my-tokenizer"], train="corpus/")
        print(probe)
        bits = probe.to_dict()["systems"][0]["bits_per_byte"]
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """Return every figure as plain data: a fresh copy of what `probe --json` prints.

        `systems` has an entry for each tokenizer, in order, with its `bits_per_byte` and that
        figure's `interval`. Its `change` and `p_value` are against the first: a change of -0.03
        is 3% fewer bits. These are None for a tokenizer that loses text.
        """
        return copy.deepcopy(self._data)

    def to_text(self, *, width: int = 200) -> str:
        """Return what `probe` prints: the tables, notes on how to read them, and the signature.

        Args:
            width: The terminal's width in columns. A wider table goes on in a second block.
        """
        tables = _build_tables(self._data)
        tables += [make_paragraph(note) for note in self._data["notes"]]
        tables.append(make_paragraph(f"Signature: {self._data['signature']}"))
        return format_text(tables, width)

    def to_html(self) -> str:
        """Return one HTML page that needs no other file and no network.

        It has the tables and notes, a plot of bits against tokens, and the learning curves.
        """
        return render(
            "probe.html",
            tables=_build_tables(self._data),
            plots=_build_plots(self._data),
            notes=self._data["notes"],
            signature=self._data["signature"],
        )

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return render("probe.html", tables=_build_tables(self._data), fragment=True)
