"""Writing a model with another vocabulary. Only one embedding matrix is in memory at a time."""

import math
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from korean_tok.adaptation import embedding_init, safetensors_file
from korean_tok.adaptation.checkpoint import INDEX_FILE, WEIGHTS_FILE, Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.safetensors_file import StoredTensor
from korean_tok.support import guard, progress
from korean_tok.support.files import RECORD, dump_json
from korean_tok.tokenizer import auto_tokenizer

_BLOCK_ROWS = 2048  # written at once
_MAX_PADDING_MULTIPLE = 128
_MAX_LISTED_FILES = 9
# The files that still hold for the new model. Any other may have old ids or old weights in it.
_FILES_TO_COPY = re.compile(r"(LICEN[CS]E|NOTICE|USE_POLICY).*|.*\.py|(pre)?processor_config\.json")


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


def _build_matrix(
    model: Checkpoint, tensor: StoredTensor, id_map: IdMap, old_vocab_size: int, row_count: int
) -> Iterator[bytes]:
    """Yield the new bytes of a tensor that has a row for each token, a block at a time."""
    matrix = tensor.read_matrix(model.row_count)
    rule = embedding_init.RULES[model.vocab_tensors[tensor]]
    mean = embedding_init.compute_mean_row(matrix[:old_vocab_size])
    rarities = embedding_init.estimate_rarities(id_map.pieces)

    for start in range(0, row_count, _BLOCK_ROWS):
        ids = range(start, min(start + _BLOCK_ROWS, row_count))
        block = np.empty((len(ids), matrix.shape[1]), matrix.dtype)
        for position, index in enumerate(ids):
            if index in id_map.kept:
                block[position] = matrix[id_map.kept[index]]
            elif index in id_map.pieces:
                surprisal = rarities.get(index, embedding_init.RarityEstimate())
                pieces = id_map.pieces[index]
                row = embedding_init.make_new_row(matrix, mean, pieces, surprisal, rule)
                block[position] = safetensors_file.convert_to_stored(row, tensor.dtype)
            elif old_vocab_size <= index < model.row_count:  # it was padding, and still is
                block[position] = matrix[index]
            else:  # new padding
                block[position] = safetensors_file.convert_to_stored(mean, tensor.dtype)
        yield block.tobytes()


def _count_parameters(tensors: Iterable[StoredTensor]) -> int:
    return sum(math.prod(tensor.shape) for tensor in tensors)


def write_weights(
    model: Checkpoint, id_map: IdMap, old_vocab_size: int, row_count: int, folder: Path
) -> tuple[int, int]:
    """Write the weights into `folder`, and return the number of parameters before and after.

    Each tensor stays in the shard that it was in.
    """
    new_tensors = {tensor: tensor for header in model.shards.values() for tensor in header.tensors}
    for tensor in model.vocab_tensors:
        new_tensors[tensor] = _resize(tensor, model.row_count, row_count)
    total_bytes = sum(tensor.byte_count for tensor in new_tensors.values())

    def make_blocks(tensor: StoredTensor) -> Iterator[bytes]:
        if tensor in model.vocab_tensors:
            return _build_matrix(model, tensor, id_map, old_vocab_size, row_count)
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

    parameters_before = _count_parameters(new_tensors.keys())
    parameters_after = _count_parameters(new_tensors.values())
    if list(model.shards) != [WEIGHTS_FILE]:
        index = {
            "metadata": {"total_parameters": parameters_after, "total_size": total_bytes},
            "weight_map": {tensor.name: tensor.file.name for tensor in new_tensors},
        }
        (folder / INDEX_FILE).write_bytes(dump_json(index))
    return parameters_before, parameters_after


def copy_other_files(model: Checkpoint, folder: Path) -> None:
    """Copy the licence and the model's own code, which is not run, and say what is left behind."""
    rewritten = {
        *auto_tokenizer.MAIN_FILES,
        *auto_tokenizer.SIDE_FILES,
        RECORD,
        INDEX_FILE,
        *model.shards,
        *model.configs,
        *(path.name for path in folder.iterdir()),
    }
    left_behind = []
    for path in sorted(model.folder.iterdir()):
        if path.is_file() and _FILES_TO_COPY.fullmatch(path.name):
            guard.check_input(path)
            shutil.copyfile(path, folder / path.name)
        elif path.name not in rewritten and not path.name.startswith("."):
            left_behind.append(path.name)

    if left_behind:
        listed = ", ".join(left_behind[:_MAX_LISTED_FILES])
        progress.log.info("Not copied, as they may describe the old model: %s.", listed)
    if "auto_map" in model.config and not any(folder.glob("*.py")):
        progress.log.warning(
            "%s names code of its own, which was not downloaded. If transformers does not know "
            "its model type, copy its .py files into the output.",
            model.name,
        )
