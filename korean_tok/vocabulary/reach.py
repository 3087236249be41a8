"""Tokens that no text gives, and text that no tokens give back."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer

_CONTEXTS = ("{}", "{} a", "{}a", "a{}", "{}가", "가{}", "{}.", ".{}", "{}\n", "\n{}", "1{}1")
_SEQUENCES = {
    "two spaces": "가  나",
    "a leading space": " 가",
    "NFD Hangul": hangul.decompose("한글"),
}


def unreachable(tokenizer: Tokenizer, ids: Iterable[int] | None = None) -> list[int] | None:
    """Tokens that their own text does not give, alone or beside other text.

    None where that rests on MeCab's reading of a sentence. Single bytes are the alphabet, so
    they do not count, though 13 of them occur in no UTF-8.
    """
    if not tokenizer.context_free:
        return None
    tokens = {i: tokenizer.tokens[i] for i in (tokenizer.tokens if ids is None else ids)}
    lost, partial = [], []
    for index, token in tokens.items():
        if token.kind != "text" or (text := token.text) is None:
            partial += [index] * (token.kind == "text" and len(token.surface) > 1)
            continue
        encode = tokenizer.encode_inside_word if token.prefix else tokenizer.continuing
        if not any(index in encode(context.format(text)) for context in _CONTEXTS):
            lost.append(index)
    if partial and isinstance(tokenizer, StockTokenizer):
        merged = tokenizer.merged([tokens[index].surface for index in partial])
        lost += [index for index, found in zip(partial, merged, strict=True) if found != [index]]
    return sorted(lost)


def syllable_coverage(tokenizer: Tokenizer) -> dict[str, int]:
    """How many of the 11,172 syllables stay whole, are cut into parts, and are lost."""
    syllables = hangul.every_syllable()
    found = Counter({"whole": 0, "in_parts": 0, "lost": 0})
    for syllable, placed in zip(syllables, tokenizer.place_many(syllables), strict=True):
        if hangul.compose(tokenizer.decode(placed.ids)).strip() != syllable:
            found["lost"] += 1
        else:
            found["in_parts" if {1, 2} & set(placed.ends) else "whole"] += 1
    return dict(found)


def _probes() -> Iterator[str]:
    """Every assigned character of the Basic Multilingual Plane but the syllables, and emoji."""
    for char in map(chr, [*range(0x10000), *range(0x1F300, 0x1F650)]):
        if unicodedata.category(char) not in ("Cn", "Cs", "Co") and not hangul.is_syllable(char):
            yield char


def lost_characters(tokenizer: Tokenizer) -> tuple[list[str], int, list[str]]:
    """The characters that do not come back, how many were tried, and other things that do not."""
    probes = list(_probes())
    frame = tokenizer.decode(tokenizer.encode("a"))  # some decoders add a space of their own

    def survives(text: str, ids: list[int]) -> bool:
        return tokenizer.decode(ids) == frame.replace("a", text)

    texts = [f"a {char} a" if not char.isspace() else f"a{char}a" for char in probes]
    encoded = zip(probes, texts, tokenizer.encode_many(texts), strict=True)
    lost = [char for char, text, ids in encoded if not survives(text, ids)]
    others = [
        name for name, text in _SEQUENCES.items() if not survives(text, tokenizer.encode(text))
    ]
    return lost, len(probes), others
