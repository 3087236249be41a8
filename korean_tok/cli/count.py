from typing import Any

import korean_tok as kt
from korean_tok.cli import flags, terminal

_OWN = {
    "unit": flags.flag(
        str,
        "--unit",
        "word|phrase",
        "phrase also keeps a sample of whole texts, for --method phrase.",
    ),
    "shard": flags.flag(str, "--shard", "I/N", "Count only part I of N, with I from 0."),
}


@flags.taking(_OWN, flags.COUNTING)
def command(corpus: flags.Corpus, output: flags.OutputFile, **options: Any) -> None:
    """Reduce a corpus to a counts file, or add counts files up."""
    counts = kt.count(corpus, output=output, **flags.resumable(output, options))
    terminal.notice(
        f"Wrote {output}: the counts of {counts.texts:,} texts, {counts.bytes:,} bytes."
    )
