"""`korean-tok view`."""

from contextlib import suppress
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.api.job_options import ViewOptions
from korean_tok.cli import flags, printing, terminal
from korean_tok.corpus.read_options import OFFLINE


@flags.add_flags(ViewOptions, OFFLINE, AnalyserOptions)
def command(
    tokenizers: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SYSTEM]...",
            help="Tokenizers, tiktoken's names such as gpt-4o, or analysers such as kiwi. "
            "LABEL=SYSTEM names a row. By default, the systems of reproduce.",
        ),
    ] = None,
    **options: Any,
) -> None:
    """Type Korean into a local page, and see how each tokenizer cuts it."""
    # Ctrl-C is the usual way to stop a server, so once that runs it is no failure.
    with kt.view(tokenizers or None, **options) as viewer, suppress(KeyboardInterrupt):
        printing.write(f"{viewer.url}\n")
        printing.flush()
        terminal.print_notice("Press Ctrl-C to stop.")
        viewer.wait()
