from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.cli import flags, terminal
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.support import files, guard


@flags.taking(ProbeOptions, flags.Offline)
def command(
    tokenizers: Annotated[
        list[str], typer.Argument(metavar="TOKENIZER...", help="Each is tested against the first.")
    ],
    train: Annotated[
        list[str], typer.Option(metavar="CORPUS", help="The text to train on. May repeat.")
    ],
    text: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS", help="The text to test on; by default, some is held out. May repeat."
        ),
    ] = None,
    as_json: flags.Json = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page with learning curves.")
    ] = None,
    **options: Any,
) -> None:
    """Find which tokenizer makes the better language model.

    Trains the same small model under each, and gives its bits per byte on other text. Lower is
    better.
    """
    with guard.lock_outputs(html):
        probed = kt.probe(tokenizers, train, text, **options)
        if html:
            files.write_file(html, probed.to_html())
    if as_json:
        terminal.write(terminal.as_json(probed.to_dict(), indent=1))
    else:
        terminal.write(probed.to_text(width=terminal.width()))
