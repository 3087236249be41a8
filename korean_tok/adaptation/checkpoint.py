"""A transformers model on disk: its files, and which of its tensors have a row for each token."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from korean_tok.adaptation import tensors
from korean_tok.adaptation.tensors import Tensor
from korean_tok.support import guard, hub
from korean_tok.support.errors import InputError, UnavailableError
from korean_tok.support.files import load_json
from korean_tok.tokenizer import auto_tokenizer, loader
from korean_tok.tokenizer.folder import MODEL_CONFIG

WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
GENERATION = "generation_config.json"


class Role(Enum):
    INPUT = "input"
    OUTPUT = "output"
    TIED = "tied"
    BIAS = "bias"


_HEADS = (
    r"lm_head(\.(decoder|linear))?|embed_out|output|output_layer|output_projection|head|decoder"
    r"|predictions|vocab_projector|generator_lm_head|proj_out"
)
_NAMES = {
    Role.INPUT: r"(embed_tokens|wte|word_embeddings?|embed_in|shared|tok_embeddings|embeddings?"
    r"|tokens_embed|token_embedding)\.weight",
    Role.OUTPUT: rf"({_HEADS})\.weight",
    Role.BIAS: rf"({_HEADS})\.bias|final_logits_bias",
}
_QUANTISED = re.compile(r"\.(qweight|qzeros|absmax|quant_state|scales|SCB|weight_scale\w*)\b")
_NOT_BY_TOKEN = re.compile(r"\.\d+\.|posit|wpe|norm|ln_f|dense", re.IGNORECASE)


def entries(config: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A config's settings, with those of the configs inside it."""
    for key, value in config.items():
        yield from entries(value) if isinstance(value, dict) else [(key, value)]


def is_head(name: str) -> bool:
    return bool(re.search(rf"(^|\.)({_HEADS})\.weight$", name))


def _refusal(name: str, reason: str, fix: str) -> InputError:
    return InputError(f"{name} cannot be adapted: {reason}. {fix}.")


def _read_json(path: Path) -> dict[str, Any]:
    guard.check_input(path)
    return load_json(path.read_bytes(), path)


def _shard_names(folder: Path) -> list[str]:
    if (folder / WEIGHTS).is_file() or not (folder / INDEX).is_file():
        return [WEIGHTS]
    listed = _read_json(folder / INDEX).get("weight_map")
    names = sorted(set(map(str, listed.values()))) if isinstance(listed, dict) else []
    if not names or not all(re.fullmatch(r"[\w][\w.-]*\.safetensors", name) for name in names):
        raise InputError(f"{folder / INDEX} does not list files of its own folder. Restore it.")
    return names


def _folder_of(name: str, offline: bool) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if not loader.HUB_ID.fullmatch(name):
        raise InputError(f"{name}: no such model. Give a folder, or a hub id such as org/model.")
    try:
        beside = [GENERATION, INDEX, *auto_tokenizer.STOCK_FILES, *auto_tokenizer.BESIDE]
        folder = hub.fetch([name], [MODEL_CONFIG], beside, offline=offline).parent
        _check_plain(name, _read_json(folder / MODEL_CONFIG))
        return hub.fetch([name], [MODEL_CONFIG], _shard_names(folder), offline=offline).parent
    except UnavailableError as error:
        raise UnavailableError(
            f"{name} is not a folder here, and no model of that name could be downloaded: {error}."
        ) from error


def _check_plain(name: str, config: Mapping[str, Any]) -> None:
    for key in ("quantization_config", "quantization"):
        if how := config.get(key):
            method = how.get("quant_method", key) if isinstance(how, dict) else key
            fix = "Adapt the model that it was made from, and quantise the result"
            raise _refusal(name, f"its weights are quantised ({method})", fix)


