"""The files that `compare` and `probe` write: a page, Markdown, CSV, LaTeX and plots."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import korean_tok as kt
from korean_tok.report.plot import check_pdf_path
from korean_tok.support.options import get_own_options, option
from korean_tok.support.output_kinds import OutputKind, ReportKinds


@dataclass(frozen=True)
class ReportFiles:
    """These are flags alone. In Python, the result has a method for each, such as `to_html`."""

    HEADING = "Files to write"

    html: Path | None = option(None, "FILE", "Write a self-contained page.")
    markdown: Path | None = option(None, "FILE", "Write the tables as Markdown.")
    csv: Path | None = option(None, "FILE", "Write every figure as CSV.")
    latex: Path | None = option(None, "FILE", "Write the main tables as LaTeX, with booktabs.")
    pdf: Path | None = option(None, "FILE", "Write the plots as a PDF, one to a page.")


def pop_report_paths(options: dict[str, Any]) -> dict[str, Path]:
    """Take the flags of `ReportFiles` out of a command's options, and return those that are set."""
    check_pdf_path(options.get("pdf"))
    return {name: options.pop(name) for name in get_own_options(ReportFiles) if name in options}


def list_outputs(paths: Mapping[str, Path], kinds: ReportKinds) -> list[tuple[Path, OutputKind]]:
    return [(path, getattr(kinds, name)) for name, path in paths.items()]


def write_reports(result: "kt.Comparison | kt.Probe", paths: Mapping[str, Path]) -> None:
    for name, path in paths.items():
        getattr(result, f"to_{name}")(path)
