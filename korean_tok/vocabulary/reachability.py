"""Finds tokens that no text encodes to, and text that does not survive encoding and decoding."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from korean_tok.support import hangul
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.sentencepiece_model import (
    SentencePieceTokenizer,
    convert_to_document,
)
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.tokenizer.tokenizer_json import make_document

# A pre-tokenizer may give a token only beside other text, so each is tried in all these contexts.
_CONTEXTS = ("{}", "{} a", "{}a", "a{}", "{}가", "가{}", "{}.", ".{}", "{}\n", "\n{}", "1{}1")
# What a normalizer may change though each character survives alone, by its name in the report.
_FRAGILE_SEQUENCES = {
    "two spaces": "가  나",
    "a leading space": " 가",
    "NFD Hangul": hangul.decompose("한글"),
}
_BASIC_MULTILINGUAL_PLANE = range(0x10000)
_EMOJI = range(0x1F300, 0x1F650)
_NON_TEXT_CATEGORIES = ("Cn", "Cs", "Co")  # unassigned, surrogates and private use
_INSIDE_SYLLABLE = {1, 2}  # byte offsets; a syllable is three bytes in UTF-8


class Losses(NamedTuple):
    """What does not come back from encoding and decoding."""

    characters: list[str]
    characters_tried: int
    sequences: list[str]  # by name, such as "two spaces"


def find_tokens_not_produced(
    tokenizer: Tokenizer, ids: Iterable[int] | None = None
) -> list[int] | None:
    """Return the ids of the tokens that their own text does not give, alone or beside other text.

    Some other text may still give one: `prove_unreachable` tells for which of them none can.
    `ids` are the tokens to try, by default all of them. Returns None for a tokenizer whose tokens
    depend on MeCab's reading of a whole sentence. Single bytes are the alphabet, so they never
    count, though 13 of them occur in no UTF-8.
    """
    if not tokenizer.context_free:
        return None
    if ids is None:
        ids = tokenizer.tokens

    unreachable_ids = []
    partial_ids = []  # tokens that hold part of a character, and so have no text to try
    for token_id in dict.fromkeys(ids):
        token = tokenizer.tokens[token_id]
        if token.kind != "text":
            continue
        text = token.text
        if text is None:
            if len(token.surface) > 1:
                partial_ids.append(token_id)
        elif not _is_reachable(tokenizer, token_id, token, text):
            unreachable_ids.append(token_id)

    # Such a token is reachable if the merges join its own bytes into it.
    if partial_ids and isinstance(tokenizer, StockTokenizer):
        surfaces = [tokenizer.tokens[token_id].surface for token_id in partial_ids]
        for token_id, merged_ids in zip(partial_ids, tokenizer.merged(surfaces), strict=True):
            if merged_ids != [token_id]:
                unreachable_ids.append(token_id)
    return sorted(unreachable_ids)


def _is_reachable(tokenizer: Tokenizer, token_id: int, token: Token, text: str) -> bool:
    # A prefix, such as WordPiece's ##, marks a token that comes only inside a word.
    encode = tokenizer.encode_inside_word if token.prefix else tokenizer.continuing
    return any(token_id in encode(context.format(text)) for context in _CONTEXTS)


def _build_bare_model(tokenizer: Tokenizer) -> StockTokenizer | None:
    """Return the tokenizer's BPE or Unigram model with no stages, to be run on raw tokens."""
    if tokenizer.family not in (Family.BPE, Family.UNIGRAM):
        return None
    if isinstance(tokenizer, SentencePieceTokenizer):
        model = (
            tokenizer.twin.document if tokenizer.twin else convert_to_document(tokenizer.proto)
        )["model"]
    elif isinstance(tokenizer, StockTokenizer):
        model = tokenizer.model
    else:
        return None
    if model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"):
        return None  # a raw token is then not the text that makes it
    return StockTokenizer(make_document(model | {"byte_level": False}, []), tokenizer.name)


def prove_unreachable(tokenizer: Tokenizer, ids: Sequence[int]) -> list[int]:
    """Return those of these tokens that no text at all can give.

    Wherever a BPE makes a token, it makes the same merges inside it as when it is given just that
    token. And a Unigram never takes a token if another cut of it scores higher. So if the bare
    model cuts a token up, it does so in every context. A token that only the pre-tokenizer or the
    normalizer stands in the way of has no such proof: o200k gives ` I'` only in ` I'M`.
    """
    bare = _build_bare_model(tokenizer) if ids else None
    if bare is None:
        return []
    proven = []
    all_parts = bare.encode_many([tokenizer.tokens[token_id].raw for token_id in ids])
    for token_id, parts in zip(ids, all_parts, strict=True):
        if token_id in parts:
            continue
        if bare.family is Family.UNIGRAM:
            entries = bare.model["vocab"]  # each token with its score
            if sum(entries[part][1] for part in parts) <= entries[token_id][1]:
                continue  # a tie, which may be broken either way
        proven.append(token_id)
    return proven


def group_syllables_by_coverage(tokenizer: Tokenizer) -> dict[str, set[str]]:
    """Encode each syllable alone, and return those that stay whole, are cut up, and are lost."""
    groups: dict[str, set[str]] = {"whole": set(), "in_parts": set(), "lost": set()}
    syllables = hangul.list_syllables()
    for syllable, spans in zip(syllables, tokenizer.place_many(syllables), strict=True):
        decoded = hangul.compose(tokenizer.decode(spans.ids)).strip()
        if decoded != syllable:
            groups["lost"].add(syllable)
        elif _INSIDE_SYLLABLE.isdisjoint(spans.ends):
            groups["whole"].add(syllable)
        else:
            groups["in_parts"].add(syllable)
    return groups


def find_losses(tokenizer: Tokenizer) -> Losses:
    """Encode and decode many characters, and a few sequences, and return those that change.

    The characters are those of the Basic Multilingual Plane, and the common emoji. Any change is a
    loss here, even one of case, which a comparison would let pass.
    """
    # Some decoders add a space of their own. That is no loss, so see what this one makes of `a`.
    decoded_a = tokenizer.decode(tokenizer.encode("a"))

    def is_lost(text: str, ids: list[int]) -> bool:
        return tokenizer.decode(ids) != decoded_a.replace("a", text)

    characters = _list_characters_to_try()
    texts = [f"a{char}a" if char.isspace() else f"a {char} a" for char in characters]
    lost_characters = [
        char
        for char, text, ids in zip(characters, texts, tokenizer.encode_many(texts), strict=True)
        if is_lost(text, ids)
    ]
    lost_sequences = [
        name for name, text in _FRAGILE_SEQUENCES.items() if is_lost(text, tokenizer.encode(text))
    ]
    return Losses(lost_characters, len(characters), lost_sequences)


def _list_characters_to_try() -> list[str]:
    """Syllables are left out, since they are counted on their own."""
    return [
        char
        for char in map(chr, [*_BASIC_MULTILINGUAL_PLANE, *_EMOJI])
        if unicodedata.category(char) not in _NON_TEXT_CATEGORIES and not hangul.is_syllable(char)
    ]
