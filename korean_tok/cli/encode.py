from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal


@flags.taking(flags.Offline, AnalyserOptions)
def command(
    name: flags.TokenizerName,
    text: flags.Text = None,
    as_json: flags.Json = False,
    ids: Annotated[
        bool, typer.Option("--ids", help="Print only ids, as decode reads them.")
    ] = False,
    add_special_tokens: Annotated[
        bool, typer.Option("--add-special-tokens", help="Add the tokenizer's own, such as BOS.")
    ] = False,
    encoding: flags.Encoding = None,
    **options: Any,
) -> None:
    """Show a text's tokens, a line for each line."""
    tokenizer = kt.load(name, **options)
    for line in terminal.input_lines(text, encoding):
        encoded = tokenizer.tokenize(line, add_special_tokens=add_special_tokens)
        if as_json:
            terminal.write(terminal.as_json(encoded._asdict()))
        else:
            terminal.write(" ".join(map(str, encoded.ids) if ids else encoded.tokens) + "\n")
