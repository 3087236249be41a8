"""The map from one tokenizer's ids to another's, which every change to a model follows."""

from dataclasses import dataclass

from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import Token

_FIXED = ("special", "added", "unknown")


def _text_of(tokenizer: Tokenizer, token: Token) -> bytes:
    """What a token stands for in any family. WordPiece leaves out the space that opens a word."""
    opens_word = tokenizer.family is Family.WORDPIECE and not token.prefix
    return b" " * (opens_word and token.kind == "text") + token.surface


def old_pieces(old: Tokenizer, text: bytes) -> list[int]:
    if isinstance(old, StockTokenizer) and old.byte_level and old.family is Family.BPE:
        return old.merged([text])[0]
    whole = text.decode(errors="ignore")
    found = (old.continuing if text.startswith(b" ") else old.encode_inside_word)(whole)
    if len(whole.encode()) < len(text) and old.ids_of_kind("byte"):
        by_byte = {old.tokens[index].surface[0]: index for index in old.ids_of_kind("byte")}
        return found + [by_byte[byte] for byte in text.removeprefix(whole.encode())]
    return found


@dataclass(frozen=True)
class IdMap:
    kept: dict[int, int]  # the old id of each new one that has the same meaning
    pieces: dict[int, list[int]]  # for each other new id, the old ids that spell it, if any do
    forward: dict[int, int]  # the new id of each old one that lives on

    @classmethod
    def between(cls, old: Tokenizer, new: Tokenizer, rows: float = float("inf")) -> "IdMap":
        """`rows` is how many of the old ids the model has."""
        known = {index: token for index, token in old.tokens.items() if index < rows}
        same = {(token.raw, token.surface): index for index, token in reversed(known.items())}
        by_text = {  # where a piece and a fallback byte have one text, the piece is what is used
            _text_of(old, token): index
            for index, token in sorted(known.items(), key=lambda pair: pair[1].kind != "byte")
        }
        alike = (old.family is Family.WORDPIECE) == (new.family is Family.WORDPIECE)
        kept, pieces = {}, {}
        for index, token in new.tokens.items():
            text = _text_of(new, token)
            found = index if known.get(index) == token and alike else None
            found = same.get((token.raw, token.surface)) if found is None and alike else found
            found = by_text.get(text) if found is None else found
            if found is not None:
                kept[index] = found
            else:
                spelt = [] if token.kind in _FIXED else old_pieces(old, text)
                pieces[index] = [i for i in spelt if i in known and known[i].kind not in _FIXED]
        # A role's row passes to its new token. Two tokens with one row would share its probability.
        old_roles, new_roles = old.role_ids(), new.role_ids()
        for role in sorted(old_roles.keys() & new_roles.keys(), key=lambda r: (r != "eos", r)):
            was, now = old_roles[role], new_roles[role]
            if now in pieces and was in known and was not in kept.values():
                kept[now] = was
                del pieces[now]
        order = sorted(kept, key=lambda i: (kept[i] == i, new.tokens[i].kind != "byte"))
        return cls(kept, pieces, {kept[index]: index for index in order})
