from typing import Any, cast

from korean_tok.cli import flags, terminal
from korean_tok.visible import SPACE, printable


@flags.taking(flags.MECAB)
def command(
    text: flags.Text = None,
    as_json: flags.Json = False,
    encoding: flags.Encoding = None,
    **options: Any,
) -> None:
    """Show MeCab's morphemes, a line for each line."""
    from korean_tok.api.segmenting import setup_for
    from korean_tok.mecab.analysis import SPACE_TAG, segment

    analyser = setup_for(cast(Any, options)).open()
    for line in terminal.input_lines(text, encoding):
        morphemes = segment(analyser, line)
        if as_json:
            terminal.write(terminal.as_json([morpheme._asdict() for morpheme in morphemes]))
        else:
            shown = (SPACE if m.tag == SPACE_TAG else f"{m.text}/{m.tag}" for m in morphemes)
            terminal.write(printable(" ".join(shown)) + "\n")
