"""`korean-tok adapt`."""

from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.adaptation.adapt_options import AdaptOptions
from korean_tok.api.job_options import OutputOptions
from korean_tok.cli import arguments, flags, printing, terminal
from korean_tok.support.visible import make_printable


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
    passed = [check["detail"] for check in record["checks"] if check["passed"]]
    if passed:
        terminal.print_notice(f"Checked in transformers: {'; '.join(passed)}.")
    if rows["new"] and "tuned" not in record:
        terminal.print_notice(
            "The new rows are untrained. Train the model next or, if it is a decoder, pass --tune."
        )
    if as_json:
        printing.write_json({"format": 1, **record})
    elif "text" in record:
        _print_figures(record["text"], is_tuned="tuned" in record)


def _format(figure: float | None, style: str) -> str:
    return "–" if figure is None else format(figure, style)


def _print_figures(figures_by_stage: dict[str, dict[str, Any]], *, is_tuned: bool) -> None:
    """Print a row for each model, and then some of what the last one wrote."""
    from korean_tok.report.tables import Table

    stages = {"original": figures_by_stage["before"], "untuned": figures_by_stage["untuned"]}
    if is_tuned:
        stages["tuned"] = figures_by_stage["after"]
    header = [
        "",
        "tokens",
        "bits per byte",
        "breaks a syllable",
        "broken samples",
        "bytes per token",
    ]
    rows = [
        (
            stage,
            f"{figures['tokens']:,}",
            _format(figures["bits_per_byte"], ".4f"),
            _format(figures["break_chance"], ".2%"),
            f"{figures['broken_samples']} of {figures['samples']}",
            _format(figures["bytes_per_generated_token"], ".2f"),
        )
        for stage, figures in stages.items()
    ]
    examples = [
        (make_printable(example["prompt"]), make_printable(example["text"]))
        for example in figures_by_stage["after"]["examples"]
    ]
    printing.write_tables(
        [
            Table("On the text", header, rows),
            Table(
                "Samples of the adapted model", ["prompt", "what it wrote"], examples, numeric=False
            ),
        ]
    )
