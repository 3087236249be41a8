"""Encode a very long text in little memory.

A tokenizer library needs about 100 bytes for each byte of the text that it is given at once. So
the text is encoded in windows. Cutting a text can change the tokens near the cut, so each window
starts a little before the previous one ends, and the tokens of that overlap are dropped from it.
A window ends only where encoding both ways shows that the cut changes nothing, and at a space if
there is one.
"""

import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from korean_tok.tokenizer import offsets

if TYPE_CHECKING:
    from korean_tok.tokenizer.base import Tokenizer

LONG_CHARS = 200_000  # a text up to this long takes little memory when it is encoded whole
_WINDOW_CHARS = 20_000
_OVERLAP_CHARS = 400
_AGREEING_TOKENS = 12  # how many tokens before a cut must be the same in both windows
_CUTS_TO_TRY = 16  # for each pattern, before the window is made longer
_LONE_SPACE = re.compile(r"(?<=\S) (?=\S)")
_NOT_IN_NUMBER = re.compile(r"\D")  # some patterns group digits from a number's far end

_Encode = Callable[[str], list[int]]


class _Window(NamedTuple):
    start: int
    end: int
    repeated_tokens: int  # how many of its first tokens the previous window has covered


def _is_safe_cut(encode: _Encode, text: str, window_start: int, cut: int) -> bool:
    """Whether a window may end at `cut`, with the next one starting an overlap before it."""
    overlap_ids = encode(text[cut - _OVERLAP_CHARS : cut])
    if len(overlap_ids) < 2 * _AGREEING_TOKENS:
        return False
    # The text after the cut must not change the tokens before it.
    ids_across_cut = encode(text[cut - _OVERLAP_CHARS : cut + _OVERLAP_CHARS])
    if ids_across_cut[: len(overlap_ids)] != overlap_ids:
        return False
    # The next window may start in mid-token, but by the cut it must be in step with this one.
    window_ids = encode(text[window_start:cut])
    return window_ids[-_AGREEING_TOKENS:] == overlap_ids[-_AGREEING_TOKENS:]


def _find_cut(encode: _Encode, text: str, window_start: int) -> int | None:
    """Return where a window should end, or None if it must take the rest of the text."""
    length = _WINDOW_CHARS
    while window_start + length < len(text) - _OVERLAP_CHARS:
        earliest = window_start + length
        patterns = [_LONE_SPACE]
        if length > LONG_CHARS:  # the window must not grow further, so try inside words too
            patterns.append(_NOT_IN_NUMBER)
        for pattern in patterns:
            for place in islice(pattern.finditer(text, earliest, earliest + length), _CUTS_TO_TRY):
                if _is_safe_cut(encode, text, window_start, place.start()):
                    return place.start()
        length *= 2
    return None


def _split_into_windows(
    tokenizer: "Tokenizer", text: str, encode: _Encode | None = None
) -> Iterator[_Window]:
    encode = encode or tokenizer.encode
    start = 0
    repeated_tokens = 0
    if not tokenizer.needs_mecab:
        while (cut := _find_cut(encode, text, start)) is not None:
            yield _Window(start, cut, repeated_tokens)
            start = cut - _OVERLAP_CHARS
            repeated_tokens = len(encode(text[start:cut]))
    yield _Window(start, len(text), repeated_tokens)


def encode_texts(
    tokenizer: "Tokenizer", texts: Sequence[str], *, split_special_tokens: bool = False
) -> list[Sequence[int]]:
    """Return the ids that `Tokenizer.encode_batch` would give, however long a text is."""

    def encode_batch(batch: Sequence[str]) -> list[list[int]]:
        if split_special_tokens:
            return tokenizer.encode_batch(batch, split_special_tokens=True)
        return tokenizer.encode_many(batch)

    def encode(text: str) -> list[int]:
        return encode_batch([text])[0]

    def encode_in_windows(text: str) -> Sequence[int]:
        ids = array("i")
        for window in _split_into_windows(tokenizer, text, encode):
            ids.extend(encode(text[window.start : window.end])[window.repeated_tokens :])
        return ids

    short_ids = iter(encode_batch([text for text in texts if len(text) <= LONG_CHARS]))
    return [
        next(short_ids) if len(text) <= LONG_CHARS else encode_in_windows(text) for text in texts
    ]


def encode_long_text(
    tokenizer: "Tokenizer", text: str, *, add_special_tokens: bool, with_offsets: bool
) -> tuple[Sequence[int], Iterator[tuple[int, int]]]:
    """Return the ids and the offsets that `Tokenizer.tokenize` would give.

    The offsets mean something only if `with_offsets` is set.
    """
    # An array takes 4 bytes for each number, where a list would take about 36.
    ids = array("i")
    starts = array("i")
    ends = array("i")
    for window in _split_into_windows(tokenizer, text):
        window_text = text[window.start : window.end]
        if with_offsets:
            (spans,) = tokenizer.place_many([window_text])
            window_ids = spans.ids
            char_spans = offsets.convert_to_char_spans(window_text, spans)
            for start, end in char_spans[window.repeated_tokens :]:
                starts.append(window.start + start)
                ends.append(window.start + end)
        else:
            window_ids = tokenizer.encode(window_text)
        ids.extend(window_ids[window.repeated_tokens :])

    opening, closing = tokenizer.frame() if add_special_tokens else ([], [])
    all_offsets = chain(
        [(0, 0)] * len(opening),
        zip(starts, ends, strict=True),
        [(len(text), len(text))] * len(closing),
    )
    return array("i", opening) + ids + array("i", closing), all_offsets
