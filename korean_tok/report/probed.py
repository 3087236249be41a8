"""A finished probe, in every format."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from korean_tok.evaluation.systems import short_names
from korean_tok.report.comparison_tables import SIGNIFICANT
from korean_tok.report.pages import render
from korean_tok.report.plot import Point, chart
from korean_tok.report.tables import Table, as_text


def _shown(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def _row(system: Mapping[str, Any], seeds: int) -> list[str]:
    bits = "loses text" if system["lossy_texts"] else f"{system['bits_per_byte']:.4f}"
    if interval := system["interval"]:
        bits += f" ±{(interval[1] - interval[0]) / 2:.4f}".replace("±0.", "±.")
    differs = system["p_value"] is not None and system["p_value"] < SIGNIFICANT
    return [
        system["name"],
        f"{system['vocab_size']:,}",
        bits,
        _shown(system["change"], "+.2%") + "*" * differs,
        *[_shown(system["seed_spread"], ".4f")] * (seeds > 1),
        f"{system['bytes_per_token']:.3f}",
        _shown(system["train_tokens"], ","),
        _shown(system["parameters"], ","),
    ]


class Probe:
    """What `probe` found. It prints as a table, and shows as one in a notebook."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._scored = [system for system in data["systems"] if not system["lossy_texts"]]

    def to_dict(self) -> dict[str, Any]:
        """What `probe --json` prints."""
        return copy.deepcopy(self._data)

    def _tables(self) -> Iterator[Table]:
        data, test = self._data, self._data["test"]
        model = f"A {data['model_size']} transformer" if data["model_size"] else "A 5-gram"
        title = (
            f"{model}, at equal {data['budget']} from {data['train']['bytes']:,} bytes, tested on "
            f"{test['texts']:,} {'held-out ' * test['held_out']}texts"
        )
        header = [
            "system",
            "vocab",
            "bits per byte",
            "change",
            *["seed spread"] * (data["seeds"] > 1),
        ]
        header += ["bytes per token", "training tokens", "parameters"]
        note = (
            f"Lower is better. ± is half the {data['confidence']:.0%} bootstrap interval over test "
            f"texts. * differs from the first system (paired bootstrap, p < {SIGNIFICANT}), a test "
            "that sees far smaller gaps than the intervals suggest."
        )
        if test["left_out"]:
            note += f" Test texts left out as they are in the training text: {test['left_out']:,}."
        yield Table(title, header, [_row(s, data["seeds"]) for s in data["systems"]], note)
        if self._scored and len(files := self._scored[0]["by_file"]) > 1:
            rows = [[file, *(f"{s['by_file'][file]:.4f}" for s in self._scored)] for file in files]
            yield Table("Bits per byte by file", ["file", *(s["name"] for s in self._scored)], rows)

    def to_text(self, *, width: int = 200) -> str:
        notes = (*self._data["notes"], f"Signature: {self._data['signature']}")
        return as_text([*self._tables(), *(Table("", [], [], note) for note in notes)], width)

    def _plots(self) -> Iterator[dict[str, Any]]:
        labels = short_names([system["name"] for system in self._scored])
        named = list(zip(labels, self._scored, strict=True))
        yield chart(
            [(name, [Point(s["test_tokens"] / 1000, s["bits_per_byte"])]) for name, s in named],
            "Bits against tokens",
            "thousand tokens in the test text",
            "bits per byte",
            "Lower is a better model, and further left a cheaper one to run.",
        )
        unit = "tokens" if self._data["budget"] == "tokens" else "bytes"
        yield chart(
            [(n, [Point(p[unit] / 1e6, p["bits_per_byte"]) for p in s["curve"]]) for n, s in named],
            "Learning curves",
            f"million {unit} trained on",
            "bits per byte",
            "The first seed, during its one pass, on a part of the test text."
            if self._data["model_size"]
            else "Each point is a model of its own.",
        )

    def to_html(self) -> str:
        """One self-contained page."""
        plots = list(self._plots()) if self._scored else []
        about = {key: self._data[key] for key in ("notes", "signature")}
        return render("probe.html", tables=list(self._tables()), plots=plots, **about)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return render("probe.html", tables=list(self._tables()), fragment=True)
