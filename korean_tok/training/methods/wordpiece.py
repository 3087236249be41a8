"""WordPiece, by its own score: count(ab) / (count(a) × count(b))."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.support import progress
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.settings import BERT_ROLES
from korean_tok.training import splitting
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import Candidate, Learner, Sequences
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.pieces import Pieces
from korean_tok.training.training_data import TrainingData

MARK = "##"
_PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"
_BERT_WORDS = rf"[{_PUNCTUATION}]|[^\s{_PUNCTUATION}]+"
_LEFT_OUT = 5e-5  # the share of characters, the rarest, whose words become [UNK]


def symbols_of(words: Pieces, *, marked: bool = True) -> tuple[Sequences, list[str]]:
    """Words as characters, and the alphabet. With `marked`, all but a word's first carry ##."""
    codes, starts, offsets = words.characters()
    inner = np.full(len(codes), marked)
    inner[offsets[:-1]] = False
    keys, symbols = np.unique(codes + (~inner << np.uint32(21)), return_inverse=True)
    alphabet = [MARK * (key < 1 << 21) + chr(key % (1 << 21)) for key in keys.tolist()]
    cuts = words.marks[starts] != 0
    cuts[offsets[:-1]] = True
    counts = np.repeat(words.counts, np.diff(offsets))[cuts]
    return Sequences(symbols, np.append(np.flatnonzero(cuts), len(codes)), counts), alphabet


def steps(
    learner: Learner, tokens: list[str], longest: float = np.inf, mark: str = MARK
) -> Iterator[Candidate]:
    """Merge for as long as it is asked to, appending each new token to `tokens`."""

    def joined(left: int, right: int) -> str:
        return tokens[left] + tokens[right].removeprefix(mark)

    def fits(left: int, right: int) -> bool:
        known = tokens[left] and tokens[right]
        return bool(known) and len(joined(left, right).removeprefix(mark).encode()) <= longest

    while chosen := learner.step(fits):
        tokens.append(joined(chosen.left, chosen.right))
        yield chosen


def _trimmed(sequences: Sequences, alphabet: list[str], most: int) -> list[str]:
    """The alphabet with its rarest symbols blanked."""
    weights = np.repeat(sequences.counts, np.diff(sequences.offsets))
    counts = np.bincount(sequences.symbols, weights, len(alphabet))
    rarest = np.argsort(counts, kind="stable")
    cut = int(np.searchsorted(np.cumsum(counts[rarest]), _LEFT_OUT * counts.sum()))
    blank = set(rarest[: max(cut, len(alphabet) - most)].tolist())
    return ["" if index in blank else symbol for index, symbol in enumerate(alphabet)]


def _learn(
    sequences: Sequences,
    alphabet: list[str],
    number: int,
    tuning: MethodOptions,
    min_count: int | None,
) -> tuple[list[str], float]:
    """The vocabulary and the last merge's count. With no `min_count`, merge by frequency."""
    tokens, last = list(alphabet), 1.0
    learner = Learner(
        sequences, len(tokens), number, min_count=min_count or 0, likelihood=min_count is not None
    )
    with progress.stage("Learning", number) as advance:
        merges = steps(learner, tokens, tuning.max_token_length or np.inf)
        for _, chosen in zip(range(number), merges, strict=False):
            last = chosen.occurrences
            advance(1)
    return list(filter(None, tokens)), last


def _assemble(tokens: Sequence[str], layout: Layout) -> Tokenizer:
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": MARK}
    tokenizer = layout.around(
        {**model, "max_input_chars_per_word": 100, "vocab": layout.vocab(tokens)},
        pre_tokenizer={"type": "BertPreTokenizer"},
        decoder={"type": "WordPiece", "prefix": MARK, "cleanup": False},
    )
    listing = "".join(f"{token.raw}\n" for token in tokenizer.tokens.values())
    tokenizer.companions = {"vocab.txt": listing.encode()} | layout.companions(
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        do_lower_case=False,  # for those who load it as BertTokenizer
        tokenize_chinese_chars=False,
    )
    return tokenizer


def wordpiece(
    data: TrainingData, tuning: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    own = () if layout.specials == POLYGLOT_SPECIALS else layout.specials
    specials = tuple(dict.fromkeys([*BERT_ROLES.values(), *own]))
    layout = replace(layout, specials=specials, roles=BERT_ROLES | layout.roles)
    words = data.words if tuning.morphemes else data.words.unmarked()
    sequences, every = symbols_of(
        splitting.pre_tokenize(words, _BERT_WORDS, drop_gaps=True).distinct()
    )
    made = []
    for size in sizes:
        room = layout.room(size, 1) + 1
        alphabet = _trimmed(sequences, every, room)
        number = room - sum(map(bool, alphabet))
        # The score favours rare pairs. So by default a pair must be as common as the last one
        # that BPE would merge at this size, or as near to that as still fills the vocabulary.
        floor = tuning.min_count or int(_learn(sequences, alphabet, number, tuning, None)[1]) or 1
        tokens, _ = _learn(sequences, alphabet, number, tuning, floor)
        while len(tokens) < room and floor > 1 and not tuning.min_count:
            floor = floor * 3 // 4
            tokens, _ = _learn(sequences, alphabet, number, tuning, floor)
        if len(tokens) < room:
            advice = "lower --min-count" if floor > 1 else "add more text"
            raise VocabSizeError(size, size - room + len(tokens), advice)
        progress.log.info("WordPiece merged only pairs seen %d times or more (--min-count).", floor)
        made.append(_assemble(tokens, layout))
        made[-1].record["min_count"] = floor
    return made
