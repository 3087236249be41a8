"""Extending a byte-level BPE, such as GPT-2's or Qwen's."""

from collections.abc import Sequence

from korean_tok.adaptation import continued_bpe
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.tokenizer import bytelevel
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import index_by_raw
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

    # `tokenizers` renumbers added tokens that the model lacks, so they join it to keep their ids.
    vocab = index_by_raw(base.tokens)
    merges = base.merge_list()
    for index, (left, right) in enumerate(new_merges, max(base.tokens) + 1):
        vocab[bytelevel.encode_bytes(left + right)] = index
        merges.append([bytelevel.encode_bytes(left), bytelevel.encode_bytes(right)])
    return base.with_model(vocab=vocab, merges=merges)
