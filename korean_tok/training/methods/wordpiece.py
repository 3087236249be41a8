"""`wordpiece`: a BERT-style tokenizer, learnt by WordPiece's own score.

It merges pairs as BPE does, but starts from characters, and ranks a pair by

    count(ab) / (count(a) × count(b))

which is highest for the pair that is least likely to meet by chance. A token that continues a word
is written with ## before it, as in 학교 ##에서.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from korean_tok.counting.recipe import POLYGLOT_SPECIALS
from korean_tok.support import progress
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.settings import BERT_ROLES
from korean_tok.training import splitting
from korean_tok.training.flat_arrays import sum_by_number
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import MergeLearner, ScoredPair, Sequences
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.text_rows import TextRows
from korean_tok.training.training_data import TrainingData

CONTINUATION = "##"
# BERT's punctuation is Unicode's, and every ASCII symbol. Each mark is a word of its own.
_PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"
_BERT_WORDS = rf"[{_PUNCTUATION}]|[^\s{_PUNCTUATION}]+"
_UNKNOWN_SHARE = 5e-5  # the share of characters, the rarest, whose words become [UNK]
_LEFT_OUT = ""  # stands in the alphabet for such a character, so that the others keep their ids
_UNPREFIXED = 1 << 21  # above every code point


def train_wordpiece(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    layout = _add_bert_tokens(layout)
    words = data.words if options.morphemes else data.words.drop_marks()
    words = splitting.pre_tokenize(words, _BERT_WORDS, drop_gaps=True).sum_duplicates()
    sequences, full_alphabet = to_character_sequences(words, CONTINUATION)

    tokenizers = []
    for size in sizes:
        free_slots = (
            layout.count_free_slots(size, 1) + 1
        )  # a size with no room for one token is refused
        alphabet = _trim_alphabet(sequences, full_alphabet, free_slots)
        tokens, min_count = _learn_tokens(sequences, alphabet, free_slots, options)
        if len(tokens) < free_slots:
            advice = "lower --min-count" if min_count > 1 else "add more text"
            raise VocabSizeError(size, size - free_slots + len(tokens), advice)
        progress.log.info(
            "WordPiece merged only pairs seen %d times or more (--min-count).", min_count
        )
        tokenizer = _build_tokenizer(tokens, layout)
        tokenizer.record["min_count"] = min_count
        tokenizers.append(tokenizer)
    return tokenizers


def to_character_sequences(words: TextRows, prefix: str) -> tuple[Sequences, list[str]]:
    """Return the words as sequences of characters, and the alphabet that their ids refer to.

    All but a word's first character carry the `prefix`, which may be empty. A word with morpheme
    marks becomes a sequence for each morpheme, so that no merge crosses a boundary.
    """
    codes, first_bytes, offsets = words.decode_characters()
    is_unprefixed = np.full(len(codes), prefix == "")
    is_unprefixed[offsets[:-1]] = True
    # 교 and ##교 are two symbols. These keys sort those with the prefix first.
    keys = codes + np.where(is_unprefixed, _UNPREFIXED, 0).astype(np.uint32)
    distinct_keys, symbols = np.unique(keys, return_inverse=True)
    alphabet = []
    for key in distinct_keys.tolist():
        if key >= _UNPREFIXED:
            alphabet.append(chr(key - _UNPREFIXED))
        else:
            alphabet.append(prefix + chr(key))

    starts_sequence = words.marks[first_bytes] != 0
    starts_sequence[offsets[:-1]] = True
    sequence_offsets = np.append(np.flatnonzero(starts_sequence), len(codes))
    counts = np.repeat(words.counts, np.diff(offsets))[starts_sequence]
    return Sequences(symbols, sequence_offsets, counts), alphabet


def generate_merges(
    learner: MergeLearner, tokens: list[str], prefix: str, max_bytes: float = np.inf
) -> Iterator[ScoredPair]:
    """Make one merge for each pair that is asked for, and append its new token to `tokens`."""

    def join(left: int, right: int) -> str:
        return tokens[left] + tokens[right].removeprefix(prefix)

    def is_allowed(left: int, right: int) -> bool:
        if tokens[left] == _LEFT_OUT or tokens[right] == _LEFT_OUT:
            return False
        return len(join(left, right).removeprefix(prefix).encode()) <= max_bytes

    while pair := learner.merge_best(is_allowed):
        tokens.append(join(pair.left, pair.right))
        yield pair


def _add_bert_tokens(layout: Layout) -> Layout:
    """BERT's special tokens replace the default ones, and come before any that the user named."""
    user_specials = () if layout.specials == POLYGLOT_SPECIALS else layout.specials
    specials = tuple(dict.fromkeys([*BERT_ROLES.values(), *user_specials]))
    return replace(layout, specials=specials, roles=BERT_ROLES | layout.roles)


