"""The arguments and flags that several commands share, and that are not declared options."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any

import typer

from korean_tok.support import guard, output_kinds

_CORPUS_HELP = "Files, folders, globs, URLs, counts files, or - for standard input."

TokenizerName = Annotated[
    str,
    typer.Argument(
        metavar="TOKENIZER",
        help="A folder, a file, a hub id, koalpaca, polyglot-ko, or one of tiktoken's names such "
        "as gpt-4o. With mecab+ before it, MeCab runs too.",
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
    return {"work_dir": f"{os.path.realpath(output)}.partial", **options}


def lock_tokenizer_folders(
    folders: Iterable[Path], options: dict[str, Any]
) -> AbstractContextManager[None]:
    """Guard the folders that a command will save to, and take --overwrite out of its options.

    In Python, the function returns a tokenizer, and `overwrite` is a keyword of `save`.
    """
    outputs = [(folder, output_kinds.TOKENIZER) for folder in folders]
    return guard.lock_outputs(*outputs, overwrite=options.pop("overwrite", False))
