"""`--embedding-init syllables`: new rows with which the model does not break syllables.

A model that lacks 학 writes it as three bytes: a *lead* and two *continuations*. It still does so
after it has been given a token for 학. If that token's output row is blended from those bytes, it
looks like a continuation, and scores high just after a lead, where only a continuation may come.
The model then writes �. So a row that scores tokens must not be built from continuations.

An untied output row leaves them out, and takes a small step away from them. A tied row cannot leave
them out, as it is the input row too: the model would read it as a lead, and follow it with a stray
byte. So there each continuation is first moved, away from what continuations have in common and
towards the whole characters.

A token whose pieces are all whole characters starts as in `embedding_init`.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from korean_tok.adaptation.embedding_init import (
    RULES,
    InitRule,
    PiecesInit,
    blend_rows,
    convert_in_blocks,
)
from korean_tok.adaptation.safetensors_file import StoredArray, convert_to_float32
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.support import hangul
from korean_tok.support.arrays import FloatArray
from korean_tok.tokenizer.token import Token, continues_character, ends_inside_character

_TIED_RULE = InitRule(position_bias=0.7, scale=1.05, rarity_penalty=0.04)
_UNTIED_STEP = 0.2  # as a share of the way from the mean row to the mean continuation
_RIDGE = 0.3  # added to the covariance, as a share of its mean variance
_COVARIANCE_ROWS = 16_384  # a larger matrix is sampled
_WIDE_CHARACTER = re.compile("[\u0800-\uffff]")  # three bytes long, as a syllable is


class _Shift(NamedTuple):
    """How far a continuation moves in each direction. Each is measured from the mean row."""

    continuation: float  # to the mean of the continuations
    discriminant: float  # the direction that best tells them from all other tokens
    lead: float  # to the mean of the leads
    whole: float  # to the mean of the whole characters


# These come from a search for the fewest broken characters in generated text: the first on SmolLM2,
# and the second on GPT-2.
_SHIFT_TO_SYLLABLES = _Shift(continuation=-0.45, discriminant=-0.4, lead=0, whole=0.35)
# Where the old vocabulary has not one syllable, other wide characters stand in for them.
_SHIFT_TO_WIDE_CHARACTERS = _Shift(continuation=-0.5, discriminant=-0.25, lead=-0.25, whole=1.7)


def _find_discriminant(matrix: StoredArray, mean: FloatArray, direction: FloatArray) -> FloatArray:
    """Return Fisher's discriminant for the rows whose mean lies in `direction`, at that length.

    The states from which the model predicts those tokens point much the same way. So a step
    against it lowers a row's score there by more than an equal step against `direction` would.
    """
    sample = matrix[:: len(matrix) // _COVARIANCE_ROWS + 1]
    scatter = np.zeros((len(mean), len(mean)), np.float32)
    for block in convert_in_blocks(sample):
        block -= mean
        scatter += block.T @ block
    if not scatter.any() or not direction.any():
        return direction
    scatter[np.diag_indices_from(scatter)] += _RIDGE * scatter.diagonal().mean()
    discriminant = np.linalg.solve(scatter, direction)
    scaled: FloatArray = discriminant * (np.linalg.norm(direction) / np.linalg.norm(discriminant))
    return scaled


class SyllablesInit(PiecesInit):
    """The new rows of one matrix. `old_tokens` are those that the matrix has a row for."""

    def __init__(
        self,
        matrix: StoredArray,
        kind: TensorKind,
        pieces: Mapping[int, list[int]],
        old_tokens: Mapping[int, Token],
    ) -> None:
        super().__init__(matrix, kind, pieces)
        self._old_tokens = old_tokens

    def make_row(self, new_id: int) -> FloatArray:
        pieces = self._pieces[new_id]
        surfaces = [self._old_tokens[index].surface for index in pieces]
        # The first piece is what the model would predict, whatever it is.
        is_continuation = np.array([False, *map(continues_character, surfaces[1:])])
        if self._kind is TensorKind.INPUT or not is_continuation.any():
            return super().make_row(new_id)

        piece_rows = convert_to_float32(self._matrix[pieces])
        rarity = self._rarities[new_id]
        if self._kind is not TensorKind.TIED:
            row = blend_rows(piece_rows[~is_continuation], self.mean, rarity, RULES[self._kind])
            return row - _UNTIED_STEP * self._to_continuations
        if ends_inside_character(b"".join(surfaces)):
            return self.mean  # the model could not finish this token's syllable, so it scores low
        piece_rows[is_continuation] += self._continuation_shift
        return blend_rows(piece_rows, self.mean, rarity, _TIED_RULE)

    def _find_direction(self, old_ids: list[int]) -> FloatArray:
        """Return the step from the mean row to the mean of these rows, which may repeat."""
        if not old_ids:
            return np.zeros_like(self.mean)
        distinct_ids, counts = np.unique(old_ids, return_counts=True)
        rows = convert_to_float32(self._matrix[distinct_ids])
        direction: FloatArray = (counts / counts.sum()).astype(np.float32) @ rows - self.mean
        return direction

    def _list_pieces(self, is_wanted: Callable[[bytes], bool]) -> list[int]:
        """Return the wanted pieces of all new tokens, each as often as it is used."""
        all_pieces = chain.from_iterable(self._pieces.values())
        return [index for index in all_pieces if is_wanted(self._old_tokens[index].surface)]

    def _list_tokens_with(self, characters: re.Pattern[str]) -> list[int]:
        return [
            index
            for index, token in self._old_tokens.items()
            if token.kind == "text" and characters.search(token.text or "")
        ]

    @cached_property
    def _to_continuations(self) -> FloatArray:
        return self._find_direction(self._list_pieces(continues_character))

    @cached_property
    def _continuation_shift(self) -> FloatArray:
        shift = _SHIFT_TO_SYLLABLES
        wholes = self._list_tokens_with(hangul.SYLLABLE_RUN)
        if not wholes:
            shift = _SHIFT_TO_WIDE_CHARACTERS
            wholes = self._list_tokens_with(_WIDE_CHARACTER)
        leads = self._list_pieces(ends_inside_character)
        discriminant = _find_discriminant(self._matrix, self.mean, self._to_continuations)
        step: FloatArray = (
            shift.continuation * self._to_continuations
            + shift.discriminant * discriminant
            + shift.lead * self._find_direction(leads)
            + shift.whole * self._find_direction(wholes)
        )
        return step