def _trim_alphabet(sequences: Sequences, alphabet: list[str], max_size: int) -> list[str]:
    """Return the alphabet with its rarest symbols left out, and at most `max_size` left in."""
    weights = np.repeat(sequences.counts, np.diff(sequences.offsets))
    counts = sum_by_number(sequences.symbols, weights, len(alphabet))
    rarest_first = np.argsort(counts, kind="stable")
    running_total = np.cumsum(counts[rarest_first])
    rare_count = int(np.searchsorted(running_total, _UNKNOWN_SHARE * counts.sum()))
    trimmed = list(alphabet)
    for symbol in rarest_first[: max(rare_count, len(alphabet) - max_size)]:
        trimmed[symbol] = _LEFT_OUT
    return trimmed


def _learn_tokens(
    sequences: Sequences, alphabet: list[str], free_slots: int, options: MethodOptions
) -> tuple[list[str], int]:
    """Return up to `free_slots` tokens, and the least count that a pair needed to be merged.

    The score favours rare pairs, and would fill the vocabulary with typing errors. So by default a
    pair must be as common as the last one that BPE would merge at this size, or as near to that
    as still fills the vocabulary.
    """
    merge_count = free_slots - (len(alphabet) - alphabet.count(_LEFT_OUT))

    def run(*, likelihood: bool, min_count: int) -> tuple[list[str], float]:
        """Return the vocabulary, and the count of the last pair that was merged."""
        tokens = list(alphabet)
        learner = MergeLearner(
            sequences, len(tokens), merge_count, min_count=min_count, likelihood=likelihood
        )
        merges = generate_merges(learner, tokens, CONTINUATION, options.max_token_length or np.inf)
        last_count = 1.0
        with progress.track_stage("Learning", merge_count) as advance:
            for pair in islice(merges, merge_count):
                last_count = pair.occurrences
                advance(1)
        return [token for token in tokens if token != _LEFT_OUT], last_count

    if options.min_count:
        tokens, _ = run(likelihood=True, min_count=options.min_count)
        return tokens, options.min_count

    _, last_bpe_count = run(likelihood=False, min_count=0)
    min_count = max(int(last_bpe_count), 1)
    tokens, _ = run(likelihood=True, min_count=min_count)
    while len(tokens) < free_slots and min_count > 1:
        min_count = min_count * 3 // 4
        tokens, _ = run(likelihood=True, min_count=min_count)
    return tokens, min_count


def _build_tokenizer(tokens: Sequence[str], layout: Layout) -> Tokenizer:
    model = {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": CONTINUATION,
        "max_input_chars_per_word": 100,
        "vocab": layout.build_vocab(tokens),
    }
    tokenizer = layout.build_tokenizer(
        model,
        pre_tokenizer={"type": "BertPreTokenizer"},
        decoder={"type": "WordPiece", "prefix": CONTINUATION, "cleanup": False},
    )
    vocab_lines = "".join(f"{token.raw}\n" for token in tokenizer.tokens.values())
    config = layout.build_config_files(
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        do_lower_case=False,  # for those who load it as BertTokenizer
        tokenize_chinese_chars=False,
    )
    tokenizer.companions = {"vocab.txt": vocab_lines.encode()} | config
    return tokenizer
