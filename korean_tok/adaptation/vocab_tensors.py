"""Finding which of a model's tensors have a row for each token, and what each is for.

No model code is run, so the tensors are known only by their names and shapes. Missing one would
give a broken model. So a model is refused if it has a tensor that may be by token, and is unknown.
"""

import re
from collections.abc import Collection, Iterable
from enum import Enum

from korean_tok.adaptation.safetensors_file import FLOAT_TYPES, StoredTensor
from korean_tok.support.errors import InputError


class TensorKind(Enum):
    INPUT = "input"  # the input embedding
    OUTPUT = "output"  # the matrix of the language-model head
    TIED = "tied"  # one matrix that is both, or a copy of it
    BIAS = "bias"  # the head's bias


# What the architectures in transformers call these layers. Each must end a tensor's dotted name.
_EMBEDDINGS = (
    r"embed_tokens|wte|word_embeddings?|embed_in|shared|tok_embeddings|embeddings?"
    r"|tokens_embed|token_embedding|embed_tokens_per_layer"
)
_HEADS = (
    r"lm_head(\.(decoder|linear))?|embed_out|output|output_layer|output_projection|head|decoder"
    r"|predictions|vocab_projector|generator_lm_head|proj_out"
)
_NAMES_BY_KIND = {
    TensorKind.INPUT: re.compile(rf"(^|\.)({_EMBEDDINGS})\.weight$"),
    TensorKind.OUTPUT: re.compile(rf"(^|\.)({_HEADS})\.weight$"),
    TensorKind.BIAS: re.compile(rf"(^|\.)(({_HEADS})\.bias|final_logits_bias)$"),
}
# The packed weights and the scales that quantisers store.
_QUANTISED_NAME = re.compile(r"\.(qweight|qzeros|absmax|quant_state|scales|SCB|weight_scale\w*)\b")
# A tensor of a numbered layer, of the positions, of a norm or of a dense layer.
_INNER_NAME = re.compile(r"\.\d+\.|posit|wpe|norm|ln_f|dense", re.IGNORECASE)
_WIDTH_MULTIPLES = (1, 2, 3, 4)  # a fused or feed-forward layer is a few widths wide

_RESIZE_FIX = "Use resize_token_embeddings in transformers"
_UNQUANTISED_FIX = "Adapt the unquantised model"


def make_refusal(model_name: str, reason: str, fix: str) -> InputError:
    return InputError(f"{model_name} cannot be adapted: {reason}. {fix}.")


def is_head(tensor: StoredTensor) -> bool:
    """Return whether it is named as an output matrix, even if it is a copy of the embedding."""
    return _NAMES_BY_KIND[TensorKind.OUTPUT].search(tensor.name) is not None


def is_per_layer(tensor: StoredTensor) -> bool:
    """Return whether it is Gemma 4's second embedding, which feeds each layer and is never tied."""
    return "per_layer" in tensor.name


def is_embedding(tensor: StoredTensor) -> bool:
    """Return whether it is named and shaped as an input embedding."""
    return len(tensor.shape) == 2 and _classify_by_name(tensor) is TensorKind.INPUT


def _has_size_by_chance(tensor: StoredTensor, row_count: int, widths: Collection[int]) -> bool:
    """Return whether it is an inner tensor whose width just equals a small vocabulary's size."""
    if not _INNER_NAME.search(tensor.name):
        return False
    return any(row_count == multiple * width for width in widths for multiple in _WIDTH_MULTIPLES)


def _classify_by_name(tensor: StoredTensor) -> TensorKind | None:
    for kind, names in _NAMES_BY_KIND.items():
        if names.search(tensor.name):
            return kind
    return None


def _has_shape_for(tensor: StoredTensor, kind: TensorKind, row_count: int) -> bool:
    if kind is TensorKind.BIAS:
        return tensor.shape in ((row_count,), (1, row_count))
    return tensor.shape[:-1] == (row_count,)


def _classify(
    model_name: str, tensor: StoredTensor, row_count: int, widths: Collection[int]
) -> TensorKind | None:
    """Return a tensor's kind, or None if it does not depend on the vocabulary."""
    if _QUANTISED_NAME.search(tensor.name):
        raise make_refusal(model_name, f"{tensor.name} is quantised", _UNQUANTISED_FIX)
    if row_count not in tensor.shape or _has_size_by_chance(tensor, row_count, widths):
        return None

    kind = _classify_by_name(tensor)
    if kind is None or not _has_shape_for(tensor, kind, row_count):
        reason = f"its layout is unknown: {tensor.name} has the shape {list(tensor.shape)}"
        raise make_refusal(model_name, reason, _RESIZE_FIX)
    if tensor.dtype not in FLOAT_TYPES:
        reason = f"{tensor.name} is quantised ({tensor.dtype})"
        raise make_refusal(model_name, reason, _UNQUANTISED_FIX)
    return kind


def _has_same_bytes(first: StoredTensor, second: StoredTensor) -> bool:
    if first.byte_count != second.byte_count:
        return False
    block_pairs = zip(first.read_blocks(), second.read_blocks(), strict=True)
    return all(first_block == second_block for first_block, second_block in block_pairs)


def find_vocab_tensors(
    model_name: str, tensors: Iterable[StoredTensor], row_count: int, widths: Collection[int]
) -> dict[StoredTensor, TensorKind]:
    """Return the kind of each tensor that has a row for each token.

    Args:
        row_count: The vocabulary's size, as the model's config gives it.
        widths: The config's other whole numbers, any of which may be the size of a layer.
    """
    kinds = {}
    for tensor in tensors:
        kind = _classify(model_name, tensor, row_count, widths)
        if kind is not None:
            kinds[tensor] = kind

    inputs = [
        tensor
        for tensor, kind in kinds.items()
        if kind is TensorKind.INPUT and not is_per_layer(tensor)
    ]
    outputs = [tensor for tensor, kind in kinds.items() if kind is TensorKind.OUTPUT]
    if not inputs:
        reason = f"its layout is unknown: no embedding has the {row_count:,} rows of its config"
        raise make_refusal(model_name, reason, _RESIZE_FIX)

    # A model with tied embeddings stores either no output matrix, or an exact copy of the input.
    if all(_has_same_bytes(inputs[0], output) for output in outputs):
        for tensor in inputs + outputs:
            kinds[tensor] = TensorKind.TIED
    return kinds
