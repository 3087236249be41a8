"""Opening a transformers model on disk or on the hub, without loading its weights.

Nothing but JSON and safetensors headers is parsed, so none of the model's own code is ever run.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.adaptation.safetensors_file import Header, StoredTensor, read_header
from korean_tok.adaptation.vocab_tensors import TensorKind, find_vocab_tensors, make_refusal
from korean_tok.support import guard, hub
from korean_tok.support.errors import InputError, UnavailableError
from korean_tok.support.files import load_json
from korean_tok.tokenizer import auto_tokenizer, loader
from korean_tok.tokenizer.folder import MODEL_CONFIG

WEIGHTS_FILE = "model.safetensors"
INDEX_FILE = "model.safetensors.index.json"  # lists the shards of a model that has several
_GENERATION_CONFIG = "generation_config.json"

_SHARD_NAME = re.compile(r"\w[\w.-]*\.safetensors")  # a bare name, which cannot leave the folder
_VOCAB_SIZE_KEY = re.compile("(?<!type_)vocab_size")  # BERT's type_vocab_size counts segments


def is_vocab_size(key: str, value: Any) -> bool:
    """Return whether a setting of a config gives the number of tokens."""
    return bool(_VOCAB_SIZE_KEY.search(key) and value)


def _flatten_config(config: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield a config's keys and values, with those of the configs nested inside it."""
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _flatten_config(value)
        else:
            yield key, value


def _find_vocab_size(model_name: str, config: Mapping[str, Any]) -> int:
    """Return the vocabulary's size, on which every part of the config must agree."""
    settings = [(key, value) for key, value in _flatten_config(config) if is_vocab_size(key, value)]
    distinct_sizes = {str(size) for _, size in settings}
    if len(distinct_sizes) == 1:
        _, size = settings[0]
        if isinstance(size, int):
            return size
    listed = ", ".join(f"{key} {size}" for key, size in settings) or "no vocab_size"
    raise make_refusal(model_name, f"its config has {listed}", "Give a model with one vocabulary")


def _list_widths(config: Mapping[str, Any]) -> set[int]:
    """Return the config's whole numbers that are not about the vocabulary."""
    return {
        value
        for key, value in _flatten_config(config)
        if isinstance(value, int) and "vocab" not in key
    }


def _check_not_quantised(model_name: str, config: Mapping[str, Any]) -> None:
    for key in ("quantization_config", "quantization"):
        settings = config.get(key)
        if settings:
            method = settings.get("quant_method", key) if isinstance(settings, dict) else key
            fix = "Adapt the model that it was made from, and quantise the result"
            raise make_refusal(model_name, f"its weights are quantised ({method})", fix)


def _read_json(path: Path) -> dict[str, Any]:
    guard.check_input(path)
    return load_json(path.read_bytes(), path)


def _list_shard_names(folder: Path) -> list[str]:
    """Return the names of the weights' files. A single file wins over an index beside it."""
    index = folder / INDEX_FILE
    if (folder / WEIGHTS_FILE).is_file() or not index.is_file():
        return [WEIGHTS_FILE]

    weight_map = _read_json(index).get("weight_map")
    names = []
    if isinstance(weight_map, dict):
        names = sorted({str(name) for name in weight_map.values()})
    if not names or not all(_SHARD_NAME.fullmatch(name) for name in names):
        raise InputError(f"{index} does not list files of its own folder. Restore it.")
    return names


def _download_model(hub_id: str, offline: bool) -> Path:
    """Fetch the small files first, so that a quantised model is refused before its weights come."""
    small_files = [
        _GENERATION_CONFIG,
        INDEX_FILE,
        *auto_tokenizer.STOCK_FILES,
        *auto_tokenizer.SIDE_FILES,
    ]
    folder = hub.fetch([hub_id], [MODEL_CONFIG], small_files, offline=offline).parent
    _check_not_quantised(hub_id, _read_json(folder / MODEL_CONFIG))
    return hub.fetch([hub_id], [MODEL_CONFIG], _list_shard_names(folder), offline=offline).parent


def _find_folder(name: str, offline: bool) -> Path:
    """Return the model's folder, downloading it if `name` is no folder but a hub id."""
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib refuses an unknown ~user
    if folder.is_dir():
        return folder
    if not loader.HUB_ID.fullmatch(name):
        raise InputError(f"{name}: no such model. Give a folder, or a hub id such as org/model.")
    try:
        return _download_model(name, offline)
    except UnavailableError as error:
        raise UnavailableError(
            f"{name} is not a folder here, and no model of that name could be downloaded: {error}."
        ) from error


def _read_configs(model_name: str, folder: Path) -> dict[str, dict[str, Any]]:
    if not (folder / MODEL_CONFIG).is_file():
        fix = "Name a transformers model; merge a LoRA adapter into its model first"
        raise make_refusal(model_name, f"it has no {MODEL_CONFIG}", fix)
    configs = {MODEL_CONFIG: _read_json(folder / MODEL_CONFIG)}
    if (folder / _GENERATION_CONFIG).is_file():
        configs[_GENERATION_CONFIG] = _read_json(folder / _GENERATION_CONFIG)
    return configs


def _read_shard_headers(model_name: str, folder: Path) -> dict[str, Header]:
    if not (folder / WEIGHTS_FILE).is_file() and not (folder / INDEX_FILE).is_file():
        reason = f"it has no {WEIGHTS_FILE}, and a pickle such as pytorch_model.bin is never opened"
        raise make_refusal(model_name, reason, "If you trust it, load it and call save_pretrained")
    return {name: read_header(folder / name) for name in _list_shard_names(folder)}


@dataclass(frozen=True)
class Checkpoint:
    """A model's files, and which of its tensors depend on the vocabulary."""

    name: str  # as the user gave it
    folder: Path
    configs: dict[str, dict[str, Any]]  # by file name
    shards: dict[str, Header]  # by file name
    row_count: int  # of each embedding matrix, which may be padded beyond the tokenizer's size
    vocab_tensors: dict[StoredTensor, TensorKind]  # those that have a row for each token

    @property
    def config(self) -> dict[str, Any]:
        return self.configs[MODEL_CONFIG]

    @classmethod
    def open(cls, name: str, *, offline: bool = False) -> "Checkpoint":
        """Open a folder or a hub id. A model whose layout is not understood is refused."""
        folder = _find_folder(name, offline)
        configs = _read_configs(name, folder)
        config = configs[MODEL_CONFIG]
        _check_not_quantised(name, config)
        shards = _read_shard_headers(name, folder)

        row_count = _find_vocab_size(name, config)
        tensors = [tensor for header in shards.values() for tensor in header.tensors]
        vocab_tensors = find_vocab_tensors(name, tensors, row_count, _list_widths(config))
        return cls(name, folder, configs, shards, row_count, vocab_tensors)
