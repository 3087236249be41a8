"""Loading a causal language model with stock transformers, and computing its loss on some text."""

import math
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.nn import functional

from korean_tok.adaptation import transformers_model
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.transformers_model import CannotRunError, Model
from korean_tok.modeling.batches import make_batches
from korean_tok.modeling.devices import choose_device
from korean_tok.modeling.streams import Stream
from korean_tok.support import progress
from korean_tok.support.errors import InputError

_SCORING_CONTEXT = 1024  # tokens
_SCORING_BATCH_TOKENS = 256  # so a batch is one window, unless the model's context is very short
# The last kind also reads pictures or sound, but runs on text alone unless it has an encoder.
_CAUSAL_ENDINGS = ("CausalLM", "LMHeadModel", "ForConditionalGeneration")


def check_causal(model: Checkpoint) -> None:
    """Refuse a model that transformers cannot run to predict the next token."""
    try:
        config = transformers_model.load_original_config(model)
    except CannotRunError as error:
        raise InputError(
            f"{model.name} cannot be run here, as {error}. Leave out --text and --tune."
        ) from error

    class_name = transformers_model.find_model_class(config).__name__
    # BERT and its kin have such a class too, but are decoders only if their config says so.
    is_encoder = transformers_model.has_masked_lm(config) and not (
        getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    )
    if config.is_encoder_decoder or is_encoder or not class_name.endswith(_CAUSAL_ENDINGS):
        raise InputError(
            f"--text and --tune need a decoder that predicts the next token, and {model.name}, a "
            f"{class_name}, is not one. Leave them out."
        )


def load_model(folder: Path) -> Model:
    """Load a model with its weights frozen: in its own precision on CUDA, and else in float32."""
    device = choose_device()
    dtype = "auto" if device.type == "cuda" else torch.float32
    config = transformers_model.load_config(folder)
    model, missing_weights = transformers_model.load_pretrained(folder, config, dtype)
    if missing_weights:  # transformers has filled them at random
        raise InputError(
            f"the model's files lack {min(missing_weights)}, so it cannot be run. Leave out --text "
            "and --tune."
        )
    return model.to(device)


def limit_context(model: Model, wanted: int) -> int:
    """Return `wanted`, or the model's longest context if that is shorter."""
    longest = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    return min(wanted, longest) if longest and longest > 0 else wanted


def compute_losses(
    model: Model, stream: Stream, span: range, context: int, batch_tokens: int
) -> Iterator[torch.Tensor]:
    """Yield the cross-entropy of each token of `span` in nats, a batch at a time."""
    for inputs, targets in make_batches(stream, span, context, batch_tokens, model.device):
        logits = model(input_ids=inputs, use_cache=False).logits.flatten(0, 1)[: len(targets)]
        yield functional.cross_entropy(logits.float(), targets, reduction="none")


@torch.no_grad()
def measure_bits_per_byte(model: Model, stream: Stream) -> float:
    """Return the model's loss on the whole stream, in bits per byte of its text."""
    span = range(len(stream.ids))
    context = limit_context(model, _SCORING_CONTEXT)
    nats = 0.0
    with progress.track_stage("Scoring", len(span)) as advance:
        for losses in compute_losses(model, stream, span, context, _SCORING_BATCH_TOKENS):
            nats += float(losses.sum())
            advance(len(losses))
    return nats / math.log(2) / stream.total_bytes
