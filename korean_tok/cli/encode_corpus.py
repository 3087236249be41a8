from typing import Any

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.runtimes.encode_options import EncodeOptions


@flags.taking(EncodeOptions, flags.Offline)
def command(
    name: flags.TokenizerName, corpus: flags.Corpus, output: flags.OutputFolder, **options: Any
) -> None:
    """Turn a corpus into ids to train a model on."""
    made = kt.encode_corpus(name, corpus, output, **flags.resumable(output, options))
    terminal.notice(f"Wrote {output}: {made['tokens']:,} tokens of {made['texts']:,} texts.")
