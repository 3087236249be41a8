from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.counting.count_options import CountOptions
from korean_tok.training.methods.catalogue import DEFAULT_SIZE


@flags.taking(flags.TestSets, flags.Offline, CountOptions)
def command(
    corpus: flags.OptionalCorpus = None,
    output: flags.OutputFolder = Path("out"),
    vocab_size: Annotated[int, typer.Option(metavar="N", help="The size of both.")] = DEFAULT_SIZE,
    **options: Any,
) -> None:
    """Train polyglot-ko's recipe and compare it.

    Trains DIR/polyglot and DIR/mecab-vocab, and compares them with KoAlpaca's Llama tokenizer
    and the released polyglot-ko. With no CORPUS, it uses the morpheme table in the package.
    """
    compared = kt.reproduce(
        corpus, output, vocab_size=vocab_size, **flags.resumable(output, options)
    )
    terminal.notice(
        f"Wrote polyglot, mecab-vocab, comparison.json and comparison.html in {output}."
    )
    terminal.write(compared.to_text(width=terminal.width()))
