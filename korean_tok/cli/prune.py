from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import PruneOptions
from korean_tok.cli import flags, terminal


@flags.taking(PruneOptions, flags.Offline)
def command(
    base: Annotated[
        str, typer.Argument(metavar="BASE", help="A BPE, Unigram or WordPiece tokenizer.")
    ],
    corpus: flags.Corpus,
    output: flags.OutputFolder,
    **options: Any,
) -> None:
    """Drop the tokens that a corpus does not need."""
    from korean_tok.tokenizer.folder import lock_folders

    with lock_folders(output):
        pruned = kt.prune(base, corpus, **options)
        pruned.save(output)
    before = pruned.record["base"]["vocab_size"]
    terminal.notice(
        f"Wrote {output}: {pruned.vocab_size:,} of {before:,} tokens. Their ids have changed, so "
        "give it to the model with korean-tok adapt."
    )
