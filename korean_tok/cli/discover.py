from typing import Any

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.vocabulary.discover_options import DiscoverOptions


@flags.taking(DiscoverOptions, flags.Offline)
def command(corpus: flags.Corpus, output: flags.OutputFile, **options: Any) -> None:
    """Find nouns that MeCab's dictionary lacks."""
    found = kt.discover(corpus, output, **flags.resumable(output, options))
    terminal.notice(
        f"Wrote {output}: {len(found):,} words, the likeliest first. They are guesses: delete the "
        "wrong ones, and pass the file to --user-dict."
    )
