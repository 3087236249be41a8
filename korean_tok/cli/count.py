from typing import Any

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.counting.count_options import CountOptions, UnitOption


@flags.taking(UnitOption, CountOptions, also=["shard"])
def command(corpus: flags.Corpus, output: flags.OutputFile, **options: Any) -> None:
    """Reduce a corpus to a counts file, or add counts files up."""
    counts = kt.count(corpus, output=output, **flags.resumable(output, options))
    terminal.notice(
        f"Wrote {output}: the counts of {counts.texts:,} texts, {counts.bytes:,} bytes."
    )
