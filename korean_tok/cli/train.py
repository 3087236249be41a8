"""`korean-tok train`."""

from typing import Any

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, terminal
from korean_tok.training.train_options import TrainOptions, list_size_names


@flags.add_flags(OutputOptions, TrainOptions, without=["shard"])
def command(
    output: arguments.OutputFolder, corpus: arguments.OptionalCorpus = None, **options: Any
) -> None:
    """Train a tokenizer of an exact size."""
    from korean_tok.report.inspection_tables import format_script_shares
    from korean_tok.vocabulary.scripts import count_scripts

    # The folders are locked before the training, so the sizes must be known here.
    sizes = list_size_names(options.pop("vocab_size", []))
    folders = [output / size for size in sizes] if len(sizes) > 1 else [output]
    with arguments.lock_tokenizer_folders(folders, options):
        options = arguments.add_default_work_dir(output, options)
        tokenizers = kt.train(corpus, vocab_size=sizes, **options)
        for tokenizer, folder in zip(tokenizers, folders, strict=True):
            tokenizer.save(folder)
            method = tokenizer.record["method"]
            terminal.print_notice(f"Wrote {folder}: {method}, {tokenizer.vocab_size:,} tokens.")
            terminal.print_notice(
                f"Tokens per script: {format_script_shares(count_scripts(tokenizer))}."
            )
