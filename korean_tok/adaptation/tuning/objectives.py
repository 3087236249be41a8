"""The losses that tuning lowers, one for each `--tune-method`. Each cuts the text into steps."""

import contextlib
import math
import random
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.adaptation import language_model
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.transformers_model import Model
from korean_tok.modeling.streams import Stream
from korean_tok.support.errors import InputError

STEP_TOKENS = 256  # a row learns only where its token occurs, so small steps serve it best

_SPLIT_CHANCE = 0.05  # that a new token is read in its old pieces
_WINDOW_FILL = 0.875  # the share of a window that a step's tokens fill; pieces may take the rest
_DISTILLED_LAYER_SHARE = 0.2  # the states are compared after this share of the layers
_DISTILLATION_WEIGHT = 3


class Objective(Protocol):
    step_count: int

    def compute_losses(self, step: int) -> Tensor:
        """Return the loss of each token of a step. It depends on no step before it."""


class NextTokenObjective:
    """`next-token`: predicting the text, as the new tokenizer cuts it."""

    def __init__(self, model: Model, stream: Stream) -> None:
        self._model = model
        self._stream = stream
        self._context = language_model.limit_context(model, STEP_TOKENS)
        self._step_tokens = STEP_TOKENS // self._context * self._context
        self.step_count = math.ceil(len(stream.ids) / self._step_tokens)

    def compute_losses(self, step: int) -> Tensor:
        span = range(len(self._stream.ids))[step * self._step_tokens :][: self._step_tokens]
        (losses,) = language_model.compute_losses(
            self._model, self._stream, span, self._context, STEP_TOKENS
        )
        return losses


class _LayerReachedError(Exception):
    """Ends a forward pass early."""


class _LayerTap:
    """Records the states that leave one of a model's early layers."""

    def __init__(self, model: Model) -> None:
        self._model = model
        layer_count = model.config.get_text_config().num_hidden_layers
        stacks = [
            module
            for module in model.get_decoder().modules()
            if isinstance(module, torch.nn.ModuleList) and len(module) == layer_count
        ]
        if not stacks:
            raise InputError(
                f"distillation cannot find the layers of a {type(model).__name__}. Pass "
                "--tune-method next-token."
            )
        self._layer = stacks[0][math.ceil(_DISTILLED_LAYER_SHARE * layer_count) - 1]

    def run(self, ids: list[int], *, to_the_end: bool) -> tuple[Tensor, Any]:
        """Return the layer's state for each token and, if the pass goes on, the logits."""
        states = []

        def record(layer: Any, inputs: Any, output: Any) -> None:
            states.append(output if isinstance(output, Tensor) else output[0])
            if not to_the_end:
                raise _LayerReachedError

        logits = None
        with self._layer.register_forward_hook(record), contextlib.suppress(_LayerReachedError):
            inputs = torch.tensor([ids], device=self._model.device)
            logits = self._model(input_ids=inputs, use_cache=False).logits[0].float()
        return states[0].reshape(len(ids), -1).float(), logits


class _Window(NamedTuple):
    inputs: list[int]
    targets: list[int]


class DistillationObjective:
    """`distill`: predicting text in both tokenizations, and reading it as the original does.

    The adapted model can write 학교 as one new token or as its old pieces, and will do both. So a
    few tokens are split here. The target before the first piece is still the whole token, which
    teaches the model to prefer that. The later targets are the pieces, which teaches it to finish
    what it has begun.

    The original is the teacher. It reads the same text in its own tokens. After 학교, the adapted
    model's hidden state should point the same way as the teacher's does after the last piece. This
    is the idea of Token Distillation (arXiv 2505.20133). Only the first layers are compared, where
    pieces are put together into words, so the teacher costs little.
    """

    def __init__(self, model: Model, teacher: Model, stream: Stream, id_map: IdMap) -> None:
        self._student = _LayerTap(model)
        self._teacher = _LayerTap(teacher)
        self._stream = stream
        self._old_ids = {new_id: [old_id] for new_id, old_id in id_map.kept.items()} | id_map.pieces
        # A token can be split only if the new vocabulary has all its pieces too.
        self._splits = {
            new_id: [id_map.old_to_new[piece] for piece in pieces]
            for new_id, pieces in id_map.pieces.items()
            if len(pieces) > 1 and all(piece in id_map.old_to_new for piece in pieces)
        }
        self._context = language_model.limit_context(model, STEP_TOKENS)
        self._step_tokens = int(_WINDOW_FILL * self._context)
        self.step_count = math.ceil(len(stream.ids) / self._step_tokens)

    def make_window(self, step: int) -> _Window:
        start = step * self._step_tokens
        ids = self._stream.ids[start : start + self._step_tokens].tolist()
        generator = random.Random(step)
        room = self._context - len(ids)

        tokens = [int(self._stream.ids[start - 1]) if start > 0 else self._stream.end_id]
        targets = []
        for index in ids:
            later_pieces = self._splits.get(index, [])[1:]
            if 0 < len(later_pieces) <= room and generator.random() < _SPLIT_CHANCE:
                tokens += self._splits[index]
                targets += [index, *later_pieces]
                room -= len(later_pieces)
            else:
                tokens.append(index)
                targets.append(index)
        return _Window(tokens[:-1], targets)

    def _spell_for_teacher(self, inputs: list[int]) -> tuple[list[int], dict[int, int]]:
        """Return as much of a window as fits the context in old ids, and where its tokens end."""
        old_ids: list[int] = []
        last_pieces = {}  # from a position in `inputs` to one in `old_ids`
        for position, index in enumerate(inputs):
            pieces = self._old_ids[index]
            if len(old_ids) + len(pieces) > self._context:
                break
            old_ids += pieces
            if pieces:
                last_pieces[position] = len(old_ids) - 1
        return old_ids, last_pieces

    def compute_losses(self, step: int) -> Tensor:
        window = self.make_window(step)
        states, logits = self._student.run(window.inputs, to_the_end=True)
        targets = torch.tensor(window.targets, device=logits.device)
        losses = functional.cross_entropy(logits, targets, reduction="none")

        old_ids, last_pieces = self._spell_for_teacher(window.inputs)
        if not old_ids:
            return losses
        with torch.no_grad():
            teacher_states, _ = self._teacher.run(old_ids, to_the_end=False)
        similarities = functional.cosine_similarity(
            states[list(last_pieces)], teacher_states[list(last_pieces.values())]
        )
        return torch.cat([losses, _DISTILLATION_WEIGHT * (1 - similarities)])
