"""Warn of a loaded tokenizer that cannot be the one that its model was trained with.

Files can disagree in more ways than a list could hold, so these look at the outcome: whether the
tokenizer keeps ordinary Korean, and whether the model has a row for each of its ids.
"""

from collections.abc import Mapping
from typing import Any

from korean_tok.support import hangul
from korean_tok.support.progress import log
from korean_tok.support.shipped import read_sample_lines
from korean_tok.tokenizer import model_config
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer

_MAX_LOST_SHARE = 0.5
# A smaller vocabulary is a toy, which is not expected to spell all of ordinary Korean.
_MIN_FULL_SIZE = 1000
_MIN_WORDS = 20  # with fewer to try, the vocabulary's own words are tried too


def _list_own_words(tokenizer: Tokenizer) -> list[str]:
    """Return the runs of syllables in the tokens. A piece that only continues a word is no word."""
    texts = [token.text or "" for token in tokenizer.tokens.values() if not token.prefix]
    return hangul.SYLLABLE_RUN.findall(" ".join(texts))


def _list_words_to_try(tokenizer: Tokenizer) -> list[str]:
    """Return ordinary Korean words. A toy is given only those that it has the syllables for."""
    words = list(dict.fromkeys(hangul.SYLLABLE_RUN.findall(" ".join(read_sample_lines()))))
    if tokenizer.vocab_size >= _MIN_FULL_SIZE:
        return words
    own_words = _list_own_words(tokenizer)
    syllables = set("".join(own_words))
    words = [word for word in words if syllables.issuperset(word)]
    return words if len(words) >= _MIN_WORDS else words + own_words


def takes_syllables_apart(tokenizer: Tokenizer) -> bool:
    """BERT strips accents by way of NFD, and by default it does so whenever it lower-cases."""
    if not isinstance(tokenizer, StockTokenizer):
        return False
    normalizer = tokenizer.document.get("normalizer") or {}
    if normalizer.get("strip_accents") is None:
        return bool(normalizer.get("lowercase"))
    return bool(normalizer["strip_accents"])


def warn_if_korean_is_lost(tokenizer: Tokenizer) -> None:
    """Warn if most ordinary words are dropped, or become the unknown token, in whole or in part."""
    if tokenizer.needs_mecab:  # MeCab is slow to start, and its tokenizers are our own
        return
    # With jamo in its vocabulary this loses no word, and yet no Korean token is ever used.
    if takes_syllables_apart(tokenizer) and _list_own_words(tokenizer):
        log.warning(
            "%s lower-cases, which takes syllables apart, so none of its Korean tokens can be "
            'reached. Set "do_lower_case": false in its tokenizer_config.json.',
            tokenizer.name,
        )
        return

    words = _list_words_to_try(tokenizer)
    lost_words = []
    for word, ids in zip(words, tokenizer.encode_many(words), strict=True):
        spelt = b"".join(tokenizer.tokens[index].surface for index in ids).decode(errors="replace")
        if word not in hangul.compose("".join(spelt.split())):
            lost_words.append(word)
    if len(lost_words) > _MAX_LOST_SHARE * len(words):
        log.warning(
            "%s drops %.0f%% of ordinary Korean words or gives them unknown tokens, as with %s. If "
            "it was made for Korean, its files do not say how it runs, or it needs code of its "
            "own: give its SentencePiece model or its tokenizer.json, if it has one.",
            tokenizer.name,
            100 * len(lost_words) / len(words),
            lost_words[0],
        )


def warn_if_ids_lack_rows(tokenizer: Tokenizer, config: Mapping[str, Any]) -> None:
    """Warn of ids that the model whose config this is would crash on."""
    row_count = model_config.get_row_count(config)
    if row_count is None:
        return
    beyond = [index for index in tokenizer.tokens if index >= row_count]
    if beyond:
        log.warning(
            "%s: its config.json has the vocab_size %d, so the model has no row for %d of the "
            "tokenizer's ids, from %d (%s) on. Check that the two belong together, and keep those "
            "tokens out of the model's input.",
            tokenizer.name,
            row_count,
            len(beyond),
            beyond[0],
            tokenizer.tokens[beyond[0]].shown,
        )
