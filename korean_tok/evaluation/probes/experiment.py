"""Running a probe. Every tokenizer gets the same model, and the same texts in the same order."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from korean_tok.corpus.sampling import hash_texts
from korean_tok.evaluation import statistics
from korean_tok.evaluation.probes import ngram, results, saving
from korean_tok.evaluation.probes.control import ControlTrainer
from korean_tok.evaluation.probes.probe_options import (
    MAX_BATCH_TOKENS,
    ProbeOptions,
    TransformerShape,
)
from korean_tok.evaluation.probes.results import EncodedSystem, SystemResult
from korean_tok.evaluation.probes.score import Score
from korean_tok.evaluation.probes.split import Split
from korean_tok.evaluation.system_loading import System
from korean_tok.jobs.shard_store import open_store
from korean_tok.modeling.streams import Stream, count_bytes, find_lossy_texts
from korean_tok.support import progress
from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import get_cache_folder

FORMAT = 1
VERSION = 1  # of the models and their training; raised when a change would move a figure

# The n-gram has no steps. Its learning curve comes from models of these shares of the text.
_NGRAM_CURVE_SHARES = np.array([1 / 64, 1 / 16, 1 / 4, 1])
# On a small text the transformer takes smaller steps, so that it still gets enough of them.
_MIN_STEPS = 200
_MIN_STEP_BYTES = 600


def check_systems(systems: Sequence[System], options: ProbeOptions) -> None:
    """Refuse all that can be refused before any text is read."""
    for system in systems:
        if system.tokenizer is None:
            raise InputError(
                f"{system.name} has no vocabulary, so no model can be trained under it. Give a "
                "tokenizer, such as one from --method mecab-vocab, or mecab+TOKENIZER."
            )
        if options.save_model:
            saving.require_stock_tokenizer(system.tokenizer)
    if options.shape is not None:
        torch = require("torch", "torch")
        if not hasattr(torch.optim, "Muon"):
            raise InputError('this needs torch 2.9 or later. Run: pip install --upgrade ".[torch]"')
        from korean_tok.modeling.devices import choose_device

        choose_device(options.device)


def _encode_texts(system: System, texts: Split) -> EncodedSystem:
    """Encode the test texts and, unless the tokenizer loses some of those, the training texts."""
    tokenizer = system.tokenizer
    assert tokenizer is not None
    test = Stream.encode(tokenizer, texts.test)
    lossy_texts = find_lossy_texts(tokenizer, texts.test, test)
    if lossy_texts:
        progress.log.warning(
            "%s loses text in %d test texts, as in %r, so it gets no bits per byte.",
            system.name,
            len(lossy_texts),
            lossy_texts[0][:60],
        )
        train = None
    else:
        train = Stream.encode(tokenizer, texts.train)
    return EncodedSystem(system.name, tokenizer, test, len(lossy_texts), train)


def _get_model_size(options: ProbeOptions) -> str | None:
    """Return the name of the transformer's size, or None for the n-gram."""
    if options.shape is None:
        return None
    return options.model_size or "tiny"


def _make_signature(texts: Split, options: ProbeOptions, token_budget: int | None) -> str:
    """Return a line that two probes share only if their figures can be compared."""
    model = options.model
    if model_size := _get_model_size(options):
        model += f"-{model_size}"
    parts = {
        "probe": VERSION,
        "model": model,
        "train": hash_texts(texts.train),
        "test": hash_texts(texts.test),
        "budget": options.budget,
        "seeds": options.seeds,
    }
    if token_budget is not None:
        parts["tokens"] = token_budget
    return "|".join(f"{key}:{value}" for key, value in parts.items())


