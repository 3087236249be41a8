"""Describes one text for the page: its morphemes, and a row of tokens for each system.

The page lines the rows up by the text's UTF-8 bytes, since a token may end inside a character. So
every position here counts bytes, but for `offsets`, which are as `Tokenizer.tokenize` gives them.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from korean_tok.analysis import tag_sets
from korean_tok.analysis.analyser import Analyser, Morpheme
from korean_tok.evaluation.coverage import Coverage, check_coverage
from korean_tok.evaluation.system import System, place_pieces
from korean_tok.support import hangul
from korean_tok.support.errors import KoreanTokError
from korean_tok.support.visible import format_token
from korean_tok.tokenizer.alignment import find_byte_offsets
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.offsets import convert_to_char_spans
from korean_tok.tokenizer.token import Token
from korean_tok.viewer.tokens import classify_token


class _Character(NamedTuple):
    """A character as a reader sees it. A syllable that is written as separate jamo is one."""

    text: str
    start: int
    end: int


class _WrongPlaces(NamedTuple):
    """The positions at which a cut is marked."""

    inside_morphemes: set[int]
    inside_characters: dict[int, tuple[int, int]]  # each with its character's start and end


def describe_text(text: str, systems: Sequence[System], reference: Analyser) -> dict[str, Any]:
    """Return the answer to `/api/tokenize`."""
    byte_offsets = find_byte_offsets(text)
    characters = _list_characters(text, byte_offsets)
    morphemes = [found for found in reference.segment_with_parts(text) if not found.text.isspace()]
    places = _find_wrong_places(characters, {byte_offsets[found.end] for found in morphemes})
    return {
        "bytes": byte_offsets[-1],
        "characters": [
            {"text": _format_text(character), "start": start, "end": end}
            for character, start, end in characters
        ],
        "morphemes": [_describe_morpheme(morpheme, byte_offsets) for morpheme in morphemes],
        "systems": [_describe_row(text, system, places) for system in systems],
    }


def _find_wrong_places(characters: Sequence[_Character], boundaries: set[int]) -> _WrongPlaces:
    # As in `compare`, a cut counts against a morpheme only between two syllables. MeCab says little
    # about where a number or an English word should be cut.
    junctions = {
        before.end
        for before, after in pairwise(characters)
        if hangul.is_syllable(before.text) and hangul.is_syllable(after.text)
    }
    inside_characters = {
        position: (start, end) for _, start, end in characters for position in range(start + 1, end)
    }
    return _WrongPlaces(junctions - boundaries, inside_characters)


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


class _Row(NamedTuple):
    """What one system makes of a text. An analyser's pieces are tokens with no ids."""

    tokens: list[Token]
    ids: list[int] | None
    offsets: list[tuple[int, int]]
    coverage: Coverage  # its spans are right even where text is dropped between two tokens


def _run_tokenizer(tokenizer: Tokenizer, text: str) -> _Row:
    (spans,) = tokenizer.place_many([text])
    tokens = [tokenizer.tokens[token_id] for token_id in spans.ids]
    offsets = convert_to_char_spans(text, spans)
    return _Row(tokens, list(spans.ids), offsets, check_coverage(text, spans, tokens))


def _run_analyser(analyser: Analyser, text: str) -> _Row:
    # As in MeCab's row, the whitespace before a piece is not drawn as part of it.
    pieces = [(piece.lstrip() or piece, is_lost) for piece, is_lost in analyser.find_pieces(text)]
    coverage = place_pieces(text, pieces).coverage
    tokens = [Token(piece, piece.encode()) for piece, _ in pieces]
    return _Row(tokens, None, convert_to_char_spans(text, coverage.spans), coverage)


def _run_system(system: System, text: str) -> _Row:
    try:
        if system.analyser:
            return _run_analyser(system.analyser, text)
        assert system.tokenizer
        return _run_tokenizer(system.tokenizer, text)
    except KoreanTokError:
        raise
    except Exception as error:  # a user's function may raise anything, and the page must say whose
        raise KoreanTokError(
            f"{system.name} failed on the text {text[:40]!r}: {error!r}"
        ) from error


def _describe_row(text: str, system: System, places: _WrongPlaces) -> dict[str, Any]:
    row = _run_system(system, text)
    byte_offsets = list(zip(row.coverage.spans.starts, row.coverage.spans.ends, strict=True))
    cuts = {end for start, end in byte_offsets if end > start}
    broken = {places.inside_characters[cut] for cut in cuts & places.inside_characters.keys()}
    return {
        "name": system.name,
        "tokens": [token.shown for token in row.tokens],
        "ids": row.ids,
        "offsets": row.offsets,
        "byte_offsets": byte_offsets,
        "kinds": [classify_token(token) for token in row.tokens],
        "cuts_inside_morphemes": sorted(cuts & places.inside_morphemes),
        "broken_characters": sorted(broken),
        "lost_characters": len(row.coverage.lost_bytes),
    }
