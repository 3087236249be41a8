"""What the methods share that choose a list of tokens, and so are not byte-level.

Those are `mecab-vocab`, `jamo-bpe` and the baselines.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from korean_tok.support import hangul
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import format_byte_piece
from korean_tok.training.layout import Layout
from korean_tok.training.methods.catalogue import NATURAL, MethodOptions
from korean_tok.training.text_rows import TextRows
from korean_tok.training.token_rules import TokenExcluder

BYTE_PIECES = [
    format_byte_piece(byte) for byte in range(256)
]  # <0x00> to <0xFF>, for byte fallback
UNKNOWN = "<unk>"
_PRINTABLE_ASCII = [chr(code) for code in range(0x20, 0x7F)]
_COMMON_SHARE = 1e-5  # a character with this share of the corpus gets a token


def to_count_dict(distinct_rows: TextRows) -> dict[str, float]:
    return dict(zip(distinct_rows.texts(), distinct_rows.counts.tolist(), strict=True))


def rank_by_count(counts: Mapping[str, float]) -> list[str]:
    """Return the texts, the commonest first. Ties are in alphabetical order."""
    return sorted(counts, key=lambda text: (-counts[text], text))


def fill_vocabulary(
    candidates: Iterable[str], size: int, layout: Layout, base: int, options: MethodOptions
) -> list[str]:
    """Return the first candidates that fill `size`, beside the fixed tokens and `base` others.

    Repeats and excluded tokens are passed over. A size of NATURAL takes all the rest.
    """
    fixed = set(layout.fixed)
    excluder = TokenExcluder(options)

    def is_allowed(token: str) -> bool:
        if token in fixed:
            return False
        return token == UNKNOWN or not excluder.excludes(token.encode())

    allowed = filter(is_allowed, dict.fromkeys(candidates))
    if size == NATURAL:
        return list(allowed)
    free_slots = layout.count_free_slots(size, base)
    tokens = list(islice(allowed, free_slots))
    if len(tokens) < free_slots:
        raise VocabSizeError(size, len(tokens) + base + len(fixed))
    return tokens


def list_other_characters(words: TextRows) -> list[str]:
    """Return printable ASCII, and the corpus's common characters other than syllables and jamo."""
    counts = words.count_characters()
    characters = set(_PRINTABLE_ASCII)
    for code in np.flatnonzero(counts >= _COMMON_SHARE * counts.sum()):
        character = chr(code)
        is_jamo = "\u1100" <= character <= "\u11ff"
        if not is_jamo and not hangul.is_syllable(character):
            characters.add(character)
    return sorted(characters)


def list_entries(
    tokens: Sequence[str], layout: Layout, fallback_syllables: Container[str] = ()
) -> list[tuple[str, str]]:
    """Return the whole vocabulary as `units.json` stores it: a kind and a text for each id."""

    def describe_fixed(token: str) -> tuple[str, str]:
        return ("added" if token in layout.added else "special", token)

    learnt = [("byte", piece) for piece in BYTE_PIECES]
    learnt += [("syllable" if token in fallback_syllables else "text", token) for token in tokens]
    head = [describe_fixed(token) for token in layout.head]
    tail = [describe_fixed(token) for token in layout.pad_tail(len(learnt))]
    return head + learnt + tail


def attach_config(tokenizer: Tokenizer, layout: Layout) -> None:
    """No stock library runs these tokenizers, so they get a config only if it has content."""
    if layout.roles or layout.chat_template:
        tokenizer.companions = layout.build_config_files()
