"""What other runtimes cannot do, and so must be refused."""

from korean_tok.support.errors import InputError
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import StockTokenizer


def refusal(tokenizer: Tokenizer, runtime: str, reason: str, fix: str) -> InputError:
    return InputError(f"{runtime} cannot give the ids of {tokenizer.name}: {reason}. {fix}.")


def plain_byte_level(tokenizer: Tokenizer, runtime: str) -> tuple[StockTokenizer, str]:
    """The tokenizer and its pattern, if it is a byte-level BPE that only splits and merges."""
    if not isinstance(tokenizer, StockTokenizer) or not (
        tokenizer.byte_level and tokenizer.family is Family.BPE
    ):
        reason = "it needs MeCab" if tokenizer.needs_mecab else f"it is {tokenizer.algorithm}"
        raise refusal(
            tokenizer, runtime, reason, "Export a byte-level BPE, such as --method compact"
        )
    normalizer, pre_tokenizer = tokenizer.stages()
    patterns = tokenizer.split_patterns()
    if normalizer:
        reason = f"it normalises text ({'; '.join(normalizer)})"
        raise refusal(tokenizer, runtime, reason, "Train without a normalizer such as --nfc")
    if patterns is None or len(patterns) != 1:
        reason = f"its pre-tokenizer is not one split pattern (it {'; '.join(pre_tokenizer)})"
        raise refusal(tokenizer, runtime, reason, "Use its tokenizer.json, or train a new one")
    for added in tokenizer.document.get("added_tokens", ()):
        if added.get("lstrip") or added.get("rstrip") or added.get("single_word"):
            reason = f"{added['content']} is matched with the text around it"
            raise refusal(tokenizer, runtime, reason, "Use its tokenizer.json")
    return tokenizer, patterns[0]
