"""`korean-tok export`."""

from typing import Annotated, Any, cast

import korean_tok as kt
from korean_tok.api.job_options import ExportOptions, OutputOptions
from korean_tok.cli import arguments, flags, terminal
from korean_tok.corpus.read_options import OFFLINE
from korean_tok.support.options import get_own_options

_OPTIONS = get_own_options(ExportOptions)


@flags.add_flags(_OPTIONS["converter"], OutputOptions, OFFLINE)
def command(
    name: arguments.TokenizerName,
    format: Annotated[str, flags.make_flag(_OPTIONS["format"])],
    output: arguments.OutputFile,
    **options: Any,
) -> None:
    """Write a tokenizer for tiktoken or llama.cpp."""
    # The function checks the format's name.
    paths = kt.export(name, output, format=cast(Any, format), **options)
    terminal.print_notice(f"Wrote {' and '.join(map(str, paths))}.")
