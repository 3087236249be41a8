from typing import Any

from korean_tok.analysis.analyser import SPACE_TAG
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.cli import flags, terminal
from korean_tok.options import parsed
from korean_tok.visible import SPACE, printable


@flags.taking(AnalyserOptions)
def command(
    text: flags.Text = None,
    as_json: flags.Json = False,
    encoding: flags.Encoding = None,
    **options: Any,
) -> None:
    """Show MeCab's morphemes, a line for each line."""
    analyser = parsed(AnalyserOptions, options).analyser()
    analyser.check()
    for line in terminal.input_lines(text, encoding):
        morphemes = analyser.segment(line)
        if as_json:
            terminal.write_json_list(morpheme._asdict() for morpheme in morphemes)
        else:
            shown = (SPACE if m.tag == SPACE_TAG else f"{m.text}/{m.tag}" for m in morphemes)
            terminal.write_joined(map(printable, shown), " ")
        terminal.write("\n")
