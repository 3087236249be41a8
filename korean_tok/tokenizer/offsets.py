"""Find where each token lies in the original text.

`tokenizers` 1.x gives no offsets, and no library gives them inside a character. So they are worked
out from the tokens' own bytes, in the same way for every format. Usually the tokens join up to
make the text again, and their lengths are enough. `alignment` handles the other cases.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from korean_tok.tokenizer.alignment import align_tokens, find_byte_offsets
from korean_tok.tokenizer.token import Token


class TokenSpans(NamedTuple):
    """The tokens of one text, with their spans in the text's UTF-8 bytes."""

    ids: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]
    fallback: Sequence[bool]  # whether each is unknown, or stands in for a token that is lacking


def make_adjacent_spans(
    ids: Sequence[int], ends: Sequence[int], fallback: Sequence[bool]
) -> TokenSpans:
    """Return the spans of tokens that each start where the previous one ends."""
    starts = [0, *ends[:-1]] if ends else []
    return TokenSpans(ids, starts, ends, fallback)


def locate_tokens(
    text: str, ids: Sequence[int], tokens: Sequence[Token], *, may_be_wordpiece: bool = True
) -> TokenSpans:
    """Return the byte spans of the tokens that `text` was encoded into."""
    fallback = [token.kind in ("byte", "unknown") for token in tokens]
    surfaces = [token.surface for token in tokens]
    token_bytes = b"".join(surfaces)
    text_bytes = text.encode()
    if token_bytes in (text_bytes, b" " + text_bytes):  # at most a space was put in front
        first_start = len(text_bytes) - len(token_bytes)  # -1 for that space, and otherwise 0
        edges = list(accumulate(map(len, surfaces), initial=first_start))
        return make_adjacent_spans(ids, edges[1:], fallback)
    spans = align_tokens(text, tokens, may_be_wordpiece=may_be_wordpiece)
    starts = [start for start, _ in spans]
    ends = [end for _, end in spans]
    return TokenSpans(ids, starts, ends, fallback)


def convert_to_char_spans(text: str, spans: TokenSpans) -> list[tuple[int, int]]:
    """Return each token's `(start, end)` in characters. Part of a character covers all of it."""
    byte_offsets = find_byte_offsets(text)
    char_spans = []
    for start, end in zip(spans.starts, spans.ends, strict=True):
        char_end = bisect_left(byte_offsets, end)  # rounded up
        if end > start:
            char_start = bisect_right(byte_offsets, start) - 1  # rounded down
            char_spans.append((char_start, char_end))
        else:
            char_spans.append((char_end, char_end))
    return char_spans
