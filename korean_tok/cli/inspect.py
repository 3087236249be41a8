from typing import Any

import korean_tok as kt
from korean_tok.cli import flags, terminal

_TEXT = {
    "text": flags.flag(
        list[str], "--text", "CORPUS", "List the tokens that this text rarely or never uses."
    )
}


@flags.taking(_TEXT, flags.OFFLINE, flags.READING, flags.MECAB)
def command(name: flags.TokenizerName, as_json: flags.Json = False, **options: Any) -> None:
    """Say what a tokenizer is, and how morphemes shaped it."""
    from korean_tok.report.inspection import inspection_tables

    found = kt.inspect(name, **options)
    if as_json:
        terminal.write(terminal.as_json(found, indent=1))
    else:
        terminal.write_tables(inspection_tables(found))
