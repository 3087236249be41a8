"""Texts as a language model reads them: one stream of ids, with an end-of-text token after each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from korean_tok.support import progress
from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.support.batching import batched
from korean_tok.tokenizer import long_text
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.training.flat_arrays import gather_rows, to_offsets

_BATCH_CHARACTERS = 300_000


def find_end_id(tokenizer: Tokenizer) -> int:
    """Return the id that ends a text: the EOS token's or, if there is none, the next free id."""
    return tokenizer.role_ids().get("eos", max(tokenizer.tokens) + 1)


def count_bytes(text: str) -> int:
    """Return a text's size as bits per byte counts it: its UTF-8 bytes, and one for its end."""
    return len(text.encode()) + 1


@dataclass(frozen=True)
class Stream:
    """The ids of some texts, end to end.

    If 가 is token 7, 나 is 8 and EOS is 2, the texts "가나" and "가" have the ids `7 8 2 7 2`, the
    offsets `0 3 5` and the text bytes `7 4`.
    """

    ids: IntArray
    offsets: IntArray  # where each text starts in `ids`, and then where the last one ends
    text_bytes: IntArray  # `count_bytes` of each text
    end_id: int
    vocab_size: int  # every id is below this, `end_id` included

    @classmethod
    def encode(cls, tokenizer: Tokenizer, texts: Sequence[str]) -> "Stream":
        """Encode the texts, of which there must be at least one."""
        end_id = find_end_id(tokenizer)
        vocab_size = max(end_id, *tokenizer.tokens) + 1
        id_type = np.uint16 if vocab_size <= 1 << 16 else np.int32

        id_batches = []
        lengths: list[int] = []
        with progress.track_stage(f"Encoding with {tokenizer.name}", len(texts)) as advance:
            for batch in batched(texts, _BATCH_CHARACTERS):
                encoded = [[*ids, end_id] for ids in long_text.encode_texts(tokenizer, batch)]
                id_batches.append(np.fromiter(chain.from_iterable(encoded), id_type))
                lengths.extend(map(len, encoded))
                advance(len(batch))

        text_bytes = np.array([count_bytes(text) for text in texts])
        return cls(np.concatenate(id_batches), to_offsets(lengths), text_bytes, end_id, vocab_size)

    @property
    def text_count(self) -> int:
        return len(self.text_bytes)

    @property
    def total_bytes(self) -> int:
        return int(self.text_bytes.sum())

    def get_text_ids(self, text_number: int) -> list[int]:
        """Return one text's ids, without its end-of-text token."""
        start = self.offsets[text_number]
        stop = self.offsets[text_number + 1] - 1
        ids: list[int] = self.ids[start:stop].tolist()
        return ids

    def select_texts(self, text_numbers: IntArray) -> "Stream":
        """Return a stream of these texts, in this order."""
        ids = gather_rows(self.ids, self.offsets, text_numbers)
        lengths = np.diff(self.offsets)[text_numbers]
        text_bytes = self.text_bytes[text_numbers]
        return Stream(ids, to_offsets(lengths), text_bytes, self.end_id, self.vocab_size)

    # These two are exact at the end of a text, and interpolate inside one.

    def convert_bytes_to_tokens(self, byte_counts: FloatArray) -> IntArray:
        """Return how many tokens the stream's first n bytes make, for each n."""
        token_counts = np.interp(byte_counts, to_offsets(self.text_bytes), self.offsets)
        return np.round(token_counts).astype(np.int64)

    def convert_tokens_to_bytes(self, token_count: float) -> int:
        """Return how many bytes the stream's first `token_count` tokens stand for."""
        return round(float(np.interp(token_count, self.offsets, to_offsets(self.text_bytes))))


def find_lossy_texts(tokenizer: Tokenizer, texts: Sequence[str], stream: Stream) -> list[str]:
    """Return the texts that do not decode to themselves. `stream` must be their encoding.

    Text that is lost costs a model no bits, so a tokenizer that loses any gets no bits per byte.
    """
    return [
        text
        for number, text in enumerate(texts)
        if tokenizer.decode(stream.get_text_ids(number)) != text
    ]
