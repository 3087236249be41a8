"""A tokenizer with only some of its tokens, numbered afresh in their old order."""

from collections.abc import Collection, Mapping
from typing import Any

from korean_tok.adaptation.fixed_tokens import default_companions
from korean_tok.support.files import dump_json, load_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer

NewIds = Mapping[int, int]


def _stock(base: StockTokenizer, ids: NewIds) -> StockTokenizer:
    document = load_json(dump_json(base.document | {"model": {}}), base.name)  # a deep copy
    model = dict(base.model)
    if isinstance(model["vocab"], list):
        model["vocab"] = [entry for index, entry in enumerate(model["vocab"]) if index in ids]
    else:
        model["vocab"] = {raw: ids[index] for raw, index in base.vocab.items() if index in ids}
    if "merges" in model:
        vocab, mark = model["vocab"], len(model.get("continuing_subword_prefix") or "")
        model["merges"] = [
            [left, right]
            for left, right in base.merge_list()
            if left in vocab and right in vocab and left + right[mark:] in vocab
        ]
    if model.get("unk_id") is not None:
        model["unk_id"] = ids[model["unk_id"]]
    by_text = {token.raw: ids[index] for index, token in base.tokens.items() if index in ids}
    for added in document.get("added_tokens") or ():
        added["id"] = by_text[added["content"]]
    for step in tokenizer_json.steps(document.get("post_processor")):
        for special in step.get("special_tokens", {}).values():
            special["ids"] = [ids[index] for index in special["ids"]]
        for role in {"cls", "sep"} & set(step):
            step[role][1] = ids[step[role][1]]
    if padding := document.get("padding"):
        padding["pad_id"] = ids.get(padding["pad_id"], 0)
    return StockTokenizer(document | {"model": model}, base.name)


def _sentencepiece(base: sp.SentencePieceTokenizer, ids: NewIds) -> Tokenizer:
    proto, twin = sp.parse_model(base.content), base.as_stock()
    del proto.pieces[:]
    proto.pieces.extend(piece for index, piece in enumerate(base.proto.pieces) if index in ids)
    proto.trainer_spec.vocab_size = len(proto.pieces)
    for role in ("unk_id", "bos_id", "eos_id", "pad_id"):
        setattr(proto.trainer_spec, role, ids.get(getattr(proto.trainer_spec, role), -1))
    return sp.SentencePieceTokenizer(
        proto.SerializeToString(), base.name, twin and _stock(twin, ids)
    )


def _companions(base: Tokenizer, ids: NewIds) -> dict[str, bytes]:
    own = {name: base.companions[name] for name in folder.COMPANIONS if name in base.companions}
    found = default_companions(base) | own
    by_text = {token.raw: ids[index] for index, token in base.tokens.items() if index in ids}
    config: dict[str, Any] = load_json(found[folder.CONFIG], base.name)
    if listed := config.get("added_tokens_decoder"):
        config["added_tokens_decoder"] = {str(by_text[e["content"]]): e for e in listed.values()}
    if folder.ADDED in found:
        added = load_json(found[folder.ADDED], base.name)
        found[folder.ADDED] = dump_json({text: by_text[text] for text in added if text in by_text})
    return found | {folder.CONFIG: dump_json(config)}


def with_only(base: StockTokenizer | sp.SentencePieceTokenizer, kept: Collection[int]) -> Tokenizer:
    ids = {old: new for new, old in enumerate(sorted(kept))}
    pruned = _stock(base, ids) if isinstance(base, StockTokenizer) else _sentencepiece(base, ids)
    pruned.companions = _companions(base, ids)
    return pruned
