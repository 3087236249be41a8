"""`fitted`: a byte-level Unigram whose pieces and scores are fitted to the morpheme boundaries.

A Unigram tokenizer is a list of pieces with scores. It cuts a word into the pieces whose scores
add up highest, which Viterbi's algorithm finds. Unlike BPE, it needs no tokens that are only steps
to longer ones, and no early choice binds it. The code works with costs, which are minus the scores.

The usual Unigram training maximises likelihood. This one lowers the *true cost* of cutting a word:

    its tokens + W × its wrong cuts + M × the morpheme boundaries that it leaves uncut

W is `--wrong-cost` and M is `--missed-cost`. With the defaults of 4.5 and 0, for 학교|에서:

    학교에서       1 token                  1
    학교·에서      2 tokens                 2
    학교에·서      2 tokens, 1 wrong cut    6.5

Only cuts in Korean can be wrong: one between two syllables, or the two inside a syllable that falls
back to its bytes. A cut at a weak boundary, as `scored_bpe` defines it, costs as if it were right
six times in ten.

Learning has four steps. The first is in `learner/candidates.py`, and `learner/fitting.py` runs the
others.

1. Every common substring of a word is a candidate piece. The commonest, four times as many as are
   wanted, are the first vocabulary.
2. Find each word's Viterbi path under the true cost, and from that what each piece saves. Put in
   the candidates that would save most, and drop the pieces with the lowest loss if removed. Repeat,
   shrinking each time, until the size is right.
3. The finished tokenizer knows no morphemes, so it cannot compute the true cost. It has only a cost
   for each piece. An averaged perceptron fits those, so that it finds good paths by itself. A
   trial run shows which pieces come out unreachable: dearer than some other cut of their own text.
   Those are banned, and another round of step 2 fills their places. There are up to three trials.
4. Fit the costs a last time. A piece that is still unreachable is made just cheap enough to use.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from korean_tok.support import hangul
from korean_tok.support.arrays import BoolArray, FloatArray, IntArray
from korean_tok.support.errors import InputError, VocabSizeError
from korean_tok.tokenizer import bytelevel
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import splitting, token_rules
from korean_tok.training.flat_arrays import SYLLABLE_BYTES, gather_rows, sum_by_number, to_offsets
from korean_tok.training.layout import Layout
from korean_tok.training.learner.candidates import Candidates, find_candidates
from korean_tok.training.learner.fitting import BYTE_COST, Fitter
from korean_tok.training.learner.lattice import Lattice
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.text_rows import TextRows
from korean_tok.training.training_data import TrainingData

DEFAULT_WRONG_COST = 4.5
DEFAULT_MISSED_COST = 0.0
_WEAK_IS_RIGHT = 0.6  # how often a weak boundary is taken to be a true one
_MAX_PIECE_LENGTH = 20  # characters
# A candidate must weigh at least (the weight of all words / the tokens wanted) / this.
_RARITY_LIMIT = 20
_MIN_WORD_WEIGHT = 1e-6  # for a required token, whose count is 0
_NEARLY_ZERO = 1e-9  # below any count that is not 0
_SPECIAL_TOKEN_SCORE = -1e4  # such a token is matched before the model runs, and never by it


class Words(NamedTuple):
    """The distinct texts to learn from, as characters end to end."""

    codes: IntArray  # the code points
    offsets: IntArray  # word i is codes[offsets[i]:offsets[i + 1]]
    counts: FloatArray
    weights: FloatArray
    cut_costs: FloatArray  # the true cost of a cut after each character
    required: IntArray  # the numbers of the words that must each be a piece


def train_fitted(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    wrong_cost = DEFAULT_WRONG_COST if options.wrong_cost is None else options.wrong_cost
    missed_cost = DEFAULT_MISSED_COST if options.missed_cost is None else options.missed_cost
    pattern = bpe.build_pattern(options, _choose_after_letters(options))
    chunks = splitting.pre_tokenize(data.words, pattern).sum_duplicates()
    if len(chunks) == 0:
        raise InputError("no word is left to learn from. Add more text.")
    required = bpe.load_required_tokens(options, pattern, layout)
    words = collect_words(chunks, required, wrong_cost, missed_cost)

    tokenizers = []
    for size in sizes:
        scores = _learn_scores(words, size, wrong_cost, options, layout, data.workers)
        tokenizer = _build_tokenizer(scores, layout, options.nfc)
        tokenizer.record |= {"wrong_cost": wrong_cost, "missed_cost": missed_cost}
        tokenizers.append(tokenizer)
    return tokenizers


def check_options(options: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    bpe.check_options(options, layout, sizes, _choose_after_letters(options))


def _choose_after_letters(options: MethodOptions) -> str:
    """By default a word keeps its closing punctuation, so that 했다. can be one piece.

    It also keeps a number before it, as in 2020년. Together those save a few percent of the tokens,
    for slightly more wrong cuts.

    The pattern only bounds the pieces and is not stored, so no other runtime has to know it. When
    the tokenizer encodes, it cuts the text only before each word.
    """
    return "" if options.pattern else splitting.CLOSING_MARKS


def collect_words(
    chunks: TextRows, required: TextRows, wrong_cost: float, missed_cost: float
) -> Words:
    """Turn the chunks into distinct words, with a weight and the true cost of each possible cut.

    A text with several analyses has a row for each. The tokenizer can cut it only one way, so it
    becomes one word, whose cut costs are the mean of its rows', by their counts.
    """
    rows = TextRows.concatenate([required, chunks])
    # Neighbours in sorted order share pieces, which the processor's cache then holds.
    order = np.asarray(pc.sort_indices(rows.column()), np.int64)
    rows = rows.take(order)
    is_korean = scored_bpe.has_hangul(rows)
    row_codes, first_bytes, row_offsets = rows.decode_characters()
    row_lengths = np.diff(row_offsets)

    # Each word takes its text from the first of its rows.
    row_words = rows.number_texts()
    _, first_rows = np.unique(row_words, return_index=True)
    codes = gather_rows(row_codes, row_offsets, first_rows)
    offsets = to_offsets(row_lengths[first_rows])
    counts = sum_by_number(row_words, rows.counts)

    # The cost of a cut before each character of each row, and then the mean for each word.
    edges = scored_bpe.classify_edges(rows, is_korean)[first_bytes]
    row_costs = _tabulate_cut_costs(wrong_cost, missed_cost)[edges]
    row_shares = rows.counts / np.maximum(counts[row_words], _NEARLY_ZERO)
    row_shifts = offsets[row_words] - row_offsets[:-1]
    positions = np.repeat(row_shifts, row_lengths) + np.arange(len(row_codes))
    costs_before = sum_by_number(positions, np.repeat(row_shares, row_lengths) * row_costs)

    # Only a cut between two syllables of one word is right or wrong, as when `compare` scores cuts.
    # The lattice wants the cost of a cut after each character, which is that before the next one.
    is_syllable = _are_syllables(codes)
    is_judged = is_syllable & np.roll(is_syllable, -1)
    is_judged[offsets[1:] - 1] = False
    cut_costs = np.where(is_judged, np.roll(costs_before, -1), 0).astype(np.float32)

    weights = _weigh_words(counts, is_korean[first_rows])
    return Words(codes, offsets, counts, weights, cut_costs, row_words[order < len(required)])


def _tabulate_cut_costs(wrong_cost: float, missed_cost: float) -> FloatArray:
    """Return the cost of a cut at each kind of edge.

    Paying M for each boundary that is left uncut is the same, up to a constant for the word, as
    earning M for each that is cut. So every cost can be charged at a cut.
    """
    costs = np.zeros(scored_bpe.EDGE_KINDS)
    costs[scored_bpe.NONE] = wrong_cost
    costs[scored_bpe.STRONG] = -missed_cost
    costs[scored_bpe.WEAK] = (1 - _WEAK_IS_RIGHT) * wrong_cost - _WEAK_IS_RIGHT * missed_cost
    return costs


def _weigh_words(counts: FloatArray, is_korean: BoolArray) -> FloatArray:
    """Weigh words as `compact` does: damp the common ones, and favour the Korean ones."""
    scoring = scored_bpe.COMPACT
    weights = counts * np.maximum(counts, 1) ** (scoring.count_power - 1)
    weights = weights * np.where(is_korean, 1, scoring.non_korean_weight)
    floored: FloatArray = np.maximum(weights, _MIN_WORD_WEIGHT)
    return floored


def _are_syllables(codes: IntArray) -> BoolArray:
    return (codes >= hangul.FIRST_SYLLABLE) & (codes <= hangul.LAST_SYLLABLE)


def _learn_scores(
    words: Words, size: int, wrong_cost: float, options: MethodOptions, layout: Layout, workers: int
) -> dict[bytes, float]:
    """Return the score of each of the 256 bytes, and then of each piece, the commonest first."""
    free_slots = layout.count_free_slots(size, len(bpe.BYTE_TOKENS))
    codes = words.codes
    # How many bytes each character has in UTF-8.
    character_sizes = np.ones(len(codes), np.int8)
    character_sizes[codes > 0x7F] = 2
    character_sizes[codes > 0x7FF] = 3
    character_sizes[codes > 0xFFFF] = 4

    # Step 1.
    candidates, mandatory, forbidden = _list_candidates(words, character_sizes, free_slots, options)
    # An ASCII character is a piece, but takes no free slot: it is one of the 256 bytes.
    is_ascii = (candidates.length == 1) & (character_sizes[candidates.example] == 1)
    piece_count = free_slots + int(is_ascii.sum())
    if mandatory.sum() > piece_count:
        raise token_rules.make_no_room_error()
    shortfall = piece_count - int((~forbidden).sum())
    if shortfall > 0:
        advice = "lower --min-count" if options.min_count else "add more text"
        raise VocabSizeError(size, size - shortfall, advice)

    # Steps 2 to 4. Byte fallback takes a token for each byte, and cuts a syllable wrongly twice.
    wrong_cut_costs = np.where(_are_syllables(codes), (SYLLABLE_BYTES - 1) * wrong_cost, 0)
    fallback_costs = character_sizes + wrong_cut_costs
    true_lattice = Lattice(
        offsets=words.offsets,
        weights=words.weights,
        cut_costs=words.cut_costs,
        fallback_costs=fallback_costs.astype(np.float32),
        longest=candidates.longest,
        parent=candidates.parent,
        length=candidates.length,
    )
    fitter = Fitter(true_lattice, candidates, mandatory, character_sizes, workers)
    kept, costs = fitter.fit(piece_count, forbidden)

    piece_costs = dict(zip(np.flatnonzero(kept).tolist(), costs.tolist(), strict=True))
    scores = dict.fromkeys(bpe.BYTE_TOKENS, -BYTE_COST)
    for piece in sorted(piece_costs, key=lambda piece: -candidates.weight[piece]):
        scores[_read_piece(words, candidates, piece)] = -piece_costs[piece]
    return scores


def _list_candidates(
    words: Words, character_sizes: IntArray, free_slots: int, options: MethodOptions
) -> tuple[Candidates, BoolArray, BoolArray]:
    """Return the candidates, a mask of those that must be kept, and one of those that may not be.

    Rare substrings are left out, unless that leaves fewer than two candidates for each slot.
    """
    byte_offsets = to_offsets(character_sizes)
    usual_min_weight = words.weights.sum() / max(free_slots, 1) / _RARITY_LIMIT
    for min_weight in (usual_min_weight, 0):
        candidates = find_candidates(
            words.codes,
            words.offsets,
            words.weights,
            words.counts,
            max_length=_MAX_PIECE_LENGTH,
            min_weight=min_weight,
            required_words=words.required,
        )
        starts = candidates.example
        piece_sizes = byte_offsets[starts + candidates.length] - byte_offsets[starts]
        is_one_byte = piece_sizes == 1

        mandatory = is_one_byte.copy()  # a byte is a token in any case
        mandatory[candidates.longest[words.offsets[words.required]]] = True
        forbidden = _find_forbidden(words, candidates, piece_sizes, options) & ~mandatory
        if (~forbidden).sum() >= 2 * free_slots + is_one_byte.sum():
            break
    return candidates, mandatory, forbidden


def _find_forbidden(
    words: Words, candidates: Candidates, piece_sizes: IntArray, options: MethodOptions
) -> BoolArray:
    """Return a mask of the candidates that the options rule out."""
    is_too_long = piece_sizes > (options.max_token_length or np.inf)
    is_too_rare = candidates.occurrences < (options.min_count or _NEARLY_ZERO)
    forbidden = is_too_long | is_too_rare
    excluder = token_rules.TokenExcluder(options)
    if excluder.has_rules:
        for piece in range(len(forbidden)):
            if excluder.excludes(_read_piece(words, candidates, piece)):
                forbidden[piece] = True
    return forbidden


def _read_piece(words: Words, candidates: Candidates, piece: int) -> bytes:
    """Return a piece's text in UTF-8."""
    start = candidates.example[piece]
    codes = words.codes[start : start + candidates.length[piece]]
    return codes.tobytes().decode("utf-32-le").encode()


def _build_tokenizer(scores: dict[bytes, float], layout: Layout, nfc: bool) -> Tokenizer:
    file_scores = {bytelevel.encode_bytes(token): score for token, score in scores.items()}
    vocab = [
        [token, file_scores.get(token, _SPECIAL_TOKEN_SCORE)]
        for token in layout.build_vocab(list(file_scores))
    ]
    # The 256 bytes are ordinary pieces here, so the model needs no fallback of its own.
    model = {"type": "Unigram", "unk_id": None, "vocab": vocab, "byte_fallback": False}
    return layout.build_tokenizer(model, **bytelevel.make_unigram_stages(nfc=nfc))
