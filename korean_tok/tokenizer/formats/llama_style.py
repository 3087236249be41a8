"""Convert between the two files of a Llama-style tokenizer.

Such a tokenizer is a SentencePiece BPE with byte fallback. It may come as a `tokenizer.model`, as a
`tokenizer.json`, or as both. Extending it or exporting it needs pieces with scores, which only the
first has. Running it in transformers needs the second.
"""

import copy

from korean_tok.support.errors import InputError
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.sentencepiece_model import (
    BPE,
    PIECE_TYPES,
    ModelProto,
    SentencePieceTokenizer,
    parse_model,
)
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.tokenizer_json import needs_tokenizers_1

# Llama gives runs of spaces the score -1e9, where 32-bit floats are too coarse to rank new pieces.
_LOWEST_USABLE_SCORE = -1e7


def has_same_piece_ids(proto: ModelProto, tokenizer: Tokenizer) -> bool:
    """Whether a tokenizer gives each of a model's pieces the same id. It may have more tokens."""
    tokens = tokenizer.tokens
    return all(
        index in tokens and tokens[index].raw == entry.piece
        for index, entry in enumerate(proto.pieces)
    )


def find_lowest_score(proto: ModelProto) -> float:
    """Return the score below which new pieces should be ranked."""
    scores = [entry.score for entry in proto.pieces if entry.score > _LOWEST_USABLE_SCORE]
    return float(min(scores, default=0))


def _find_unknown_id(stock: StockTokenizer) -> int | None:
    """SentencePiece needs an unknown token, though a file with byte fallback may name none."""
    unknown_ids = stock.ids_of_kind("unknown")
    return unknown_ids[0] if unknown_ids else stock.vocab.get("<unk>")


def _read_source_model(stock: StockTokenizer) -> ModelProto | None:
    """Return the model that lay beside a `tokenizer.json`, if it agrees with that file."""
    try:
        source = SentencePieceTokenizer(stock.source_model or b"", stock.name)
    except InputError:
        return None
    if has_same_piece_ids(source.proto, stock) and not source.normalises:
        return source.proto
    return None


def _make_empty_model(stock: StockTokenizer) -> ModelProto:
    """Return a model that has the settings of a `tokenizer.json`, but no pieces yet."""
    roles = stock.role_ids()
    proto = parse_model(b"")
    proto.trainer_spec.model_type = BPE
    proto.trainer_spec.byte_fallback = True
    proto.trainer_spec.unk_id = _find_unknown_id(stock)
    proto.trainer_spec.bos_id = roles.get("bos", -1)
    proto.trainer_spec.eos_id = roles.get("eos", -1)
    proto.normalizer_spec.name = "identity"
    proto.normalizer_spec.remove_extra_whitespaces = False
    proto.normalizer_spec.add_dummy_prefix = stock.encode("a") != stock.continuing("a")
    return proto


def _rebuild_model(stock: StockTokenizer) -> ModelProto:
    """Return the SentencePiece model of a Llama-style `tokenizer.json`.

    Pieces that the source model has keep their scores. The others get lower scores, which fall in
    the order of their merges.
    """
    proto = _read_source_model(stock)
    if proto is None:
        proto = _make_empty_model(stock)
    first_new_id = len(proto.pieces)

    ranks: dict[int, int] = {}  # for each new token, 1 if its merge is the first, and so on
    for merge in stock.list_merge_ids():
        if merge.result >= first_new_id and merge.result not in ranks:
            ranks[merge.result] = len(ranks) + 1
    last_rank = len(ranks) + 1  # for a token that no merge makes, such as a single character

    base_score = find_lowest_score(proto)
    for index, token in list(stock.tokens.items())[first_new_id:]:
        score = base_score - ranks.get(index, last_rank) if token.kind == "text" else 0
        kind = "unknown" if index == proto.trainer_spec.unk_id else token.kind
        proto.pieces.add(piece=token.raw, score=score, type=PIECE_TYPES[kind])
    proto.trainer_spec.vocab_size = len(proto.pieces)
    return proto


def _is_llama_style(stock: StockTokenizer) -> bool:
    """Whether a SentencePiece model could express this BPE."""
    return (
        stock.spaces_only()
        and len(stock.ids_of_kind("byte")) == 256
        and _find_unknown_id(stock) is not None
        and max(stock.tokens) < stock.vocab_size  # its ids have no gaps
    )


def convert_to_sentencepiece_bpe(tokenizer: Tokenizer) -> SentencePieceTokenizer | None:
    """Return the tokenizer as a SentencePiece BPE with a piece for every id, if it can be one."""
    if tokenizer.family is not Family.BPE:
        return None
    if isinstance(tokenizer, SentencePieceTokenizer):
        if not tokenizer.twin or len(tokenizer.proto.pieces) == tokenizer.vocab_size:
            return tokenizer
        stock = tokenizer.twin  # it has tokens that the model lacks
        stock.source_model = tokenizer.content
    elif isinstance(tokenizer, StockTokenizer) and _is_llama_style(tokenizer):
        stock = tokenizer
    else:
        return None
    content = _rebuild_model(stock).SerializeToString()
    model = SentencePieceTokenizer(content, tokenizer.name, stock)
    model.companions = tokenizer.companions
    return model


def convert_for_transformers(tokenizer: Tokenizer, job: str, fix: str) -> StockTokenizer:
    """Return the tokenizer as a `tokenizer.json`, or raise an error that names `job` and `fix`.

    The result is a new object, so the caller may give it other companions.
    """
    stock = tokenizer.as_stock() if isinstance(tokenizer, SentencePieceTokenizer) else tokenizer
    if not isinstance(stock, StockTokenizer):
        raise InputError(
            f"{job} needs a tokenizer that transformers can run, and {tokenizer.name} has no "
            f"tokenizer.json. {fix}."
        )
    if needs_tokenizers_1(stock.document):
        raise InputError(
            f"{tokenizer.name} has the format of tokenizers 1.x, which {job} cannot write. "
            "Give the path of the original tokenizer, and not an object or a file that 1.x made."
        )
    return copy.copy(stock)
