"""`korean-tok reproduce`."""

from pathlib import Path
from typing import Any

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions, ReproduceOptions
from korean_tok.cli import arguments, flags, printing, terminal
from korean_tok.counting.count_options import CountOptions


@flags.add_flags(ReproduceOptions, OutputOptions, CountOptions, without=["shard"])
def command(
    corpus: arguments.OptionalCorpus = None,
    output: arguments.OutputFolder = Path("out"),
    **options: Any,
) -> None:
    """Train polyglot-ko's recipe and compare it.

    Trains DIR/polyglot and DIR/mecab-vocab, and compares them with KoAlpaca's Llama tokenizer
    and the released polyglot-ko. With no CORPUS, it uses the morpheme table in the package.
    """
    options = arguments.add_default_work_dir(output, options)
    result = kt.reproduce(corpus, output, **options)
    terminal.print_notice(
        f"Wrote polyglot, mecab-vocab, comparison.json and comparison.html in {output}."
    )
    printing.write(result.to_text(width=printing.get_width()))
