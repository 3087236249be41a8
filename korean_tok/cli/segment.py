from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis.analyser import Morpheme
from korean_tok.analysis.analysers import SegmentOptions
from korean_tok.cli import flags, terminal
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.support.errors import InputError
from korean_tok.support.options import get_given, option, parse_options
from korean_tok.support.visible import VISIBLE_SPACE, make_printable


@dataclass(frozen=True)
class _Shown:
    corpus: tuple[str, ...] = option((), "CORPUS", "Read this in place of TEXT. May repeat.")
    parts: bool = option(False, None, "Show restored forms, and ? after a guessed word.")
    conllu: bool = option(False, None, "Print CoNLL-U.")


def _texts(text: str | None, corpus: tuple[str, ...], reading: ReadOptions) -> Iterator[str]:
    if not corpus:
        if get_given(reading).keys() - {"encoding"}:
            raise InputError("the reading options, but for --encoding, need --corpus.")
        return terminal.input_lines(text, reading.encoding)
    if text is not None:
        raise InputError("give TEXT or --corpus, not both.")
    from korean_tok.corpus.corpus import open_corpus

    return open_corpus(corpus, reading).read_texts("Segmenting")


def _as_json(morpheme: Morpheme) -> dict[str, Any]:
    parts = [part._asdict() for part in morpheme.parts]
    return morpheme._asdict() | {"parts": parts, "guessed": morpheme.guessed}


def _as_text(morpheme: Morpheme, restored: bool) -> str:
    if morpheme.text.isspace():
        return VISIBLE_SPACE
    if not restored:
        return make_printable(f"{morpheme.text}/{morpheme.tag}")
    return make_printable("+".join(map("/".join, morpheme.parts))) + "?" * morpheme.guessed


@flags.taking(_Shown, SegmentOptions, ReadOptions)
def command(text: flags.Text = None, as_json: flags.Json = False, **options: Any) -> None:
    """Show a text's morphemes, a line for each line."""
    from korean_tok.analysis.conllu import format_sentence

    chosen, shown = parse_options(SegmentOptions, options), parse_options(_Shown, options)
    if shown.conllu and (as_json or chosen.tags):
        raise InputError("--conllu has every word, and is not JSON. Leave out --json and --tags.")
    analyser = chosen.analyser()
    analyser.check()
    in_full = as_json or shown.parts or shown.conllu or chosen.tags
    for number, line in enumerate(
        _texts(text, shown.corpus, parse_options(ReadOptions, options)), 1
    ):
        morphemes = chosen.filter_by_tags(
            (analyser.segment_with_parts if in_full else analyser.segment)(line)
        )
        if shown.conllu:
            terminal.write_joined((f"{row}\n" for row in format_sentence(number, morphemes)), "")
            continue
        if as_json:
            terminal.write_json_list(map(_as_json, morphemes))
        else:
            terminal.write_joined((_as_text(one, shown.parts) for one in morphemes), " ")
        terminal.write("\n")
