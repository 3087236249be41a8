"""`korean-tok probe`."""

from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions, ProbeTextOptions
from korean_tok.cli import arguments, flags, printing, report_files
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.report.layout_options import LayoutOptions
from korean_tok.support import guard, output_kinds


@flags.add_flags(
    TaskOptions,
    ProbeTextOptions,
    OutputOptions,
    ProbeOptions,
    LayoutOptions,
    report_files.ReportFiles,
)
def command(
    tokenizers: Annotated[
        list[str],
        typer.Argument(
            metavar="TOKENIZER...",
            help="Each is tested against the first. LABEL=SYSTEM names a row. Search and "
            "classify also take analysers, such as mecab and okt.",
        ),
    ],
    as_json: arguments.Json = False,
    **options: Any,
) -> None:
    """Judge tokenizers by a language model, search or a classifier.

    By default it trains the same small language model under each, and gives its bits per byte on
    other text. --task search ranks passages by BM25, and --task classify trains a linear
    classifier.
    """
    report_paths = report_files.pop_report_paths(options)
    # --overwrite is for the reports, which are written here, and for the models of `kt.probe`.
    overwrite_reports = bool(report_paths and options.get("overwrite"))
    if report_paths and not options.get("save_model"):
        options.pop("overwrite", None)

    outputs = report_files.list_outputs(report_paths, output_kinds.PROBE_REPORT)
    with guard.lock_outputs(*outputs, overwrite=overwrite_reports):
        result = kt.probe(tokenizers, **options)
        report_files.write_reports(result, report_paths)

    if as_json:
        printing.write_json(result.to_dict())
    else:
        printing.write(result.to_text(width=printing.get_width()))
