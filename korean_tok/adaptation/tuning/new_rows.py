"""The weights that tuning trains, and their optimizer. Nothing else in the model can move.

A row learns only where its token occurs, and most new tokens are rare. So a row can be trained as
its start plus a sum of offsets: one of its own, and some that it shares with tokens like it. What
the model learns from 학교 then moves 학생 and 종교 too.
"""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.adaptation.transformers_model import Model
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.modeling.training_loop import ScheduledOptimizer
from korean_tok.tokenizer.token import Token

_SAMPLE_STRIDE = 7  # a matrix's standard deviation is measured on one row in so many
_MAX_LENGTH_CLASS = 4  # characters


def list_shared_offsets(token: Token) -> list[Hashable]:
    """Return a name for each offset that a token shares with others."""
    if token.kind != "text" or not token.surface:
        return []
    text = token.surface.decode(errors="surrogateescape")
    opens_word = text.startswith(" ")
    is_whole = token.text is not None
    length = min(len(text.strip()), _MAX_LENGTH_CLASS)
    return [
        ("all", is_whole),
        ("shape", is_whole, opens_word, length),
        ("first character", text[:2] if opens_word else text[0]),
        ("last character", text[-1]),
    ]


def _find_matrices(model: Model) -> dict[TensorKind, Tensor]:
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


def _measure_deviation(matrix: Tensor) -> float:
    """Return the mean standard deviation of a matrix's columns, or 1 if all rows are equal."""
    return float(matrix[::_SAMPLE_STRIDE].float().std(0).mean()) or 1


class NewRowOptimizer(ScheduledOptimizer):
    """Adam for the offsets, in float32. After each step the new rows are written into the model.

    Args:
        shared_offsets: For each new id, the names of the offsets that it has beside its own.
        rate: The peak learning rate, as a share of a matrix's standard deviation.
    """

    def __init__(
        self, model: Model, shared_offsets: Mapping[int, Sequence[Hashable]], rate: float
    ) -> None:
        self._matrices = _find_matrices(model)
        self._ids = torch.tensor(list(shared_offsets), device=model.device)
        self._starts = {kind: matrix[self._ids].float() for kind, matrix in self._matrices.items()}

        # Number the offsets, and list those of each row end to end, as `embedding_bag` takes them.
        numbers: dict[Hashable, int] = {}
        bags = [
            [numbers.setdefault(name, len(numbers)) for name in (new_id, *names)]
            for new_id, names in shared_offsets.items()
        ]
        self._bags = self._ids.new_tensor([number for bag in bags for number in bag])
        self._bag_starts = self._ids.new_tensor([0, *accumulate(map(len, bags[:-1]))])
        self.offsets = [
            start.new_zeros((len(numbers), start[0].numel()), requires_grad=True)
            for start in self._starts.values()
        ]

        # Adam's step is in the weights' own units, which differ by far among models.
        peak_rates = [rate * _measure_deviation(matrix) for matrix in self._matrices.values()]
        groups = [{"params": [offsets]} for offsets in self.offsets]
        super().__init__(torch.optim.Adam(groups, eps=1e-12, fused=True), peak_rates)
        for matrix in self._matrices.values():
            matrix.requires_grad_(True)

    def compute_rows(self) -> dict[TensorKind, Tensor]:
        rows = {}
        for (kind, start), offsets in zip(self._starts.items(), self.offsets, strict=True):
            sums = functional.embedding_bag(self._bags, offsets, self._bag_starts, mode="sum")
            rows[kind] = start + sums.view_as(start)
        return rows

    @torch.no_grad()
    def write_rows(self) -> None:
        for kind, rows in self.compute_rows().items():
            matrix = self._matrices[kind]
            matrix[self._ids] = rows.to(matrix.dtype)

    def update_weights(self, rate_factor: float) -> None:
        # The backward pass stopped at the model's matrices. Carry it on from there to the offsets.
        for kind, rows in self.compute_rows().items():
            matrix = self._matrices[kind]
            assert matrix.grad is not None
            torch.autograd.backward(rows, matrix.grad[self._ids].float())
            matrix.grad = None
        super().update_weights(rate_factor)
        self.write_rows()
