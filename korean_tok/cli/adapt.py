"""`korean-tok adapt`."""

from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import AdaptOptions
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, printing, terminal


@flags.add_flags(OutputOptions, AdaptOptions)
def command(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A transformers model: a folder or a hub id.")
    ],
    name: arguments.TokenizerName,
    output: arguments.OutputFolder,
    as_json: arguments.Json = False,
    **options: Any,
) -> None:
    """Give a model another vocabulary."""
    record = kt.adapt(model, name, output, **options)
    rows = record["rows"]
    before = record["parameters"]["before"]
    after = record["parameters"]["after"]
    terminal.print_notice(
        f"Wrote {output}: {rows['kept']:,} tokens kept their rows, and {rows['new']:,} are new. "
        f"It has {after:,} parameters, {after / before:.1%} of the former."
    )
    if as_json:
        printing.write_json({"format": 1, **record})
    elif "text" in record:
        _print_figures(record["text"])


def _print_figures(figures_by_stage: dict[str, dict[str, Any]]) -> None:
    """Print a row for the model before, and one for the model after."""
    from korean_tok.report.tables import Table

    rows = []
    for stage, figures in figures_by_stage.items():
        bits = figures["bits_per_byte"]  # None for a tokenizer that loses text
        rows.append((stage, f"{figures['tokens']:,}", f"{bits:.4f}" if bits else "–"))
    printing.write_tables([Table("On the text", ["", "tokens", "bits per byte"], rows)])
