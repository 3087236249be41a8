"""Keeping the new tokens out of places where the original would not begin one.

Korean text in the new tokenization seldom shows two such places: the middle of a syllable, and
other languages. So tuning on it alone lets new tokens take probability there. On old tokens the
model's final states do not depend on the new rows. They are therefore computed once, and each step
pays only for one small product with the new output rows.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.adaptation.transformers_model import Model
from korean_tok.adaptation.vocab_tensors import TensorKind

_MAX_CHANCE = 0.01  # a context counts if the original is less likely than this to begin a new token
_STEP_CONTEXTS = 256


class OldContexts:
    """The original's final states in those contexts of some texts where no new token belongs.

    Args:
        texts: In the original's ids.
        first_pieces: The old ids with which new tokens begin.
    """

    @torch.no_grad()
    def __init__(
        self, original: Model, texts: Sequence[list[int]], first_pieces: list[int]
    ) -> None:
        states, log_totals = [], []

        def record(head: torch.nn.Module, inputs: tuple[Tensor], logits: Tensor) -> None:
            logits = logits.flatten(0, 1).float()
            log_total = logits.logsumexp(-1)
            is_wanted = (logits[:, first_pieces].logsumexp(-1) - log_total).exp() < _MAX_CHANCE
            states.append(inputs[0].flatten(0, 1)[is_wanted].float())
            log_totals.append(log_total[is_wanted])

        with original.get_output_embeddings().register_forward_hook(record):
            for ids in texts:
                original(input_ids=torch.tensor([ids], device=original.device), use_cache=False)
        self._states = torch.cat(states)
        self._log_totals = torch.cat(log_totals)  # the log of each softmax's denominator

    def compute_losses(self, new_rows: Mapping[TensorKind, Tensor], step: int) -> Tensor:
        """Return the KL divergence from the original to the adapted model, in some of the contexts.

        The old tokens' logits are the same in both, so that is -log(1 - the new tokens' share).
        """
        generator = torch.Generator().manual_seed(step)
        chosen = torch.randperm(len(self._states), generator=generator)[:_STEP_CONTEXTS]
        output_rows = new_rows[
            TensorKind.TIED if TensorKind.TIED in new_rows else TensorKind.OUTPUT
        ]
        logits = functional.linear(self._states[chosen], output_rows, new_rows.get(TensorKind.BIAS))
        return functional.softplus(logits.logsumexp(-1) - self._log_totals[chosen])
