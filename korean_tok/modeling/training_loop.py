"""The body of the training loop: backpropagate, set the learning rates, and update the weights.

Every model here is trained in one pass over its text, by a call of `train_step` for each step.
The caller decides which tokens make up a step, and what their loss is.
"""

from collections.abc import Iterable, Sequence

import torch

_WARMUP_STEPS = 20
_DECAY_SHARE = 0.6  # the last part of the run, over which the learning rate falls


def compute_rate_factor(step: int, total_steps: float) -> float:
    """Return the share of the peak learning rate to use at `step`, which counts from 0.

    The schedule is a trapezoid: a linear warm-up, a flat top, and a linear decay to zero.
    """
    warmup = (step + 1) / _WARMUP_STEPS
    decay = (total_steps - step) / (_DECAY_SHARE * total_steps)
    return min(1, warmup, decay)


class ScheduledOptimizer:
    """An optimizer, with the peak learning rate of each of its parameter groups."""

    def __init__(self, optimizer: torch.optim.Optimizer, peak_rates: Sequence[float]) -> None:
        self.optimizer = optimizer
        self._peak_rates = peak_rates

    def update_weights(self, rate_factor: float) -> None:
        """Apply the gradients at this share of the peak rates, and clear them."""
        for group, peak_rate in zip(self.optimizer.param_groups, self._peak_rates, strict=True):
            group["lr"] = peak_rate * rate_factor
        self.optimizer.step()
        self.optimizer.zero_grad()


def train_step(
    batch_losses: Iterable[torch.Tensor],
    step_tokens: int,
    optimizers: Iterable[ScheduledOptimizer],
    step: int,
    total_steps: float,
) -> None:
    """Accumulate the gradients of one step's batches, and update the weights once.

    Args:
        batch_losses: The loss of each token, a batch at a time. With a generator, only one
            batch's activations are in memory at once.
        step_tokens: What the summed loss is divided by.
    """
    for losses in batch_losses:
        torch.autograd.backward(losses.sum() / step_tokens)
    rate_factor = compute_rate_factor(step, total_steps)
    for optimizer in optimizers:
        optimizer.update_weights(rate_factor)
