"""Giving an existing tokenizer more fixed tokens, with their roles and a chat template.

Fixed tokens are those that are not learnt: special tokens, added tokens, reserved slots, and the
unused tokens that pad the vocabulary to a round size.
"""

from typing import Any

from korean_tok.support.files import dump_json, load_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.settings import is_named_template
from korean_tok.tokenizer.token import index_by_raw
from korean_tok.training.layout import Layout

_Entry = dict[str, Any]  # of the `added_tokens` in a tokenizer.json


def _make_entries(tokenizer: Tokenizer, layout: Layout) -> list[_Entry]:
    """Return an entry for each token of the layout that the tokenizer does not yet match whole.

    One that is already an ordinary token keeps its id. The others follow the last id: first the
    named tokens, then the reserved slots, and then the padding.
    """
    ids = index_by_raw(tokenizer.tokens)
    already_fixed = set(tokenizer.matched_whole())
    already_fixed.update(tokenizer.tokens[index].raw for index in tokenizer.ids_of_kind("unknown"))
    named = [text for text in layout.named if text not in already_fixed]
    new_texts = [text for text in named if text not in ids]

    # The tokenizer may have reserved slots of its own, whose numbers are skipped.
    slots = [f"<|reserved_{number}|>" for number in range(layout.reserved + len(already_fixed))]
    free_slots = [text for text in slots if text not in ids]
    new_texts += free_slots[: layout.reserved]

    first_new_id = max(tokenizer.tokens) + 1
    size = first_new_id + len(new_texts)
    padding = -size % layout.pad_to_multiple
    new_texts += [f"<|unused{index}|>" for index in range(size, size + padding)]

    for index, text in enumerate(new_texts, first_new_id):
        ids[text] = index
    return [
        tokenizer_json.make_added_token(ids[text], text, special=text not in layout.added)
        for text in dict.fromkeys(named + new_texts)
    ]


def _add_to_stock(stock: StockTokenizer, entries: list[_Entry], bos: str | None) -> StockTokenizer:
    """Add the entries. With a `bos`, texts open with it, and close as they did before."""
    vocab = index_by_raw(stock.tokens)
    for entry in entries:
        vocab[entry["content"]] = entry["id"]
    document = stock.document | {
        "added_tokens": [*stock.document.get("added_tokens", ()), *entries],
        "model": stock.model | {"vocab": vocab},
    }
    if bos:
        _, closing_ids = stock.frame()
        closing = stock.tokens[closing_ids[0]].raw if closing_ids else None
        document["post_processor"] = tokenizer_json.make_template_stage(bos, closing, vocab)
    return StockTokenizer(document, stock.name)


def _add_to_sentencepiece(
    tokenizer: sp.SentencePieceTokenizer, entries: list[_Entry], bos: str | None
) -> sp.SentencePieceTokenizer:
    """Add the entries to the model, and to the `tokenizer.json` beside it if there is one."""
    proto = sp.parse_model(tokenizer.content)
    for entry in sorted(entries, key=lambda entry: entry["id"]):
        if entry["id"] == len(proto.pieces):
            proto.pieces.add()
        piece = proto.pieces[entry["id"]]
        piece.piece = entry["content"]
        piece.type = sp.CONTROL if entry["special"] else sp.USER_DEFINED
    proto.trainer_spec.vocab_size = len(proto.pieces)

    twin = tokenizer.twin
    if twin is not None:
        twin = _add_to_stock(twin, entries, bos)
    return sp.SentencePieceTokenizer(proto.SerializeToString(), tokenizer.name, twin)


def _replace_default_template(
    companions: dict[str, bytes], config: dict[str, Any], template: str
) -> None:
    """Put a template where transformers will look for it, and keep those with other names."""
    if any(map(is_named_template, companions)):  # beside these files, the config is not read
        companions[folder.CHAT_TEMPLATE] = template.encode()
        config.pop("chat_template", None)
        return

    companions.pop(folder.CHAT_TEMPLATE, None)  # that file would override the config
    old_templates = config.get("chat_template")
    if isinstance(old_templates, list):
        others = [entry for entry in old_templates if entry.get("name") != "default"]
        config["chat_template"] = [{"name": "default", "template": template}, *others]
    else:
        config["chat_template"] = template


def _update_companions(
    tokenizer: Tokenizer, layout: Layout, entries: list[_Entry]
) -> dict[str, bytes]:
    """Return the tokenizer's companions, with the new tokens, roles and template in them."""
    companions = dict(tokenizer.companions)
    role_tokens = {f"{role}_token": text for role, text in layout.roles.items()}

    config: dict[str, Any] = (
        load_json(companions[folder.TOKENIZER_CONFIG], tokenizer.name) | role_tokens
    )
    if "bos" in layout.roles:
        config["add_bos_token"] = True
    if "added_tokens_decoder" in config:
        for entry in entries:
            settings = {key: value for key, value in entry.items() if key != "id"}
            config["added_tokens_decoder"][str(entry["id"])] = settings
    if layout.chat_template:
        _replace_default_template(companions, config, layout.chat_template)
    companions[folder.TOKENIZER_CONFIG] = dump_json(config)

    if folder.SPECIAL_TOKENS_MAP in companions:
        role_map = load_json(companions[folder.SPECIAL_TOKENS_MAP], tokenizer.name)
        companions[folder.SPECIAL_TOKENS_MAP] = dump_json(role_map | role_tokens)
    return companions


def add_fixed_tokens(tokenizer: Tokenizer, layout: Layout) -> Tokenizer:
    """Return the tokenizer with the layout's tokens, roles and template. No old id changes."""
    if layout == Layout(()):  # it asks for nothing
        return tokenizer
    entries = _make_entries(tokenizer, layout)
    bos = layout.roles.get("bos")

    result: Tokenizer
    if isinstance(tokenizer, sp.SentencePieceTokenizer):
        result = _add_to_sentencepiece(tokenizer, entries, bos)
    else:
        assert isinstance(tokenizer, StockTokenizer)
        result = _add_to_stock(tokenizer, entries, bos)
    result.companions = _update_companions(tokenizer, layout, entries)
    return result
