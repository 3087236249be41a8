"""Cutting a stream of ids into batches for next-token prediction."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from korean_tok.modeling.streams import Stream


class Batch(NamedTuple):
    """Windows of input ids, and the token that follows each input.

    The last window may be padded, and padding has no targets. So flatten a model's outputs, and
    keep the first `len(targets)` of them.
    """

    inputs: torch.Tensor  # [windows, context]
    targets: torch.Tensor  # flat


def make_batches(
    stream: Stream, span: range, context: int, max_tokens: int, device: torch.device
) -> Iterator[Batch]:
    """Yield batches in which each token of `span` is a target exactly once.

    Args:
        span: Positions in the stream.
        context: The length of a window. Windows do not overlap, and run on from text to text.
        max_tokens: The size of a batch, which always holds at least one window.
    """
    batch_tokens = max(max_tokens // context, 1) * context
    for start in range(span.start, span.stop, batch_tokens):
        stop = min(start + batch_tokens, span.stop)
        targets = stream.ids[start:stop].astype(np.int64)

        # The inputs are the targets, one place later. The end-of-text token serves as padding,
        # and as the input before the stream's first token.
        window_count = math.ceil(len(targets) / context)
        inputs = np.full(window_count * context, stream.end_id)
        if start > 0:
            inputs[0] = stream.ids[start - 1]
        inputs[1 : len(targets)] = targets[:-1]

        yield Batch(
            inputs=torch.from_numpy(inputs).view(-1, context).to(device),
            targets=torch.from_numpy(targets).to(device),
        )
