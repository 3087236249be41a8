"""Rebuilding a tokenizer with only some of its tokens, which are numbered afresh from 0."""

from collections.abc import Collection, Mapping
from typing import Any

from korean_tok.adaptation.companions import collect_companions
from korean_tok.support.files import dump_json, load_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer

_NewIds = Mapping[int, int]  # from the old id of each token that stays to its new id


def _index_by_text(base: Tokenizer, new_ids: _NewIds) -> dict[str, int]:
    """Return the new id of each token that stays, by its spelling in the tokenizer's file."""
    return {token.raw: new_ids[index] for index, token in base.tokens.items() if index in new_ids}


def _renumber_model(base: StockTokenizer, new_ids: _NewIds) -> dict[str, Any]:
    """Return the `model` of the new tokenizer.json."""
    model = dict(base.model)
    if isinstance(model["vocab"], list):  # a Unigram's, in which an id is a position
        model["vocab"] = [entry for index, entry in enumerate(model["vocab"]) if index in new_ids]
    else:
        model["vocab"] = {
            text: new_ids[index] for text, index in base.vocab.items() if index in new_ids
        }
    if "merges" in model:
        vocab = model["vocab"]
        prefix_length = len(model.get("continuing_subword_prefix") or "")  # 학 + ##교 is 학교
        model["merges"] = [
            [left, right]
            for left, right in base.merge_list()
            if left in vocab and right in vocab and left + right[prefix_length:] in vocab
        ]
    if model.get("unk_id") is not None:
        model["unk_id"] = new_ids[model["unk_id"]]
    return model


def _renumber_post_processor(post_processor: Any, new_ids: _NewIds) -> None:
    for step in tokenizer_json.flatten_steps(post_processor):
        for special_token in step.get("special_tokens", {}).values():  # a template's
            special_token["ids"] = [new_ids[index] for index in special_token["ids"]]
        for role in ("cls", "sep"):  # BERT's and RoBERTa's, each a pair of a text and an id
            if role in step:
                step[role][1] = new_ids[step[role][1]]


def _renumber_stock(base: StockTokenizer, new_ids: _NewIds) -> StockTokenizer:
    # A deep copy of all but the model, which is large and is rebuilt anyway.
    document = load_json(dump_json(base.document | {"model": {}}), base.name)
    document["model"] = _renumber_model(base, new_ids)

    id_by_text = _index_by_text(base, new_ids)
    for entry in document.get("added_tokens") or ():
        entry["id"] = id_by_text[entry["content"]]
    _renumber_post_processor(document.get("post_processor"), new_ids)
    if padding := document.get("padding"):
        padding["pad_id"] = new_ids.get(padding["pad_id"], 0)
    return StockTokenizer(document, base.name)


def _renumber_sentencepiece(base: sp.SentencePieceTokenizer, new_ids: _NewIds) -> Tokenizer:
    proto = sp.parse_model(base.content)
    del proto.pieces[:]
    proto.pieces.extend(piece for index, piece in enumerate(base.proto.pieces) if index in new_ids)

    spec = proto.trainer_spec
    spec.vocab_size = len(proto.pieces)
    for field in ("unk_id", "bos_id", "eos_id", "pad_id"):
        old_id = getattr(spec, field)
        setattr(spec, field, new_ids.get(old_id, -1))  # -1 means that no token has the role

    twin = base.as_stock()
    if twin is not None:
        twin = _renumber_stock(twin, new_ids)
    return sp.SentencePieceTokenizer(proto.SerializeToString(), base.name, twin)


def _renumber_companions(base: Tokenizer, new_ids: _NewIds) -> dict[str, bytes]:
    companions = collect_companions(base)
    id_by_text = _index_by_text(base, new_ids)

    config = load_json(companions[folder.TOKENIZER_CONFIG], base.name)
    if entries := config.get("added_tokens_decoder"):
        config["added_tokens_decoder"] = {
            str(id_by_text[entry["content"]]): entry for entry in entries.values()
        }
    companions[folder.TOKENIZER_CONFIG] = dump_json(config)

    if folder.ADDED_TOKENS in companions:
        added_texts = load_json(companions[folder.ADDED_TOKENS], base.name)
        added_ids = {text: id_by_text[text] for text in added_texts if text in id_by_text}
        companions[folder.ADDED_TOKENS] = dump_json(added_ids)
    return companions


def keep_only(
    base: StockTokenizer | sp.SentencePieceTokenizer, kept_ids: Collection[int]
) -> Tokenizer:
    """Return a tokenizer of only these tokens, in their old order."""
    new_ids = {old_id: new_id for new_id, old_id in enumerate(sorted(kept_ids))}
    pruned: Tokenizer
    if isinstance(base, StockTokenizer):
        pruned = _renumber_stock(base, new_ids)
    else:
        pruned = _renumber_sentencepiece(base, new_ids)
    pruned.companions = _renumber_companions(base, new_ids)
    return pruned
