"""`korean-tok segment`. It streams its input, so it calls the analyser itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.analysers import SegmentOptions
from korean_tok.cli import arguments, flags, printing
from korean_tok.cli.input_lines import read_input_lines
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.errors import InputError
from korean_tok.support.options import get_given_values, option, parse_options
from korean_tok.support.visible import VISIBLE_SPACE, make_printable


@dataclass(frozen=True)
class _CommandOptions:
    """These are flags alone. In Python, `segment` takes one text and returns objects."""

    corpus: tuple[str, ...] = option((), "CORPUS", "Read these files in place of TEXT. May repeat.")
    parts: bool = option(
        False, None, "Show restored forms, and ? after a word that the dictionary lacks."
    )
    conllu: bool = option(False, None, "Print CoNLL-U.")


@flags.add_flags(_CommandOptions, SegmentOptions, ReadOptions)
def command(text: arguments.Text = None, as_json: arguments.Json = False, **options: Any) -> None:
    """Show a text's morphemes, a line for each line."""
    from korean_tok.analysis.conllu import format_sentence

    settings = parse_options(SegmentOptions, options)
    own_flags = parse_options(_CommandOptions, options)
    if own_flags.conllu and (as_json or settings.tags):
        raise InputError("--conllu has every word, and is not JSON. Leave out --json and --tags.")
    analyser = settings.build_analyser()
    analyser.check()

    # Restoring the forms takes time, so it is done only where they are shown or filtered.
    needs_parts = as_json or own_flags.parts or own_flags.conllu or settings.tags
    analyse = analyser.segment_with_parts if needs_parts else analyser.segment

    lines = _read_texts(text, own_flags.corpus, parse_options(ReadOptions, options))
    for number, line in enumerate(lines, 1):
        morphemes = settings.filter_by_tags(analyse(line))
        if own_flags.conllu:
            printing.write_joined((f"{row}\n" for row in format_sentence(number, morphemes)), "")
        elif as_json:
            printing.write_json_list(map(_convert_to_json, morphemes))
            printing.write("\n")
        else:
            words = (_format_morpheme(morpheme, own_flags.parts) for morpheme in morphemes)
            printing.write_joined(words, " ")
            printing.write("\n")


def _read_texts(
    text: str | None, corpus: tuple[str, ...], read_options: ReadOptions
) -> Iterator[str]:
    """Return the texts of --corpus, or else the lines of TEXT or of standard input."""
    if not corpus:
        if get_given_values(read_options).keys() - {"encoding", "offline"}:
            raise InputError("the reading options, but for --encoding, need --corpus.")
        return read_input_lines(text, read_options.encoding)
    if text is not None:
        raise InputError("give TEXT or --corpus, not both.")
    from korean_tok.corpus.corpus import open_corpus

    return open_corpus(corpus, read_options).read_texts("Segmenting")


def _convert_to_json(morpheme: Morpheme) -> dict[str, Any]:
    parts = [part._asdict() for part in morpheme.parts]
    return morpheme._asdict() | {"parts": parts, "guessed": morpheme.guessed}


def _format_morpheme(morpheme: Morpheme, show_parts: bool) -> str:
    """Return `했/VV+EP`, or with its parts `하/VV+았/EP`."""
    if morpheme.text.isspace():
        return VISIBLE_SPACE
    if not show_parts:
        return make_printable(f"{morpheme.text}/{morpheme.tag}")
    parts = make_printable("+".join(f"{form}/{tag}" for form, tag in morpheme.parts))
    return f"{parts}?" if morpheme.guessed else parts
