"""`--tune-method next-token`: predicting the text, as the new tokenizer cuts it."""

import math

from torch import Tensor

from korean_tok.adaptation import language_model
from korean_tok.adaptation.transformers_model import Model
from korean_tok.modeling.streams import Stream

STEP_TOKENS = 256  # a row learns only where its token occurs, so small steps serve it best


class NextTokenObjective:
    def __init__(self, model: Model, stream: Stream) -> None:
        self._model = model
        self._stream = stream
        self._context = language_model.limit_context(model, STEP_TOKENS)
        self._step_tokens = STEP_TOKENS - STEP_TOKENS % self._context  # whole windows
        self.step_count = math.ceil(len(stream.ids) / self._step_tokens)

    def compute_losses(self, step: int) -> Tensor:
        """Return the loss of each token of a step."""
        start = step * self._step_tokens
        span = range(start, min(start + self._step_tokens, len(self._stream.ids)))
        (losses,) = language_model.compute_losses(
            self._model, self._stream, span, self._context, STEP_TOKENS
        )
        return losses