def _choose_step_shares(shape: TransformerShape, train_bytes: int) -> FloatArray:
    """Return the share of its budget that a transformer has read by the end of each step."""
    min_steps = min(_MIN_STEPS, train_bytes // _MIN_STEP_BYTES + 1)
    step_count = max(min_steps, train_bytes // shape.step_bytes)
    return np.linspace(0, 1, step_count + 1)[1:]


class _Experiment:
    """The encoded texts and the budget that all the models of one probe share."""

    def __init__(self, systems: Sequence[System], texts: Split, options: ProbeOptions) -> None:
        self._options = options
        self._texts = texts
        self.systems = [_encode_texts(system, texts) for system in systems]
        self.train_bytes = sum(count_bytes(text) for text in texts.train)

        # Under `--budget tokens`, every model reads as many tokens as the shortest encoding has.
        self._token_budget: int | None = None
        if options.budget == "tokens":
            lengths = [len(system.train.ids) for system in self.systems if system.train is not None]
            self._token_budget = min(lengths, default=0)
        self.signature = _make_signature(texts, options, self._token_budget)

    def _convert_shares_to_tokens(self, shares: FloatArray, train: Stream) -> IntArray:
        """Return how many tokens of `train` make up each share of the budget.

        The counts rise strictly from at least 1, so a tiny text may give fewer than `shares` has.
        """
        token_counts: FloatArray | IntArray
        if self._token_budget is not None:
            token_counts = np.round(shares * self._token_budget)
        else:
            token_counts = train.convert_bytes_to_tokens(shares * self.train_bytes)
        # A control may have a few tokens less than the budget.
        return np.unique(np.clip(token_counts, 1, len(train.ids)).astype(np.int64))

    def _shuffle_for_each_seed(self, system: EncodedSystem) -> Iterator[tuple[int, Stream, str]]:
        """Yield each seed, its training stream and its title. A lossy system has none."""
        if system.train is None:
            return
        for seed in range(self._options.seeds):
            title = f"Training under {system.name}"
            if self._options.seeds > 1:
                title += f", seed {seed + 1}"
            yield seed, results.shuffle_texts(system.train, seed), title

    def _score_ngrams(self, system: EncodedSystem, *, with_curve: bool) -> list[Score]:
        """Train an n-gram for each seed, and return their scores."""
        shares = _NGRAM_CURVE_SHARES if with_curve else np.array([1.0])
        scores = []
        for _, train, title in self._shuffle_for_each_seed(system):
            token_counts = self._convert_shares_to_tokens(shares, train)
            with progress.track_stage(title):
                scores.append(ngram.train_and_score(train, token_counts, system.test))
        return scores

    def _score_transformers(
        self, system: EncodedSystem, checkpoints: Path, model_folder: Path | None
    ) -> list[Score]:
        """Train a transformer for each seed, save the first if asked to, and return the scores."""
        from korean_tok.evaluation.probes import transformer_run

        options = self._options
        assert options.shape is not None
        shares = _choose_step_shares(options.shape, self.train_bytes)
        scores = []
        for seed, train, title in self._shuffle_for_each_seed(system):
            with transformer_run.explain_out_of_memory():
                training = transformer_run.TransformerRun(
                    options.shape,
                    train,
                    self._convert_shares_to_tokens(shares, train),
                    seed,
                    checkpoints / self._name_checkpoint(train, seed),
                    device=options.device,
                    batch_tokens=options.batch_tokens or MAX_BATCH_TOKENS,
                )
                scores.append(training.train_and_score(system.test, title))
            if model_folder is not None and seed == 0:
                saving.save_model(training.network, system.tokenizer, model_folder, self.signature)
            del training  # so that two models are never in a GPU's memory at once
        return scores

    def score(
        self,
        system: EncodedSystem,
        checkpoints: Path | None,
        model_folder: Path | None = None,
        *,
        with_curve: bool = True,
    ) -> SystemResult:
        """Train the probe's model under a system. `checkpoints` is None for the n-gram.

        Each point of an n-gram's learning curve costs a model, so a control goes without the curve.
        """
        if self._options.shape is None:
            scores = self._score_ngrams(system, with_curve=with_curve)
        else:
            assert checkpoints is not None
            scores = self._score_transformers(system, checkpoints, model_folder)
        return results.summarise_scores(system, scores, self._texts.test_files)

    def score_controls(self, checkpoints: Path | None) -> list[SystemResult | None]:
        """Return the result of each system's control, or None for a system that has none."""
        lengths = [system.train_token_count for system in self.systems if system.train is not None]
        if not lengths or not self._options.wants_controls:
            return [None] * len(self.systems)

        trainer = ControlTrainer(self._texts.train, min(lengths))
        result_by_size: dict[int, SystemResult] = {}  # systems of one length share a control
        controls: list[SystemResult | None] = []
        for system in self.systems:
            tokenizer = None
            if system.train is not None:
                tokenizer = trainer.build_control(system.train_token_count)
            if tokenizer is None:  # the system loses text, or no BPE can match it
                controls.append(None)
                continue
            if tokenizer.vocab_size not in result_by_size:
                control = _encode_texts(System(tokenizer.name, tokenizer), self._texts)
                result = self.score(control, checkpoints, with_curve=False)
                result_by_size[tokenizer.vocab_size] = result
            controls.append(result_by_size[tokenizer.vocab_size])
        return controls

    def _name_checkpoint(self, train: Stream, seed: int) -> str:
        """Return a file name that changes whenever the trained model would."""
        settings = f"{self.signature} {seed} {train.vocab_size}"
        return hashlib.sha256(settings.encode() + train.ids.tobytes()).hexdigest()[:32]

    @contextmanager
    def open_checkpoint_folder(self) -> Iterator[Path | None]:
        """Hold the folder for checkpoints. The same command gets the same one, and so resumes."""
        if self._options.shape is None:  # the n-gram keeps none
            yield None
            return
        path = self._options.work_dir
        if path is None:
            command = ascii([self.signature, *(system.name for system in self.systems)])
            path = get_cache_folder() / "probes" / hashlib.sha256(command.encode()).hexdigest()[:16]
        with open_store(path, min_shards=1) as store:
            yield store.folder


def run_probe(
    systems: Sequence[System], texts: Split, options: ProbeOptions, model_folders: Sequence[Path]
) -> dict[str, Any]:
    """Train and score a model under each system, and return what `probe --json` prints.

    `model_folders` has a folder to save each system's transformer in, or is empty.
    """
    experiment = _Experiment(systems, texts, options)
    with experiment.open_checkpoint_folder() as checkpoints:
        system_results = [
            experiment.score(system, checkpoints, folder)
            for system, folder in zip_longest(experiment.systems, model_folders)
        ]
        controls = experiment.score_controls(checkpoints)

    entries = results.compare_with_first(system_results)
    for entry, result, control in zip(entries, system_results, controls, strict=True):
        entry["control"] = results.compare_with_control(result, control)
    return {
        "format": FORMAT,
        "signature": experiment.signature,
        "task": "lm",
        "model": options.model,
        "model_size": _get_model_size(options),
        "budget": options.budget,
        "seeds": options.seeds,
        "controls": options.wants_controls,
        "train": {"texts": len(texts.train), "bytes": experiment.train_bytes},
        "test": {
            "texts": len(texts.test),
            "bytes": experiment.systems[0].test.total_bytes,
            "held_out": texts.is_held_out,
            "left_out": texts.leaked_count,
        },
        "confidence": statistics.CONFIDENCE_LEVEL,
        "systems": entries,
        "leaders": results.find_leaders(experiment.systems, system_results),
        "notes": results.list_notes(experiment.systems, texts, options),
    }
