from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support import files, guard
from korean_tok.support.options import option, own_options


@dataclass(frozen=True)
class _Files:
    HEADING = "Files to write"

    html: Path | None = option(None, "FILE", "Write a self-contained page.")
    markdown: Path | None = option(None, "FILE", "Write the tables as Markdown.")
    csv: Path | None = option(None, "FILE", "Write every figure as CSV.")
    latex: Path | None = option(None, "FILE", "Write the main tables for LaTeX, with booktabs.")
    details: Path | None = option(None, "FILE", "Write each gold word's tokens and tags as JSONL.")


@flags.taking(flags.TestSets, _Files, flags.Offline, ReadOptions, AnalyserOptions)
def command(
    tokenizers: Annotated[
        list[str],
        typer.Argument(
            metavar="TOKENIZER...",
            help="Tokenizers, mecab, kiwi or analysers' output. The first is the baseline.",
        ),
    ],
    as_json: flags.Json = False,
    breakdown: Annotated[
        bool,
        typer.Option(
            "--breakdown",
            help="Also print the figures by file and by kind, and the commonest errors.",
        ),
    ] = False,
    **options: Any,
) -> None:
    """Score tokenizers on the same text and gold."""
    outputs: dict[str, Path] = {
        kind: options.pop(kind) for kind in own_options(_Files) if kind in options
    }
    with guard.lock_outputs(*outputs.values()):
        compared = kt.compare(tokenizers, **options)
        writers: dict[str, Callable[[], str]] = {
            "html": compared.to_html,
            "markdown": compared.to_markdown,
            "latex": compared.to_latex,
            "csv": compared.to_csv,
            "details": lambda: "".join(map(terminal.as_json, compared.details())),
        }
        for kind, path in outputs.items():
            files.write_file(path, writers[kind]())
    if as_json:
        terminal.write(terminal.as_json(compared.to_dict(), indent=1))
    else:
        terminal.write(compared.to_text(breakdown=breakdown, width=terminal.width()))
