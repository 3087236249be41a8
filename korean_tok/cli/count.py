"""`korean-tok count`."""

from typing import Any

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, terminal
from korean_tok.counting.count_options import CountOptions, UnitOptions


@flags.add_flags(OutputOptions, UnitOptions, CountOptions)
def command(corpus: arguments.Corpus, output: arguments.OutputFile, **options: Any) -> None:
    """Reduce a corpus to a counts file, or add counts files up."""
    options = arguments.add_default_work_dir(output, options)
    counts = kt.count(corpus, output=output, **options)
    terminal.print_notice(
        f"Wrote {output}: the counts of {counts.texts:,} texts, {counts.bytes:,} bytes."
    )
