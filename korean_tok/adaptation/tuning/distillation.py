"""`--tune-method distill`: the adapted model learns from the text, and from the original model.

Its loss has three parts.

1. Predicting the text, in both tokenizations. The model can write 학교 as one new token or as its
   old pieces, and will do both. So a few tokens are split. The target before the first piece is
   still the whole token, which teaches the model to prefer that. The later targets are the
   pieces, which teaches it to finish what it has begun.
2. Matching the original's hidden states. That model is the teacher, and reads the same text in its
   own tokens. After 학교, the student's state should point the same way as the teacher's does after
   the last piece. This is the idea of Token Distillation (arXiv 2505.20133). One early layer is
   compared, where pieces have just been put together into words, so the teacher costs little.
3. Matching its predictions wherever no new token belongs. `kl_penalty` explains that.
"""

import contextlib
import math
import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.adaptation import generation, language_model
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.transformers_model import Model
from korean_tok.adaptation.tuning.kl_penalty import KlPenalty
from korean_tok.adaptation.tuning.next_token import STEP_TOKENS
from korean_tok.adaptation.vocab_tensors import TensorKind
from korean_tok.modeling.streams import Stream
from korean_tok.support.errors import InputError

_SPLIT_CHANCE = 0.05  # that a new token is read in its old pieces
_WINDOW_FILL = 0.875  # the share of a window that a step's tokens fill; pieces may take the rest
_DISTILLED_LAYER_SHARE = 0.2  # the states are compared after this share of the layers
_HIDDEN_STATE_WEIGHT = 3
_KL_WEIGHT = 2
# The KL penalty uses so many windows of the text, and so many samples that the teacher writes.
_MAX_OLD_WINDOWS = 16
_MAX_OWN_SAMPLES = 64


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
    """Cuts the stream into steps, and gives each step's losses.

    Args:
        compute_new_rows: Returns the new rows as they now are, with their gradient.
    """

    def __init__(
        self,
        model: Model,
        teacher: Model,
        stream: Stream,
        id_map: IdMap,
        compute_new_rows: Callable[[], Mapping[TensorKind, Tensor]],
    ) -> None:
        self._compute_new_rows = compute_new_rows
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

        first_pieces = sorted({pieces[0] for pieces in id_map.pieces.values() if pieces})
        old_texts = self._collect_old_texts(teacher, id_map)
        self._kl_penalty = KlPenalty(teacher, old_texts, first_pieces)

    def _collect_old_texts(self, teacher: Model, id_map: IdMap) -> list[list[int]]:
        """Return some of the stream in old ids, and what the teacher writes from random starts."""
        steps = range(min(self.step_count, _MAX_OLD_WINDOWS))
        windows = [self._spell_for_teacher(self.make_window(step).inputs)[0] for step in steps]

        sample_count = min(self.step_count, _MAX_OWN_SAMPLES)
        old_ids = sorted(id_map.old_to_new) or list(id_map.old_tokens)  # if none is kept
        starts = [[index] for index in random.Random(0).choices(old_ids, k=sample_count)]
        samples = generation.sample_ids(teacher, starts, end_id=None)
        return [ids for ids in windows + samples if ids]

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
        return _Window(tokens[:-1], targets)  # the last token is only a target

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

    def _compare_states(self, inputs: list[int], states: Tensor) -> Tensor:
        """Return one minus the cosine of each state with the teacher's at the same place."""
        old_ids, last_pieces = self._spell_for_teacher(inputs)
        if not old_ids:
            return states.new_zeros(0)
        with torch.no_grad():
            teacher_states, _ = self._teacher.run(old_ids, to_the_end=False)
        return 1 - functional.cosine_similarity(
            states[list(last_pieces)], teacher_states[list(last_pieces.values())]
        )

    def compute_losses(self, step: int) -> Tensor:
        """Return the terms of a step's loss, end to end."""
        window = self.make_window(step)
        states, logits = self._student.run(window.inputs, to_the_end=True)
        targets = torch.tensor(window.targets, device=logits.device)
        return torch.cat(
            [
                functional.cross_entropy(logits, targets, reduction="none"),
                _HIDDEN_STATE_WEIGHT * self._compare_states(window.inputs, states),
                _KL_WEIGHT * self._kl_penalty.compute_losses(self._compute_new_rows(), step),
            ]
        )
