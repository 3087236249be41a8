"""Loading a causal language model with stock transformers, and scoring it on some text."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from korean_tok.modeling.batches import make_batches
from korean_tok.modeling.devices import choose_device
from korean_tok.modeling.streams import Stream, find_lossy_texts
from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.tokenizer.base import Tokenizer

CausalModel = Any  # a transformers.PreTrainedModel, whose attributes vary with the architecture

_SCORING_CONTEXT = 1024  # tokens
_SCORING_BATCH_TOKENS = 256  # so a batch is one window, unless the model's context is very short


def check_causal(folder: Path, model_name: str) -> None:
    """Refuse a model that transformers cannot run to predict the next token."""
    transformers = require("transformers", "transformers")
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (ValueError, OSError) as error:
        raise InputError(
            f"transformers cannot run {model_name} without its own code, which korean-tok never "
            "runs. Leave out --text and --tune."
        ) from error

    architectures = config.architectures or []
    if architectures:
        is_causal = any(name.endswith(("CausalLM", "LMHeadModel")) for name in architectures)
    else:
        is_causal = not getattr(config, "is_encoder_decoder", False)
    if not is_causal:
        raise InputError(
            f"--text and --tune need a model that predicts the next token, and {model_name} is a "
            f"{', '.join(architectures) or config.model_type}. Leave them out."
        )


def load_model(folder: Path) -> CausalModel:
    """Load a model with its weights frozen: in its own precision on CUDA, and else in float32."""
    transformers = require("transformers", "transformers")
    transformers.utils.logging.disable_progress_bar()
    device = choose_device()
    model = transformers.AutoModelForCausalLM.from_pretrained(
        folder,
        dtype="auto" if device.type == "cuda" else torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
    )
    return model.to(device).eval().requires_grad_(False)


def compute_losses(
    model: CausalModel, stream: Stream, max_context: int, batch_tokens: int
) -> Iterator[torch.Tensor]:
    """Yield the cross-entropy of each token of the stream in nats, a batch at a time."""
    model_context = getattr(model.config, "max_position_embeddings", None) or max_context
    context = min(max_context, model_context)
    span = range(len(stream.ids))
    for inputs, targets in make_batches(stream, span, context, batch_tokens, choose_device()):
        logits = model(inputs, use_cache=False).logits.flatten(0, 1)[: len(targets)]
        yield functional.cross_entropy(logits.float(), targets, reduction="none")


@torch.no_grad()
def measure_bits_per_byte(model: CausalModel, stream: Stream) -> float:
    """Return the model's loss on the whole stream, in bits per byte of its text."""
    nats = 0.0
    with progress.track_stage("Scoring", len(stream.ids)) as advance:
        for losses in compute_losses(model, stream, _SCORING_CONTEXT, _SCORING_BATCH_TOKENS):
            nats += float(losses.sum())
            advance(len(losses))
    return nats / math.log(2) / stream.total_bytes


def score_texts(folder: Path, tokenizer: Tokenizer, texts: Sequence[str]) -> dict[str, Any]:
    """Return the `tokens` that the texts take, and the `bits_per_byte` of the model in `folder`."""
    stream = Stream.encode(tokenizer, texts)
    lossy_texts = find_lossy_texts(tokenizer, texts, stream)
    if lossy_texts:
        progress.log.warning(
            "%s loses text, as in %r, so it gets no bits per byte.",
            tokenizer.name,
            lossy_texts[0][:60],
        )
        figure = None
    else:
        figure = measure_bits_per_byte(load_model(folder), stream)
    return {"tokens": len(stream.ids) - stream.text_count, "bits_per_byte": figure}
