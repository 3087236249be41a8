"""A GGUF file that holds only a vocabulary, for llama.cpp."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from korean_tok.runtimes.limits import plain_byte_level, refusal
from korean_tok.support.errors import KoreanTokError
from korean_tok.support.extras import require
from korean_tok.support.files import atomic_file
from korean_tok.tokenizer import patterns
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.llama_style import as_bpe_model

_RUNTIME = "llama.cpp"
# llama.cpp knows split patterns only by name.
_NAMES = {patterns.GPT2: "gpt-2", patterns.LLAMA3: "llama-bpe", patterns.QWEN2: "qwen2"}
_ROLES = {"bos": "bos", "eos": "eos", "pad": "padding", "unk": "unknown"}


def _byte_level_fields(tokenizer: Tokenizer) -> dict[str, Any]:
    stock, pattern = plain_byte_level(tokenizer, _RUNTIME)
    if pattern not in _NAMES:
        reason = "it runs only the split patterns that it knows by name, and this is another"
        fix = "Train with --pattern gpt2, llama3 or qwen2, without --digits or --method phrase"
        raise refusal(tokenizer, _RUNTIME, reason, fix)
    # Under llama-bpe, and only there, a chunk that is a token skips the merges.
    if bool(stock.model.get("ignore_merges")) != (pattern == patterns.LLAMA3):
        ids = stock.ids_of_kind("text")
        merges_only = stock.with_model(ignore_merges=False).merged(
            [stock.tokens[i].surface for i in ids]
        )
        if any(found != [index] for index, found in zip(ids, merges_only, strict=True)):
            reason = "the two differ on tokens that the merges do not make"
            raise refusal(tokenizer, _RUNTIME, reason, "Use its tokenizer.json")
    return {
        "model": "gpt2",
        "pre": _NAMES[pattern],
        "merges": list(map(" ".join, stock.merge_list())),
    }


def _sentencepiece_fields(tokenizer: sp.SentencePieceTokenizer) -> dict[str, Any]:
    proto = tokenizer.proto
    if tokenizer.normalises or not proto.trainer_spec.byte_fallback:
        reason = "it normalises text, or has no byte fallback"
        raise refusal(tokenizer, _RUNTIME, reason, "Train with --method sentencepiece-bpe")
    if text := tokenizer.first_difference():
        reason = f"it joins any two pieces that spell a third, and so differs on {text!r}"
        raise refusal(tokenizer, _RUNTIME, reason, "Use its tokenizer.json")
    scores = [piece.score for piece in proto.pieces]
    return {
        "model": "llama",
        "pre": "default",
        "scores": scores,
        "add_space_prefix": proto.normalizer_spec.add_dummy_prefix,
    }


def _shared_fields(tokenizer: Tokenizer) -> dict[str, Any]:
    tokens = tokenizer.tokens
    every = range(max(tokens) + 1)  # a gap is filled as llama.cpp's own converter fills it
    ids = {token.raw: index for index, token in tokens.items()}
    fields: dict[str, Any] = {
        "tokens": [tokens[i].raw if i in tokens else f"[PAD{i}]" for i in every],
        "token_type": [sp.TYPES[tokens[i].kind] if i in tokens else sp.UNUSED for i in every],
    }
    roles = tokenizer.role_ids()
    fields |= {f"{name}_token_id": roles[role] for role, name in _ROLES.items() if role in roles}
    opening, closing = tokenizer.frame()
    fields.update(zip(["bos_token_id"], opening, strict=False))
    fields.update(zip(["eos_token_id"], closing[-1:], strict=False))
    # With none named, llama.cpp takes an ordinary token for these.
    fallback = next(iter(tokenizer.ids_of_kind("special", "unknown")), None)
    if (end := fields.get("eos_token_id", ids.get("<|endoftext|>", fallback))) is not None:
        fields = {"bos_token_id": end, "eos_token_id": end} | fields
    return fields | {"add_bos_token": bool(opening), "add_eos_token": bool(closing)}


def export(tokenizer: Tokenizer, path: Path, probes: Sequence[str]) -> None:
    model = as_bpe_model(tokenizer)
    own = _sentencepiece_fields(model) if model else _byte_level_fields(tokenizer)
    fields = {f"tokenizer.ggml.{k}": v for k, v in (own | _shared_fields(tokenizer)).items()}
    if template := tokenizer.settings().chat_template:
        fields["tokenizer.chat_template"] = template
    gguf = require("gguf", "gguf")
    with atomic_file(path) as scratch:
        writer = gguf.GGUFWriter(scratch, "llama")
        writer.add_name(path.stem)
        for key, value in fields.items():
            by_type = {str: writer.add_string, bool: writer.add_bool, int: writer.add_uint32}
            by_type.get(type(value), writer.add_array)(key, value)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        if _read_back(gguf, scratch, list(fields)) != fields:
            raise KoreanTokError(f"{path} did not read back as written, so it was not kept.")


def _read_back(gguf: Any, path: Path, keys: Sequence[str]) -> dict[str, Any]:
    reader = gguf.GGUFReader(path)
    return {key: reader.fields[key].contents() for key in keys if key in reader.fields}
