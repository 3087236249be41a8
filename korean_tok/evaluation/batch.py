"""Many texts and their tokens as flat arrays, so that scorers can count with numpy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from korean_tok.support import hangul
from korean_tok.support.arrays import BoolArray, IntArray


class Batch:
    """Texts laid end to end, with nothing between them.

    An array over bytes or characters has one more item, for the end. That lets the end of the
    last token be an index like any other. For the texts `가a` and `나`:

        content        가a나, which is 7 bytes
        byte_bounds    0 4 7
        char_bounds    0 2 3
        char_to_byte   0 3 4 7
        byte_to_char   0 0 0 1 2 2 2 3
        starts_char    1 0 0 1 1 0 0 1
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.word_counts: IntArray = np.array([len(text.split()) for text in texts])
        joined = "".join(texts)
        self.content = joined.encode()

        content_bytes = np.frombuffer(self.content + b"\0", np.uint8)
        # In UTF-8, every byte of a character but its first has the form 10xxxxxx.
        self.starts_char: BoolArray = (content_bytes & 0b1100_0000) != 0b1000_0000
        self.byte_to_char: IntArray = np.cumsum(self.starts_char) - 1
        self.char_to_byte: IntArray = np.flatnonzero(self.starts_char)

        # Text i runs from bounds[i] to bounds[i + 1].
        sizes = [len(text.encode()) for text in texts]
        self.byte_bounds: IntArray = np.cumsum([0, *sizes])
        self.char_bounds: IntArray = self.byte_to_char[self.byte_bounds]

        padded = joined + " "
        code_points = np.frombuffer(padded.encode("utf-32-le"), "<u4")
        spaces = [ord(char) for char in set(padded) if char.isspace()]
        self.is_syllable: BoolArray = (code_points >= hangul.FIRST_SYLLABLE) & (
            code_points <= hangul.LAST_SYLLABLE
        )
        self.is_non_space: BoolArray = ~np.isin(code_points, spaces)

    def sum_by_text(self, per_character: BoolArray | IntArray) -> IntArray:
        """Add up a value that each character has, and return each text's total."""
        running_total = np.concatenate([[0], np.cumsum(per_character)])
        return np.diff(running_total[self.char_bounds])


@dataclass(frozen=True)
class Tokenization:
    """One system's tokens over a whole batch."""

    # These have an item for each token.
    ids: IntArray  # all zero for an analyser, which has no vocabulary
    starts: IntArray  # in the batch's bytes
    ends: IntArray
    is_fallback: BoolArray  # the unknown token, or a stand-in for one that the vocabulary lacks
    # These have an item for each text.
    token_counts: IntArray
    is_lossy: BoolArray  # whether the tokens fail to give the text back
    has_failed: BoolArray  # whether an analyser has no result for it
    # Where each character starts that is in no token, or only in an unknown one.
    lost_bytes: IntArray

    def mark_token_ends(self, batch: Batch) -> BoolArray:
        """Return, for each byte, whether a token ends just before it.

        A token that covers no text, such as Llama's first ▁, cuts nothing and is left out.
        """
        is_end = np.zeros(len(batch.starts_char), bool)
        is_end[self.ends[self.ends > self.starts]] = True
        return is_end
