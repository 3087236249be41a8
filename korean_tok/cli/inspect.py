from dataclasses import dataclass
from typing import Any

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal
from korean_tok.corpus.reading import ReadOptions
from korean_tok.options import option


@dataclass(frozen=True)
class _Text:
    text: tuple[str, ...] = option(
        (), "CORPUS", "List the tokens that this text rarely or never uses."
    )


@flags.taking(_Text, flags.Offline, ReadOptions, AnalyserOptions)
def command(name: flags.TokenizerName, as_json: flags.Json = False, **options: Any) -> None:
    """Say what a tokenizer is, and how morphemes shaped it."""
    from korean_tok.report.inspection_tables import inspection_tables

    found = kt.inspect(name, **options)
    if as_json:
        terminal.write(terminal.as_json(found, indent=1))
    else:
        terminal.write_tables(inspection_tables(found))
