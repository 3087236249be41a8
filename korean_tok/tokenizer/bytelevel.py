"""GPT-2's byte-level alphabet, and the `tokenizer.json` stages that use it.

A byte-level vocabulary is made of bytes, but JSON holds only text. So each byte is written as one
printable character, which is why such a file looks garbled: ` 바다` is `Ġë°Ķëĭ¤`.
"""

from typing import Any

from korean_tok.tokenizer.patterns import GPT2
from korean_tok.tokenizer.tokenizer_json import Stage, make_split_stage

# A byte that is printable in Latin-1 stands for itself. The others become U+0100 and onwards.
_PRINTABLE_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_OTHER_BYTES = [byte for byte in range(256) if byte not in _PRINTABLE_BYTES]
_CHAR_BY_BYTE = {byte: chr(byte) for byte in _PRINTABLE_BYTES} | {
    byte: chr(0x100 + number) for number, byte in enumerate(_OTHER_BYTES)
}
_BYTE_BY_CHAR = {char: byte for byte, char in _CHAR_BY_BYTE.items()}
_WHITESPACE = b" \t\n\v\f\r"

BYTE_ORDER = _PRINTABLE_BYTES + _OTHER_BYTES  # the 256 bytes in the order of their ids


def encode_bytes(token: bytes) -> str:
    """Write bytes in the byte-level alphabet."""
    return token.decode("latin-1").translate(_CHAR_BY_BYTE)


def decode_chars(token: str) -> bytes:
    """Return the bytes that a token in the byte-level alphabet stands for."""
    try:
        return bytes(map(_BYTE_BY_CHAR.__getitem__, token))
    except KeyError:  # it is not a byte-level token, so it stands for itself
        return token.encode()


def _make_byte_level_step(*, use_regex: bool) -> Stage:
    """With `use_regex`, the step first splits by GPT-2's pattern, which the library has inside."""
    return {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": False,
        "use_regex": use_regex,
    }


def make_bpe_stages(pattern: str) -> dict[str, Any]:
    """Return the pre-tokenizer and the decoder of a byte-level BPE that splits by `pattern`."""
    if pattern == GPT2:
        pre_tokenizer = _make_byte_level_step(use_regex=True)
    else:
        pre_tokenizer = {
            "type": "Sequence",
            "pretokenizers": [make_split_stage(pattern), _make_byte_level_step(use_regex=False)],
        }
    return {"pre_tokenizer": pre_tokenizer, "decoder": _make_byte_level_step(use_regex=True)}


def make_unigram_stages(*, nfc: bool) -> dict[str, Any]:
    """Return the normalizer, the pre-tokenizer and the decoder of a byte-level Unigram.

    `tokenizers` 1.x allows a ByteLevel pre-tokenizer only before a BPE, so here the normalizer
    maps the bytes. The usual split patterns cannot read mapped text. It is only cut before each
    word, which keeps the Viterbi search short.
    """
    normalizers = [{"type": "ByteLevel"}]
    if nfc:
        normalizers.insert(0, {"type": "NFC"})
    space_before_word = f"{encode_bytes(b' ')}(?=[^{encode_bytes(_WHITESPACE)}])"
    return {
        "pre_tokenizer": make_split_stage(space_before_word) | {"behavior": "MergedWithNext"},
        "decoder": _make_byte_level_step(use_regex=True),
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
    }
