"""`adapt --tune`: training only the new tokens' rows, in one pass over some text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from korean_tok.adaptation import language_model
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.language_model import CausalModel
from korean_tok.adaptation.vocab_tensors import TensorKind, is_head
from korean_tok.modeling.devices import choose_device
from korean_tok.modeling.streams import Stream
from korean_tok.modeling.training_loop import ScheduledOptimizer, train_step
from korean_tok.support import progress
from korean_tok.support.arrays import FloatArray
from korean_tok.support.errors import KoreanTokError

_CONTEXT = 256  # tokens
_STEP_TOKENS = 256  # a row learns only where its token occurs, so small steps serve it best
_SPREAD_STRIDE = 7  # the spread of a matrix's values is measured on one row in so many


def _find_matrices(model: CausalModel) -> dict[TensorKind, Tensor]:
    """Return the loaded model's parameters that have a row for each token."""
    embedding = model.get_input_embeddings().weight
    head = model.get_output_embeddings()
    if head.weight is embedding:
        matrices = {TensorKind.TIED: embedding}
    else:
        matrices = {TensorKind.INPUT: embedding, TensorKind.OUTPUT: head.weight}
    if getattr(head, "bias", None) is not None:
        matrices[TensorKind.BIAS] = head.bias
    return matrices


def _measure_spread(matrix: Tensor) -> float:
    """Return the usual size of a matrix's values, or 1 if its rows are all the same."""
    return float(matrix[::_SPREAD_STRIDE].float().std(0).mean()) or 1


class _NewRowOptimizer(ScheduledOptimizer):
    """Adam for only some rows of the model's matrices, so that nothing else can move.

    It trains float32 copies of those rows, whatever the model's own precision is, and writes them
    into the model after each step.
    """

    def __init__(
        self, matrices: Mapping[TensorKind, Tensor], new_ids: Sequence[int], rate: float
    ) -> None:
        self._matrices = matrices
        self._ids = torch.tensor(new_ids, device=choose_device())
        self.rows = {kind: matrix[self._ids].float().clone() for kind, matrix in matrices.items()}

        # Adam's step is in the weights' own units, which differ by far among models.
        peak_rates = [rate * _measure_spread(matrix) for matrix in matrices.values()]
        groups = [{"params": [rows]} for rows in self.rows.values()]
        super().__init__(torch.optim.Adam(groups, eps=1e-12), peak_rates)
        for matrix in matrices.values():
            matrix.requires_grad_(True)

    def update_weights(self, rate_factor: float) -> None:
        for kind, matrix in self._matrices.items():
            assert matrix.grad is not None
            self.rows[kind].grad = matrix.grad[self._ids].float()
            matrix.grad = None
        super().update_weights(rate_factor)
        for kind, matrix in self._matrices.items():
            matrix.data[self._ids] = self.rows[kind].to(matrix.dtype)


def _train_rows(
    model: CausalModel, stream: Stream, new_ids: Sequence[int], rate: float
) -> dict[TensorKind, FloatArray]:
    """Train on the stream, and return the rows of `new_ids` in each matrix."""
    optimizer = _NewRowOptimizer(_find_matrices(model), new_ids, rate)
    total_tokens = len(stream.ids)
    tokens_done = 0
    with progress.track_stage("Tuning the new rows", total_tokens) as advance:
        batch_losses = language_model.compute_losses(model, stream, _CONTEXT, _STEP_TOKENS)
        for step, losses in enumerate(batch_losses):
            tokens_done += len(losses)
            total_steps = total_tokens * (step + 1) / tokens_done  # at the pace so far
            train_step([losses], _STEP_TOKENS, [optimizer], step, total_steps)
            advance(len(losses))

    rows_by_role = {kind: rows.cpu().numpy() for kind, rows in optimizer.rows.items()}
    if not all(np.isfinite(rows).all() for rows in rows_by_role.values()):
        raise KoreanTokError("tuning diverged, so nothing was written. Lower --tune-rate.")
    return rows_by_role


def tune_new_rows(folder: Path, stream: Stream, new_ids: Sequence[int], rate: float) -> None:
    """Train the rows of `new_ids` in the model in `folder`, and write them into its files.

    `rate` is the peak learning rate, as a share of the usual size of a matrix's values.
    """
    rows_by_role = _train_rows(language_model.load_model(folder), stream, new_ids, rate)
    checkpoint = Checkpoint.open(str(folder))
    for tensor, kind in checkpoint.vocab_tensors.items():
        # The files and transformers may disagree on whether the embeddings are tied.
        if (
            kind is TensorKind.TIED and kind not in rows_by_role
        ):  # equal copies, which it keeps apart
            kind = TensorKind.OUTPUT if is_head(tensor) else TensorKind.INPUT
        if kind not in rows_by_role:  # two matrices, which it ties
            kind = TensorKind.TIED
        tensor.overwrite_rows(checkpoint.row_count, new_ids, rows_by_role[kind])
