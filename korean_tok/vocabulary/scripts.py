"""The script of each token."""

from collections import Counter

import regex

from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token

PARTIAL = "partial character"
_SCRIPTS = {  # a token of several takes the first
    "hangul": regex.compile("[가-힣]"),
    "jamo": regex.compile(r"\p{Hangul}"),
    "hanja": regex.compile(r"\p{Han}"),
    "kana": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "latin": regex.compile(r"\p{Latin}"),
    "other letters": regex.compile(r"\p{L}"),
    "digits": regex.compile(r"\p{N}"),
    "symbols": regex.compile(r"\S"),
}


def script_of(token: Token) -> str:
    if token.kind in ("special", "added", "unknown"):
        return "special"
    if (text := token.text) is None:
        return PARTIAL
    return next((name for name, pattern in _SCRIPTS.items() if pattern.search(text)), "whitespace")


def script_counts(tokenizer: Tokenizer) -> dict[str, int]:
    return dict(Counter(map(script_of, tokenizer.tokens.values())).most_common())
