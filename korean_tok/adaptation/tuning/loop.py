"""Running the steps of tuning, resuming them after a stop, and writing the rows into the model."""

import hashlib
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from korean_tok.adaptation import language_model
from korean_tok.adaptation.adapted_model import AdaptedModel
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.safetensors_file import StoredTensor
from korean_tok.adaptation.tuning.distillation import DistillationObjective
from korean_tok.adaptation.tuning.new_rows import NewRowOptimizer, list_shared_offsets
from korean_tok.adaptation.tuning.next_token import STEP_TOKENS, NextTokenObjective
from korean_tok.adaptation.vocab_tensors import TensorKind, is_head, is_per_layer
from korean_tok.modeling import checkpoints
from korean_tok.modeling.streams import Stream
from korean_tok.modeling.training_loop import train_step
from korean_tok.support import files, output_kinds, progress
from korean_tok.support.errors import KoreanTokError
from korean_tok.support.version import __version__

# A step's losses depend on its number alone, so resuming needs no random state.
_Objective = DistillationObjective | NextTokenObjective


class TuningJob(NamedTuple):
    adapted: AdaptedModel  # its files are changed in place
    stream: Stream
    method: str
    rate: float


def _make_resume_path(job: TuningJob, stored: Checkpoint) -> Path:
    """Return where a run keeps its progress. The name changes whenever the result would."""
    digest = hashlib.sha256(job.stream.ids.tobytes())
    weights = [output_kinds.hash_file(stored.folder / name) for name in stored.shards]
    pieces = job.adapted.id_map.pieces
    settings = [__version__, job.method, job.rate, stored.config, pieces, weights]
    digest.update(files.dump_json(settings))
    return files.get_cache_folder() / "tuning" / f"{digest.hexdigest()[:32]}.pt"


def _prepare(job: TuningJob) -> tuple[_Objective, NewRowOptimizer]:
    adapted = job.adapted
    model = language_model.load_model(adapted.folder)
    new_ids = list(adapted.id_map.pieces)
    if job.method == "next-token":
        optimizer = NewRowOptimizer(model, dict.fromkeys(new_ids, ()), job.rate)
        return NextTokenObjective(model, job.stream), optimizer

    shared = {index: list_shared_offsets(adapted.new.tokens[index]) for index in new_ids}
    optimizer = NewRowOptimizer(model, shared, job.rate)
    teacher = language_model.load_model(adapted.original.folder)
    objective = DistillationObjective(
        model, teacher, job.stream, adapted.id_map, optimizer.compute_rows
    )
    return objective, optimizer


def _resume(resume_file: Path, optimizer: NewRowOptimizer) -> int:
    """Take up a stopped run's state, and return how many steps it had done."""
    steps_done, saved_offsets, optimizer_state = checkpoints.load_checkpoint(resume_file)
    for offsets, saved in zip(optimizer.offsets, saved_offsets, strict=True):
        offsets.data.copy_(saved)
    optimizer.optimizer.load_state_dict(optimizer_state)
    optimizer.write_rows()
    return int(steps_done)


def _train(objective: _Objective, optimizer: NewRowOptimizer, resume_file: Path) -> None:
    step_count = objective.step_count
    steps_done = 0
    if resume_file.exists():
        steps_done = _resume(resume_file, optimizer)
        progress.log.info("Resumed: %d of %d steps were done.", steps_done, step_count)
    else:
        progress.log.info(
            "Tuning takes %d steps. If it is stopped, the same command resumes it.", step_count
        )

    last_saved = time.monotonic()
    with progress.track_stage("Tuning the new rows", step_count) as advance:
        advance(steps_done)
        for step in range(steps_done, step_count):
            losses = objective.compute_losses(step)
            train_step([losses], STEP_TOKENS, [optimizer], step, step_count)
            if not all(values.isfinite().all() for values in (losses, *optimizer.offsets)):
                resume_file.unlink(missing_ok=True)
                raise KoreanTokError("tuning diverged, so nothing was written. Lower --tune-rate.")

            is_due = time.monotonic() - last_saved > checkpoints.CHECKPOINT_SECONDS
            if is_due or step + 1 == step_count:
                state = [step + 1, optimizer.offsets, optimizer.optimizer.state_dict()]
                checkpoints.save_checkpoint(resume_file, state)
                last_saved = time.monotonic()
            advance(1)


def _choose_trained_rows(
    tensor: StoredTensor, kind: TensorKind, trained: Mapping[TensorKind, Tensor]
) -> Tensor:
    """Return the rows for a stored tensor. The files and transformers may disagree on tying."""
    if kind in trained:
        return trained[kind]
    if kind is TensorKind.TIED:  # the files hold two equal matrices, which transformers keeps apart
        return trained[TensorKind.OUTPUT if is_head(tensor) else TensorKind.INPUT]
    return trained[TensorKind.TIED]  # the files hold two matrices, which transformers ties


def tune_new_rows(job: TuningJob) -> Path:
    """Train the new rows, and write them into the adapted model's files.

    Returns:
        The resume file, for the caller to delete once the model is safely in its place.
    """
    stored = Checkpoint.open(str(job.adapted.folder))
    resume_file = _make_resume_path(job, stored)
    objective, optimizer = _prepare(job)
    _train(objective, optimizer, resume_file)

    trained = optimizer.compute_rows()
    for tensor, kind in stored.vocab_tensors.items():
        if not is_per_layer(tensor):  # those rows are not trained
            rows = _choose_trained_rows(tensor, kind, trained).detach().cpu().numpy()
            tensor.overwrite_rows(stored.row_count, job.adapted.id_map.pieces, rows)
    return resume_file
