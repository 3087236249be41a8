"""The rows that `--embedding-init syllables` gives to tokens that are spelt in bytes."""

import numpy as np
import pytest

from korean_tok.adaptation.embedding_init import PiecesInit
from korean_tok.adaptation.syllable_init import SyllablesInit, _find_discriminant
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.tokenizer.token import Token

LEAD, MIDDLE, LAST, WHOLE, OTHER = range(5)
SURFACES = [b"\xed", b"\x95", b"\x99", "이".encode(), b"a"]  # the first three spell 학
TOKENS = {index: Token("", surface) for index, surface in enumerate(SURFACES)}
# The first column marks the continuations, the second the lead, and the third the whole syllable.
MATRIX = np.array([[0, 5, 0], [5, 0, 0], [5, 0, 0], [0, 0, 5], [0, 0, 0]], np.float32)
SYLLABLE, UNFINISHED, WHOLE_PIECES = 5, 6, 7
PIECES = {SYLLABLE: [LEAD, MIDDLE, LAST], UNFINISHED: [LEAD, MIDDLE], WHOLE_PIECES: [WHOLE, OTHER]}


def make_rows(kind, new_id):
    """Return the token's row by `syllables`, and by `pieces`."""
    row = SyllablesInit(MATRIX, kind, PIECES, TOKENS).make_row(new_id)
    return row, PiecesInit(MATRIX, kind, PIECES).make_row(new_id)


@pytest.mark.parametrize("kind", [TensorKind.TIED, TensorKind.OUTPUT])
def test_a_row_that_scores_is_less_like_a_continuation_than_the_mean_is(kind):
    row, plain_row = make_rows(kind, SYLLABLE)
    assert row[0] < min(MATRIX[:, 0].mean(), plain_row[0])


def test_a_tied_row_is_moved_towards_the_whole_syllables():
    row, plain_row = make_rows(TensorKind.TIED, SYLLABLE)
    assert plain_row[0] > MATRIX[:, 0].mean()
    assert row[2] > MATRIX[:, 2].mean() > plain_row[2]


def test_a_tied_token_that_ends_inside_a_syllable_starts_at_the_mean():
    row, _ = make_rows(TensorKind.TIED, UNFINISHED)
    assert row.tolist() == [2, 1, 1]


@pytest.mark.parametrize(
    ("kind", "new_id"),
    [(TensorKind.INPUT, SYLLABLE), *((kind, WHOLE_PIECES) for kind in TensorKind)],
)
def test_an_input_row_and_a_token_of_whole_pieces_start_as_by_pieces(kind, new_id):
    assert np.array_equal(*make_rows(kind, new_id))


def test_the_discriminant_leans_to_where_the_rows_vary_least():
    # About the mean, the columns' sums of squares are 18 and 2. The ridge adds 0.3 * 10 to each.
    # So (1, 1) becomes (1/21, 1/5), at its old length.
    matrix = np.array([[4, 1], [-2, 1], [1, 2], [1, 0]], np.float32)
    discriminant = _find_discriminant(matrix, mean=np.ones(2), direction=np.ones(2))
    assert discriminant == pytest.approx(np.array([5, 21]) * np.sqrt(2 / (5**2 + 21**2)))
    assert matrix[0, 0] == 4  # the mean was taken from a copy
