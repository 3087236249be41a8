"""Whether morphemes shaped a vocabulary, by its record or else from its tokens.

Korean text is full of nouns with particles, so a vocabulary learnt from uncut text is too. One
learnt from morphemes has next to none, and one taken from the dictionary holds nothing else.
"""

from collections.abc import Mapping
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.notation import parse
from korean_tok.analysis.tags import NOUNS, TagClass
from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer

ENOUGH = 100  # tokens of two or more syllables
CUT_BELOW, UNCUT_FROM = 0.02, 0.05  # shares of noun + particle
DICTIONARY_FROM = 0.995
_METHODS = {
    "pretokenizer": "polyglot aligned compact phrase fitted",
    "vocabulary": "mecab-vocab",
    "none": "bpe jamo-bpe wordpiece unigram sentencepiece-bpe jamo syllable word",
}
_MOST = 40_000  # tokens read by MeCab, evenly spaced


def _is_noun_and_particle(analyser: Analyser, text: str) -> bool:
    tags = [analyser.tags.first(tag) for _, tag in parse(analyser.analyse(text))]
    return len(tags) > 1 and tags[0] in NOUNS and tags[-1] is TagClass.PARTICLE


def _verdict(number: int, joined: float, listed: float, fragments: int) -> tuple[str, str]:
    if not number:
        return "none", "No token has two or more syllables, so no morpheme of any length shaped it."
    if number < ENOUGH:
        return "unknown", f"Only {number} tokens have two or more syllables: too few to tell."
    if listed >= DICTIONARY_FROM and fragments <= (1 - DICTIONARY_FROM) * number:
        return "vocabulary", "Its tokens are the dictionary's entries, with no learnt fragments."
    if joined < CUT_BELOW:
        return "pretokenizer", (
            "Nouns are almost never joined to particles, so morpheme boundaries guided the "
            "training; yet it holds fragments that no dictionary lists, so its tokens were learnt."
        )
    if joined >= UNCUT_FROM:
        return "none", "Nouns are freely joined to particles, so the text was not cut at morphemes."
    return "unknown", "Nouns are joined to particles too often for cut text, too rarely for uncut."


def _recorded(record: Mapping[str, Any]) -> tuple[str, str] | None:
    """A folder of ours says how it was made, which no guess can better."""
    method, options = str(record.get("method")), record.get("options")
    if isinstance(options, dict) and options.get("morphemes"):
        return "pretokenizer", f"Its record says that {method} was trained inside morphemes."
    verdict = next((use for use, methods in _METHODS.items() if method in methods.split()), None)
    return (verdict, f"Its record says that the method {method} made it.") if verdict else None


def morpheme_use(tokenizer: Tokenizer, analyser: Analyser) -> tuple[str, dict[str, Any]]:
    """`none`, `pretokenizer`, `vocabulary` or `unknown`, with the evidence."""
    ordinary = [token for token in tokenizer.tokens.values() if token.kind == "text"]
    texts = [(token.text or "").strip() for token in ordinary]
    long = [text for text in texts if len(text) > 1 and hangul.SYLLABLES.fullmatch(text)]
    sample = long[:: len(long) // _MOST + 1]
    joined = [text for text in sample if _is_noun_and_particle(analyser, text)]
    known = analyser.lexicon() if long else {}
    unlisted = [text for text in long if text not in known]
    fragments = sum(token.text is None and len(token.surface) > 1 for token in ordinary)
    fragments += sum(
        len(text) > 1 and text.isascii() and text.isalpha() and text not in known for text in texts
    )
    shares = len(joined) / max(len(sample), 1), 1 - len(unlisted) / max(len(long), 1)
    verdict, reason = _recorded(tokenizer.record) or _verdict(len(long), *shares, fragments)
    return verdict, {
        "reason": reason,
        "multi_syllable_tokens": len(long),
        "noun_particle_share": shares[0] if long else None,
        "dictionary_share": shares[1] if long else None,
        "learnt_fragments": fragments,
        "noun_particle_examples": list(dict.fromkeys(joined))[:8],
        "not_in_dictionary_examples": list(dict.fromkeys(unlisted))[:8],
    }
