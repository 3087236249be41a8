"""How a corpus uses each token: how often, and in how many different contexts.

A token that is used often, but always between the same neighbours, was learnt from boilerplate.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow.compute as pc

from korean_tok.corpus.column_bytes import GOLDEN_RATIO
from korean_tok.corpus.columns import to_texts
from korean_tok.corpus.corpus import Corpus, make_no_text_error
from korean_tok.corpus.counts_file import Counts, get_metadata, get_name
from korean_tok.counting import rows
from korean_tok.support import progress
from korean_tok.support.arrays import FloatArray
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.tokenizer import long_text
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token

_CHARACTERS_PER_BATCH = 200_000
_WORDS_PER_BATCH = 20_000
_INNER_SPACE = re.compile(rb"\S (\S|\Z)")  # counts are of words, which are cut at such a space
_NEIGHBOURS = 3  # tokens on either side that make a context

# Contexts are too many to keep. Each is hashed to one of a token's bits, and the share of bits that
# is still clear tells how many there were. This is known as linear counting.
_BITS_PER_TOKEN = 256
_MIN_CLEAR_SHARE = 0.2  # with fewer clear bits, the estimate is too rough to use

RARE_BELOW = 5  # a token that is used fewer times than this is rare
# By Zipf's law a vocabulary's last tokens have about a tenth of the mean number of uses. With this
# mean, they are then expected twice as often as would make them rare.
ENOUGH_USES_PER_TOKEN = 100
_MAX_RARE_SHARE = 0.1  # a smaller corpus serves if it makes no more of the tokens rare


def can_be_rare(token: Token) -> bool:
    """A special token or a single byte is needed however seldom it is used."""
    return token.kind == "text" and len(token.surface) > 1


def _get_learnt_bytes(record: Mapping[str, Any]) -> int | None:
    """Return the size of the corpus that all the tokens were learnt from, if the record has it."""
    corpus = record.get("corpus")
    if "base" in record or not isinstance(corpus, dict):  # a base brings tokens of its own
        return None
    size = corpus.get("bytes")
    return size if isinstance(size, int) else None


class Usage:
    """Each token's uses in a corpus, which may be text, counts files or both."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        size = max(tokenizer.tokens) + 1
        self.counts = np.zeros(size, np.int64)  # each token's uses
        self.in_texts = np.zeros(size, np.int64)  # those in running text, which have a context
        self._context_bits = np.zeros((size, _BITS_PER_TOKEN), bool)
        self._gap_id = size  # it stands between two texts

        # Copies of a template differ in their numbers, so only tokens with a letter are context.
        self._is_context = np.zeros(size + 1, bool)
        self._is_context[self._gap_id] = True
        for index, token in tokenizer.tokens.items():
            text = token.surface.decode(errors="replace")
            self._is_context[index] = any(char.isalpha() or char == "\ufffd" for char in text)

    def add_texts(self, texts: Iterable[str]) -> None:
        gap = [self._gap_id] * _NEIGHBOURS
        for batch in batched(texts, _CHARACTERS_PER_BATCH):
            stream = list(gap)
            for text_ids in long_text.encode_texts(self._tokenizer, batch):
                stream += text_ids
                stream += gap
            ids = np.array(stream, np.int64)
            positions = np.flatnonzero(ids != self._gap_id)

            # For each token, where its nearest neighbours are among the tokens that are context.
            is_context = self._is_context[ids]
            context_ids = ids[is_context].astype(np.uint64)
            next_neighbour = np.cumsum(is_context)[positions]
            previous_neighbour = np.where(
                is_context[positions], next_neighbour - 2, next_neighbour - 1
            )

            hashes = np.zeros(len(positions), np.uint64)
            for distance in range(_NEIGHBOURS):
                for neighbour in (next_neighbour + distance, previous_neighbour - distance):
                    hashes = (hashes + context_ids[neighbour]) * np.uint64(GOLDEN_RATIO)
                    hashes ^= hashes >> np.uint64(31)
            self._context_bits[ids[positions], hashes % np.uint64(_BITS_PER_TOKEN)] = True

            uses = np.bincount(ids[positions], minlength=len(self.counts))
            self.counts += uses
            self.in_texts += uses

    def add_counts(self, counts: Counts) -> None:
        """Add the uses in a counts file, by encoding each of its words once."""
        tokenizer = self._tokenizer
        spans_words = any(
            token.kind == "text" and _INNER_SPACE.search(token.surface)
            for token in tokenizer.tokens.values()
        )
        if spans_words or tokenizer.needs_mecab or get_metadata(counts).recipe.unit == "morpheme":
            raise InputError(
                f"{get_name(counts)} is counts, which do not show how {tokenizer.name} cuts the "
                "text that they came from. Give that text."
            )

        for words in rows.read_words(counts):
            # Words are cut only before a lone space. So one with no space before it, or with
            # indentation, is the first of its text.
            is_later = pc.match_substring_regex(words["word"], r"^ \S")
            for subset, encode in (
                (words.filter(is_later), tokenizer.continuing_many),
                (words.filter(pc.invert(is_later)), tokenizer.encode_many),
            ):
                for batch in subset.to_batches(_WORDS_PER_BATCH):
                    encoded = encode(batch["word"].to_pylist())
                    ids = np.fromiter(chain.from_iterable(encoded), np.int64)
                    lengths = np.fromiter(map(len, encoded), np.int64)
                    np.add.at(
                        self.counts, ids, np.repeat(rows.to_integers(batch["count"]), lengths)
                    )

    def is_too_small(self) -> bool:
        """Whether the corpus is too small to tell which tokens are rare.

        In a small text most tokens are rare by chance, which says nothing about them. But a text
        that is about as large as the one that they were learnt from is all there is to judge by.
        """
        tokens = self._tokenizer.tokens
        text_bytes = sum(int(self.counts[index]) * len(tokens[index].surface) for index in tokens)
        learnt_bytes = _get_learnt_bytes(self._tokenizer.record)
        if learnt_bytes is not None and text_bytes >= learnt_bytes / 2:
            return False

        ids = [index for index, token in tokens.items() if can_be_rare(token)]
        rare_count = np.count_nonzero(self.counts[ids] < RARE_BELOW)
        has_many_rare = rare_count > _MAX_RARE_SHARE * len(ids)
        return bool(has_many_rare and self.counts.sum() < ENOUGH_USES_PER_TOKEN * len(ids))

    def estimate_contexts(self) -> FloatArray:
        """Estimate how many different contexts each token has: infinity if too many to tell."""
        clear_share = 1 - self._context_bits.mean(axis=1)
        estimate = -_BITS_PER_TOKEN * np.log(np.maximum(clear_share, _MIN_CLEAR_SHARE))
        return np.where(clear_share > _MIN_CLEAR_SHARE, estimate, np.inf)


def measure_usage(tokenizer: Tokenizer, corpus: Corpus) -> Usage:
    usage = Usage(tokenizer)
    for counts in corpus.counts:
        usage.add_counts(counts)
    if corpus.has_text:
        with progress.track_stage("Encoding", corpus.stored_bytes, in_bytes=True) as advance:
            usage.add_texts(to_texts(corpus.read_columns(advance)))
        corpus.reading.log_summary()
    if not usage.counts.any():
        raise make_no_text_error()
    return usage
