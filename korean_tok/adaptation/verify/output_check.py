"""The check that text of kept tokens gives the original's outputs.

The two models are loaded one after the other. Of a large model only the first layers are loaded,
which is enough: ids are read by the embeddings and the positions, and written by the head.
"""

import contextlib
import gc
import random
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from korean_tok.adaptation import transformers_model
from korean_tok.adaptation.adapted_model import AdaptedModel
from korean_tok.adaptation.transformers_model import CannotRunError, Config, describe_error
from korean_tok.adaptation.verify.failure import CheckFailedError

MAX_WHOLE_BYTES = 1_200_000_000  # a larger model is checked on its first layers
_FIRST_LAYERS = 2
_MAX_MEMORY_SHARE = 0.5  # of what is free
_MAX_CONFIG_TO_FILES = 2  # the ratio of their parameter counts
_TEXT_TOKENS = 24
_MIN_TOLERANCE = 1e-4  # as a share of the largest output


class _Inputs(NamedTuple):
    """Two rows of ids. The second ends in padding, if the tokenizers have a pad token."""

    ids: list[list[int]]
    mask: list[list[int]]


class _Outputs(NamedTuple):
    """A model's main output."""

    name: str  # such as logits or last_hidden_state
    values: Any  # a tensor


def _make_inputs(adapted: AdaptedModel) -> tuple[_Inputs, _Inputs]:
    """Return the same random tokens in the old ids and in the new."""
    old, old_to_new = adapted.old, adapted.id_map.old_to_new
    kept_ids = [index for index in old.ids_of_kind("text", "byte") if index in old_to_new]
    if not kept_ids:
        raise CannotRunError("the two vocabularies have no token in common")
    roles = {role: index for role, index in old.role_ids().items() if index in old_to_new}
    text = random.Random(0).choices(kept_ids, k=_TEXT_TOKENS)
    if "eos" in roles:  # some models take their result from the place of this token
        text[-1] = roles["eos"]

    half = _TEXT_TOKENS // 2
    ids = [text, text]
    mask = [[1] * _TEXT_TOKENS] * 2
    if "pad" in roles and roles["pad"] != roles.get("eos"):
        ids[1] = text[half:] + [roles["pad"]] * half
        mask[1] = [1] * half + [0] * half
    new_ids = [[old_to_new[index] for index in row] for row in ids]
    return _Inputs(ids, mask), _Inputs(new_ids, mask)


def _cut_to_first_layers(config: Config) -> None:
    parts: list[Config] = [config, *(getattr(config, name, None) for name in config.sub_configs)]
    for part in parts:
        layer_count = getattr(part, "num_hidden_layers", None)
        if not isinstance(layer_count, int) or layer_count <= _FIRST_LAYERS:
            continue
        part.num_hidden_layers = _FIRST_LAYERS
        for key, value in list(vars(part).items()):
            if isinstance(value, list) and len(value) == layer_count:  # an item for each layer
                setattr(part, key, value[:_FIRST_LAYERS])
            elif key in ("decoder_layers", "num_decoder_layers"):
                setattr(part, key, min(value, _FIRST_LAYERS))


def _load_config(folder: Path, *, is_whole: bool) -> Config:
    config = transformers_model.load_config(folder)
    if not is_whole:
        _cut_to_first_layers(config)
    return config


def _compute_outputs(folder: Path, inputs: _Inputs, *, is_whole: bool) -> _Outputs:
    """Load the model in `folder`, and run it."""
    import torch

    config = _load_config(folder, is_whole=is_whole)
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        model, missing_weights = transformers_model.load_pretrained(folder, config, "auto")
        if missing_weights:
            raise ValueError(f"its files lack {min(missing_weights)}")

        ids = torch.tensor(inputs.ids)
        arguments: dict[str, Any] = {"input_ids": ids, "attention_mask": torch.tensor(inputs.mask)}
        if config.is_encoder_decoder and model.main_input_name != "input_ids":
            # Its encoder reads speech or pictures, so the decoder is given blank states.
            width = model.get_encoder().config.hidden_size
            arguments = {"encoder_outputs": (torch.ones(2, 1, width, dtype=model.dtype),)}
        if config.is_encoder_decoder:
            arguments["decoder_input_ids"] = ids

        torch.default_generator.manual_seed(0)  # a few models draw at random even now
        with transformers_model.silence_transformers():
            name, values = next(iter(model(**arguments, return_dict=True).items()))
    del model
    gc.collect()
    return _Outputs(name, values)


