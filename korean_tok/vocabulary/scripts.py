"""Classifies tokens by their script (writing system): Hangul, hanja, Latin and so on."""

from collections import Counter

import regex

from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token

HANGUL = "hangul"
PARTIAL_CHARACTER = "partial character"

# A token that mixes scripts takes the first one here that it has.
_PATTERN_BY_SCRIPT = {
    HANGUL: regex.compile("[가-힣]"),
    "jamo": regex.compile(r"\p{Hangul}"),
    "hanja": regex.compile(r"\p{Han}"),
    "kana": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "latin": regex.compile(r"\p{Latin}"),
    "other letters": regex.compile(r"\p{L}"),
    "digits": regex.compile(r"\p{N}"),
    "symbols": regex.compile(r"\S"),
}


def classify_script(token: Token) -> str:
    """Return a token's script, or else `special`, `partial character` or `whitespace`."""
    if token.kind in ("special", "added", "unknown"):
        return "special"
    text = token.text
    if text is None:
        return PARTIAL_CHARACTER
    text = hangul.compose(text)  # a vocabulary of jamo may spell whole syllables
    for script, pattern in _PATTERN_BY_SCRIPT.items():
        if pattern.search(text):
            return script
    return "whitespace"


def count_scripts(tokenizer: Tokenizer) -> dict[str, int]:
    """Count the tokens of each script, the commonest first."""
    counts = Counter(classify_script(token) for token in tokenizer.tokens.values())
    return dict(counts.most_common())
