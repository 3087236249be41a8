"""`korean-tok encode`."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

import korean_tok as kt
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.cli.input_lines import read_input_lines
from korean_tok.corpus.read_options import OFFLINE, ReadOptions
from korean_tok.support.options import parse_options


@flags.add_flags(OFFLINE, AnalyserOptions)
def command(
    name: arguments.TokenizerName,
    text: arguments.Text = None,
    as_json: arguments.Json = False,
    only_ids: Annotated[
        bool, typer.Option("--ids", help="Print only ids, as decode reads them.")
    ] = False,
    add_special_tokens: Annotated[
        bool, typer.Option("--add-special-tokens", help="Add the tokenizer's own, such as BOS.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Standard input's encoding.")
    ] = None,
    **options: Any,
) -> None:
    """Show a text's tokens, a line for each line."""
    from korean_tok.tokenizer.long_text import encode_long_text

    encoding = parse_options(ReadOptions, {"encoding": encoding}).encoding
    tokenizer = kt.load(name, **options)
    for line in read_input_lines(text, encoding):
        ids, offsets = encode_long_text(
            tokenizer, line, add_special_tokens=add_special_tokens, with_offsets=as_json
        )
        tokens = (tokenizer.tokens[token_id].shown for token_id in ids)
        if as_json:
            _write_json_object(ids, tokens, offsets)
        elif only_ids:
            printing.write_joined(map(str, ids), " ")
        else:
            printing.write_joined(tokens, " ")
        printing.write("\n")


def _write_json_object(ids: Iterable[int], tokens: Iterable[str], offsets: Iterable[Any]) -> None:
    """Write it piece by piece, since one line may have millions of tokens."""
    printing.write('{"ids": ')
    printing.write_json_list(ids)
    printing.write(', "tokens": ')
    printing.write_json_list(tokens)
    printing.write(', "offsets": ')
    printing.write_json_list(offsets)
    printing.write("}")
