"""`korean-tok decode`."""

import re
import sys
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.cli.input_lines import read_input_lines
from korean_tok.corpus.read_options import OFFLINE
from korean_tok.support.visible import make_printable

_IDS_IN_JSON = re.compile(r'\s*\{.*?"ids":\s*\[(.*?)\]')  # a line of `encode --json`
_WORD = re.compile(r"[^\s,\[\]]+")  # what lies between spaces, commas and brackets
_ID = re.compile("[0-9]{1,18}")  # it fits in 64 bits


@flags.add_flags(OFFLINE, AnalyserOptions)
def command(
    name: arguments.TokenizerName,
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID]...", help="Without them, lines of ids are read from standard input."
        ),
    ] = None,
    **options: Any,
) -> None:
    """Turn ids back into text."""
    tokenizer = kt.load(name, **options)
    lines = read_input_lines(" ".join(ids) if ids else None, encoding=None)
    for number, line in enumerate(lines, 1):
        place = "ID" if ids else f"standard input, line {number}"
        text = tokenizer.decode(_parse_ids(line, place))
        if printing.is_terminal(sys.stdout):  # a pipe gets the exact text
            text = _escape_for_terminal(text)
        printing.write(text + "\n")


def _parse_ids(line: str, place: str) -> list[int]:
    """Read numbers, a JSON list of them, or a line of `encode --json`. `place` is for errors."""
    in_json = _IDS_IN_JSON.match(line)
    words = _WORD.findall(in_json[1] if in_json else line)
    for word in words:
        if not _ID.fullmatch(word):
            raise kt.InputError(
                f"{place}: {word[:40]!r} is not an id. Give numbers, as encode --ids prints."
            )
    return list(map(int, words))


def _escape_for_terminal(text: str) -> str:
    """Spell out control characters, but for newlines and tabs."""
    return re.sub(r"[^\n\t]+", lambda match: make_printable(match[0]), text)
