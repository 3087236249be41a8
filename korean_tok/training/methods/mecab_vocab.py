"""`mecab-vocab`: the entries of MeCab's dictionary as the vocabulary, the commonest first.

Nothing is merged. MeCab cuts the text when encoding, and each morpheme is looked up. One that is
not in the vocabulary falls back to syllables, and then to bytes.
"""

from collections.abc import Mapping, Sequence

from korean_tok.analysis.word_lists import list_surfaces
from korean_tok.support import hangul
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import MorphemeTokenizer
from korean_tok.training.layout import Layout
from korean_tok.training.methods import token_lists
from korean_tok.training.methods.catalogue import NATURAL, MethodOptions
from korean_tok.training.methods.token_lists import BYTE_PIECES
from korean_tok.training.text_rows import TextRows
from korean_tok.training.token_rules import TokenExcluder
from korean_tok.training.training_data import TrainingData


def train_mecab_vocab(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    assert data.analyser
    lexicon = data.analyser.load_lexicon()  # each entry with its cost, lower for a likelier one
    user_words = list_surfaces(data.analyser.user_words)
    counts = _count_morphemes(data.words)

    tokenizers: list[Tokenizer] = []
    for size in sizes:
        if size == NATURAL:
            candidates = _rank_whole_dictionary(counts, lexicon)
        else:
            candidates = _rank_with_fallback(
                counts, lexicon, layout.count_free_slots(size, len(BYTE_PIECES))
            )
            if len(candidates) < size or TokenExcluder(options).has_rules:
                # Those may be too few, so go on with the entries that the corpus lacks.
                candidates += user_words
                candidates += sorted(lexicon, key=lambda entry: (lexicon[entry], entry))
        tokens = token_lists.fill_vocabulary(
            [" ", *candidates], size, layout, len(BYTE_PIECES), options
        )
        syllables = {token for token in tokens[1:] if token.removeprefix(" ") not in lexicon}
        entries = token_lists.list_entries(tokens, layout, fallback_syllables=syllables)
        tokenizer = MorphemeTokenizer(entries, "tokenizer", data.analyser)
        token_lists.attach_config(tokenizer, layout)
        tokenizers.append(tokenizer)
    return tokenizers


def check_options(options: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    """Refuse a size that has no room for the byte pieces."""
    for size in set(sizes) - {NATURAL}:
        layout.check_size(size, len(BYTE_PIECES))


def _count_morphemes(words: TextRows) -> dict[str, float]:
    """Count the morphemes. Each keeps the one space right before it, and no other whitespace."""
    counts: dict[str, float] = {}
    for text, count in token_lists.to_count_dict(words.count_morphemes()).items():
        bare = text.lstrip()
        if bare:
            morpheme = f" {bare}" if text.endswith(f" {bare}") else bare
            counts[morpheme] = counts.get(morpheme, 0) + count
    return counts


def _rank_whole_dictionary(counts: Mapping[str, float], lexicon: Mapping[str, int]) -> list[str]:
    """Return every entry without a space, which is then a token of its own, and every syllable."""
    entry_counts = {entry: counts.get(entry, 0) + counts.get(f" {entry}", 0) for entry in lexicon}
    return [*token_lists.rank_by_count(entry_counts), *hangul.list_syllables()]


def _rank_with_fallback(
    counts: Mapping[str, float], lexicon: Mapping[str, int], free_slots: int
) -> list[str]:
    """Rank the corpus's dictionary entries together with the syllables that fallback needs.

    A morpheme that gets no slot will be written in syllables, so it adds its count to theirs.
    """
    token_counts = {
        morpheme: count
        for morpheme, count in counts.items()
        if morpheme.removeprefix(" ") in lexicon
    }
    has_slot = set(token_lists.rank_by_count(token_counts)[:free_slots])
    for morpheme, count in counts.items():
        bare = morpheme.removeprefix(" ")
        if morpheme in has_slot or bare in has_slot:
            continue
        # The first character keeps the space, so ␣학교 falls back to ␣학 and 교.
        rest = bare[1:]
        first = morpheme.removesuffix(rest)
        for token in (first, *rest):
            if hangul.is_syllable(token[-1]):
                token_counts[token] = token_counts.get(token, 0) + count
    return token_lists.rank_by_count(token_counts)
