"""`korean-tok vocab`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import OutputOptions, VocabOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.corpus.read_options import ReadOptions


@flags.add_flags(VocabOptions, OutputOptions, ReadOptions, AnalyserOptions)
def command(
    name: arguments.TokenizerName,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a file for a spreadsheet."),
    ] = None,
    **options: Any,
) -> None:
    """List a vocabulary in readable Korean, as TSV."""
    from korean_tok.api.vocab import format_tsv
    from korean_tok.report.tables import BOM

    rows = kt.vocab(name, output=output, **options)
    if output:
        return
    if _is_redirected_to_new_file():
        printing.write(BOM)  # it tells a spreadsheet that the file is UTF-8
    for line in format_tsv(rows, has_counts="text" in options):
        printing.write(line)


def _is_redirected_to_new_file() -> bool:
    stream = sys.stdout
    if stream is None or stream.isatty():
        return False
    return stream.seekable() and stream.tell() == 0
