import re
import sys
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal
from korean_tok.support.visible import make_printable


def _ids(line: str, place: str) -> list[int]:
    """Numbers, a JSON list of them, or a line of `encode --json`."""
    listed = re.match(r'\s*\{.*?"ids":\s*\[(.*?)\]', line)
    words = re.findall(r"[^\s,\[\]]+", listed[1] if listed else line)
    for word in words:
        if not re.fullmatch("[0-9]{1,18}", word):
            raise kt.InputError(
                f"{place}: {word[:40]!r} is not an id. Give numbers, as encode --ids prints."
            )
    return list(map(int, words))


@flags.taking(flags.Offline, AnalyserOptions)
def command(
    name: flags.TokenizerName,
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
    for number, line in enumerate(terminal.input_lines(" ".join(ids) if ids else None, None), 1):
        text = tokenizer.decode(_ids(line, "ID" if ids else f"standard input, line {number}"))
        if terminal.is_terminal(sys.stdout):  # a pipe gets the exact text
            text = re.sub(r"[^\n\t]+", lambda match: make_printable(match[0]), text)
        terminal.write(text + "\n")
