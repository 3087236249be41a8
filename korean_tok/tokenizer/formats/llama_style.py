"""A SentencePiece BPE from either of its two files, for the jobs that need pieces with scores."""

import contextlib
from typing import Any

from korean_tok.support.errors import InputError
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.sentencepiece_model import (
    BPE,
    TYPES,
    SentencePieceTokenizer,
    parse_model,
)
from korean_tok.tokenizer.formats.stock import StockTokenizer


def is_start_of(proto: Any, tokenizer: Tokenizer) -> bool:
    """Whether a tokenizer gives each of a model's pieces the same id."""
    tokens = tokenizer.tokens
    return all(i in tokens and tokens[i].raw == p.piece for i, p in enumerate(proto.pieces))


def _unknown(stock: StockTokenizer) -> int | None:
    """SentencePiece needs one, though with bytes to fall back to the file may name none."""
    return next(iter(stock.ids_of_kind("unknown")), stock.vocab.get("<unk>"))


def _rebuilt(stock: StockTokenizer) -> Any:
    """The model of a Llama-style `tokenizer.json`. The order of its merges gives the scores."""
    proto = parse_model(b"")
    with contextlib.suppress(InputError):
        beside = SentencePieceTokenizer(stock.source_model or b"", stock.name)
        if is_start_of(beside.proto, stock) and not beside.normalises:
            proto = beside.proto
    if not proto.pieces:
        spec, roles = proto.trainer_spec, stock.role_ids()
        spec.model_type, spec.byte_fallback, spec.unk_id = (
            BPE,
            True,
            _unknown(stock),
        )
        spec.bos_id, spec.eos_id = roles.get("bos", -1), roles.get("eos", -1)
        proto.normalizer_spec.name, proto.normalizer_spec.remove_extra_whitespaces = (
            "identity",
            False,
        )
        proto.normalizer_spec.add_dummy_prefix = stock.encode("a") != stock.continuing("a")
    made = dict.fromkeys(stock.vocab[left + right] for left, right in stock.merge_list())
    first = len(proto.pieces)
    ranks = {index: rank for rank, index in enumerate((i for i in made if i >= first), 1)}
    floor = lowest_score(proto)
    for index, token in list(stock.tokens.items())[first:]:
        score = floor - ranks.get(index, len(ranks) + 1) if token.kind == "text" else 0
        proto.pieces.add(
            piece=token.raw,
            score=score,
            type=TYPES["unknown" if index == proto.trainer_spec.unk_id else token.kind],
        )
    proto.trainer_spec.vocab_size = len(proto.pieces)
    return proto


def lowest_score(proto: Any) -> float:
    """Llama gives runs of spaces -1e9, below which 32-bit scores could not be told apart."""
    return float(min((piece.score for piece in proto.pieces if piece.score > -1e7), default=0))


def as_bpe_model(tokenizer: Tokenizer) -> SentencePieceTokenizer | None:
    """A SentencePiece BPE with a piece for every id, whichever file it was read from."""
    if tokenizer.family is not Family.BPE:
        return None
    if isinstance(tokenizer, SentencePieceTokenizer):
        if not tokenizer.twin or len(tokenizer.proto.pieces) == tokenizer.vocab_size:
            return tokenizer
        stock = tokenizer.twin
        stock.source_model = tokenizer.content
    elif (
        isinstance(tokenizer, StockTokenizer)
        and tokenizer.spaces_only()
        and len(tokenizer.ids_of_kind("byte")) == 256
        and _unknown(tokenizer) is not None
        and max(tokenizer.tokens) < tokenizer.vocab_size
    ):
        stock = tokenizer
    else:
        return None
    model = SentencePieceTokenizer(_rebuilt(stock).SerializeToString(), tokenizer.name, stock)
    model.companions = tokenizer.companions
    return model


def for_transformers(tokenizer: Tokenizer, job: str, fix: str) -> StockTokenizer:
    stock = tokenizer.as_stock() if isinstance(tokenizer, SentencePieceTokenizer) else tokenizer
    if not isinstance(stock, StockTokenizer):
        raise InputError(
            f"{job} needs a tokenizer that transformers can run, and {tokenizer.name} has no "
            f"tokenizer.json. {fix}."
        )
    return stock
