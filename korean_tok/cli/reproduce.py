"""`korean-tok reproduce`."""

import os
from pathlib import Path
from typing import Any

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions, ReproduceOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.counting.count_options import CountOptions


@flags.add_flags(ReproduceOptions, OutputOptions, CountOptions, without=["shard"])
def command(
    corpus: arguments.OptionalCorpus = None,
    output: arguments.OutputFolder = Path("out"),
    **options: Any,
) -> None:
    """Train polyglot-ko's recipe and compare it.

    Trains DIR/polyglot and DIR/mecab-vocab, and compares them with KoAlpaca's Llama tokenizer
    and the released polyglot-ko. It prints a summary, and writes the whole report to
    DIR/comparison.html and DIR/comparison.json. With no CORPUS, it uses the morpheme table in the
    package.
    """
    from korean_tok.report.main_job import build_screen

    options = arguments.add_default_work_dir(output, options)
    result = kt.reproduce(corpus, output, **options)
    # scripts/run sets this, since a checkout has no `korean-tok` on its PATH.
    typed_command = os.environ.get("KOREAN_TOK_COMMAND", "korean-tok")
    printing.write_tables(build_screen(result.to_dict(), output, typed_command))
