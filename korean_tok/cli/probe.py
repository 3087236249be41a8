"""`korean-tok probe`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.api.job_options import OutputOptions, ProbeTextOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.support import guard, output_kinds


@flags.add_flags(ProbeTextOptions, OutputOptions, ProbeOptions)
def command(
    tokenizers: Annotated[
        list[str], typer.Argument(metavar="TOKENIZER...", help="Each is tested against the first.")
    ],
    as_json: arguments.Json = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a page with learning curves.")
    ] = None,
    **options: Any,
) -> None:
    """Find which tokenizer makes the better language model.

    Trains the same small model under each, and gives its bits per byte on other text. Lower is
    better.
    """
    # --overwrite is for the page, which is written here, and for the models, which `probe` writes.
    overwrite_page = bool(html and options.get("overwrite"))
    if html and not options.get("save_model"):
        options.pop("overwrite", None)
    with guard.lock_outputs((html, output_kinds.PROBE_PAGE), overwrite=overwrite_page):
        result = kt.probe(tokenizers, **options)
        if html:
            guard.write_output(html, output_kinds.PROBE_PAGE, result.to_html())
    if as_json:
        printing.write_json(result.to_dict())
    else:
        printing.write(result.to_text(width=printing.get_width()))
