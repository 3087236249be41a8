"""Export for llama.cpp: a GGUF file that holds a vocabulary and no weights.

llama.cpp has tokenizers of its own, and the file's fields only choose and fill one. Two are used
here: `gpt2` for a byte-level BPE, and `llama` for a SentencePiece BPE.
"""

from pathlib import Path
from typing import Any

import regex

from korean_tok.runtimes.limits import USE_TOKENIZER_JSON, check_plain_byte_level_bpe, make_refusal
from korean_tok.support import guard, output_kinds
from korean_tok.support.errors import KoreanTokError
from korean_tok.support.extras import require
from korean_tok.tokenizer import patterns
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.llama_style import convert_to_sentencepiece_bpe
from korean_tok.tokenizer.formats.sentencepiece_model import (
    PIECE_TYPES,
    UNUSED,
    SentencePieceTokenizer,
)
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import index_by_raw

Fields = dict[str, Any]  # GGUF metadata, in the order in which it is written

_RUNTIME = "llama.cpp"
# llama.cpp knows split patterns only by name.
_PATTERN_NAMES = {
    patterns.GPT2: "gpt-2",
    patterns.LLAMA3: "llama-bpe",
    patterns.QWEN2: "qwen2",
    patterns.GRAMMAR: "superbpe",  # not the same pattern: see `_check_cuts_change_nothing`
}
_NUMERAL = regex.compile(r"\p{N}")
_ROLE_FIELDS = {
    "bos": "bos_token_id",
    "eos": "eos_token_id",
    "pad": "padding_token_id",
    "unk": "unknown_token_id",
}


def _is_every_token_merged(stock: StockTokenizer) -> bool:
    """Whether the merges alone make each ordinary token out of its own bytes."""
    ids = stock.ids_of_kind("text")
    surfaces = [stock.tokens[index].surface for index in ids]
    results = stock.with_model(ignore_merges=False).merged(surfaces)
    return all(result == [index] for index, result in zip(ids, results, strict=True))


def _check_cuts_change_nothing(stock: StockTokenizer) -> None:
    """Refuse a token across a cut that only one of `superbpe` and the `grammar` pattern makes.

    Both cut ASCII digits into groups of three. Only ours cuts elsewhere in ASCII text, and only
    llama.cpp cuts around other numerals, such as ①. A merge across a cut would make a token that
    spans it, so if there is no such token, the cut changes no id. If our pattern leaves a token
    whole by itself, it does so in any text, so each token is tested alone.
    """
    chunk = regex.compile(patterns.GRAMMAR)
    for index in stock.ids_of_kind("text"):
        token = stock.tokens[index]
        text = token.surface.decode(errors="replace")
        holds_numeral = len(text) > 1 and not text.isascii() and _NUMERAL.search(text)
        if holds_numeral or len(chunk.findall(text)) > 1:
            reason = f"it would cut the token {token.shown} differently"
            raise make_refusal(stock, _RUNTIME, reason, USE_TOKENIZER_JSON)


def _make_byte_level_fields(tokenizer: Tokenizer) -> Fields:
    stock, pattern = check_plain_byte_level_bpe(tokenizer, _RUNTIME)
    if pattern not in _PATTERN_NAMES:
        reason = "it runs only the split patterns that it knows by name, and this is another"
        fix = (
            "Train with --pattern gpt2, llama3 or qwen2, without --digits. For tokens that span "
            "words, use --method grammar"
        )
        raise make_refusal(tokenizer, _RUNTIME, reason, fix)
    if pattern == patterns.GRAMMAR:
        _check_cuts_change_nothing(stock)

    # With `ignore_merges`, a chunk that is itself a token skips the merges. llama.cpp does that
    # for Llama 3's pattern and for no other. It matters only where the merges give something else.
    runtime_ignores_merges = pattern == patterns.LLAMA3
    tokenizer_ignores_merges = bool(stock.model.get("ignore_merges"))
    if tokenizer_ignores_merges != runtime_ignores_merges and not _is_every_token_merged(stock):
        reason = "the two differ on tokens that the merges do not make"
        raise make_refusal(tokenizer, _RUNTIME, reason, USE_TOKENIZER_JSON)
    if not stock.merge_list():
        reason = "it needs at least one merge, and this BPE has none"
        raise make_refusal(tokenizer, _RUNTIME, reason, "Train with a larger --vocab-size")
    return {
        "model": "gpt2",
        "pre": _PATTERN_NAMES[pattern],
        "merges": [" ".join(pair) for pair in stock.merge_list()],
    }


