"""`korean-tok prune`."""

from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import PruneOptions
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, terminal


@flags.add_flags(OutputOptions, PruneOptions)
def command(
    base: Annotated[
        str, typer.Argument(metavar="BASE", help="A BPE, Unigram or WordPiece tokenizer.")
    ],
    corpus: arguments.Corpus,
    output: arguments.OutputFolder,
    **options: Any,
) -> None:
    """Drop the tokens that a corpus does not need."""
    with arguments.lock_tokenizer_folders([output], options):
        pruned = kt.prune(base, corpus, **options)
        pruned.save(output)
    base_size = pruned.record["base"]["vocab_size"]
    terminal.print_notice(
        f"Wrote {output}: {pruned.vocab_size:,} of {base_size:,} tokens. Their ids have changed, "
        "so give it to the model with korean-tok adapt."
    )
