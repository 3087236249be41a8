"""The method `grammar`: boundary-scored BPE, learnt in three stages.

BPE applies its merges in the order in which they were learnt, so an early merge can block a later
one. The stages put first what matters most. Take 근처의 숙소에 대한 (about lodging nearby):

    the stage    what it learns                         the text is then
    1. stems     morphemes, with no space               근처 의 ␣ 숙소 에 ␣ 대한
    2. joins     spaces, whole words, and grammar       근처 의 ␣ 숙소 에␣대한
    3. spaces    a lone space joins the token before    근처 의␣ 숙소 에␣대한

Other BPEs need two tokens for a stem, ␣숙소 and 숙소, and for a rare one they can afford only the
first. After a quotation mark or in a compound it is then cut wrongly. Here it has one token, which
serves everywhere, and stage 2 adds the form with a space if the stem is common.

Stage 2 also joins whole morphemes, within a word and across the spaces that `constructions` allows.
`scoring` says what each merge gains in these two stages, and `leftover_spaces` is the third.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from korean_tok.support.errors import InputError
from korean_tok.tokenizer import patterns
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training import splitting, token_rules
from korean_tok.training.layout import Layout
from korean_tok.training.learner.merging import MergeLearner, Sequences
from korean_tok.training.methods import bpe, scored_bpe
from korean_tok.training.methods.bpe import BYTE_TOKENS, Merge
from korean_tok.training.methods.catalogue import MethodOptions
from korean_tok.training.methods.grammar import constructions, leftover_spaces, scoring, shapes
from korean_tok.training.text_rows import TextRows, round_to_grid
from korean_tok.training.training_data import TrainingData

DEFAULT_WRONG_COST = 2.25
DEFAULT_MAX_WORDS = 4
_STEM_SHARE = 0.5  # of the slots; more gives fewer wrong cuts, and more spaces that stand alone
# In stage 1, a word seen n times weighs n to this power. That favours a stem that is in many
# different words over one source's favourite word.
_COUNT_POWER = 0.85
_MIN_SIGHTINGS = 3  # in the sample, for a token that goes past the end of a word
_SPACE_LEFT_FOR_LATER = re.compile(
    rb" [\xea-\xed]"  # before the first byte of a Hangul syllable
    rb"|[^ ] "  # after a word
    rb"|  "  # in a run, or else indentation would take the space from the word after it
)


@dataclass(frozen=True)
class _Settings:
    """The options, with the defaults filled in."""

    wrong_cost: float
    max_words: int
    max_digits: int
    word_patterns: list[str]  # words are cut by each of these before anything is learnt
    stored_pattern: str  # the finished tokenizer encodes with this one

    @classmethod
    def from_options(cls, options: MethodOptions) -> "_Settings":
        if options.digits and options.digits > shapes.MAX_DIGITS:
            raise InputError(
                f"--digits cannot be {options.digits} in grammar, which cuts numbers into groups "
                f"of {shapes.MAX_DIGITS} as llama.cpp does. Use 1, 2 or 3."
            )
        max_words = options.max_token_words or DEFAULT_MAX_WORDS

        # A pattern that the user names always limits what is learnt. It is stored only if no token
        # spans words, since it would cut those that do.
        word_patterns = [patterns.GRAMMAR]
        stored_pattern = patterns.GRAMMAR
        if options.pattern and max_words == 1:
            stored_pattern = bpe.build_pattern(options)
            word_patterns.insert(0, stored_pattern)
        elif options.pattern:
            word_patterns.insert(0, bpe.build_pattern(options, splitting.MORE_WORDS))
        return cls(
            wrong_cost=DEFAULT_WRONG_COST if options.wrong_cost is None else options.wrong_cost,
            max_words=max_words,
            max_digits=options.digits or shapes.MAX_DIGITS,
            word_patterns=word_patterns,
            stored_pattern=stored_pattern,
        )

    def list_required_texts(self, options: MethodOptions, layout: Layout) -> list[str]:
        digit_limit = f"[0-9]{{1,{self.max_digits}}}"
        return bpe.list_required_texts(options, [*self.word_patterns, digit_limit], layout)

    def split(self, rows: TextRows) -> TextRows:
        for pattern in self.word_patterns:
            rows = splitting.pre_tokenize(rows, pattern)
        return rows.sum_duplicates()


def check_options(options: MethodOptions, layout: Layout, sizes: Sequence[int]) -> None:
    """Refuse a bad pattern, a required token that cannot be made, or a size that is too small."""
    _Settings.from_options(options).list_required_texts(options, layout)
    layout.check_size(min(sizes), len(BYTE_TOKENS))


def train_grammar(
    data: TrainingData, options: MethodOptions, layout: Layout, sizes: Sequence[int]
) -> list[Tokenizer]:
    trainer = _Trainer(data, options, layout)
    return [trainer.train(size) for size in sizes]


class _Trainer:
    """Prepares the text once, and then learns a tokenizer of any size from it."""

    def __init__(self, data: TrainingData, options: MethodOptions, layout: Layout) -> None:
        self._options = options
        self._layout = layout
        self._settings = settings = _Settings.from_options(options)
        # The sample of whole texts. It is empty if no token may span words.
        self._passages = data.passages.take(np.flatnonzero(scored_bpe.has_hangul(data.passages)))
        self._min_count = options.min_count or 0
        self._excluder = token_rules.TokenExcluder(options)
        self._is_allowed = bpe.add_user_limits(
            lambda token: shapes.has_allowed_shape(token, settings.max_words, settings.max_digits),
            options,
            self._excluder,
        )

        # The learner reads words, constructions, and last the required tokens with a count of 0.
        words = settings.split(data.words)
        joined = settings.split(constructions.collect_constructions(self._passages))
        self._required = settings.list_required_texts(options, layout)
        required = TextRows.from_texts(self._required, [0] * len(self._required))
        rows = TextRows.concatenate([words, joined, required])
        self._required_rows = range(len(rows) - len(required), len(rows))
        self._text = replace(bpe.to_byte_sequences(rows), edges=scoring.classify_edges(rows))
        # Only the words count in stage 1. The other rows are there to be cut as they are.
        self._stem_weights = np.zeros(len(rows))
        self._stem_weights[: len(words)] = round_to_grid(
            words.counts * words.compute_damping(_COUNT_POWER)
        )

    def train(self, size: int) -> Tokenizer:
        merge_count = self._layout.count_free_slots(size, len(BYTE_TOKENS))
        merges = self._learn(merge_count)
        if len(merges) < merge_count:
            # The error names a size that can be made. A smaller size gives stage 1 fewer slots,
            # and so may yield fewer merges still. So try again until one is filled.
            possible = merge_count
            while len(merges) < possible:
                possible = len(merges)
                merges = self._learn(possible)
            raise bpe.make_size_error(size, size - merge_count + possible, self._options)

        if self._required:
            self._excluder.check(left + right for left, right in merges)
        tokenizer = self._build_tokenizer(merges)
        tokenizer.record |= {
            "wrong_cost": self._settings.wrong_cost,
            "max_token_words": self._settings.max_words,
        }
        return tokenizer

    def _learn(self, merge_count: int) -> list[Merge]:
        """Run the three stages. The merges are fewer than asked for if the pairs run out."""
        # Stage 2 makes the required tokens, so their slots are set aside before the division.
        free_slots = max(merge_count - _count_prefixes(self._required), 0)
        stems, text = self._learn_stems(int(_STEM_SHARE * free_slots))
        joins = self._learn_joins(text, stems, merge_count - len(stems))
        del text

        tokenizer = self._build_tokenizer([*stems, *joins])
        spaces = leftover_spaces.score_merges(
            tokenizer, self._passages, self._is_allowed, _MIN_SIGHTINGS, self._min_count
        )
        required = [text.encode() for text in self._required]
        return stems + leftover_spaces.make_room(joins, spaces, merge_count - len(stems), required)

    def _learn_stems(self, merge_count: int) -> tuple[list[Merge], Sequences]:
        """Stage 1. Returns its merges, and the text in the tokens that they make."""
        gains = scoring.build_gain_table(self._settings.wrong_cost, with_joins=False)
        text = replace(self._text, weights=self._stem_weights, gains=gains)
        learner = self._start_learner(text, BYTE_TOKENS, merge_count)

        def is_allowed(token: bytes) -> bool:
            return not _SPACE_LEFT_FOR_LATER.search(token) and self._is_allowed(token)

        merges = bpe.run_learner(learner, BYTE_TOKENS, merge_count, is_allowed)
        return list(merges), learner.apply_merges(self._text)

    def _learn_joins(
        self, text: Sequences, stems: Sequence[Merge], merge_count: int
    ) -> dict[Merge, float]:
        """Stage 2. Returns its merges with their scores."""
        gains = scoring.build_gain_table(self._settings.wrong_cost, with_joins=True)
        tokens = BYTE_TOKENS + [left + right for left, right in stems]
        learner = self._start_learner(replace(text, gains=gains), tokens, merge_count)
        # Each text of the sample stands for about this many in the corpus.
        sample_weight = float(np.median(self._passages.counts)) if len(self._passages) else 0
        min_spanning_count = _MIN_SIGHTINGS * sample_weight

        def is_allowed(token: bytes) -> bool:
            if token.endswith(b" ") and not token.isspace():  # it is for stage 3
                return False
            if len(token.split()) > 1 and learner.count_best_pair() < min_spanning_count:
                return False
            return self._is_allowed(token)

        return bpe.run_learner(learner, tokens, merge_count, is_allowed, self._required_rows)

    def _start_learner(
        self, text: Sequences, tokens: Sequence[bytes], merge_count: int
    ) -> MergeLearner:
        return MergeLearner(text, len(tokens), merge_count, min_count=self._min_count)

    def _build_tokenizer(self, merges: Sequence[Merge]) -> Tokenizer:
        pattern = self._settings.stored_pattern
        return bpe.build_tokenizer(merges, pattern, self._layout, self._options.nfc)


def _count_prefixes(texts: Sequence[str]) -> int:
    """Return how many merges it would take to make these texts from bytes, left to right."""
    prefixes: set[bytes] = set()
    for text in texts:
        token = text.encode()
        prefixes.update(token[:end] for end in range(2, len(token) + 1))
    return len(prefixes)
