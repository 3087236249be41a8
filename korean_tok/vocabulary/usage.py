"""How a corpus uses each token: how often, and in how many different contexts.

A token that is used often, but always between the same neighbours, was learnt from boilerplate.
"""

from collections.abc import Iterable
from itertools import chain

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
from korean_tok.tokenizer.base import Tokenizer

_CHARACTERS_PER_BATCH = 200_000
_WORDS_PER_BATCH = 20_000
_NEIGHBOURS = 3  # tokens on either side that make a context

# Contexts are too many to keep. Each is hashed to one of a token's bits, and the share of bits that
# is still clear tells how many there were. This is known as linear counting.
_BITS_PER_TOKEN = 256
_MIN_CLEAR_SHARE = 0.2  # with fewer clear bits, the estimate is too rough to use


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
            for text_ids in self._tokenizer.encode_many(batch):
                stream += text_ids + gap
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
            token.kind == "text" and len(token.surface.split()) > 1
            for token in tokenizer.tokens.values()
        )
        if spans_words or tokenizer.needs_mecab or get_metadata(counts).recipe.unit == "morpheme":
            raise InputError(
                f"{get_name(counts)} is counts, which do not show how {tokenizer.name} cuts the "
                "text that they came from. Give that text."
            )

        for words in rows.read_words(counts):
            # Only the first word of a text has no space before it.
            is_later = pc.starts_with(words["word"], " ")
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
