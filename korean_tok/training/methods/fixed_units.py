"""Fixed units as tokens: `mecab-vocab`, `word`, `syllable` and `jamo`."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from korean_tok.analysis.word_lists import surfaces
from korean_tok.support import hangul
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer import tokenizer_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.unit_lookup import JamoTokenizer, MorphemeTokenizer
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.tokenizer.token import byte_piece
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.methods.catalogue import NATURAL, MethodOptions
from korean_tok.training.pieces import Pieces
from korean_tok.training.token_rules import Excluded
from korean_tok.training.training_data import TrainingData

BYTE_PIECES = [byte_piece(byte) for byte in range(256)]
_COMMON = 1e-5  # a character with this share of the corpus gets a token beside the Hangul ones


def _ranked(counts: Mapping[str, float]) -> list[str]:
    return sorted(counts, key=lambda unit: (-counts[unit], unit))


def _tally(pieces: Pieces) -> dict[str, float]:
    return dict(zip(pieces.texts(), pieces.counts.tolist(), strict=True))


def _first(
    units: Iterable[str], size: int, layout: Layout, base: int, tuning: MethodOptions
) -> list[str]:
    """The first distinct units that fill the vocabulary, beside `base` other tokens."""
    fixed, excluded = set(layout.fixed), Excluded(tuning)
    distinct = (
        unit
        for unit in dict.fromkeys(units)
        if unit not in fixed and (unit == "<unk>" or not excluded(unit.encode()))
    )
    if size == NATURAL:
        return list(distinct)
    chosen = list(islice(distinct, layout.room(size, base)))
    if len(chosen) < layout.room(size, base):
        raise VocabSizeError(size, len(chosen) + base + len(fixed))
    return chosen


def entries_of(
    units: Sequence[str], layout: Layout, fallbacks: Container[str] = ()
) -> list[tuple[str, str]]:
    def fixed(tokens: Iterable[str]) -> list[tuple[str, str]]:
        return [("added" if token in layout.added else "special", token) for token in tokens]

    learnt = [("byte", piece) for piece in BYTE_PIECES] + [
        ("syllable" if unit in fallbacks else "text", unit) for unit in units
    ]
    return fixed(layout.head) + learnt + fixed(layout.ending(len(learnt)))


def with_roles(tokenizer: Tokenizer, layout: Layout) -> Tokenizer:
    """No stock library runs these, so they get a config only if there is something to keep."""
    if layout.roles or layout.chat_template:
        tokenizer.companions = layout.companions()
    return tokenizer


def _with_fallback(
    morphemes: Mapping[str, float], known: Mapping[str, int], room: int
) -> list[str]:
    """Dictionary entries by frequency, among the syllables that other morphemes fall back to."""
    counts = Counter({unit: n for unit, n in morphemes.items() if unit.removeprefix(" ") in known})
    kept = set(_ranked(counts)[:room])
    for unit, count in morphemes.items():
        bare = unit.removeprefix(" ")
        if unit not in kept and bare not in kept:
            for char in (unit[: len(unit) - len(bare) + 1], *bare[1:]):
                if hangul.is_syllable(char[-1]):
                    counts[char] += count  # type: ignore[assignment]
    return _ranked(counts)


def check_room_for_bytes(tuning: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    for size in set(sizes) - {NATURAL}:
        layout.room(size, len(BYTE_PIECES))


def mecab_vocab(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    assert data.analyser
    costs, own = data.analyser.lexicon(), surfaces(data.analyser.user_words)
    morphemes: dict[str, float] = {}
    for piece, count in _tally(data.words.morphemes()).items():
        if bare := piece.lstrip():
            unit = f" {bare}" if piece.endswith(f" {bare}") else bare
            morphemes[unit] = morphemes.get(unit, 0) + count
    made: list[Tokenizer] = []
    for size in sizes:
        if size == NATURAL:
            bare_counts = {s: morphemes.get(s, 0) + morphemes.get(f" {s}", 0) for s in costs}
            units = [*_ranked(bare_counts), *hangul.every_syllable()]
        else:
            units = _with_fallback(morphemes, costs, layout.room(size, len(BYTE_PIECES)))
            if len(units) < size or Excluded(
                tuning
            ):  # entries that the corpus lacks, in MeCab's order of preference
                units += [*own, *sorted(costs, key=lambda surface: (costs[surface], surface))]
        units = _first([" ", *units], size, layout, len(BYTE_PIECES), tuning)
        entries = entries_of(
            units, layout, {u for u in units[1:] if u.removeprefix(" ") not in costs}
        )
        made.append(with_roles(MorphemeTokenizer(entries, "tokenizer", data.analyser), layout))
    return made


def word(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """Words with their space, and punctuation apart. Any other word is <unk>."""
    ranked = _ranked(_tally(splitting.pre_tokenize(data.words.unmarked(), GPT2).distinct()))
    stages = {"pre_tokenizer": tokenizer_json.split_stage(GPT2), "decoder": {"type": "Fuse"}}
    made: list[Tokenizer] = []
    for size in sizes:
        units = _first(["<unk>", *ranked], size, layout, 0, tuning)
        model = {"type": "WordLevel", "vocab": layout.vocab(units), "unk_token": "<unk>"}
        made.append(layout.around(model, **stages))
    return made


def other_characters(words: Pieces) -> list[str]:
    """Printable ASCII, and the corpus's common characters that are neither syllable nor jamo."""
    counts = words.character_counts()
    common = map(chr, np.flatnonzero(counts >= _COMMON * counts.sum()))
    others = [c for c in common if not hangul.is_syllable(c) and not "\u1100" <= c <= "\u11ff"]
    return sorted({*map(chr, range(0x20, 0x7F)), *others})


def syllable(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    """In stock terms, a BPE with byte fallback and no merges."""
    units = [*BYTE_PIECES, *other_characters(data.words), *hangul.every_syllable()]
    model = tokenizer_json.bpe_model(layout.vocab(units), [], byte_fallback=True)
    decoder = {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, {"type": "Fuse"}]}
    return [layout.around(model, decoder=decoder)]


def jamo(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    units = [*other_characters(data.words), *hangul.JAMO]
    return [with_roles(JamoTokenizer(entries_of(units, layout), "tokenizer"), layout)]
