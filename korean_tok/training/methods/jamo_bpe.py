"""`jamo-bpe`: BPE over the letters of syllables, so that a cut can fall inside 간다."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from korean_tok.analysis import alignment
from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.formats.labelled import Word
from korean_tok.support import hangul
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import JamoBpeTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Sequences
from korean_tok.training.methods import bpe
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.methods.fixed_units import (
    BYTE_PIECES,
    entries_of,
    other_characters,
    with_roles,
)
from korean_tok.training.pieces import CONTRACTION, Pieces
from korean_tok.training.training_data import TrainingData

_RARE = b"\xff"  # stands for any character that is left to the bytes


def _parts(text: str, contractions: Mapping[str, Sequence[str]]) -> list[str]:
    """A contraction's jamo, cut wherever a boundary shows in them."""
    bare = text.lstrip()
    word = Word(bare, contractions.get(bare, ()), ())
    places = [(at, 0) for _, at in alignment.joints(word)] + alignment.jamo_joints(word)
    ends = {len(hangul.to_jamo(text[: len(text) - len(bare) + at])) + inner for at, inner in places}
    letters = hangul.to_jamo(text)
    return [letters[start:end] for start, end in pairwise(sorted({0, *ends, len(letters)}))]


def _units(words: Pieces, tuning: MethodOptions) -> Iterator[tuple[str, float]]:
    """Whichever analyser cut the words, MeCab's dictionary says how a contraction is made."""
    pieces = words.cut_at_marks() if tuning.morphemes else words.unmarked()
    pieces = splitting.pre_tokenize(pieces, GPT2).distinct()
    kinds = {"all"} if tuning.boundaries is None else set(tuning.boundaries)
    inner = tuning.morphemes and kinds & {"all", "ending"} and "random" not in kinds
    known = AnalyserOptions().analyser().contractions() if inner else {}
    joined = (pieces.marks[pieces.offsets[:-1]] == CONTRACTION).tolist()
    for text, count, is_joined in zip(pieces.texts(), pieces.counts.tolist(), joined, strict=True):
        yield from (
            (part, count) for part in (_parts(text, known) if is_joined else [hangul.to_jamo(text)])
        )


def jamo_bpe(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    alphabet = [*other_characters(data.words), *hangul.JAMO]
    base = len(BYTE_PIECES) + len(alphabet)
    layout.room(min(sizes), base)
    totals: Counter[str] = Counter()
    for text, count in _units(data.words, tuning):
        totals[text] += count  # type: ignore[assignment]
    pieces = Pieces.from_texts(list(totals), list(totals.values()))
    codes, _, offsets = pieces.characters()
    ids = np.full(0x110000, len(alphabet), np.int32)
    ids[list(map(ord, alphabet))] = np.arange(len(alphabet))
    merges = bpe.learn(
        Sequences(ids[codes], offsets, pieces.counts),
        [*(char.encode() for char in alphabet), _RARE],
        layout.room(max(sizes), base),
        rule=lambda token: _RARE not in token,
        min_count=tuning.min_count or 0,
    )
    made = []
    for size in sizes:
        if (short := layout.room(size, base) - len(merges)) > 0:
            raise VocabSizeError(size, size - short)
        own = [[left.decode(), right.decode()] for left, right in merges[: layout.room(size, base)]]
        entries = entries_of([*alphabet, *map("".join, own)], layout)
        made.append(with_roles(JamoBpeTokenizer(entries, own, "tokenizer"), layout))
    return made
