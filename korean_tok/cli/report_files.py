"""The files that `compare` and `probe` write: a page, Markdown, CSV and LaTeX."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import korean_tok as kt
from korean_tok.support.options import option


@dataclass(frozen=True)
class ReportFiles:
    """These are flags alone. In Python, the result has a method for each."""

    HEADING = "Files to write"

    html: Path | None = option(None, "FILE", "Write a self-contained page.")
    markdown: Path | None = option(None, "FILE", "Write the tables as Markdown.")
    csv: Path | None = option(None, "FILE", "Write every figure as CSV.")
    latex: Path | None = option(None, "FILE", "Write the main tables for LaTeX, with booktabs.")


def render_report(result: "kt.Comparison | kt.Probe", name: str) -> str:
    """Return the content of the file for one field of `ReportFiles`."""
    renderers: dict[str, Callable[[], str]] = {
        "html": result.to_html,
        "markdown": result.to_markdown,
        "csv": result.to_csv,
        "latex": result.to_latex,
    }
    return renderers[name]()
