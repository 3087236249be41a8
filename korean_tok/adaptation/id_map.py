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

    @classmethod
    def between(cls, old: Tokenizer, new: Tokenizer, rows: float = float("inf")) -> "IdMap":
        """`rows` is how many of the old ids the model has."""
        known = {index: token for index, token in old.tokens.items() if index < rows}
        same = {(token.raw, token.surface): index for index, token in reversed(known.items())}
        by_text = {  # where a piece and a fallback byte have one text, the piece is what is used
            _text_of(old, token): index
            for index, token in sorted(known.items(), key=lambda pair: pair[1].kind != "byte")
        }
        old_roles = {role: i for role, i in old.role_ids().items() if i in known}
        by_role = {i: old_roles[r] for r, i in reversed(new.role_ids().items()) if r in old_roles}
        alike = (old.family is Family.WORDPIECE) == (new.family is Family.WORDPIECE)
        kept, pieces = {}, {}
        for index, token in new.tokens.items():
            text = _text_of(new, token)
            found = index if known.get(index) == token and alike else None
            found = same.get((token.raw, token.surface)) if found is None and alike else found
            found = by_text.get(text, by_role.get(index)) if found is None else found
            if found is not None:
                kept[index] = found
            else:
                spelt = [] if token.kind in _FIXED else old_pieces(old, text)
                pieces[index] = [i for i in spelt if i in known and known[i].kind not in _FIXED]
        return cls(kept, pieces)

    def forward(self) -> dict[int, int]:
        """The new id of each old one that lives on. One that keeps its id is not moved."""
        ordered = sorted(self.kept.items(), key=lambda pair: (pair[0] == pair[1], -pair[0]))
        return {old: new for new, old in ordered}
