"""Encoding a long text in little memory. A library needs some 100 bytes for each byte at once.

The text is encoded in stretches that overlap. A stretch is taken up only where its overlap gives
the same last tokens as the stretch before did, and the text after it does not change them.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from korean_tok.tokenizer import offsets
from korean_tok.tokenizer.base import Tokenizer

STRETCH, _OVERLAP = 20_000, 400  # characters
_AGREEING = 12  # tokens
_TRIES = 8  # places in a stretch, before it is made longer
_BREAK = re.compile(r"(?<=\S) (?=\S)")


def _is_seam(tokenizer: Tokenizer, text: str, start: int, at: int) -> bool:
    overlap = tokenizer.encode(text[at - _OVERLAP : at])
    across = tokenizer.encode(text[at - _OVERLAP : at + _OVERLAP])
    if len(overlap) < 2 * _AGREEING or across[: len(overlap)] != overlap:
        return False
    return tokenizer.encode(text[start:at])[-_AGREEING:] == overlap[-_AGREEING:]


def _stretches(tokenizer: Tokenizer, text: str) -> Iterator[tuple[int, int, int]]:
    """Where each starts and ends, and how many of its tokens belong to the one before."""
    start = repeated = 0
    reach = STRETCH
    while not tokenizer.needs_mecab and start + reach < len(text) - _OVERLAP:
        places = (match.start() for match in islice(_BREAK.finditer(text, start + reach), _TRIES))
        at = next((at for at in places if _is_seam(tokenizer, text, start, at)), None)
        if at is None:
            reach *= 2
            continue
        yield start, at, repeated
        start, repeated, reach = (
            at - _OVERLAP,
            len(tokenizer.encode(text[at - _OVERLAP : at])),
            STRETCH,
        )
    yield start, len(text), repeated


def encoded(
    tokenizer: Tokenizer, text: str, *, add_special_tokens: bool, with_offsets: bool
) -> tuple[Sequence[int], Iterator[tuple[int, int]]]:
    """The ids and, if they are asked for, the offsets that `tokenize` gives."""
    ids, edges = array("i"), array("i")
    for start, end, repeated in _stretches(tokenizer, text):
        if with_offsets:
            (placed,) = tokenizer.place_many([text[start:end]])
            spans = offsets.in_characters(text[start:end], placed)[repeated:]
            edges.extend(start + edge for span in spans for edge in span)
        ids.extend((placed.ids if with_offsets else tokenizer.encode(text[start:end]))[repeated:])
    before, after = tokenizer.frame() if add_special_tokens else ([], [])
    inner = zip(edges[::2], edges[1::2], strict=True)
    framed = chain([(0, 0)] * len(before), inner, [(len(text), len(text))] * len(after))
    return array("i", before) + ids + array("i", after), framed
