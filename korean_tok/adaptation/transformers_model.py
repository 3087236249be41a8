"""Opening a model's folder with transformers, as its user will, but never running its own code."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require

Config = Any  # a transformers.PreTrainedConfig
Model = Any  # a transformers.PreTrainedModel, whose attributes vary with the architecture


class CannotRunError(Exception):
    """A model, or a check of it, cannot be run here. The message is a clause that says why."""


def describe_error(error: Exception) -> str:
    """Return the start of one of transformers' errors, some of which fill a screen."""
    first_sentence = " ".join(str(error).split()).partition(". ")[0]
    return f"{type(error).__name__}: {first_sentence[:200].rstrip('.')}"


@contextlib.contextmanager
def silence_transformers() -> Iterator[Any]:
    """Give the transformers module, with its progress bars and warnings turned off meanwhile."""
    transformers = require("transformers", "transformers")
    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    had_progress_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield transformers
    finally:
        logging.set_verbosity(verbosity)
        if had_progress_bars:
            logging.enable_progress_bar()


def load_config(folder: Path) -> Config:
    with silence_transformers() as transformers:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)


def load_original_config(model: Checkpoint) -> Config:
    """Return the config as transformers reads it, with its defaults, or raise `CannotRunError`."""
    if not model.model_type:
        raise CannotRunError("its config names no model_type")
    try:
        return load_config(model.folder)
    except InputError as error:  # from `require`
        raise CannotRunError("the transformers extra is not installed") from error
    except Exception as error:  # each architecture fails in its own way
        if "auto_map" in model.config:
            raise CannotRunError("it needs its own code, which is never run") from error
        raise CannotRunError(
            f"transformers cannot read its config ({describe_error(error)})"
        ) from error


def find_model_class(config: Config) -> Any:
    """Return the class that the config names or, failing that, the likeliest for its type."""
    transformers = require("transformers", "transformers")
    for name in config.architectures or ():
        if hasattr(transformers, name):
            return getattr(transformers, name)
    for mapping in (
        transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING,
        transformers.MODEL_FOR_CAUSAL_LM_MAPPING,
    ):
        if type(config) in mapping:
            return mapping[type(config)]
    return transformers.MODEL_MAPPING[type(config)]


def has_masked_lm(config: Config) -> bool:
    return type(config) in require("transformers", "transformers").MODEL_FOR_MASKED_LM_MAPPING


def load_pretrained(folder: Path, config: Config, dtype: Any) -> tuple[Model, set[str]]:
    """Return the model, frozen, and the names of any weights that the folder lacks."""
    with silence_transformers():
        model, report = find_model_class(config).from_pretrained(
            folder, config=config, dtype=dtype, use_safetensors=True, output_loading_info=True
        )
    return model.eval().requires_grad_(False), set(report["missing_keys"])
