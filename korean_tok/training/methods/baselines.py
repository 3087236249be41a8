"""The baselines `word`, `syllable` and `jamo`, in which each of those is one token."""

from collections.abc import Sequence

from korean_tok.support import hangul
from korean_tok.tokenizer import tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import JamoTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.methods import token_lists
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.methods.token_lists import BYTE_PIECES, UNKNOWN
from korean_tok.training.training_data import TrainingData


def train_word(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """Take the commonest words, with their space and without punctuation. Any other is <unk>."""
    words = splitting.pre_tokenize(data.words.drop_marks(), GPT2).sum_duplicates()
    candidates = [UNKNOWN, *token_lists.rank_by_count(token_lists.to_count_dict(words))]
    stages = {"pre_tokenizer": tokenizer_json.make_split_stage(GPT2), "decoder": {"type": "Fuse"}}
    tokenizers: list[Tokenizer] = []
    for size in sizes:
        tokens = token_lists.fill_vocabulary(candidates, size, layout, 0, options)
        model = {"type": "WordLevel", "vocab": layout.build_vocab(tokens), "unk_token": UNKNOWN}
        tokenizers.append(layout.build_tokenizer(model, **stages))
    return tokenizers


def train_syllable(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """Take all 11,172 syllables. In stock terms, it is a BPE with byte fallback and no merges."""
    others = token_lists.list_other_characters(data.words)
    tokens = [*BYTE_PIECES, *others, *hangul.list_syllables()]
    model = tokenizer_json.make_bpe_model(layout.build_vocab(tokens), [], byte_fallback=True)
    decoder = {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]}
    return [layout.build_tokenizer(model, decoder=decoder)]


def train_jamo(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """Take the letters that syllables are made of, so that 간 is ㄱ, ㅏ and ㄴ."""
    tokens = [*token_lists.list_other_characters(data.words), *hangul.JAMO]
    tokenizer = JamoTokenizer(token_lists.list_entries(tokens, layout), "tokenizer")
    token_lists.attach_config(tokenizer, layout)
    return [tokenizer]
