"""`fitted`: a byte-level Unigram whose pieces and scores are fitted to the analyser's cuts.

A way to cut a word costs its tokens, plus W for each wrong cut, plus M for each boundary that it
misses. The pieces are those that make the cheapest ways cheapest. A stock Unigram knows no
morphemes, so the scores are then fitted until it finds those ways by itself.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from korean_tok.support import hangul
from korean_tok.support.errors import InputError, VocabSizeError
from korean_tok.support.jit import Array
from korean_tok.tokenizer import bytelevel
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import splitting, token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.learner.candidates import Candidates, substrings
from korean_tok.training.learner.fitting import BYTE_PRICE, Fitter
from korean_tok.training.learner.lattice import Lattice
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.pieces import Pieces, gather_rows, to_offsets
from korean_tok.training.training_data import TrainingData

WRONG_COST, MISSED_COST = 4.5, 0.0
_WEAK_IS_RIGHT = 0.6  # how often a weak boundary is taken to be a true one
_LONGEST = 20  # characters
_RAREST = 20  # a candidate has at least one part in so many of an average token's weight
_NEVER = -1e4  # the score of a special token, which is matched before the model runs


class _Words(NamedTuple):
    """Distinct texts, in characters end to end."""

    codes: Array
    offsets: Array
    counts: Array
    weights: Array
    cuts: Array  # the price of a cut after each character
    required: Array  # the numbers of some words


def _is_syllable(codes: Array) -> Array:
    return (codes >= hangul.FIRST) & (codes <= hangul.LAST)


def _words(chunks: Pieces, required: Pieces, wrong: float, missed: float) -> _Words:
    """A text with several analyses gets the mean of their prices, since it is cut only one way."""
    pieces = Pieces.joined([required, chunks])
    order = np.asarray(pc.sort_indices(pieces.column()), np.int64)  # neighbours share pieces
    pieces = pieces.take(order)
    korean, numbers = scored_bpe.has_hangul(pieces), pieces.text_numbers()
    codes, starts, offsets = pieces.characters()
    counts, first = np.bincount(numbers, pieces.counts), np.unique(numbers, return_index=True)[1]
    lengths, own = np.diff(offsets), to_offsets(np.diff(offsets)[first])
    prices = np.zeros(scored_bpe.STRONG + 1)
    prices[[scored_bpe.NONE, scored_bpe.STRONG]] = wrong, -missed
    prices[scored_bpe.WEAK] = (1 - _WEAK_IS_RIGHT) * wrong - _WEAK_IS_RIGHT * missed
    shares = np.repeat(pieces.counts / np.maximum(counts[numbers], 1e-9), lengths)
    places = np.repeat(own[numbers] - offsets[:-1], lengths) + np.arange(len(codes))
    before = np.bincount(places, shares * prices[scored_bpe.edges_of(pieces, korean)[starts]])
    codes = gather_rows(codes, offsets, first)
    # As in scoring, only a place between two syllables of one word is right or wrong.
    counted = _is_syllable(codes) & np.roll(_is_syllable(codes), -1)
    counted[own[1:] - 1] = False
    weights = counts * np.maximum(counts, 1) ** (scored_bpe.COMPACT.damping - 1)
    weights = np.maximum(weights * np.where(korean[first], 1, scored_bpe.COMPACT.foreign), 1e-6)
    cuts = (np.roll(before, -1) * counted).astype(np.float32)
    return _Words(codes, own, counts, weights, cuts, numbers[order < len(required)])


def _text(words: _Words, found: Candidates, piece: int) -> bytes:
    codes: Array = words.codes[found.example[piece] :][: found.length[piece]]
    return codes.tobytes().decode("utf-32-le").encode()


def _candidates(
    words: _Words, sizes: Array, number: int, tuning: MethodOptions
) -> tuple[Candidates, Array, Array]:
    """The candidates, those that must be kept, and those that may not be."""
    bytes_before = to_offsets(sizes)
    for least in (words.weights.sum() / max(number, 1) / _RAREST, 0):
        found = substrings(
            words.codes,
            words.offsets,
            words.weights,
            words.counts,
            most=_LONGEST,
            least=least,
            pinned=words.required,
        )
        size = bytes_before[found.example + found.length] - bytes_before[found.example]
        always = size == 1  # a byte is a token in any case
        always[found.longest[words.offsets[words.required]]] = True
        barred = (size > (tuning.max_token_length or np.inf)) | (
            found.occurrences < (tuning.min_count or 1e-9)
        )
        if excluded := token_rules.Excluded(tuning):
            texts = (_text(words, found, piece) for piece in range(len(barred)))
            barred |= np.fromiter(map(excluded, texts), bool, len(barred))
        if (~barred | always).sum() >= 2 * number + (size == 1).sum():
            break
    return found, always, barred & ~always


def _learn(
    words: _Words, size: int, wrong: float, tuning: MethodOptions, layout: Layout, workers: int
) -> dict[bytes, float]:
    """Each learnt token and each byte, with its score."""
    codes, number = words.codes, layout.room(size, len(bpe.BYTES))
    sizes = 1 + (codes > 0x7F).astype(np.int8) + (codes > 0x7FF) + (codes > 0xFFFF)
    found, always, barred = _candidates(words, sizes, number, tuning)
    wanted = number + int(((found.length == 1) & (codes[found.example] < 0x80)).sum())
    if always.sum() > wanted:
        raise token_rules.no_room()
    if (short := wanted - int((~barred).sum())) > 0:
        raise VocabSizeError(
            size, size - short, "lower --min-count" if tuning.min_count else "add more text"
        )
    spelt = (sizes + 2 * wrong * _is_syllable(codes)).astype(np.float32)
    lattice = Lattice(
        words.offsets, words.weights, words.cuts, spelt, found.longest, found.parent, found.length
    )
    kept, prices = Fitter(lattice, found, always, sizes, workers).fit(wanted, barred)
    scores = dict.fromkeys(bpe.BYTES, -BYTE_PRICE)
    priced = zip(np.flatnonzero(kept).tolist(), prices.tolist(), strict=True)
    for piece, price in sorted(priced, key=lambda pair: -found.weight[pair[0]]):
        scores[_text(words, found, piece)] = -price
    return scores


def _run_on(tuning: MethodOptions) -> str:
    """The pattern only bounds the pieces, and is not stored, so the default may be our own."""
    return "" if tuning.pattern else splitting.CLOSING_MARKS


def check(tuning: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    bpe.check(tuning, layout, sizes, _run_on(tuning))


def fitted(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    pattern = bpe.pattern_of(tuning, _run_on(tuning))
    wrong = WRONG_COST if tuning.wrong_cost is None else tuning.wrong_cost
    missed = MISSED_COST if tuning.missed_cost is None else tuning.missed_cost
    chunks = splitting.pre_tokenize(data.words, pattern).distinct()
    if not len(chunks):
        raise InputError("no word is left to learn from. Add more text.")
    words, made = _words(chunks, bpe.required_pieces(tuning, pattern, layout), wrong, missed), []
    for size in sizes:
        learnt = _learn(words, size, wrong, tuning, layout, data.workers)
        scores = {bytelevel.spell(token): score for token, score in learnt.items()}
        vocab = [[token, scores.get(token, _NEVER)] for token in layout.vocab(list(scores))]
        tokenizer = layout.around(
            {"type": "Unigram", "unk_id": None, "vocab": vocab, "byte_fallback": False},
            **bytelevel.unigram_stages(nfc=tuning.nfc),
        )
        tokenizer.record |= {"wrong_cost": wrong, "missed_cost": missed}
        made.append(tokenizer)
    return list(made)
