from typing import Annotated, Any

import typer

from korean_tok.cli import flags, terminal


@flags.taking(flags.Offline)
def command(
    name: flags.TokenizerName,
    format: Annotated[str, typer.Option(metavar="tiktoken|gguf", help="The runtime's format.")],
    output: flags.OutputFile,
    **options: Any,
) -> None:
    """Write a tokenizer for tiktoken or llama.cpp."""
    from korean_tok.api.exporting import export

    written = export(name, output, format=format, **options)
    terminal.notice(f"Wrote {' and '.join(map(str, written))}.")
