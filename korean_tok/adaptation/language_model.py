"""What needs torch: scoring a stock causal model, and training only its new rows."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.adaptation.checkpoint import Role
from korean_tok.evaluation.probes.descent import device, rate_share, windows
from korean_tok.evaluation.probes.streams import Stream
from korean_tok.support import progress
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.extras import require
from korean_tok.support.jit import Array

_SCORING_CONTEXT, _TUNING_CONTEXT = 1024, 256
_STEP_TOKENS = 256  # a row learns only where its token occurs, so small steps serve it best


def check_causal(folder: Path, name: str) -> None:
    transformers = require("transformers", "transformers")
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (ValueError, OSError) as error:
        raise InputError(
            f"transformers cannot run {name} without its own code, which korean-tok never runs. "
            "Leave out --text and --tune."
        ) from error
    kinds = config.architectures or []
    is_causal = any(kind.endswith(("CausalLM", "LMHeadModel")) for kind in kinds)
    if not is_causal and (kinds or getattr(config, "is_encoder_decoder", False)):
        raise InputError(
            f"--text and --tune need a model that predicts the next token, and {name} is a "
            f"{', '.join(kinds) or config.model_type}. Leave them out."
        )


def opened(folder: Path) -> Any:
    transformers = require("transformers", "transformers")
    transformers.utils.logging.disable_progress_bar()
    model = transformers.AutoModelForCausalLM.from_pretrained(
        folder,
        dtype="auto" if device().type == "cuda" else torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
    )
    return model.to(device()).eval().requires_grad_(False)


def _losses(model: Any, stream: Stream, context: int) -> Iterator[Tensor]:
    """The nats of each batch of the stream."""
    context = min(context, getattr(model.config, "max_position_embeddings", None) or context)
    for inputs, targets in windows(stream, range(len(stream.ids)), context, _STEP_TOKENS, device()):
        logits = model(inputs, use_cache=False).logits.flatten(0, 1)[: len(targets)]
        yield functional.cross_entropy(logits.float(), targets, reduction="none")


@torch.no_grad()
def bits_per_byte(model: Any, stream: Stream) -> float:
    nats = 0.0
    with progress.stage("Scoring", len(stream.ids)) as advance:
        for losses in _losses(model, stream, _SCORING_CONTEXT):
            nats += float(losses.sum())
            advance(len(losses))
    return nats / math.log(2) / int(stream.sizes.sum())


def tuned_rows(model: Any, stream: Stream, new: Sequence[int], rate: float) -> dict[Role, Array]:
    """One pass. The new rows are trained as copies in full precision, and nothing else moves."""
    inputs, head = model.get_input_embeddings().weight, model.get_output_embeddings()
    whole = (
        {Role.TIED: inputs}
        if head.weight is inputs
        else {Role.INPUT: inputs, Role.OUTPUT: head.weight}
    )
    whole |= {} if getattr(head, "bias", None) is None else {Role.BIAS: head.bias}
    ids = torch.tensor(new, device=device())
    rows = {role: matrix[ids].float().clone() for role, matrix in whole.items()}
    # Adam's step is in the weights' own units, which differ by far among models.
    spreads = (float(matrix[::7].float().std(0).mean()) for matrix in whole.values())
    steps = [rate * (spread or 1) for spread in spreads]
    optimizer = torch.optim.Adam([{"params": [one]} for one in rows.values()], eps=1e-12)
    for matrix in whole.values():
        matrix.requires_grad_(True)
    total, done = len(stream.ids), 0
    with progress.stage("Tuning the new rows", total) as advance:
        for number, losses in enumerate(_losses(model, stream, _TUNING_CONTEXT)):
            torch.autograd.backward(losses.sum() / _STEP_TOKENS)
            share = rate_share(number, total * (number + 1) / (done := done + len(losses)))
            for group, step, role in zip(optimizer.param_groups, steps, whole, strict=True):
                rows[role].grad, whole[role].grad = whole[role].grad[ids].float(), None
                group["lr"] = step * share
            optimizer.step()
            for role, matrix in whole.items():
                matrix.data[ids] = rows[role].to(matrix.dtype)
            advance(len(losses))
    found = {role: one.cpu().numpy() for role, one in rows.items()}
    if not all(np.isfinite(one).all() for one in found.values()):
        raise KoreanTokError("tuning diverged, so nothing was written. Lower --tune-rate.")
    return found
