import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support import files, guard


@flags.taking(flags.UsedIn, flags.Offline, ReadOptions, AnalyserOptions)
def command(
    name: flags.TokenizerName,
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="Only tokens that hold this text.")
    ] = "",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a file for a spreadsheet."),
    ] = None,
    **options: Any,
) -> None:
    """List a vocabulary in readable Korean, as TSV."""
    from korean_tok.api.inspecting import vocab
    from korean_tok.report.tables import BOM, format_tsv_line
    from korean_tok.vocabulary.listing import COLUMNS

    header = format_tsv_line([*COLUMNS, *["count"] * ("text" in options)])
    with guard.lock_outputs(output):
        lines = map(format_tsv_line, vocab(name, search=search, **options))
        if output:
            files.write_file(output, "".join([BOM, header, *lines]))
            return
    is_new_file = (
        sys.stdout and sys.stdout.seekable() and not sys.stdout.isatty() and sys.stdout.tell() == 0
    )
    terminal.write(BOM * bool(is_new_file) + header)
    for line in lines:
        terminal.write(line)
