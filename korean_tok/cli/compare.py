"""`korean-tok compare`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import CompareOptions, MeasureOptions, OutputOptions
from korean_tok.cli import arguments, flags, printing, report_files
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.report.layout_options import LayoutOptions
from korean_tok.support import guard, output_kinds
from korean_tok.support.options import option


@dataclass(frozen=True)
class _ReportFiles(report_files.ReportFiles):
    details: Path | None = option(None, "FILE", "Write each gold word's tokens and tags as JSONL.")


@flags.add_flags(
    CompareOptions,
    MeasureOptions,
    LayoutOptions,
    _ReportFiles,
    OutputOptions,
    ReadOptions,
    AnalyserOptions,
)
def command(
    tokenizers: Annotated[
        list[str],
        typer.Argument(
            metavar="SYSTEM...",
            help="Tokenizers, tiktoken's names such as gpt-4o, analysers (mecab, kiwi, okt, "
            "komoran, kkma, hannanum) or their output. LABEL=SYSTEM names a row. The first is the "
            "baseline.",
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
    """Score tokenizers and analysers on the same text and gold."""
    paths = report_files.pop_report_paths(options)
    details = (options.pop("details", None), output_kinds.COMPARISON_DETAILS)
    outputs = report_files.list_outputs(paths, output_kinds.COMPARISON_REPORT)
    with guard.lock_outputs(*outputs, details, overwrite=options.pop("overwrite", False)):
        result = kt.compare(tokenizers, **options)
        if details[0]:
            lines = (printing.format_json(word) + "\n" for word in result.details())
            guard.write_output(*details, "".join(lines))
        report_files.write_reports(result, paths)

    if as_json:
        printing.write_json(result.to_dict())
    else:
        printing.write(result.to_text(breakdown=breakdown, width=printing.get_width()))
