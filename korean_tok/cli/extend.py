"""`korean-tok extend`."""

from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import ExtendOptions
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, terminal


@flags.add_flags(OutputOptions, ExtendOptions, without=["shard"])
def command(
    base: Annotated[str, typer.Argument(metavar="BASE", help="A BPE or WordPiece tokenizer.")],
    output: arguments.OutputFolder,
    corpus: arguments.OptionalCorpus = None,
    **options: Any,
) -> None:
    """Add Korean tokens to another model's tokenizer."""
    with arguments.lock_tokenizer_folders([output], options):
        extended = kt.extend(base, corpus, **arguments.add_default_work_dir(output, options))
        extended.save(output)
    terminal.print_notice(
        f"Wrote {output}: {extended.vocab_size:,} tokens. korean-tok adapt gives it to a model."
    )
