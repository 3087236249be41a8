from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import AdaptOptions
from korean_tok.cli import flags, terminal


@flags.taking(AdaptOptions, flags.Offline)
def command(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A transformers model: a folder or a hub id.")
    ],
    name: flags.TokenizerName,
    output: flags.OutputFolder,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Give a model another vocabulary."""
    from korean_tok.report.tables import Table

    made = kt.adapt(model, name, output, **options)
    rows, (before, after) = made["rows"], made["parameters"].values()
    terminal.notice(
        f"Wrote {output}: {rows['kept']:,} tokens kept their rows, and {rows['new']:,} are new. "
        f"It has {after:,} parameters, {after / before:.1%} of the former."
    )
    if as_json:
        terminal.write(terminal.as_json({"format": 1, **made}, indent=1))
    elif "text" in made:
        figures = [
            (
                when,
                f"{on['tokens']:,}",
                f"{on['bits_per_byte']:.4f}" if on["bits_per_byte"] else "–",
            )
            for when, on in made["text"].items()
        ]
        terminal.write_tables([Table("On the text", ["", "tokens", "bits per byte"], figures)])
