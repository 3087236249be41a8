"""`jamo-bpe`: BPE over the letters of syllables, which are called jamo.

Some morpheme boundaries lie inside a syllable: 간다 is 가 + ㄴ다. No tokenizer of syllables can cut
there, and nor can one of bytes. This one takes each syllable apart first, so it can.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from korean_tok.analysis import alignment
from korean_tok.analysis.analysers import build_default_analyser
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import JamoBpeTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.flat_arrays import CODE_POINT_COUNT
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.marking import CONTRACTION
from korean_tok.training.methods import bpe, token_lists
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.text_rows import TextRows
from korean_tok.training.training_data import TrainingData

# Stands for any character that is left to byte fallback. No UTF-8 text holds this byte.
_RARE_CHARACTER = b"\xff"


def train_jamo_bpe(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    alphabet = [*token_lists.list_other_characters(data.words), *hangul.JAMO]
    base = len(token_lists.BYTE_PIECES) + len(alphabet)
    layout.check_size(min(sizes), base)

    counts = _count_jamo_chunks(data.words, options)
    chunks = TextRows.from_texts(list(counts), list(counts.values()))
    codes, _, offsets = chunks.decode_characters()
    symbol_ids = np.full(CODE_POINT_COUNT, len(alphabet), np.int32)  # the id of _RARE_CHARACTER
    symbol_ids[[ord(character) for character in alphabet]] = np.arange(len(alphabet))
    merges = bpe.learn_merges(
        Sequences(symbol_ids[codes], offsets, chunks.counts),
        [character.encode() for character in alphabet] + [_RARE_CHARACTER],
        layout.count_free_slots(max(sizes), base),
        rule=lambda token: _RARE_CHARACTER not in token,
        min_count=options.min_count or 0,
    )

    tokenizers: list[Tokenizer] = []
    for size in sizes:
        merge_count = layout.count_free_slots(size, base)
        if len(merges) < merge_count:
            raise VocabSizeError(size, size - merge_count + len(merges))
        merge_list = [[left.decode(), right.decode()] for left, right in merges[:merge_count]]
        tokens = alphabet + [left + right for left, right in merge_list]
        entries = token_lists.list_entries(tokens, layout)
        tokenizer = JamoBpeTokenizer(entries, merge_list, "tokenizer")
        token_lists.attach_config(tokenizer, layout)
        tokenizers.append(tokenizer)
    return tokenizers


def _count_jamo_chunks(words: TextRows, options: MethodOptions) -> dict[str, float]:
    """Return the chunks to learn from, written in jamo, with their counts."""
    rows = words.cut_at_marks() if options.morphemes else words.drop_marks()
    chunks = splitting.pre_tokenize(rows, GPT2).sum_duplicates()
    contractions: Mapping[str, Sequence[str]] = {}
    if _should_cut_contractions(options):
        # Whichever analyser cut the words, MeCab's dictionary says how a contraction is made.
        contractions = build_default_analyser().load_contractions()

    counts: dict[str, float] = {}
    classes = chunks.marks[chunks.offsets[:-1]].tolist()
    for text, count, mark in zip(chunks.texts(), chunks.counts.tolist(), classes, strict=True):
        if mark == CONTRACTION:
            parts = _cut_contraction(text, contractions)
        else:
            parts = [hangul.to_jamo(text)]
        for part in parts:
            counts[part] = counts.get(part, 0) + count
    return counts


def _should_cut_contractions(options: MethodOptions) -> bool:
    """The boundaries inside contractions count as those of endings, and are never moved."""
    if not options.morphemes:
        return False
    kinds = options.boundaries
    if kinds is None:
        return True
    return ("all" in kinds or "ending" in kinds) and "random" not in kinds


def _cut_contraction(text: str, contractions: Mapping[str, Sequence[str]]) -> list[str]:
    """Return a contraction's jamo, cut wherever a boundary between its morphemes shows in them."""
    bare = text.lstrip()
    space_length = len(text) - len(bare)
    word = Word(bare, contractions.get(bare, ()), ())
    # Each boundary as a syllable's position, and how many of that syllable's jamo come before it.
    boundaries = [(position, 0) for _, position in alignment.find_visible_boundaries(word)]
    boundaries += alignment.find_jamo_boundaries(word)

    letters = hangul.to_jamo(text)
    cuts = {0, len(letters)}
    for position, letters_before in boundaries:
        syllable_start = len(hangul.to_jamo(text[: space_length + position]))
        cuts.add(syllable_start + letters_before)
    return [letters[start:end] for start, end in pairwise(sorted(cuts))]
