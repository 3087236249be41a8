"""The map between an old tokenizer's ids and a new one's, which every change to a model follows."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import Token

# Tokens of these kinds mean something other than their text, so they are not made of pieces, and
# are never a piece of another token.
_SYMBOLIC_KINDS = ("special", "added", "unknown")
_STRAY_BYTES = re.compile("([\udc80-\udcff]+)")


def spell_token(tokenizer: Tokenizer, token: Token) -> bytes:
    """Return the text that a token stands for, in a form that all families share.

    WordPiece leaves out the space that opens a word, so its 학교 is ␣학교, and its ##에 is 에.
    """
    if tokenizer.family is Family.WORDPIECE and token.kind == "text" and not token.prefix:
        return b" " + token.surface
    return token.surface


def _encode_bytes(tokenizer: Tokenizer, stray_bytes: bytes) -> list[int]:
    """Return the fallback token of each byte. A tokenizer with no byte fallback gives none."""
    id_by_byte = {
        tokenizer.tokens[index].surface[0]: index for index in tokenizer.ids_of_kind("byte")
    }
    return [id_by_byte[byte] for byte in stray_bytes if byte in id_by_byte]


def encode_token_text(tokenizer: Tokenizer, text: bytes) -> list[int]:
    """Return the ids that spell another tokenizer's token, which may hold parts of characters."""
    is_bpe = tokenizer.family is Family.BPE
    if isinstance(tokenizer, StockTokenizer) and tokenizer.byte_level and is_bpe:
        return tokenizer.merged([text])[0]

    # A byte that is no part of a whole character is decoded to a lone surrogate.
    parts = _STRAY_BYTES.split(text.decode(errors="surrogateescape"))
    ids = []
    for position, part in enumerate(parts):
        if position % 2 == 1:  # `split` puts the stray bytes at the odd positions
            ids += _encode_bytes(tokenizer, part.encode(errors="surrogateescape"))
        elif part.startswith(" "):
            ids += tokenizer.continuing(part)
        elif part:
            ids += tokenizer.encode_inside_word(part)
    return ids


def _match_tokens(
    old: Tokenizer, old_tokens: Mapping[int, Token], new: Tokenizer
) -> dict[int, int]:
    """Return the old id of each new token that means the same as one of `old_tokens`.

    Several may, so the closest match wins: the same token at the same id, then the same spelling
    in the tokenizer's file, and then the same text.
    """
    # WordPiece's 학교 and a BPE's are spelt alike, but only the first opens a word.
    spell_alike = (old.family is Family.WORDPIECE) == (new.family is Family.WORDPIECE)
    id_by_spelling: dict[tuple[str, bytes], int] = {}
    for index, token in old_tokens.items():
        id_by_spelling.setdefault((token.raw, token.surface), index)

    # Where a token and a fallback byte have the same text, the token is what the model has seen.
    bytes_first = sorted(old_tokens, key=lambda index: old_tokens[index].kind != "byte")
    id_by_text = {spell_token(old, old_tokens[index]): index for index in bytes_first}

    matches = {}
    for index, token in new.tokens.items():
        spelling = (token.raw, token.surface)
        text = spell_token(new, token)
        if spell_alike and old_tokens.get(index) == token:
            matches[index] = index
        elif spell_alike and spelling in id_by_spelling:
            matches[index] = id_by_spelling[spelling]
        elif text in id_by_text:
            matches[index] = id_by_text[text]
    return matches


def _pass_on_roles(
    kept: dict[int, int], old: Tokenizer, old_tokens: Mapping[int, Token], new: Tokenizer
) -> None:
    """Match each new token that takes over a role, such as EOS, with the old token of that role.

    An old row goes to only one such token, since two tokens with one row would share its
    probability. If the old token had several roles, EOS has the first claim.
    """
    old_roles = old.role_ids()
    new_roles = new.role_ids()
    shared_roles = old_roles.keys() & new_roles.keys()
    for role in sorted(shared_roles, key=lambda role: (role != "eos", role)):
        old_id = old_roles[role]
        new_id = new_roles[role]
        if new_id not in kept and old_id in old_tokens and old_id not in kept.values():
            kept[new_id] = old_id


def _find_pieces(old: Tokenizer, old_tokens: Mapping[int, Token], text: bytes) -> list[int]:
    return [
        index
        for index in encode_token_text(old, text)
        if index in old_tokens and old_tokens[index].kind not in _SYMBOLIC_KINDS
    ]


def _invert(kept: Mapping[int, int], new: Tokenizer) -> dict[int, int]:
    """Return the new id of each old one.

    If several new tokens have one old id, the one that is still at that id wins. Failing that, a
    token wins over a fallback byte.
    """

    def rank(new_id: int) -> tuple[bool, bool]:
        return kept[new_id] == new_id, new.tokens[new_id].kind != "byte"

    return {kept[new_id]: new_id for new_id in sorted(kept, key=rank)}  # the last one wins


@dataclass(frozen=True)
class IdMap:
    """Where each new token's rows come from. Each new id is in either `kept` or `pieces`."""

    kept: dict[int, int]  # from a new id to the old id that has the same meaning
    pieces: dict[int, list[int]]  # from a new id to the old ids that spell it, if any do
    old_to_new: dict[int, int]  # from an old id that lives on to its new id
    old_tokens: dict[int, Token]  # those that the model has a row for

    @classmethod
    def build(cls, old: Tokenizer, new: Tokenizer, row_count: float = math.inf) -> "IdMap":
        """Match two vocabularies. Old ids from `row_count` up have no row, and so are not used."""
        old_tokens = {index: token for index, token in old.tokens.items() if index < row_count}
        kept = _match_tokens(old, old_tokens, new)
        _pass_on_roles(kept, old, old_tokens, new)

        pieces: dict[int, list[int]] = {}
        for index, token in new.tokens.items():
            if index in kept:
                continue
            if token.kind in _SYMBOLIC_KINDS:
                pieces[index] = []
            else:
                pieces[index] = _find_pieces(old, old_tokens, spell_token(new, token))
        return cls(kept, pieces, _invert(kept, new), old_tokens)
