"""`korean-tok explain`."""

from typing import Annotated, Any, cast

import typer

import korean_tok as kt
from korean_tok.api.job_options import ExplainOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.support.options import get_own_options

_STEPS = get_own_options(ExplainOptions)["steps"]
_WORD = get_own_options(ExplainOptions)["word"]


def command(
    algorithm: Annotated[str, typer.Argument(metavar="bpe|wordpiece|unigram")],
    words: Annotated[
        list[str], typer.Argument(metavar="WORD:COUNT...", help="As in 학교에:5 학교는:3.")
    ],
    steps: Annotated[int | None, flags.make_flag(_STEPS, min=_STEPS.least)] = None,
    word: Annotated[str | None, flags.make_flag(_WORD)] = None,
    as_json: arguments.Json = False,
) -> None:
    """Show an algorithm's steps on a few words."""
    from korean_tok.report.explanation_tables import build_explanation_tables

    # The function checks the algorithm's name, and takes None for a flag that was left out.
    result = kt.explain(cast(Any, algorithm), words, steps=cast(Any, steps), word=word)
    if as_json:
        printing.write_json(result)
    else:
        printing.write_tables(build_explanation_tables(result))
