"""Texts as one stream of ids, with an end-of-text token after each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from korean_tok.support import progress
from korean_tok.support.batching import batched
from korean_tok.support.jit import Array
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training.pieces import gather_rows, to_offsets

_BATCH_CHARACTERS = 300_000


class Score(NamedTuple):
    """What training one model gave."""

    bits: Array  # for each test token
    curve: list[tuple[float, float]]  # the training tokens so far, and the bits per byte then
    parameters: int
    embedding_parameters: int | None = None


def end_of_text(tokenizer: Tokenizer) -> int:
    """Its own EOS or, if it has none, one more id."""
    return tokenizer.role_ids().get("eos", max(tokenizer.tokens) + 1)


@dataclass(frozen=True)
class Stream:
    ids: Array
    offsets: Array  # where each text starts
    sizes: Array  # each text's bytes, and one for its end
    end: int  # the id that ends a text
    vocabulary: int  # every id is below this

    @classmethod
    def of(cls, tokenizer: Tokenizer, texts: Sequence[str]) -> "Stream":
        end = end_of_text(tokenizer)
        vocabulary, parts, lengths = max(end, *tokenizer.tokens) + 1, [], list[int]()
        kind = np.uint16 if vocabulary <= 1 << 16 else np.int32
        with progress.stage(f"Encoding with {tokenizer.name}", len(texts)) as advance:
            for batch in batched(texts, _BATCH_CHARACTERS):
                encoded = [[*ids, end] for ids in tokenizer.encode_many(batch)]
                parts.append(np.fromiter(chain.from_iterable(encoded), kind))
                lengths += map(len, encoded)
                advance(len(batch))
        sizes = np.array([len(text.encode()) + 1 for text in texts])
        return cls(np.concatenate(parts), to_offsets(lengths), sizes, end, vocabulary)

    def text(self, number: int) -> list[int]:
        ids: list[int] = self.ids[self.offsets[number] : self.offsets[number + 1] - 1].tolist()
        return ids

    def take(self, chosen: Array) -> "Stream":
        ids, lengths = gather_rows(self.ids, self.offsets, chosen), np.diff(self.offsets)[chosen]
        return Stream(ids, to_offsets(lengths), self.sizes[chosen], self.end, self.vocabulary)

    def tokens_in(self, size: Array | float) -> Array:
        """How many tokens the first so many bytes make."""
        return np.round(np.interp(size, to_offsets(self.sizes), self.offsets)).astype(np.int64)

    def bytes_in(self, tokens: float) -> int:
        return round(float(np.interp(tokens, self.offsets, to_offsets(self.sizes))))
