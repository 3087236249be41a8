"""`korean-tok compare`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import CompareOptions, OutputOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.cli.report_files import ReportFiles, render_report
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support import guard, output_kinds
from korean_tok.support.options import get_own_options, option


@dataclass(frozen=True)
class _ReportFiles(ReportFiles):
    details: Path | None = option(None, "FILE", "Write each gold word's tokens and tags as JSONL.")


_OUTPUT_KINDS = {  # for each field of `_ReportFiles`
    "html": output_kinds.COMPARISON_PAGE,
    "markdown": output_kinds.COMPARISON_MARKDOWN,
    "csv": output_kinds.COMPARISON_CSV,
    "latex": output_kinds.COMPARISON_LATEX,
    "details": output_kinds.COMPARISON_DETAILS,
}


@flags.add_flags(CompareOptions, _ReportFiles, OutputOptions, ReadOptions, AnalyserOptions)
def command(
    tokenizers: Annotated[
        list[str],
        typer.Argument(
            metavar="TOKENIZER...",
            help="Tokenizers, mecab, kiwi or analysers' output. The first is the baseline.",
        ),
    ],
    as_json: arguments.Json = False,
    breakdown: Annotated[
        bool,
        typer.Option(
            "--breakdown",
            help="Also print the figures by file and by kind, and the commonest errors.",
        ),
    ] = False,
    **options: Any,
) -> None:
    """Score tokenizers on the same text and gold."""
    report_paths: dict[str, Path] = {}
    for kind in get_own_options(_ReportFiles):
        if kind in options:
            report_paths[kind] = options.pop(kind)

    outputs = [(path, _OUTPUT_KINDS[kind]) for kind, path in report_paths.items()]
    with guard.lock_outputs(*outputs, overwrite=options.pop("overwrite", False)):
        result = kt.compare(tokenizers, **options)
        for kind, path in report_paths.items():
            guard.write_output(path, _OUTPUT_KINDS[kind], _render(result, kind))

    if as_json:
        printing.write_json(result.to_dict())
    else:
        printing.write(result.to_text(breakdown=breakdown, width=printing.get_width()))


def _render(result: "kt.Comparison", kind: str) -> str:
    """Return the content of the file for one field of `_ReportFiles`."""
    if kind == "details":
        return "".join(printing.format_json(word) + "\n" for word in result.details())
    return render_report(result, kind)
