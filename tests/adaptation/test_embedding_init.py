"""The rows that new tokens start with, on values worked by hand."""

import math

import numpy as np
import pytest

from korean_tok.adaptation import embedding_init
from korean_tok.adaptation.embedding_init import RULES, InitRule, RarityEstimate
from korean_tok.adaptation.vocab_tensors import TensorKind

MATRIX = np.array([[1, 0], [5, 4], [0, 2]], np.float32)
MEAN = np.array([2.0, 2.0])


def make_row(pieces, rule, rarity=0, crowding=0):
    return embedding_init.blend_rows(MATRIX[pieces], MEAN, RarityEstimate(rarity, crowding), rule)


def test_the_mean_row_adds_up_its_blocks(monkeypatch):
    monkeypatch.setattr(embedding_init, "_BLOCK_ROWS", 2)
    assert embedding_init.compute_mean_row(MATRIX).tolist() == MEAN.tolist()


def test_a_new_row_goes_from_the_mean_towards_its_pieces():
    # The second piece weighs 3 times the first, so the blend is (1, 0) / 4 + 3 (5, 4) / 4 = (4, 3).
    # That is (2, 1) from the mean, and half of the way there is (3, 2.5).
    rule = InitRule(position_bias=math.log(3), scale=0.5)
    assert make_row([0, 1], rule) == pytest.approx([3, 2.5])
    # In the other order the blend is (2, 1), which is (0, -1) from the mean.
    assert make_row([1, 0], rule) == pytest.approx([2, 1.5])


def test_a_token_with_no_pieces_starts_at_the_mean():
    assert make_row([], RULES[TensorKind.TIED]).tolist() == [2, 2]


@pytest.mark.parametrize(
    ("role", "last_weight", "scale"),
    [
        # The last of two pieces weighs 1 / (1 + e^-lean). The rarity is 2, and the crowding 3.
        (TensorKind.INPUT, 0.73106, 1),
        (TensorKind.OUTPUT, 0.14185, 0.715),  # 0.82 - 2 * 0.018 - 3 * 0.023
        (TensorKind.BIAS, 0.14185, 0.715),
        (TensorKind.TIED, 0.43782, 1.01),  # 1.15 - 2 * 0.07
    ],
)
def test_the_rule_of_each_role(role, last_weight, scale):
    blend = np.array([1 + 4 * last_weight, 4 * last_weight])
    row = make_row([0, 1], RULES[role], rarity=2, crowding=3)
    assert row == pytest.approx(MEAN + scale * (blend - MEAN), abs=1e-4)


def test_surprisals_follow_zipfs_law():
    # Token 51 has no pieces, so the ranks are 10, 11 and 12. Tokens 50 and 52 share a first piece,
    # which then has the frequency 1/10 + 1/11 = 21/110, and their shares are 11/21 and 10/21.
    surprisals = embedding_init.estimate_rarities({50: [7, 1], 51: [], 52: [7, 2], 53: [8, 7]})
    assert surprisals == {
        50: pytest.approx((math.log(10 / 200), math.log(21 / 11) - 4)),
        52: pytest.approx((math.log(11 / 200), math.log(21 / 10) - 4)),
        53: pytest.approx((math.log(12 / 200), -4)),
    }
