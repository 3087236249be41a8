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
    from korean_tok.tokenizer.long_text import encode_long_text

    tokenizer = kt.load(name, **options)
    for line in terminal.input_lines(text, encoding):
        found, spans = encode_long_text(
            tokenizer, line, add_special_tokens=add_special_tokens, with_offsets=as_json
        )
        tokens = (tokenizer.tokens[index].shown for index in found)
        if as_json:
            for opening, items in (
                ('{"ids": ', found),
                (', "tokens": ', tokens),
                (', "offsets": ', spans),
            ):
                terminal.write(opening)
                terminal.write_json_list(items)
        else:
            terminal.write_joined(map(str, found) if ids else tokens, " ")
        terminal.write("}\n" if as_json else "\n")
