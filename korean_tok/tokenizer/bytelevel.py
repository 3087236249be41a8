"""Byte-level BPE in `tokenizer.json`: how bytes are spelt, and the document around the merges."""

from collections.abc import Mapping, Sequence
from typing import Any

from korean_tok.tokenizer.patterns import GPT2

# A printable byte is spelt as itself, and each other byte as a character from U+0100 on.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
BYTE_ORDER = _PRINTABLE + sorted(set(range(256)) - set(_PRINTABLE))  # as their ids run
_SPELLING = dict(zip(BYTE_ORDER, [*_PRINTABLE, *range(0x100, 0x144)], strict=True))
_READING = {chr(char): byte for byte, char in _SPELLING.items()}


def spell(token: bytes) -> str:
    return token.decode("latin-1").translate(_SPELLING)


def unspell(token: str) -> bytes:
    try:
        return bytes(map(_READING.__getitem__, token))
    except KeyError:  # not a byte-level token, so it stands for itself
        return token.encode()


def added_token(index: int, content: str, *, special: bool = True) -> dict[str, Any]:
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {"id": index, "content": content, **flags, "special": special}


def document(model: Mapping[str, Any], added: Sequence[Any], **stages: Any) -> dict[str, Any]:
    """A whole `tokenizer.json`. Stages that are not given are null."""
    empty = dict.fromkeys(("normalizer", "pre_tokenizer", "post_processor", "decoder"))
    head = {"version": "1.0", "truncation": None, "padding": None, "added_tokens": list(added)}
    return head | empty | stages | {"model": dict(model)}


def bpe_model(
    vocab: Mapping[str, int], merges: Sequence[Sequence[str]], **more: Any
) -> dict[str, Any]:
    unset = dict.fromkeys(
        ("dropout", "unk_token", "continuing_subword_prefix", "end_of_word_suffix")
    )
    off = dict.fromkeys(("fuse_unk", "byte_fallback", "ignore_merges"), False)
    return {"type": "BPE", **unset, **off, **more, "vocab": vocab, "merges": merges}


def split_stage(pattern: str) -> dict[str, Any]:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def byte_stages(pattern: str) -> dict[str, Any]:
    """The stages of a byte-level tokenizer that splits by `pattern`."""
    level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    splitter: dict[str, Any] = level | {"use_regex": pattern == GPT2}
    if pattern != GPT2:
        splitter = {"type": "Sequence", "pretokenizers": [split_stage(pattern), splitter]}
    return {"pre_tokenizer": splitter, "decoder": level | {"use_regex": True}}
