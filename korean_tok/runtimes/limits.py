"""Refuse to export a tokenizer that another runtime cannot run with the same ids."""

from korean_tok.support.errors import InputError
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer

USE_TOKENIZER_JSON = "Use its tokenizer.json"  # the usual fix


def make_refusal(tokenizer: Tokenizer, runtime: str, reason: str, fix: str) -> InputError:
    return InputError(f"{runtime} cannot give the ids of {tokenizer.name}: {reason}. {fix}.")


def check_plain_byte_level_bpe(tokenizer: Tokenizer, runtime: str) -> tuple[StockTokenizer, str]:
    """Refuse all but a byte-level BPE that splits by one pattern, merges, and does nothing else.

    Returns the same tokenizer, now known to be a `StockTokenizer`, and its split pattern.
    """
    is_byte_level_bpe = tokenizer.byte_level and tokenizer.family is Family.BPE
    if not isinstance(tokenizer, StockTokenizer) or not is_byte_level_bpe:
        reason = "it needs MeCab" if tokenizer.needs_mecab else f"it is {tokenizer.algorithm}"
        fix = "Export a byte-level BPE, such as --method compact"
        raise make_refusal(tokenizer, runtime, reason, fix)

    normalizer, pre_tokenizer = tokenizer.stages()
    if normalizer:
        reason = f"it normalises text ({'; '.join(normalizer)})"
        raise make_refusal(tokenizer, runtime, reason, "Train without a normalizer such as --nfc")

    patterns = tokenizer.split_patterns()
    if patterns is None or len(patterns) != 1:
        reason = f"its pre-tokenizer is not one split pattern (it {'; '.join(pre_tokenizer)})"
        raise make_refusal(tokenizer, runtime, reason, f"{USE_TOKENIZER_JSON}, or train a new one")

    for entry in tokenizer.document.get("added_tokens", ()):
        if entry.get("lstrip") or entry.get("rstrip") or entry.get("single_word"):
            reason = f"{entry['content']} is matched with the text around it"
            raise make_refusal(tokenizer, runtime, reason, USE_TOKENIZER_JSON)
    return tokenizer, patterns[0]
