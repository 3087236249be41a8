"""Sums up how much Korean each of several vocabularies holds, for `compare --vocabulary`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.analysis.notation import parse_analysis
from korean_tok.analysis.tags import NOUNS, TagClass
from korean_tok.support import hangul, progress
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary.reachability import group_syllables_by_coverage
from korean_tok.vocabulary.suspects import find_suspects

_EXAMPLES_LISTED = 10
_SPACE_BETWEEN_WORDS = re.compile(r"\S +\S")
_CONJOINING_JAMO = re.compile("[\u1100-\u11ff]")
# In UTF-8, the syllables run from EA B0 80 to ED 9E A3.
_ENDS_INSIDE_SYLLABLE = re.compile(rb"(\xea[\xb0-\xbf]?|[\xeb\xec][\x80-\xbf]?|\xed[\x80-\x9e]?)\Z")
_STARTS_INSIDE_CHARACTER = re.compile(rb"[\x80-\xbf]")
_NOUN_FORM = re.compile(" ?([가-힣]{2,})")
_MIN_NOUN_SYLLABLES = 2  # with no context, MeCab can read nearly any one syllable as a noun


def _get_whole_characters(token: Token) -> str:
    """Return a token's whole characters, with any jamo composed."""
    return hangul.compose(token.surface.decode(errors="ignore"))


def _count_syllables(token: Token) -> int:
    if token.surface.isascii():  # as most of a multilingual vocabulary is
        return 0
    return sum(map(len, hangul.SYLLABLE_RUN.findall(_get_whole_characters(token))))


def _list_ordinary_tokens(tokenizer: Tokenizer) -> list[Token]:
    return [
        token for token in tokenizer.tokens.values() if token.kind not in ("special", "unknown")
    ]


def _get_comparable_bytes(token: Token, tokenizer: Tokenizer) -> bytes:
    """Spell a token as other formats do. WordPiece's 학교 starts a word, as their ␣학교 does."""
    if tokenizer.family is Family.WORDPIECE and not token.prefix:
        return b" " + token.surface
    if tokenizer.cuts_jamo and token.text:
        return hangul.compose(token.text).encode()
    return token.surface


def _count_partial_syllable_tokens(tokenizer: Tokenizer) -> int:
    """Count the tokens that hold only some of a syllable's bytes, or only some of its jamo.

    A syllable's first byte shows that it is Hangul. Its last bytes do not, as other scripts share
    them. So those count if a whole syllable is beside them, or if some syllable is cut into them.
    """
    used_ids = {index for ids in tokenizer.encode_many(hangul.list_syllables()) for index in ids}
    count = 0
    for index, token in tokenizer.tokens.items():
        if token.text is not None:
            is_partial = bool(_CONJOINING_JAMO.search(hangul.compose(token.text)))
        elif index in used_ids or _ENDS_INSIDE_SYLLABLE.search(token.surface):
            is_partial = True
        else:
            is_partial = bool(
                _STARTS_INSIDE_CHARACTER.match(token.surface) and _count_syllables(token)
            )
        if is_partial:
            count += 1
    return count


def _find_noun(word: str, analysis: str, analyser: Analyser) -> str | None:
    """Return the noun, if the word is one noun with nothing but particles after it."""
    (noun_bytes, first_tag), *others = parse_analysis(analysis)
    is_noun = analyser.tags.classify_whole(first_tag) in NOUNS
    are_particles = all(analyser.tags.classify_first(tag) is TagClass.PARTICLE for _, tag in others)
    noun = word.encode()[:noun_bytes].decode()
    if is_noun and are_particles and len(noun) >= _MIN_NOUN_SYLLABLES:
        return noun
    return None


def _group_forms_by_noun(tokens: Sequence[Token], analyser: Analyser) -> dict[str, list[Token]]:
    """Return the tokens of each noun. For 학교, those may be 학교, ␣학교, ␣학교에 and ␣학교를."""
    tokens_by_word = defaultdict(list)
    for token in tokens:
        if match := _NOUN_FORM.fullmatch(hangul.compose(token.text or "")):
            tokens_by_word[match[1]].append(token)
    words = list(tokens_by_word)
    forms_by_noun: dict[str, list[Token]] = defaultdict(list)
    for word, analysis in zip(words, analyser.analyse_alone(words) if words else [], strict=True):
        if noun := _find_noun(word, analysis, analyser):
            forms_by_noun[noun] += tokens_by_word[word]
    return forms_by_noun


def _summarise(
    tokenizer: Tokenizer, hangul_tokens: Sequence[Token], analyser: Analyser
) -> dict[str, Any]:
    ordinary_tokens = _list_ordinary_tokens(tokenizer)
    multi_word_tokens = [
        token
        for token in ordinary_tokens
        if _SPACE_BETWEEN_WORDS.search(_get_whole_characters(token))
    ]
    all_forms = list(_group_forms_by_noun(hangul_tokens, analyser).values())
    longest = sorted(hangul_tokens, key=_count_syllables, reverse=True)[:_EXAMPLES_LISTED]
    # Finding the unreachable tokens takes most of `inspect`'s time, so it is left to that command.
    suspects = find_suspects(tokenizer, analyser, unreachable_ids=(), usage=None)
    whole_syllables = group_syllables_by_coverage(tokenizer)["whole"]
    return {
        "hangul_tokens": len(hangul_tokens),
        "hangul_share": len(hangul_tokens) / tokenizer.vocab_size,
        "whole_syllables": len(whole_syllables),
        "whole_common_syllables": len(whole_syllables.intersection(hangul.list_common_syllables())),
        "partial_syllable_tokens": _count_partial_syllable_tokens(tokenizer),
        "multi_word_tokens": len(multi_word_tokens),
        "nouns": len(all_forms),
        "forms_per_noun": sum(map(len, all_forms)) / len(all_forms) if all_forms else None,
        "longest_token_syllables": _count_syllables(longest[0]) if longest else 0,
        "suspect_tokens": len(suspects),
        "longest": [token.shown for token in longest],
        "most_forms": [token.shown for token in max(all_forms, key=len, default=[])],
        "suspects": suspects[:_EXAMPLES_LISTED],
    }


def summarise_vocabularies(
    tokenizers: Sequence[Tokenizer | None], analyser: Analyser
) -> list[dict[str, Any] | None]:
    """Return each tokenizer's summary, as the JSON's `vocabulary` has it, and None for None."""
    summaries: list[dict[str, Any] | None] = []
    hangul_sets: list[set[bytes] | None] = []
    with progress.track_stage("Reading the vocabularies", len(tokenizers)) as advance:
        for tokenizer in tokenizers:
            if tokenizer is None:
                summaries.append(None)
                hangul_sets.append(None)
            else:
                hangul_tokens = list(filter(_count_syllables, _list_ordinary_tokens(tokenizer)))
                summaries.append(_summarise(tokenizer, hangul_tokens, analyser))
                hangul_sets.append({_get_comparable_bytes(t, tokenizer) for t in hangul_tokens})
            advance(1)

    for summary, own in zip(summaries, hangul_sets, strict=True):
        if summary is not None and own is not None:
            shared = [None if other is None else len(own & other) for other in hangul_sets]
            summary["shared_hangul_tokens"] = shared
    return summaries
