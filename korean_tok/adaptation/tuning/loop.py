"""Running the steps of tuning, resuming them after a stop, and writing the rows into the model."""

import hashlib
import time
from pathlib import Path
from typing import NamedTuple

from korean_tok.adaptation import language_model
from korean_tok.adaptation.checkpoint import Checkpoint
from korean_tok.adaptation.id_map import IdMap
from korean_tok.adaptation.transformers_model import Model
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
from korean_tok.tokenizer.base import Tokenizer

# A step's losses depend on its number alone, so a checkpoint needs no random state.
_Objective = DistillationObjective | NextTokenObjective


class TuningJob(NamedTuple):
    original: Path  # the folder of the model as it was
    adapted: Checkpoint  # the untuned model, whose files are changed in place
    tokenizer: Tokenizer
    id_map: IdMap
    stream: Stream
    method: str
    rate: float


def find_checkpoint(job: TuningJob) -> Path:
    """Return where a run keeps its progress. The name changes whenever the result would."""
    digest = hashlib.sha256(job.stream.ids.tobytes())
    weights = [output_kinds.hash_file(job.adapted.folder / name) for name in job.adapted.shards]
    settings = [__version__, job.method, job.rate, job.adapted.config, job.id_map.pieces, weights]
    digest.update(files.dump_json(settings))
    return files.get_cache_folder() / "tuning" / f"{digest.hexdigest()[:32]}.pt"


def _prepare(job: TuningJob, model: Model) -> tuple[_Objective, NewRowOptimizer]:
    new_ids = list(job.id_map.pieces)
    if job.method == "next-token":
        optimizer = NewRowOptimizer(model, dict.fromkeys(new_ids, ()), job.rate)
        return NextTokenObjective(model, job.stream), optimizer

    shared = {index: list_shared_offsets(job.tokenizer.tokens[index]) for index in new_ids}
    optimizer = NewRowOptimizer(model, shared, job.rate)
    teacher = language_model.load_model(job.original)
    objective = DistillationObjective(
        model, teacher, job.stream, job.id_map, optimizer.compute_rows
    )
    return objective, optimizer


def _resume(checkpoint: Path, optimizer: NewRowOptimizer) -> int:
    """Take up a stopped run's state, and return how many steps it had done."""
    steps_done, saved_offsets, optimizer_state = checkpoints.load_checkpoint(checkpoint)
    for offsets, saved in zip(optimizer.offsets, saved_offsets, strict=True):
        offsets.data.copy_(saved)
    optimizer.optimizer.load_state_dict(optimizer_state)
    optimizer.write_rows()
    return int(steps_done)


def _train(objective: _Objective, optimizer: NewRowOptimizer, checkpoint: Path) -> None:
    step_count = objective.step_count
    steps_done = 0
    if checkpoint.exists():
        steps_done = _resume(checkpoint, optimizer)
        progress.log.info("Resumed: %d of %d steps were done.", steps_done, step_count)

    last_saved = time.monotonic()
    with progress.track_stage("Tuning the new rows", step_count) as advance:
        advance(steps_done)
        for step in range(steps_done, step_count):
            losses = objective.compute_losses(step)
            train_step([losses], STEP_TOKENS, [optimizer], step, step_count)
            if not all(values.isfinite().all() for values in (losses, *optimizer.offsets)):
                checkpoint.unlink(missing_ok=True)
                raise KoreanTokError("tuning diverged, so nothing was written. Lower --tune-rate.")

            is_due = time.monotonic() - last_saved > checkpoints.CHECKPOINT_SECONDS
            if is_due or step + 1 == step_count:
                state = [step + 1, optimizer.offsets, optimizer.optimizer.state_dict()]
                checkpoints.save_checkpoint(checkpoint, state)
                last_saved = time.monotonic()
            advance(1)


def _write_rows(job: TuningJob, optimizer: NewRowOptimizer) -> None:
    trained = optimizer.compute_rows()
    for tensor, kind in job.adapted.vocab_tensors.items():
        if is_per_layer(tensor):  # these rows keep their start
            continue
        # The files and transformers may disagree on whether the embeddings are tied.
        if kind is TensorKind.TIED and kind not in trained:  # equal copies, which it keeps apart
            kind = TensorKind.OUTPUT if is_head(tensor) else TensorKind.INPUT
        if kind not in trained:  # two matrices, which it ties
            kind = TensorKind.TIED
        rows = trained[kind].detach().cpu().numpy()
        tensor.overwrite_rows(job.adapted.row_count, job.id_map.pieces, rows)


def tune_new_rows(job: TuningJob) -> Path:
    """Train the new rows, and write them into the adapted model's files.

    Returns:
        The checkpoint, for the caller to delete once the model is safely in its place.
    """
    checkpoint = find_checkpoint(job)
    objective, optimizer = _prepare(job, language_model.load_model(job.adapted.folder))
    _train(objective, optimizer, checkpoint)
    _write_rows(job, optimizer)
    return checkpoint
