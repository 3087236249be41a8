"""Writing a model with another vocabulary. Only one embedding matrix is in memory at a time."""

import math
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from korean_tok.adaptation import other_files, safetensors_file
from korean_tok.adaptation.checkpoint import INDEX_FILE, WEIGHTS_FILE, Checkpoint
from korean_tok.adaptation.embedding_init import PiecesInit
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.safetensors_file import StoredTensor
from korean_tok.adaptation.syllable_init import SyllablesInit
from korean_tok.support import guard, progress
from korean_tok.support.files import dump_json

_BLOCK_ROWS = 2048  # written at once
_MAX_PADDING_MULTIPLE = 128


def choose_row_count(old_row_count: int, old_vocab_size: int, new_vocab_size: int) -> int:
    """Return how many rows the new embedding matrices get.

    Many models pad their matrices beyond the tokenizer's size, to a round number. New tokens use
    that padding if they fit. Otherwise the new size is rounded up as the old one was.
    """
    if old_row_count <= old_vocab_size:
        return new_vocab_size
    if old_vocab_size <= new_vocab_size <= old_row_count:
        return old_row_count
    multiple = math.gcd(old_row_count, _MAX_PADDING_MULTIPLE)
    return math.ceil(new_vocab_size / multiple) * multiple


def _resize(tensor: StoredTensor, old_row_count: int, row_count: int) -> StoredTensor:
    """Return the header entry that a tensor will have with `row_count` rows."""
    shape = list(tensor.shape)
    shape[shape.index(old_row_count)] = row_count
    row_bytes = tensor.byte_count // old_row_count
    return replace(tensor, shape=tuple(shape), byte_count=row_bytes * row_count)


@dataclass(frozen=True)
class WeightsPlan:
    """What the new matrices are made from."""

    id_map: IdMap
    row_count: int
    embedding_init: str


def _build_matrix(model: Checkpoint, tensor: StoredTensor, plan: WeightsPlan) -> Iterator[bytes]:
    """Yield the new bytes of a tensor that has a row for each token, a block at a time."""
    id_map, row_count = plan.id_map, plan.row_count
    matrix = tensor.read_matrix(model.row_count)
    old_vocab_size = max(id_map.old_tokens) + 1
    kind = model.vocab_tensors[tensor]
    if plan.embedding_init == "pieces":
        init = PiecesInit(matrix[:old_vocab_size], kind, id_map.pieces)
    else:
        init = SyllablesInit(matrix[:old_vocab_size], kind, id_map.pieces, id_map.old_tokens)

    for start in range(0, row_count, _BLOCK_ROWS):
        ids = range(start, min(start + _BLOCK_ROWS, row_count))
        block = np.empty((len(ids), matrix.shape[1]), matrix.dtype)
        for position, index in enumerate(ids):
            if index in id_map.kept:
                block[position] = matrix[id_map.kept[index]]
            elif index in id_map.pieces:
                row = init.make_row(index)
                block[position] = safetensors_file.convert_to_stored(row, tensor.dtype)
            elif old_vocab_size <= index < model.row_count:  # it was padding, and still is
                block[position] = matrix[index]
            else:  # new padding
                block[position] = safetensors_file.convert_to_stored(init.mean, tensor.dtype)
        yield block.tobytes()


def write_weights(model: Checkpoint, plan: WeightsPlan, folder: Path) -> int:
    """Write the weights into `folder`, and return how many parameters they have.

    Each tensor stays in the shard that it was in.
    """
    new_tensors = {tensor: tensor for tensor in model.tensors}
    for tensor in model.vocab_tensors:
        new_tensors[tensor] = _resize(tensor, model.row_count, plan.row_count)
    total_bytes = sum(tensor.byte_count for tensor in new_tensors.values())

    def make_blocks(tensor: StoredTensor) -> Iterator[bytes]:
        if tensor in model.vocab_tensors:
            return _build_matrix(model, tensor, plan)
        return tensor.read_blocks()

    with progress.track_stage("Writing the model", total_bytes, in_bytes=True) as advance:
        for name, header in model.shards.items():
            with (folder / name).open("wb") as stream:
                entries = [new_tensors[tensor] for tensor in header.tensors]
                safetensors_file.write_header(stream, entries, header.metadata)
                for tensor in header.tensors:
                    for block in make_blocks(tensor):
                        stream.write(block)
                        advance(len(block))

    parameter_count = sum(math.prod(tensor.shape) for tensor in new_tensors.values())
    if list(model.shards) != [WEIGHTS_FILE]:
        index = {
            "metadata": {"total_parameters": parameter_count, "total_size": total_bytes},
            "weight_map": {tensor.name: tensor.file.name for tensor in new_tensors},
        }
        (folder / INDEX_FILE).write_bytes(dump_json(index))
    return parameter_count


def copy_other_files(model: Checkpoint, folder: Path) -> None:
    """Copy what does not depend on the vocabulary, and say which old weights are left behind."""
    for name in model.other_file_names:
        if name not in model.configs:
            guard.check_input(model.folder / name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(model.folder / name, folder / name)

    kept = {*model.other_file_names, *model.shards, INDEX_FILE}
    kept_folders = {other_files.get_top_name(name) for name in kept}
    left_behind = set()
    for name in set(model.file_names) - kept:
        if not other_files.is_hidden(name) and not other_files.is_vocabulary(name):
            top_name = other_files.get_top_name(name)
            left_behind.add(name if top_name in kept_folders else top_name)
    if left_behind:
        listed = ", ".join(sorted(left_behind))
        progress.log.info("Not copied, as they are pickles or hold old weights: %s.", listed)
