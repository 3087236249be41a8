from typing import Any

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.support.options import own_options
from korean_tok.training.train_options import TrainOptions


@flags.taking(TrainOptions)
def command(
    output: flags.OutputFolder, corpus: flags.OptionalCorpus = None, **options: Any
) -> None:
    """Train a tokenizer of an exact size."""
    from korean_tok.report.inspection_tables import format_script_shares
    from korean_tok.tokenizer.folder import lock_folders
    from korean_tok.vocabulary.scripts import count_scripts

    asked = own_options(TrainOptions)["vocab_size"].checked(options.pop("vocab_size", None))
    sizes = list(dict.fromkeys(size.replace(",", "") for size in asked))
    folders = [output / size for size in sizes] if len(sizes) > 1 else [output]
    with lock_folders(*folders):
        made = kt.train(corpus, vocab_size=sizes, **flags.resumable(output, options))
        for tokenizer, folder in zip(made, folders, strict=True):
            tokenizer.save(folder)
            method = tokenizer.record["method"]
            terminal.notice(f"Wrote {folder}: {method}, {tokenizer.vocab_size:,} tokens.")
            terminal.notice(f"Tokens per script: {format_script_shares(count_scripts(tokenizer))}.")
