"""Batches and training steps, on values worked by hand."""

import numpy as np
import pytest
import torch

from korean_tok.modeling.batches import make_batches
from korean_tok.modeling.streams import Stream
from korean_tok.modeling.training_loop import ScheduledOptimizer, compute_rate_factor, train_step

pytestmark = pytest.mark.torch


def test_each_token_is_a_target_once_and_the_last_window_is_padded():
    ids = np.array([11, 12, 13, 14, 15, 16, 2])
    stream = Stream(ids, np.array([0, 7]), np.array([7]), end_id=2, vocab_size=17)
    batches = make_batches(stream, range(7), context=2, max_tokens=5, device=torch.device("cpu"))
    assert [(inputs.tolist(), targets.tolist()) for inputs, targets in batches] == [
        ([[2, 11], [12, 13]], [11, 12, 13, 14]),
        ([[14, 15], [16, 2]], [15, 16, 2]),
    ]


def test_the_rate_rises_for_20_steps_and_falls_over_the_last_60_percent():
    factors = [compute_rate_factor(step, 100) for step in (0, 9, 19, 40, 70, 99)]
    assert factors == pytest.approx([0.05, 0.5, 1, 1, 0.5, 1 / 60])


def test_a_step_follows_the_mean_gradient_of_its_batches():
    # The gradient is (1 + 2 + 6) / 3 = 3, and step 9 has half of the peak rate of 0.2.
    weight = torch.ones(1, requires_grad=True)
    optimizer = ScheduledOptimizer(torch.optim.SGD([weight]), [0.2])
    batch_losses = [weight * torch.tensor([1.0, 2.0]), weight * torch.tensor([6.0])]
    train_step(batch_losses, 3, [optimizer], step=9, total_steps=100)
    assert weight.item() == pytest.approx(1 - 0.1 * 3)
    assert weight.grad is None
