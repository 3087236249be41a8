"""`Probe`, the public result of `probe`."""

import copy
from collections.abc import Sequence
from typing import Any

from korean_tok.report.pages import render
from korean_tok.report.probes import classify, language_model, search
from korean_tok.report.probes.contents import Report
from korean_tok.report.tables import (
    Table,
    format_csv,
    format_latex,
    format_markdown,
    format_text,
    make_paragraph,
)
from korean_tok.support.output_kinds import (
    PROBE_LATEX_COMMENT,
    PROBE_MARKDOWN_COMMENT,
    add_checksum,
)

_CSV_HEADER = (
    "task",
    "system",
    "section",
    "at",
    "figure",
    "value",
    "low",
    "high",
    "p_value",
    "signature",
)
_REPORT_BUILDERS = {
    "lm": language_model.build_report,
    "search": search.build_report,
    "classify": classify.build_report,
}


class Probe:
    """The result of `probe`: how well each system does in a language model, search or a classifier.

    A probe prints as tables, and shows as one in a notebook. Its methods return it in other forms,
    and none of them writes a file.

    Example:
        probe = korean_tok.probe(["polyglot-ko", "my-tokenizer"], train="corpus/")
        print(probe)
        bits = probe.to_dict()["systems"][0]["bits_per_byte"]
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        self._task = data.get("task", "lm")  # an earlier release's probes had only that task

    def to_dict(self) -> dict[str, Any]:
        """Return every figure as plain data: a fresh copy of what `probe --json` prints.

        `systems` has an entry for each system, in order. Its figures depend on the task:

        - `lm`: `bits_per_byte` and its `interval`. `change` and `p_value` are against the first
          system, and a change of -0.03 is 3% fewer bits. `control` has the figures of a plain BPE
          that cuts the training text into as many tokens, and the system's `change` against that.
          These are None for a tokenizer that loses text.
        - `search`: `ndcg_at_10`, `recall_at_1`, `recall_at_10`, and the size of the `index`.
        - `classify`: `accuracy`, `macro_f1`, and the learning `curve`.

        In the last two, each entry has `intervals` and `p_values`, and `baselines` has the entries
        of words and of syllable pairs.
        """
        return copy.deepcopy(self._data)

    def _build_report(self) -> Report:
        return _REPORT_BUILDERS[self._task](self._data)

    def _build_tables(self) -> list[Table]:
        report = self._build_report()
        return [
            *map(make_paragraph, report.findings),
            *report.tables,
            *report.breakdowns,
            *report.examples,
            *map(make_paragraph, self._data["notes"]),
            make_paragraph(f"Signature: {self._data['signature']}"),
        ]

    def to_text(self, *, width: int = 200) -> str:
        """Return what `probe` prints: the findings, the tables, notes on them, and the signature.

        Args:
            width: The terminal's width in columns. A wider table goes on in a second block.
        """
        return format_text(self._build_tables(), width)

    def to_markdown(self) -> str:
        """Return all that `to_text` has, as Markdown."""
        return add_checksum(f"{PROBE_MARKDOWN_COMMENT}\n\n{format_markdown(self._build_tables())}")

    def to_latex(self) -> str:
        """Return the main tables as LaTeX, which needs booktabs, and kotex for any Korean."""
        return add_checksum(f"{PROBE_LATEX_COMMENT}\n{format_latex(self._build_report().tables)}")

    def to_csv(self) -> str:
        """Return CSV with a row for each figure of each system, unrounded.

        The columns are `task`, `system`, `section`, `at`, `figure`, `value`, `low`, `high`,
        `p_value` and `signature`. `at` is a test file, a seed, or the amount of training text at a
        point of the curve. The text starts with a byte order mark, so that Excel reads it as UTF-8.
        """
        rows: list[Sequence[object]] = [_CSV_HEADER]
        for row in self._build_report().csv_rows:
            low, high = row.interval or (None, None)
            cells = [row.system, row.section, row.at, row.figure, row.value]
            rows.append([self._task, *cells, low, high, row.p_value, self._data["signature"]])
        return format_csv(rows)

    def to_html(self) -> str:
        """Return one HTML page with the findings, tables and plots. It needs no other file."""
        return render(
            "probe.html",
            report=self._build_report(),
            notes=self._data["notes"],
            signature=self._data["signature"],
        )

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return render("probe.html", report=self._build_report(), fragment=True)
