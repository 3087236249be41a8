"""`korean-tok inspect`."""

from typing import Any

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import InspectOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.corpus.read_options import ReadOptions


@flags.add_flags(InspectOptions, ReadOptions, AnalyserOptions)
def command(name: arguments.TokenizerName, as_json: arguments.Json = False, **options: Any) -> None:
    """Say what a tokenizer is, and which of its tokens are suspect."""
    from korean_tok.report.inspection_tables import build_inspection_tables, format_repeat_command

    result = kt.inspect(name, **options)
    if as_json:
        printing.write_json(result)
    else:
        printing.write_tables(build_inspection_tables(result))
        printing.write(format_repeat_command(result))
