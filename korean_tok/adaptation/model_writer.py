"""Writes a model with another vocabulary, a tensor at a time."""

import math
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from korean_tok.adaptation import embedding_init, tensors
from korean_tok.adaptation.checkpoint import INDEX, WEIGHTS, Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.tensors import Tensor
from korean_tok.support import guard, progress
from korean_tok.support.files import RECORD, dump_json
from korean_tok.tokenizer import auto_tokenizer

_AT_ONCE = 2048  # rows
# What still holds for the new model. Any other file may have old ids or old weights in it.
_CARRIED = re.compile(r"(LICEN[CS]E|NOTICE|USE_POLICY).*|.*\.py|(pre)?processor_config\.json")


def rows_for(old_rows: int, old_size: int, new_size: int) -> int:
    """A matrix that was padded beyond its tokenizer stays a multiple of what it was."""
    if old_rows <= old_size:
        return new_size
    if old_size <= new_size <= old_rows:
        return old_rows
    return new_size + -new_size % math.gcd(old_rows, 128)


def _resized(tensor: Tensor, old_rows: int, rows: int) -> Tensor:
    at = tensor.shape.index(old_rows)
    shape = (*tensor.shape[:at], rows, *tensor.shape[at + 1 :])
    return replace(tensor, shape=shape, size=tensor.size // old_rows * rows)


def _new_rows(
    model: Checkpoint, tensor: Tensor, ids: IdMap, old_size: int, rows: int
) -> Iterator[bytes]:
    matrix, start = tensor.rows(model.rows), embedding_init.STARTS[model.roles[tensor]]
    mean, odds = embedding_init.mean_row(matrix[:old_size]), embedding_init.odds_of(ids)
    for first in range(0, rows, _AT_ONCE):
        wanted = range(first, min(first + _AT_ONCE, rows))
        block = np.empty((len(wanted), matrix.shape[1]), matrix.dtype)
        for place, index in enumerate(wanted):
            if index in ids.kept:
                block[place] = matrix[ids.kept[index]]
            elif index not in ids.pieces and old_size <= index < model.rows:
                block[place] = matrix[index]  # padding, then as now
            else:
                pieces, own = ids.pieces.get(index, []), odds.get(index, embedding_init.Odds())
                row = embedding_init.row_for(matrix, mean, pieces, own, start)
                block[place] = tensors.as_stored(row, tensor.dtype)
        yield block.tobytes()


def write_weights(
    model: Checkpoint, ids: IdMap, old_size: int, rows: int, folder: Path
) -> tuple[int, int]:
    """Returns how many numbers the weights held, and now hold."""
    planned = {
        one: _resized(one, model.rows, rows) if one in model.roles else one
        for found, _ in model.shards.values()
        for one in found
    }
    total = sum(one.size for one in planned.values())
    with progress.stage("Writing the model", total, in_bytes=True) as advance:
        for name, (found, metadata) in model.shards.items():
            with (folder / name).open("wb") as stream:
                tensors.write_header(stream, map(planned.__getitem__, found), metadata)
                for one in found:
                    changes = one in model.roles
                    for block in (
                        _new_rows(model, one, ids, old_size, rows) if changes else one.blocks()
                    ):
                        advance(stream.write(block))
    before, after = (sum(math.prod(t.shape) for t in each) for each in (planned, planned.values()))
    if list(model.shards) != [WEIGHTS]:
        places = {one.name: one.file.name for one in planned}
        index = {"metadata": {"total_parameters": after, "total_size": total}, "weight_map": places}
        (folder / INDEX).write_bytes(dump_json(index))
    return before, after


def carry_files(model: Checkpoint, folder: Path) -> None:
    """Copy the licence and the model's own code, which is not run, and say what is left."""
    replaced = {
        *auto_tokenizer.MAIN_FILES,
        *auto_tokenizer.BESIDE,
        RECORD,
        INDEX,
        *model.shards,
        *model.configs,
    }
    left = []
    for path in sorted(model.folder.iterdir()):
        if path.is_file() and _CARRIED.fullmatch(path.name):
            guard.check_input(path)
            shutil.copyfile(path, folder / path.name)
        elif path.name not in replaced and not path.name.startswith("."):
            left.append(path.name)
    if left:
        progress.log.info(
            "Not copied, as they may describe the old model: %s.", ", ".join(left[:9])
        )
    if "auto_map" in model.config and not any(folder.glob("*.py")):
        progress.log.warning(
            "%s names code of its own, which was not downloaded. If transformers does not know "
            "its model type, copy its .py files into the output.",
            model.name,
        )
