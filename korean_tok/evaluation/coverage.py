"""Checks that a system's tokens account for the text, without which its figures mean nothing.

A system *loses* a character that is in none of its tokens, or only in an unknown token. It then
needs fewer tokens and makes fewer wrong cuts, so it would look better for the loss. A token is
*foreign* if it is not in the text at all.

A change of case, accents or spacing loses nothing.
"""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from korean_tok.tokenizer.alignment import find_byte_offsets
from korean_tok.tokenizer.offsets import TokenSpans, convert_to_char_spans
from korean_tok.tokenizer.token import Token

# Whitespace, accents and control characters. Many normalizers drop them by design.
_MINOR_CATEGORIES = ("Zs", "Zl", "Zp", "Mn", "Cc", "Cf")


class Coverage(NamedTuple):
    """Where a text's tokens lie, and what they fail to account for."""

    spans: TokenSpans
    lost_bytes: Sequence[int] = ()  # where each lost character starts
    foreign_tokens: Sequence[Token] = ()


def _place_remains(
    text: str, spans: TokenSpans, tokens: Sequence[Token]
) -> tuple[TokenSpans, list[bool]] | None:
    """Place the tokens if they are what remains of the text, once some characters are dropped.

    That is what a BPE with no unknown token gives. It may drop a long run, or join the characters
    on both sides of one, and the usual search for each whole token nearby would then go astray.
    Returns the spans and whether each character is kept, or None if the tokens are anything else.
    """
    byte_offsets = find_byte_offsets(text)
    is_kept = [False] * len(text)
    starts = []
    ends = []
    position = 0
    for token in tokens:
        if token.text is None or token.kind == "unknown":
            return None
        start = None
        for char in "".join(token.text.split()):
            position = text.find(char, position)
            if position < 0:
                return None
            if start is None:
                start = position
            is_kept[position] = True
            position += 1
        starts.append(byte_offsets[position if start is None else start])
        ends.append(byte_offsets[position])
    return spans._replace(starts=starts, ends=ends), is_kept


def _mark_covered(text: str, spans: TokenSpans, tokens: Sequence[Token]) -> list[bool]:
    """Return whether each character is in a token other than the unknown one."""
    changes = [0] * (len(text) + 1)
    for token, (start, end) in zip(tokens, convert_to_char_spans(text, spans), strict=True):
        if token.kind != "unknown":
            changes[start] += 1
            changes[end] -= 1
    return [depth > 0 for depth in accumulate(changes[:-1])]


def _list_lost_bytes(text: str, is_kept: Sequence[bool]) -> list[int]:
    return [
        offset
        for char, offset, kept in zip(text, find_byte_offsets(text), is_kept, strict=False)
        if not kept and unicodedata.category(char) not in _MINOR_CATEGORIES
    ]


def mark_lost_tokens(text: str, spans: TokenSpans, indexes: Sequence[int]) -> Coverage:
    """Count as lost the tokens at `indexes`, which only stand in for text that was left out."""
    if not indexes:
        return Coverage(spans)
    is_kept = [True] * len(text)
    char_spans = convert_to_char_spans(text, spans)
    for index in indexes:
        start, end = char_spans[index]
        is_kept[start:end] = [False] * (end - start)
    return Coverage(spans, _list_lost_bytes(text, is_kept))


def check_coverage(text: str, spans: TokenSpans, tokens: Sequence[Token]) -> Coverage:
    """Find what is lost of a text whose tokens do not give it back, and which are foreign."""
    joined = b"".join(token.surface for token in tokens).decode(errors="replace")
    if "".join(joined.split()) == "".join(text.split()):
        return Coverage(spans)

    foreign_tokens = []
    if placed := _place_remains(text, spans, tokens):
        spans, is_kept = placed
    else:
        is_kept = _mark_covered(text, spans, tokens)
        for token, start, end in zip(tokens, spans.starts, spans.ends, strict=True):
            if start == end and token.kind != "unknown" and token.surface.strip():
                foreign_tokens.append(token)
    return Coverage(spans, _list_lost_bytes(text, is_kept), foreign_tokens)
