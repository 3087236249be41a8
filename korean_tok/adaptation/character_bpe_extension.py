"""Extending a `tokenizer.json` whose BPE merges whole characters, such as KoGPT2's."""

from collections.abc import Sequence

from korean_tok.adaptation import continued_bpe, missing_characters
from korean_tok.adaptation.continued_bpe import ExtensionPlan
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training.methods.bpe import Merge
from korean_tok.training.text_rows import TextRows


def _add_tokens(
    base: StockTokenizer, characters: Sequence[str], new_merges: Sequence[Merge] = ()
) -> StockTokenizer:
    space = "▁" if "▁" in base.vocab else " "  # as the file writes it
    pairs = [[part.decode().replace(" ", space) for part in merge] for merge in new_merges]
    texts = [character.replace(" ", space) for character in characters]
    return continued_bpe.append_to_bpe(base, pairs, texts)


def extend_character_bpe(
    base: StockTokenizer, words: TextRows, plan: ExtensionPlan
) -> StockTokenizer:
    """Return `base` with the syllables that it lacks, and more merges, learnt from `words`."""
    patterns = [*continued_bpe.list_split_patterns(base), GPT2]
    chunks = continued_bpe.select_korean_chunks(words, patterns, plan)
    characters, merges = missing_characters.learn_characters_and_merges(
        base, chunks, plan, lambda characters: _add_tokens(base, characters)
    )
    return _add_tokens(base, characters, merges)