def _check_loadable(adapted: AdaptedModel, *, is_whole: bool) -> None:
    """Size the model up without loading it, since a lack of memory may end the whole process."""
    import torch

    config = _load_config(adapted.original.folder, is_whole=is_whole)
    with torch.device("meta"), transformers_model.silence_transformers():
        parameter_count = transformers_model.find_model_class(config)(config).num_parameters()
    share = parameter_count / adapted.original.parameter_count
    if share > _MAX_CONFIG_TO_FILES:
        raise ValueError("its config describes a far larger model than its files hold")
    needed_bytes = share * adapted.original.byte_count
    if needed_bytes > _MAX_MEMORY_SHARE * psutil.virtual_memory().available:
        raise MemoryError(f"it takes {needed_bytes / 1e9:.1f} GB, over half of what is free")


def _run_original(adapted: AdaptedModel, inputs: _Inputs) -> tuple[_Outputs, bool]:
    """Return the original's outputs, and whether they are those of the whole model."""
    is_large = adapted.original.byte_count > MAX_WHOLE_BYTES
    if is_large:
        # A few architectures cannot be cut short. Those are loaded whole below, if they fit.
        with contextlib.suppress(Exception):
            _check_loadable(adapted, is_whole=False)
            return _compute_outputs(adapted.original.folder, inputs, is_whole=False), False
    try:
        _check_loadable(adapted, is_whole=True)
        return _compute_outputs(adapted.original.folder, inputs, is_whole=True), True
    except Exception as error:  # each architecture fails in its own way
        raise CannotRunError(
            f"the original does not run here on text alone ({describe_error(error)})"
        ) from error


def check_outputs(adapted: AdaptedModel) -> str:
    try:
        import torch
    except ImportError as error:
        raise CannotRunError("torch is not installed") from error

    old_inputs, new_inputs = _make_inputs(adapted)
    old_outputs, is_whole = _run_original(adapted, old_inputs)
    if not old_outputs.values.isfinite().all():
        raise CannotRunError("the original's own outputs are not finite")
    try:
        new_outputs = _compute_outputs(adapted.folder, new_inputs, is_whole=is_whole)
    except Exception as error:
        raise CheckFailedError(
            f"the original runs in transformers, and the result does not ({describe_error(error)})."
            " Use resize_token_embeddings in transformers."
        ) from error

    old_values, new_values = old_outputs.values.double(), new_outputs.values.double()
    if "logits" in old_outputs.name and old_values.shape[-1] == adapted.original.row_count:
        # Only the kept tokens' columns can be compared, and only their differences matter.
        old_values = old_values[..., list(adapted.id_map.kept.values())]
        new_values = new_values[..., list(adapted.id_map.kept)]
        old_values = old_values - old_values.mean(-1, keepdim=True)
        new_values = new_values - new_values.mean(-1, keepdim=True)

    # A product with more columns may be summed in another order, and so be rounded otherwise.
    tolerance = max(_MIN_TOLERANCE, 2 * torch.finfo(old_outputs.values.dtype).eps)
    largest_change = (new_values - old_values).abs().max()
    if not largest_change <= tolerance * old_outputs.values.abs().max():
        raise CheckFailedError(
            "it gives other outputs than the original for the same tokens. Some models compute "
            "with the ids themselves, as in numbering positions from the pad token's. Use extend, "
            "which moves no id, and give no role such as --pad to another token."
        )
    part = "the whole model gives" if is_whole else f"its first {_FIRST_LAYERS} layers give"
    return f"{part} the original's outputs for kept tokens"
