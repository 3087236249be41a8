"""`korean-tok probe`."""

from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions, ProbeTextOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.cli.report_files import ReportFiles, render_report
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.tasks.task_options import TaskOptions
from korean_tok.support import guard, output_kinds

_OUTPUT_KINDS = {  # for each field of `ReportFiles`
    "html": output_kinds.PROBE_PAGE,
    "markdown": output_kinds.PROBE_MARKDOWN,
    "csv": output_kinds.PROBE_CSV,
    "latex": output_kinds.PROBE_LATEX,
}


@flags.add_flags(TaskOptions, ProbeTextOptions, OutputOptions, ProbeOptions, ReportFiles)
def command(
    tokenizers: Annotated[
        list[str],
        typer.Argument(
            metavar="TOKENIZER...",
            help="Each is tested against the first. Search and classify also take mecab and kiwi.",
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
    report_paths = {name: options.pop(name) for name in _OUTPUT_KINDS if name in options}
    # --overwrite is for the reports, which are written here, and for the models of `kt.probe`.
    overwrite_reports = bool(report_paths and options.get("overwrite"))
    if report_paths and not options.get("save_model"):
        options.pop("overwrite", None)

    outputs = [(path, _OUTPUT_KINDS[name]) for name, path in report_paths.items()]
    with guard.lock_outputs(*outputs, overwrite=overwrite_reports):
        result = kt.probe(tokenizers, **options)
        for name, path in report_paths.items():
            guard.write_output(path, _OUTPUT_KINDS[name], render_report(result, name))

    if as_json:
        printing.write_json(result.to_dict())
    else:
        printing.write(result.to_text(width=printing.get_width()))
