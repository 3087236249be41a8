"""Keeping the new tokens out of places where the original would not begin one.

Korean text in the new tokenization seldom shows two such places: the middle of a syllable, and
other languages. So tuning on it alone lets new tokens take probability there. On old tokens the
model's final states do not depend on the new rows. They are therefore computed once, and each step
pays only for one small product with the new output rows.
"""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.adaptation.transformers_model import Model
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.support import progress

_MAX_CHANCE = 0.01  # a context counts if the original is less likely than this to begin a new token
_STEP_CONTEXTS = 256


def _find_logit_transform(model: Model) -> Callable[[Tensor], Tensor]:
    """Return what a model does to its head's outputs, which Gemma 2 caps and Granite scales."""
    if cap := getattr(model.config.get_text_config(), "final_logit_softcapping", None):
        return lambda outputs: cap * torch.tanh(outputs / cap)

    # Each architecture has its own name for the scale, so it is measured.
    head_outputs = []
    with model.get_output_embeddings().register_forward_hook(
        lambda head, inputs, outputs: head_outputs.append(outputs.clone())
    ):
        logits = model(input_ids=torch.tensor([[0]], device=model.device), use_cache=False).logits
    ratios = logits.flatten().float() / head_outputs[0].flatten()[: logits.numel()].float()
    scale = float(ratios.nanmedian().nan_to_num(1))
    return lambda outputs: scale * outputs


class KlPenalty:
    """The original's final states in those contexts of some texts where no new token belongs.

    Args:
        texts: In the original's ids.
        first_pieces: The old ids with which new tokens begin.
    """

    @torch.no_grad()
    def __init__(
        self, original: Model, texts: Sequence[list[int]], first_pieces: list[int]
    ) -> None:
        self._to_logits = _find_logit_transform(original)
        states, log_normalisers = [], []

        def record(head: torch.nn.Module, inputs: tuple[Tensor], outputs: Tensor) -> None:
            logits = self._to_logits(outputs.flatten(0, 1).float())
            log_normaliser = logits.logsumexp(-1)
            first_piece_chance = (logits[:, first_pieces].logsumexp(-1) - log_normaliser).exp()
            is_wanted = first_piece_chance < _MAX_CHANCE
            states.append(inputs[0].flatten(0, 1)[is_wanted].float())
            log_normalisers.append(log_normaliser[is_wanted])

        with (
            original.get_output_embeddings().register_forward_hook(record),
            progress.track_stage("Running the original", len(texts)) as advance,
        ):
            for ids in texts:
                original(input_ids=torch.tensor([ids], device=original.device), use_cache=False)
                advance(1)
        self._states = torch.cat(states)
        self._log_normalisers = torch.cat(log_normalisers)  # the log of each softmax's denominator

    def compute_losses(self, new_rows: Mapping[TensorKind, Tensor], step: int) -> Tensor:
        """Return the KL divergence from the original to the adapted model, in some of the contexts.

        The old tokens' logits are the same in both, so that is -log(1 - the new tokens' share).
        """
        generator = torch.Generator().manual_seed(step)
        chosen = torch.randperm(len(self._states), generator=generator)[:_STEP_CONTEXTS]
        output_kind = TensorKind.TIED if TensorKind.TIED in new_rows else TensorKind.OUTPUT
        outputs = functional.linear(
            self._states[chosen], new_rows[output_kind], new_rows.get(TensorKind.BIAS)
        )
        new_log_total = self._to_logits(outputs).logsumexp(-1)
        return functional.softplus(new_log_total - self._log_normalisers[chosen])
