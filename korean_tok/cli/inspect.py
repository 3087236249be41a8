from typing import Any

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal
from korean_tok.corpus.read_options import ReadOptions


@flags.taking(flags.UsedIn, flags.Offline, ReadOptions, AnalyserOptions)
def command(name: flags.TokenizerName, as_json: flags.Json = False, **options: Any) -> None:
    """Say what a tokenizer is, and which of its tokens are suspect."""
    from korean_tok.report.inspection_tables import build_inspection_tables, format_repeat_command

    found = kt.inspect(name, **options)
    if as_json:
        terminal.write(terminal.as_json(found, indent=1))
    else:
        terminal.write_tables(build_inspection_tables(found))
        terminal.write(format_repeat_command(found))