def _rows(name: str, config: Mapping[str, Any]) -> int:
    sizes = [(k, v) for k, v in entries(config) if re.search("(?<!type_)vocab_size", k) and v]
    if len({str(size) for _, size in sizes}) != 1 or not isinstance(sizes[0][1], int):
        listed = ", ".join(f"{key} {size}" for key, size in sizes) or "no vocab_size"
        raise _refusal(name, f"its config has {listed}", "Give a model with one vocabulary")
    return sizes[0][1]


def _role(name: str, tensor: Tensor, rows: int, config: Mapping[str, Any]) -> Role | None:
    if _QUANTISED.search(tensor.name):
        raise _refusal(name, f"{tensor.name} is quantised", "Adapt the unquantised model")
    if rows not in tensor.shape:
        return None
    # In a small model, a width may equal the vocabulary's size by chance.
    widths = {v for key, v in entries(config) if isinstance(v, int) and "vocab" not in key}
    if _NOT_BY_TOKEN.search(tensor.name) and any(
        rows == n * w for w in widths for n in (1, 2, 3, 4)
    ):
        return None
    named = (r for r, names in _NAMES.items() if re.search(rf"(^|\.)({names})$", tensor.name))
    role = next(named, None)
    fits = (
        tensor.shape in ((rows,), (1, rows)) if role is Role.BIAS else tensor.shape[:-1] == (rows,)
    )
    if role is None or not fits:
        reason = f"its layout is unknown: {tensor.name} has the shape {list(tensor.shape)}"
        raise _refusal(name, reason, "Use resize_token_embeddings in transformers")
    if tensor.dtype not in tensors.FLOATS:
        reason = f"{tensor.name} is quantised ({tensor.dtype})"
        raise _refusal(name, reason, "Adapt the unquantised model")
    return role


def _is_same(first: Tensor, second: Tensor) -> bool:
    both = zip(first.blocks(), second.blocks(), strict=True)
    return first.size == second.size and all(one == other for one, other in both)


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    configs: dict[str, dict[str, Any]]  # by file name
    shards: dict[str, tuple[list[Tensor], dict[str, Any]]]  # each file's tensors and metadata
    rows: int  # of each matrix, padding included
    roles: dict[Tensor, Role]

    @property
    def config(self) -> dict[str, Any]:
        return self.configs[MODEL_CONFIG]

    @classmethod
    def open(cls, name: str, *, offline: bool = False) -> "Checkpoint":
        """Nothing but JSON and safetensors headers is parsed. What is not understood is refused."""
        folder = _folder_of(name, offline)
        if not (folder / MODEL_CONFIG).is_file():
            fix = "Name a transformers model; merge a LoRA adapter into its model first"
            raise _refusal(name, f"it has no {MODEL_CONFIG}", fix)
        present = (file for file in (MODEL_CONFIG, GENERATION) if (folder / file).is_file())
        configs = {file: _read_json(folder / file) for file in present}
        _check_plain(name, config := configs[MODEL_CONFIG])
        if not (folder / WEIGHTS).is_file() and not (folder / INDEX).is_file():
            reason = f"it has no {WEIGHTS}, and a pickle such as pytorch_model.bin is never opened"
            raise _refusal(name, reason, "If you trust it, load it and call save_pretrained")
        shards = {file: tensors.read_header(folder / file) for file in _shard_names(folder)}
        rows, every = _rows(name, config), (one for found, _ in shards.values() for one in found)
        roles = {one: role for one in every if (role := _role(name, one, rows, config))}
        inputs, outputs = ([t for t in roles if roles[t] is r] for r in (Role.INPUT, Role.OUTPUT))
        if not inputs:
            reason = f"its layout is unknown: no embedding has the {rows:,} rows of its config"
            raise _refusal(name, reason, "Use resize_token_embeddings in transformers")
        if all(_is_same(inputs[0], output) for output in outputs):
            roles |= dict.fromkeys(inputs + outputs, Role.TIED)
        return cls(name, folder, configs, shards, rows, roles)
