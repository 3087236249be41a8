"""The experiment: every tokenizer gets the same texts in the same order, and the same model."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from korean_tok.corpus.sampling import hash_texts
from korean_tok.evaluation import statistics
from korean_tok.evaluation.probes import ngram, saving
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.probes.split import Split
from korean_tok.evaluation.probes.streams import Score, Stream
from korean_tok.evaluation.statistics import NOT_APPLICABLE, Array, Estimate
from korean_tok.evaluation.systems import System
from korean_tok.jobs.shard_store import open_store
from korean_tok.support import progress
from korean_tok.support.errors import InputError
from korean_tok.support.extras import require
from korean_tok.support.files import cache_folder
from korean_tok.tokenizer.base import Tokenizer

FORMAT = 1
VERSION = 1  # of the models and their training; raised when a change would move a figure
_NGRAM_CURVE = np.array([1 / 64, 1 / 16, 1 / 4, 1])  # shares of the training text
_FEWEST_STEPS, _LEAST_STEP = 200, 600  # for a small text; the second is in bytes
_SAME_SIZE = 1.02  # vocabularies within this ratio count as one size


@dataclass
class _Entrant:
    name: str
    tokenizer: Tokenizer
    test: Stream
    lossy: int  # test texts that do not decode to themselves
    train: Stream | None  # None if it loses text, which would make its bits cheap


def check(systems: Sequence[System], options: ProbeOptions) -> None:
    """All that can be refused before any text is read."""
    for system in systems:
        if not system.tokenizer:
            raise InputError(
                f"{system.name} has no vocabulary, so no model can be trained under it. Give a "
                "tokenizer, such as one from --method mecab-vocab, or mecab+TOKENIZER."
            )
        if options.save_model:
            saving.stock_of(system.tokenizer)
    if options.shape and not hasattr(require("torch", "torch").optim, "Muon"):
        raise InputError('this needs torch 2.9 or later. Run: pip install --upgrade ".[torch]"')


def _entrant(system: System, texts: Split) -> _Entrant:
    tokenizer = system.tokenizer
    assert tokenizer
    test = Stream.of(tokenizer, texts.test)
    lost = [t for n, t in enumerate(texts.test) if tokenizer.decode(test.text(n)) != t]
    if lost:
        progress.log.warning(
            "%s loses text in %d test texts, as in %r, so it gets no bits per byte.",
            *(system.name, len(lost), lost[0][:60]),
        )
    return _Entrant(
        system.name, tokenizer, test, len(lost), None if lost else Stream.of(tokenizer, texts.train)
    )


def _signature(texts: Split, options: ProbeOptions) -> str:
    parts = {
        "probe": VERSION,
        "model": options.model + (f"-{options.model_size or 'tiny'}" if options.shape else ""),
        "train": hash_texts(texts.train),
        "test": hash_texts(texts.test),
        "budget": options.budget,
        "seeds": options.seeds,
    }
    return "|".join(f"{key}:{value}" for key, value in parts.items())


class _Experiment:
    def __init__(self, systems: Sequence[System], texts: Split, options: ProbeOptions) -> None:
        self.texts, self.options = texts, options
        self.entrants = [_entrant(system, texts) for system in systems]
        self.signature = _signature(texts, options)
        self.train_bytes = sum(len(text.encode()) + 1 for text in texts.train)
        self.tokens: int | None = None  # that each model reads, where that is the budget
        if options.budget == "tokens":
            self.tokens = min((len(e.train.ids) for e in self.entrants if e.train), default=0)
            self.signature += f"|tokens:{self.tokens}"

    def _stops(self, train: Stream) -> Array:
        """The tokens read by the end of each step. A step has the same budget for every model."""
        shares = _NGRAM_CURVE
        if shape := self.options.shape:
            fewest = min(_FEWEST_STEPS, self.train_bytes // _LEAST_STEP + 1)
            shares = np.linspace(0, 1, max(fewest, self.train_bytes // shape.step_bytes) + 1)[1:]
        stops = shares * self.tokens if self.tokens else train.tokens_in(shares * self.train_bytes)
        return np.unique(np.maximum(np.round(stops), 1).astype(np.int64))

    def shuffled(self, train: Stream, seed: int) -> Stream:
        return train.take(np.random.default_rng(seed).permutation(len(train.sizes)))

    def scores(self, entrant: _Entrant, work: Path, model: Path | None) -> Iterator[Score]:
        for seed in range(self.options.seeds) if entrant.train else ():
            assert entrant.train
            train, title = self.shuffled(entrant.train, seed), f"Training under {entrant.name}"
            title += f", seed {seed + 1}" * (self.options.seeds > 1)
            stops = self._stops(train)
            if not (shape := self.options.shape):
                with progress.stage(title):
                    yield ngram.score(train, stops, entrant.test)
                continue
            from korean_tok.evaluation.probes.descent import Run

            key = hashlib.sha256(
                f"{self.signature} {seed} {train.vocabulary}".encode() + train.ids.tobytes()
            )
            run = Run(shape, train, stops, seed, work / key.hexdigest()[:32])
            yield run.score(entrant.test, title)
            if model and not seed:
                saving.save(run.network, entrant.tokenizer, model, self.signature)

    def result(self, entrant: _Entrant, scores: Sequence[Score]) -> tuple[dict[str, Any], Estimate]:
        test, files = entrant.test, np.array(self.texts.files)
        texts, test_bytes = len(test.sizes), int(test.sizes.sum())
        entry: dict[str, Any] = {
            "name": entrant.name,
            "vocab_size": entrant.tokenizer.vocab_size,
            "train_tokens": None,
            "train_bytes": None,
            "test_tokens": len(test.ids),
            "bytes_per_token": (test_bytes - texts) / max(len(test.ids) - texts, 1),
            "lossy_texts": entrant.lossy,
            **dict.fromkeys(
                ("bits_per_byte", "interval", "seed_spread", "parameters", "embedding_parameters")
            ),
            "by_seed": [],
            "by_file": {},
            "curve": [],
        }
        if not entrant.train:
            return entry, NOT_APPLICABLE
        by_text = np.array([np.add.reduceat(score.bits, test.offsets[:-1]) for score in scores])
        bits, by_seed = by_text.mean(axis=0), by_text.sum(axis=1) / test_bytes
        units = statistics.dealt(np.zeros((0, 2)), 0, np.stack([bits, test.sizes], axis=1))
        (found,) = statistics.estimate(units, lambda sums: {"": sums[:, 0] / sums[:, 1]}).values()
        names, file = np.unique(files, return_inverse=True)
        by_file = np.bincount(file, bits) / np.bincount(file, test.sizes)
        train, curve = self.shuffled(entrant.train, 0), scores[0].curve
        return entry | {
            "train_tokens": curve[-1][0],
            "train_bytes": train.bytes_in(curve[-1][0]),
            "bits_per_byte": found.value,
            "interval": found.interval(),
            "seed_spread": float(np.ptp(by_seed)) if len(scores) > 1 else None,
            "parameters": scores[0].parameters,
            "embedding_parameters": scores[0].embedding_parameters,
            "by_seed": by_seed.tolist(),
            "by_file": dict(zip(names.tolist(), by_file.tolist(), strict=True)),
            "curve": [
                {"tokens": tokens, "bytes": train.bytes_in(tokens), "bits_per_byte": figure}
                for tokens, figure in curve
            ],
        }, found

    def notes(self) -> Iterator[str]:
        sizes = [entrant.tokenizer.vocab_size for entrant in self.entrants if entrant.train]
        if sizes and max(sizes) > _SAME_SIZE * min(sizes):
            favoured = (
                "a large one, which is most of its parameters"
                if self.options.shape
                else "a small one"
            )
            yield (
                f"The vocabularies differ in size ({min(sizes):,} to {max(sizes):,}), and this "
                f"probe has a bias: it favours {favoured}. Compare tokenizers of one size."
            )
        if not self.options.shape:
            yield "An n-gram favours short tokens, so read its bits beside the bytes per token."
        elif self.options.seeds == 1:
            yield "Another seed would move these figures, which no interval shows. Try --seeds 2."
        if self.texts.held_out:
            yield (
                "The test text was held out of --train. A tokenizer that was learnt from the same "
                "corpus has seen it, though its model has not."
            )


def run(
    systems: Sequence[System], texts: Split, options: ProbeOptions, models: Sequence[Path]
) -> dict[str, Any]:
    """What `probe --json` prints. `models` has a folder for each system's model, or is empty."""
    experiment = _Experiment(systems, texts, options)
    with ExitStack() as stack:
        work = Path()
        if options.shape:  # the same command finds the same folder, and so resumes
            key = hashlib.sha256(ascii([experiment.signature, *(s.name for s in systems)]).encode())
            place = options.work_dir or cache_folder() / "probes" / key.hexdigest()[:16]
            work = stack.enter_context(open_store(place, min_shards=1)).folder
        results = [
            experiment.result(entrant, list(experiment.scores(entrant, work, model)))
            for entrant, model in zip_longest(experiment.entrants, models)
        ]
    baseline = results[0][1]
    for number, (entry, found) in enumerate(results):
        change = found.value / baseline.value - 1
        entry["change"] = change if number and np.isfinite(change) else None
        entry["p_value"] = found.p_value(baseline) if number else None
    return {
        "format": FORMAT,
        "signature": experiment.signature,
        "model": options.model,
        "model_size": (options.model_size or "tiny") if options.shape else None,
        "budget": options.budget,
        "seeds": options.seeds,
        "train": {"texts": len(texts.train), "bytes": experiment.train_bytes},
        "test": {
            "texts": len(texts.test),
            "bytes": int(experiment.entrants[0].test.sizes.sum()),
            "held_out": texts.held_out,
            "left_out": texts.overlapping,
        },
        "confidence": statistics.LEVEL,
        "systems": [entry for entry, _ in results],
        "notes": list(experiment.notes()),
    }
