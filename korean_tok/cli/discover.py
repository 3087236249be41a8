"""`korean-tok discover`."""

from typing import Any

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, terminal
from korean_tok.vocabulary.discover_options import DiscoverOptions


@flags.add_flags(OutputOptions, DiscoverOptions)
def command(corpus: arguments.Corpus, output: arguments.OutputFile, **options: Any) -> None:
    """Find nouns that MeCab's dictionary lacks."""
    options = arguments.add_default_work_dir(output, options)
    words = kt.discover(corpus, output, **options)
    terminal.print_notice(
        f"Wrote {output}: {len(words):,} words, the likeliest first. They are guesses: delete the "
        "wrong ones, and pass the file to --user-dict."
    )
