import re
from typing import Annotated

import typer

from korean_tok.cli import flags, terminal
from korean_tok.support import hangul
from korean_tok.support.errors import InputError, check_choice


def _words(given: list[str]) -> dict[str, int]:
    words: dict[str, int] = {}
    for item in given:
        match = re.fullmatch(r"([^:]+|.+(?=:))(?::([1-9][0-9]{0,11}))?", hangul.compose(item))
        if not match or not item.isprintable():
            raise InputError(
                f"{item!r} is not WORD:COUNT with a count of 1 or more. Write it like 학교:5."
            )
        words[match[1]] = words.get(match[1], 0) + int(match[2] or 1)
    return words


def command(
    algorithm: Annotated[str, typer.Argument(metavar="bpe|wordpiece|unigram")],
    words: Annotated[
        list[str], typer.Argument(metavar="WORD:COUNT...", help="As in 학교에:5 학교는:3.")
    ],
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="How many merges to show.")] = 5,
    word: Annotated[
        str | None,
        typer.Option("--word", metavar="WORD", help="For unigram: the word whose splits to show."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Show an algorithm's steps on a few words."""
    from korean_tok.report.explanation_tables import build_explanation_tables
    from korean_tok.training import explaining

    if check_choice("the algorithm", algorithm, ("bpe", "wordpiece", "unigram")) == "unigram":
        found = explaining.explain_unigram(_words(words), word and hangul.compose(word))
    elif word:
        raise InputError("--word is for unigram. Leave it out.")
    else:
        found = explaining.explain_merges(_words(words), steps, likelihood=algorithm == "wordpiece")
    found = {"format": 1, "algorithm": algorithm, **found}
    if as_json:
        terminal.write(terminal.as_json(found, indent=1))
    else:
        terminal.write_tables(build_explanation_tables(found))
