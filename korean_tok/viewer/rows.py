"""Describes one text for the page: its morphemes, and a row of tokens for each system.

The page lines the rows up by the text's UTF-8 bytes, since a token may end inside a character. So
every position here counts bytes, but for `offsets`, which are as `Tokenizer.tokenize` gives them.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser, Morpheme
from korean_tok.evaluation.batch import Batch
from korean_tok.evaluation.system import System
from korean_tok.support import hangul
from korean_tok.support.visible import format_token
from korean_tok.tokenizer.alignment import find_byte_offsets
from korean_tok.tokenizer.offsets import TokenSpans, convert_to_char_spans
from korean_tok.viewer.tokens import classify_token


class _Character(NamedTuple):
    """A character as a reader sees it. A syllable that is written as separate jamo is one."""

    text: str
    start: int
    end: int


def describe_text(text: str, systems: Sequence[System], reference: Analyser) -> dict[str, Any]:
    """Return the answer to `/api/tokenize`. docs/viewing.md describes its keys."""
    byte_offsets = find_byte_offsets(text)
    characters = _list_characters(text, byte_offsets)
    morphemes = [found for found in reference.segment_with_parts(text) if not found.text.isspace()]

    # As in `compare`, only a cut between two syllables can be wrong. MeCab's idea of a morpheme
    # says little about where a number or an English word should be cut.
    junctions = {
        before.end
        for before, after in pairwise(characters)
        if hangul.is_syllable(before.text) and hangul.is_syllable(after.text)
    }
    inside_morphemes = junctions - {byte_offsets[morpheme.end] for morpheme in morphemes}

    return {
        "bytes": byte_offsets[-1],
        "characters": [
            character._asdict() | {"text": _format_text(character.text)} for character in characters
        ],
        "morphemes": [_describe_morpheme(morpheme, byte_offsets) for morpheme in morphemes],
        "systems": [
            _describe_row(text, system, characters, inside_morphemes) for system in systems
        ],
    }


def _format_text(text: str) -> str:
    return format_token(text.encode())


def _list_characters(text: str, byte_offsets: Sequence[int]) -> list[_Character]:
    spans = pairwise(hangul.map_composed_offsets(text))
    return [
        _Character(character, byte_offsets[start], byte_offsets[end])
        for character, (start, end) in zip(hangul.compose(text), spans, strict=True)
    ]


def _describe_morpheme(morpheme: Morpheme, byte_offsets: Sequence[int]) -> dict[str, Any]:
    return {
        "text": _format_text(hangul.compose(morpheme.text)),
        "tag": morpheme.tag,
        "start": byte_offsets[morpheme.start],
        "end": byte_offsets[morpheme.end],
        "guessed": morpheme.guessed,
        "parts": [
            {
                "form": _format_text(hangul.normalize_jamo(part.form)),
                "tag": part.tag,
                "word_class": tag_sets.to_word_class(tag_sets.to_common_tag(part.tag)),
            }
            for part in morpheme.parts
        ],
    }


def _describe_pieces(text: str, spans: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """An analyser's pieces stand in for tokens. They have no ids."""
    encoded = text.encode()
    token_spans = TokenSpans((), [start for start, _ in spans], [end for _, end in spans], ())
    return {
        "tokens": [format_token(encoded[start:end]) for start, end in spans],
        "ids": None,
        "offsets": convert_to_char_spans(text, token_spans),
        "kinds": ["text"] * len(spans),
    }


def _describe_row(
    text: str, system: System, characters: Sequence[_Character], inside_morphemes: set[int]
) -> dict[str, Any]:
    placed = system.tokenize(Batch([text]))
    spans = list(zip(placed.starts.tolist(), placed.ends.tolist(), strict=True))
    if tokenizer := system.tokenizer:
        encoding = tokenizer.tokenize(text)
        kinds = [classify_token(tokenizer.tokens[token_id]) for token_id in encoding.ids]
        tokens = encoding._asdict() | {"kinds": kinds}
    else:
        tokens = _describe_pieces(text, spans)

    cuts = {end for start, end in spans if end > start}
    broken_characters = [
        (character.start, character.end)
        for character in characters
        if not cuts.isdisjoint(range(character.start + 1, character.end))
    ]
    return {
        "name": system.name,
        **tokens,
        "byte_offsets": spans,
        "wrong_cuts": sorted(cuts & inside_morphemes),
        "broken_characters": broken_characters,
        "lost_characters": len(placed.lost_bytes),
    }
