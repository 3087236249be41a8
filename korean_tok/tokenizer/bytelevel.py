"""Byte-level BPE in `tokenizer.json`: how bytes are spelt, and the stages around the model."""

from typing import Any

from korean_tok.tokenizer.patterns import GPT2
from korean_tok.tokenizer.tokenizer_json import split_stage

# A printable byte is spelt as itself, and each other byte as a character from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
BYTE_ORDER = _PRINTABLE + sorted(set(range(256)) - set(_PRINTABLE))  # as their ids run
_SPELLING = dict(zip(BYTE_ORDER, [*_PRINTABLE, *range(0x100, 0x144)], strict=True))
_BLANKS = b" \t\n\v\f\r"
_READING = {chr(char): byte for byte, char in _SPELLING.items()}


def spell(token: bytes) -> str:
    return token.decode("latin-1").translate(_SPELLING)


def unspell(token: str) -> bytes:
    try:
        return bytes(map(_READING.__getitem__, token))
    except KeyError:  # not a byte-level token, so it stands for itself
        return token.encode()


def byte_stages(pattern: str) -> dict[str, Any]:
    """The stages of a byte-level tokenizer that splits by `pattern`."""
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    splitter: dict[str, Any] = level | {"use_regex": pattern == GPT2}
    if pattern != GPT2:
        splitter = {"type": "Sequence", "pretokenizers": [split_stage(pattern), splitter]}
    return {"pre_tokenizer": splitter, "decoder": level | {"use_regex": True}}


def unigram_stages(*, nfc: bool) -> dict[str, Any]:
    """`tokenizers` 1.x lets only a BPE spell bytes after a split, so here they are spelt first.

    No split pattern can read spelt text. It is cut before each word, which keeps the search short.
    """
    normalizers = [{"type": "NFC"}] * nfc + [{"type": "ByteLevel"}]
    words = split_stage(f"{spell(b' ')}(?=[^{spell(_BLANKS)}])") | {"behavior": "MergedWithNext"}
    normalizer = {"type": "Sequence", "normalizers": normalizers}
    return byte_stages(GPT2) | {"normalizer": normalizer, "pre_tokenizer": words}
