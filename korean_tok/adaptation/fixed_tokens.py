"""Special tokens, roles, a chat template and padding, given to a tokenizer that exists."""

from typing import Any

from korean_tok.support.files import dump_json, load_json
from korean_tok.tokenizer import folder, tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.training.layout import Layout


def default_companions(tokenizer: Tokenizer) -> dict[str, bytes]:
    """The config of a tokenizer that came with none."""
    roles = {role: tokenizer.tokens[index].raw for role, index in tokenizer.role_ids().items()}
    ends = tuple(tokenizer.matched_whole().keys() & {"<|endoftext|>"})
    return Layout(ends, roles={}).companions(**{f"{r}_token": text for r, text in roles.items()})


def _entries(tokenizer: Tokenizer, layout: Layout) -> list[dict[str, Any]]:
    """One that is already an ordinary token keeps its id, and is matched whole from now on."""
    ids, whole = {t.raw: i for i, t in tokenizer.tokens.items()}, tokenizer.matched_whole()
    whole |= {tokenizer.tokens[index].raw: index for index in tokenizer.ids_of_kind("unknown")}
    first, named = max(tokenizer.tokens) + 1, [text for text in layout.named if text not in whole]
    new = [text for text in named if text not in ids]
    slots = (f"<|reserved_{number}|>" for number in range(layout.reserved + len(whole)))
    new += [text for text in slots if text not in ids][: layout.reserved]
    size = first + len(new)
    new += [f"<|unused{index}|>" for index in range(size, size + -size % layout.pad_to_multiple)]
    ids |= {text: index for index, text in enumerate(new, first)}
    return [
        tokenizer_json.added_token(ids[text], text, special=text not in layout.added)
        for text in dict.fromkeys(named + new)
    ]


def _stock(stock: StockTokenizer, entries: list[dict[str, Any]], bos: str | None) -> StockTokenizer:
    added = [*stock.document.get("added_tokens", ()), *entries]
    ids = {t.raw: i for i, t in stock.tokens.items()} | {e["content"]: e["id"] for e in entries}
    document = stock.document | {"added_tokens": added, "model": stock.model | {"vocab": ids}}
    if bos:
        closing = next((stock.tokens[index].raw for index in stock.frame()[1]), None)
        document["post_processor"] = tokenizer_json.template_stage(bos, closing, ids)
    return StockTokenizer(document, stock.name)


def _companions(
    tokenizer: Tokenizer, layout: Layout, entries: list[dict[str, Any]]
) -> dict[str, bytes]:
    found = dict(tokenizer.companions)
    roles = {f"{role}_token": text for role, text in layout.roles.items()}
    config: dict[str, Any] = load_json(found[folder.CONFIG], tokenizer.name) | roles
    config |= {"add_bos_token": True} if "bos" in layout.roles else {}
    for entry in entries if "added_tokens_decoder" in config else ():
        config["added_tokens_decoder"][str(entry["id"])] = {k: entry[k] for k in entry if k != "id"}
    if layout.chat_template:
        config["chat_template"] = layout.chat_template
        found.pop(folder.TEMPLATE, None)
    if folder.ROLE_MAP in found:
        found[folder.ROLE_MAP] = dump_json(
            load_json(found[folder.ROLE_MAP], tokenizer.name) | roles
        )
    return found | {folder.CONFIG: dump_json(config)}


def with_layout(tokenizer: Tokenizer, layout: Layout) -> Tokenizer:
    """New tokens follow the last id."""
    if layout == Layout(()):
        return tokenizer
    entries, bos = _entries(tokenizer, layout), layout.roles.get("bos")
    grown: Tokenizer
    if isinstance(tokenizer, sp.SentencePieceTokenizer):
        proto = sp.parse_model(tokenizer.content)
        for entry in sorted(entries, key=lambda entry: entry["id"]):
            piece = (
                proto.pieces.add()
                if entry["id"] == len(proto.pieces)
                else proto.pieces[entry["id"]]
            )
            piece.piece, piece.type = (
                entry["content"],
                sp.TYPES["special" if entry["special"] else "added"],
            )
        proto.trainer_spec.vocab_size = len(proto.pieces)
        twin = tokenizer.twin and _stock(tokenizer.twin, entries, bos)
        grown = sp.SentencePieceTokenizer(proto.SerializeToString(), tokenizer.name, twin)
    else:
        assert isinstance(tokenizer, StockTokenizer)
        grown = _stock(tokenizer, entries, bos)
    grown.companions = _companions(tokenizer, layout, entries)
    return grown
