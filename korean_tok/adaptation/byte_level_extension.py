"""Extending a byte-level BPE, such as GPT-2's or Qwen's."""

from collections.abc import Sequence

from korean_tok.adaptation import continued_bpe
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.tokenizer import bytelevel
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.training.text_rows import TextRows


def extend_byte_level(base: StockTokenizer, words: TextRows, plan: ExtensionPlan) -> StockTokenizer:
    """Return `base` with more merges, learnt from `words`, and a new token for each."""

    def encode(texts: Sequence[str]) -> list[list[int]]:
        return base.merged([text.encode() for text in texts])

    patterns = continued_bpe.list_split_patterns(base)
    chunks = continued_bpe.select_korean_chunks(words, patterns, plan)
    new_merges = continued_bpe.learn_merges(base, chunks, encode, plan.token_count, plan)
    if len(new_merges) < plan.token_count:
        raise continued_bpe.make_too_few_error(plan.token_count, len(new_merges))

    pairs = [[bytelevel.encode_bytes(part) for part in merge] for merge in new_merges]
    return continued_bpe.append_to_bpe(base, pairs)
