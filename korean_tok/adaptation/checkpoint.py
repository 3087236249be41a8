"""Opening a transformers model on disk or on the hub, without loading its weights.

Nothing but JSON and safetensors headers is parsed, so none of the model's own code is ever run.
"""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from korean_tok.adaptation import other_files
from korean_tok.adaptation.safetensors_file import Header, StoredTensor, read_header
from korean_tok.adaptation.vocab_tensors import (
    TensorKind,
    find_vocab_tensors,
    is_embedding,
    make_refusal,
)
from korean_tok.support import guard, hub
from korean_tok.support.errors import InputError, UnavailableError
from korean_tok.support.files import list_files, load_json
from korean_tok.support.progress import log
from korean_tok.tokenizer import auto_tokenizer, loader
from korean_tok.tokenizer.folder import MODEL_CONFIG

WEIGHTS_FILE = "model.safetensors"
INDEX_FILE = "model.safetensors.index.json"  # lists the shards of a model that has several
GENERATION_CONFIG = "generation_config.json"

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


def _find_row_count(model_name: str, config: dict[str, Any], tensors: list[StoredTensor]) -> int:
    """Return the vocabulary's size, on which every part of the config must agree.

    A config may leave it to its class's default. It is then read off the embedding, and is added
    to `config`, so that the new size will be written there.
    """
    settings = [(key, value) for key, value in _flatten_config(config) if is_vocab_size(key, value)]
    embedding_sizes = {tensor.shape[0] for tensor in tensors if is_embedding(tensor)}
    if not settings and len(embedding_sizes) == 1:
        text_config = config.get("text_config") or config
        text_config["vocab_size"] = embedding_sizes.pop()
        return int(text_config["vocab_size"])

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


def _list_module_folders(folder: Path) -> set[str]:
    """Return the folders of a sentence-transformers model's own layers, such as `2_Dense/`."""
    path = folder / other_files.MODULES_FILE
    if not path.is_file():
        return set()
    try:
        paths = [module["path"] for module in json.loads(path.read_bytes())]
        return {other_files.get_top_name(f"{inner}/") for inner in paths if inner}
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is not a list of modules with paths. Restore it.") from error


def _download_model(hub_id: str, offline: bool) -> tuple[Path, list[str]]:
    """Fetch the small files first, so that a quantised model is refused before its weights come."""
    small_files = [
        GENERATION_CONFIG,
        INDEX_FILE,
        other_files.MODULES_FILE,
        *auto_tokenizer.STOCK_FILES,
        *auto_tokenizer.SIDE_FILES,
    ]
    folder = hub.fetch([hub_id], [MODEL_CONFIG], small_files, offline=offline).parent
    _check_not_quantised(hub_id, _read_json(folder / MODEL_CONFIG))

    if offline:
        log.warning("%s: offline, only those of its files that are in the cache are kept.", hub_id)
        names = []
    else:
        names = hub.list_files(hub_id, commit=folder.name)
    wanted = other_files.select_other_files(names, _list_module_folders(folder))
    hub.fetch([hub_id], [MODEL_CONFIG], _list_shard_names(folder) + wanted, offline=offline)
    return folder, sorted({*names, *list_files(folder)})


def _find_folder(name: str, offline: bool) -> tuple[Path, list[str]]:
    """Return the model's folder and the names of its files. A hub id is downloaded first."""
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 - pathlib refuses an unknown ~user
    if folder.is_dir():
        return folder, list_files(folder)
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
        fix = "Name the model first, and then the tokenizer. Merge a LoRA adapter into its model"
        raise make_refusal(model_name, f"it has no {MODEL_CONFIG}", fix)
    if (folder / "adapter_config.json").is_file():  # transformers would apply it on loading
        raise make_refusal(model_name, "it has a LoRA adapter", "Merge that into the model first")
    paths = [folder / MODEL_CONFIG, folder / GENERATION_CONFIG]
    paths += sorted(folder.glob("*processor_config.json"))  # a processor's settings may hold ids
    return {path.name: _read_json(path) for path in paths if path.is_file()}


def _check_modules(
    model_name: str, folder: Path, file_names: list[str], row_count: int, widths: set[int]
) -> None:
    """Refuse a sentence-transformers module that cannot come along as it is."""
    for module in sorted(_list_module_folders(folder)):
        names = [name for name in file_names if name.startswith(module)]
        weights = [name for name in names if name.endswith(".safetensors")]
        if not weights and any(map(other_files.is_pickle, names)):
            reason = f"the weights of its module {module} are in a pickle, which is never opened"
            fix = "If you trust it, load it in sentence-transformers and call save"
            raise make_refusal(model_name, reason, fix)

        shapes = [tensor.shape for name in weights for tensor in read_header(folder / name).tensors]
        has_token_rows = row_count not in widths and any(row_count in shape for shape in shapes)
        if has_token_rows or any(map(other_files.is_vocabulary, map(os.path.basename, names))):
            reason = f"its module {module} depends on the vocabulary too"
            raise make_refusal(model_name, reason, "Give a model with one vocabulary")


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
    file_names: list[str]  # all that it has, though a hub model's may not all be downloaded
    other_file_names: list[str]  # those that do not depend on the vocabulary

    @property
    def model_type(self) -> str:
        return str(self.config.get("model_type") or "")

    @property
    def tensors(self) -> list[StoredTensor]:
        return [tensor for header in self.shards.values() for tensor in header.tensors]

    @property
    def parameter_count(self) -> int:
        return sum(math.prod(tensor.shape) for tensor in self.tensors)

    @property
    def byte_count(self) -> int:
        return sum(tensor.byte_count for tensor in self.tensors)

    @property
    def config(self) -> dict[str, Any]:
        return self.configs[MODEL_CONFIG]

    @classmethod
    def open(cls, name: str, *, offline: bool = False) -> "Checkpoint":
        """Open a folder or a hub id. A model whose layout is not understood is refused."""
        folder, file_names = _find_folder(name, offline)
        configs = _read_configs(name, folder)
        config = configs[MODEL_CONFIG]
        _check_not_quantised(name, config)
        shards = _read_shard_headers(name, folder)

        tensors = [tensor for header in shards.values() for tensor in header.tensors]
        row_count = _find_row_count(name, config, tensors)
        widths = _list_widths(config)
        vocab_tensors = find_vocab_tensors(name, tensors, row_count, widths)
        _check_modules(name, folder, file_names, row_count, widths)
        others = other_files.select_other_files(file_names, _list_module_folders(folder))
        return cls(name, folder, configs, shards, row_count, vocab_tensors, file_names, others)