def _make_sentencepiece_fields(tokenizer: SentencePieceTokenizer) -> Fields:
    proto = tokenizer.proto
    if tokenizer.normalises or not proto.trainer_spec.byte_fallback:
        reason = "it normalises text, or has no byte fallback"
        raise make_refusal(tokenizer, _RUNTIME, reason, "Train with --method sentencepiece-bpe")
    if text := tokenizer.find_first_difference():
        reason = f"it joins any two pieces that spell a third, and so differs on {text!r}"
        raise make_refusal(tokenizer, _RUNTIME, reason, USE_TOKENIZER_JSON)
    return {
        "model": "llama",
        "pre": "default",
        "scores": [entry.score for entry in proto.pieces],
        "add_space_prefix": proto.normalizer_spec.add_dummy_prefix,
    }


def _make_token_fields(tokenizer: Tokenizer) -> Fields:
    """Return the text and the type of each id. GGUF numbers the types as SentencePiece does."""
    tokens = tokenizer.tokens
    texts = []
    types = []
    for index in range(max(tokens) + 1):
        if index in tokens:
            texts.append(tokens[index].raw)
            types.append(PIECE_TYPES[tokens[index].kind])
        else:  # a gap in the ids is filled as llama.cpp's own converter fills it
            texts.append(f"[PAD{index}]")
            types.append(UNUSED)
    return {"tokens": texts, "token_type": types}


def _find_stand_in_eos(tokenizer: Tokenizer) -> int | None:
    """Return the best id to end a text with, for a tokenizer that names no EOS."""
    ids = index_by_raw(tokenizer.tokens)
    if "<|endoftext|>" in ids:
        return ids["<|endoftext|>"]
    special_ids = tokenizer.ids_of_kind("special", "unknown")
    return special_ids[0] if special_ids else None


def _make_role_fields(tokenizer: Tokenizer) -> Fields:
    role_ids = tokenizer.role_ids()
    fields: Fields = {
        field: role_ids[role] for role, field in _ROLE_FIELDS.items() if role in role_ids
    }
    # llama.cpp puts only its BOS and EOS around a text, so they must be what the tokenizer adds.
    opening, closing = tokenizer.frame()
    if opening:
        fields["bos_token_id"] = opening[0]
    if closing:
        fields["eos_token_id"] = closing[-1]
    fields["add_bos_token"] = bool(opening)
    fields["add_eos_token"] = bool(closing)
    return fields


def _make_shared_fields(tokenizer: Tokenizer) -> Fields:
    """Return the fields that both of llama.cpp's tokenizers read."""
    fields = _make_token_fields(tokenizer) | _make_role_fields(tokenizer)
    # Where the file names no BOS or EOS, llama.cpp would take an ordinary token for it.
    eos_id = fields.get("eos_token_id")
    if eos_id is None:
        eos_id = _find_stand_in_eos(tokenizer)
    if eos_id is None:
        return fields
    return {"bos_token_id": eos_id, "eos_token_id": eos_id} | fields


def make_fields(tokenizer: Tokenizer) -> Fields:
    if sentencepiece_model := convert_to_sentencepiece_bpe(tokenizer):
        ggml_fields = _make_sentencepiece_fields(sentencepiece_model)
    else:
        ggml_fields = _make_byte_level_fields(tokenizer)
    ggml_fields |= _make_shared_fields(tokenizer)
    fields = {f"tokenizer.ggml.{key}": value for key, value in ggml_fields.items()}
    if template := tokenizer.settings().chat_template:
        fields["tokenizer.chat_template"] = template
    return fields


def _write_fields(gguf: Any, path: Path, name: str, fields: Fields) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_name(name)
    for key, value in fields.items():
        if isinstance(value, str):
            writer.add_string(key, value)
        elif isinstance(value, bool):
            writer.add_bool(key, value)
        elif isinstance(value, int):
            writer.add_uint32(key, value)
        else:
            writer.add_array(key, value)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def read_fields(path: Path, keys: list[str]) -> Fields:
    reader = require("gguf", "gguf").GGUFReader(path)
    return {key: reader.fields[key].contents() for key in keys if key in reader.fields}


def list_files(path: Path) -> list[tuple[Path, output_kinds.FileKind]]:
    return [(path, output_kinds.GGUF)]


def export(tokenizer: Tokenizer, path: Path) -> None:
    """Write the file, and keep it only if it reads back as it was written."""
    fields = make_fields(tokenizer)
    gguf = require("gguf", "gguf")
    with guard.replace_file(path, output_kinds.GGUF) as scratch:
        _write_fields(gguf, scratch, path.stem, fields)
        if read_fields(scratch, list(fields)) != fields:
            raise KoreanTokError(f"{path} did not read back as written, so it was not kept.")
