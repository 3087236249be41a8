from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import ExtendOptions
from korean_tok.cli import flags, terminal


@flags.taking(ExtendOptions, flags.Offline)
def command(
    base: Annotated[
        str, typer.Argument(metavar="BASE", help="A byte-level or SentencePiece BPE tokenizer.")
    ],
    output: flags.OutputFolder,
    corpus: flags.OptionalCorpus = None,
    **options: Any,
) -> None:
    """Add Korean tokens to another model's tokenizer."""
    from korean_tok.tokenizer.folder import lock_folders

    with lock_folders(output):
        extended = kt.extend(base, corpus, **flags.resumable(output, options))
        extended.save(output)
    terminal.notice(
        f"Wrote {output}: {extended.vocab_size:,} tokens. korean-tok adapt gives it to a model."
    )
