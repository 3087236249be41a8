"""The arguments and flags that several commands share, and that are not declared options."""

from pathlib import Path
from typing import Annotated, Any

import typer

_CORPUS_HELP = "Files, folders, globs, URLs, counts files, or - for standard input."

TokenizerName = Annotated[
    str,
    typer.Argument(
        metavar="TOKENIZER",
        help="A folder, a file, a hub id, koalpaca or polyglot-ko; with mecab+, MeCab runs too.",
    ),
]
Corpus = Annotated[list[str], typer.Argument(metavar="CORPUS...", help=_CORPUS_HELP)]
OptionalCorpus = Annotated[
    list[str] | None, typer.Argument(metavar="[CORPUS]...", help=_CORPUS_HELP)
]
Text = Annotated[
    str | None, typer.Argument(metavar="[TEXT]", help="Without it, standard input is streamed.")
]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
]
OutputFile = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def add_default_work_dir(output: Path, options: dict[str, Any]) -> dict[str, Any]:
    """Keep finished shards beside the output, so that the same command resumes a stopped run."""
    return {"work_dir": f"{output.resolve()}.partial", **options}
