"""How a corpus uses each token: how often, and in how many different places."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from korean_tok.corpus.reading import ReadOptions
from korean_tok.corpus.sources import check_overrides
from korean_tok.counting import rows
from korean_tok.counting.counts import Counts, name_of, read_batches, recipe_of
from korean_tok.counting.inputs import Corpus, Inputs
from korean_tok.jobs import planning
from korean_tok.support import progress
from korean_tok.support.batching import batched
from korean_tok.support.errors import InputError
from korean_tok.support.jit import Array
from korean_tok.tokenizer.base import Tokenizer

_AT_ONCE = 200_000  # characters
_AROUND = 3  # tokens on either side that make a place
_MARKS = 256  # each place sets one of so many marks, and their number tells how many there were
_ODD = np.uint64(0x9E3779B97F4A7C15)


def _flattened(encoded: Sequence[Sequence[int]]) -> tuple[Array, Array]:
    return np.fromiter(chain.from_iterable(encoded), np.int64), np.array(list(map(len, encoded)))


class Usage:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer, size = tokenizer, max(tokenizer.tokens) + 1
        self.counts = np.zeros(size, np.int64)
        self.in_texts = np.zeros(size, np.int64)  # those of the uses whose place is known
        self._marks = np.zeros((size, _MARKS), bool)
        # Copies of a template differ in their numbers, so tokens with no letter are no context.
        self._is_context = np.zeros(size + 1, bool)
        for index, token in tokenizer.tokens.items():
            text = token.surface.decode(errors="replace")
            self._is_context[index] = any(char.isalpha() or char == "\ufffd" for char in text)
        self._is_context[size] = True  # the gap between two texts

    def add_texts(self, texts: Iterable[str]) -> None:
        size = len(self.counts)
        gap = [size] * _AROUND
        for batch in batched(texts, _AT_ONCE):
            encoded = self._tokenizer.encode_many(batch)
            ids = np.fromiter(chain(gap, *(chain(one, gap) for one in encoded)), np.int64)
            is_context, at = self._is_context[ids], np.flatnonzero(ids < size)
            context, after = ids[is_context].astype(np.uint64), np.cumsum(is_context)[at]
            places = np.zeros(len(at), np.uint64)
            for step in range(_AROUND):
                for neighbour in (after + step, after - is_context[at] - 1 - step):
                    places = (places + context[neighbour]) * _ODD
                    places ^= places >> np.uint64(31)
            self._marks[ids[at], places % np.uint64(_MARKS)] = True
            used = np.bincount(ids[at], minlength=size)
            self.counts += used
            self.in_texts += used

    def add_counts(self, counts: Counts) -> None:
        tokenizer = self._tokenizer
        ordinary = (token.surface for token in tokenizer.tokens.values() if token.kind == "text")
        spans_words = any(len(surface.split()) > 1 for surface in ordinary)
        if spans_words or tokenizer.needs_mecab or recipe_of(counts).unit == "morpheme":
            raise InputError(
                f"{name_of(counts)} is counts, which do not show how {tokenizer.name} cuts the "
                "text that they came from. Give that text."
            )
        for table in map(rows.select_words, read_batches(counts)):
            spaced = pc.starts_with(table["word"], " ")
            for chosen, encode in (
                (spaced, tokenizer.continuing_many),
                (pc.invert(spaced), tokenizer.encode_many),
            ):
                for part in table.filter(chosen).to_batches(20_000):
                    ids, lengths = _flattened(encode(part["word"].to_pylist()))
                    if len(ids):
                        np.add.at(
                            self.counts, ids, np.repeat(rows.to_integers(part["count"]), lengths)
                        )

    def places(self) -> Array:
        """About how many different places each token is in; infinite where too many to tell."""
        free = 1 - self._marks.mean(axis=1)
        return np.where(free > 0.2, -_MARKS * np.log(np.maximum(free, 0.2)), np.inf)


def usage_in(
    tokenizer: Tokenizer,
    corpus: Corpus | None,
    options: ReadOptions,
    texts: Iterable[str] | None = None,
) -> Usage:
    inputs, usage = Inputs.find(corpus, texts, options), Usage(tokenizer)
    check_overrides(options, inputs.files)
    for counts in inputs.earlier:
        usage.add_counts(counts)
    if inputs.has_text:
        with progress.stage("Encoding", planning.stored_bytes(inputs), in_bytes=True) as advance:
            columns = planning.every_column(inputs, advance)
            usage.add_texts(text for column in columns for text in column.to_pylist())
        inputs.reading.report()
    if not usage.counts.any():
        raise InputError("the corpus holds no text. Check the files, and --field.")
    return usage
