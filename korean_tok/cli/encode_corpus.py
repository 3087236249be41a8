"""`korean-tok encode-corpus`."""

from typing import Any

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, terminal
from korean_tok.runtimes.encode_options import EncodeOptions


@flags.add_flags(OutputOptions, EncodeOptions)
def command(
    name: arguments.TokenizerName,
    corpus: arguments.Corpus,
    output: arguments.OutputFolder,
    **options: Any,
) -> None:
    """Turn a corpus into ids to train a model on."""
    options = arguments.add_default_work_dir(output, options)
    record = kt.encode_corpus(name, corpus, output, **options)
    terminal.print_notice(
        f"Wrote {output}: {record['tokens']:,} tokens of {record['texts']:,} texts."
    )
