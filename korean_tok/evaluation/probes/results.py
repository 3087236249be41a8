"""The figures and notes of a probe, worked out from its models' scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from korean_tok.evaluation import statistics
from korean_tok.evaluation.probes.control import are_about_equal
from korean_tok.evaluation.probes.probe_options import ProbeOptions
from korean_tok.evaluation.probes.score import Score
from korean_tok.evaluation.probes.split import Split
from korean_tok.evaluation.statistics import NOT_APPLICABLE, Estimate
from korean_tok.modeling.streams import Stream
from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.tokenizer.base import Tokenizer

_SAME_SIZE_RATIO = 1.02  # vocabularies within this ratio count as one size
# A control with this many times its tokenizer's test tokens had too little text to learn from.
_OVERFITTED_RATIO = 1.03
_CONTROL_KEYS = (
    "vocab_size",
    "train_tokens",
    "test_tokens",
    "bytes_per_token",
    "bits_per_byte",
    "interval",
    "seed_spread",
    "parameters",
    "by_seed",
)


@dataclass
class EncodedSystem:
    """A tokenizer under test, and the texts as it encodes them."""

    name: str
    tokenizer: Tokenizer
    test: Stream
    lossy_texts: int  # how many test texts do not decode to themselves
    train: Stream | None  # None if it has lossy texts, since no model is then trained

    @property
    def train_token_count(self) -> int:
        """The number of tokens in the training texts, without their end-of-text tokens."""
        assert self.train is not None
        return len(self.train.ids) - self.train.text_count


class SystemResult(NamedTuple):
    figures: dict[str, Any]  # its entry in the `systems` of `probe --json`
    bits_per_byte: Estimate  # with its resamples, for the paired test


def shuffle_texts(train: Stream, seed: int) -> Stream:
    """Return the training texts in the order that this seed's models read them."""
    return train.select_texts(np.random.default_rng(seed).permutation(train.text_count))


def _estimate_bits_per_byte(text_bits: FloatArray, text_bytes: IntArray) -> Estimate:
    """Return the bits per byte, and its value in each resample of the test texts."""

    def divide(sums: FloatArray) -> dict[str, FloatArray]:
        return {"bits_per_byte": sums[:, 0] / sums[:, 1]}

    rows = np.stack([text_bits, text_bytes], axis=1)
    return statistics.estimate(statistics.group_rows(rows), divide)["bits_per_byte"]


def _compute_by_file(
    text_bits: FloatArray, text_bytes: IntArray, test_files: Sequence[str]
) -> dict[str, float]:
    """Return the bits per byte of each test file."""
    names, file_numbers = np.unique(np.array(test_files), return_inverse=True)
    figures = np.bincount(file_numbers, text_bits) / np.bincount(file_numbers, text_bytes)
    return dict(zip(names.tolist(), figures.tolist(), strict=True))


def _describe_without_model(system: EncodedSystem) -> dict[str, Any]:
    """Return a system's entry with its keys in order, and nothing in those that need a model."""
    test = system.test
    bytes_without_ends = test.total_bytes - test.text_count
    tokens_without_ends = len(test.ids) - test.text_count
    return {
        "name": system.name,
        "vocab_size": system.tokenizer.vocab_size,
        "train_tokens": None,
        "train_bytes": None,
        "test_tokens": len(test.ids),
        "bytes_per_token": bytes_without_ends / max(tokens_without_ends, 1),
        "lossy_texts": system.lossy_texts,
        "bits_per_byte": None,
        "interval": None,
        "seed_spread": None,
        "parameters": None,
        "embedding_parameters": None,
        "by_seed": [],
        "by_file": {},
        "curve": [],
    }


def summarise_scores(
    system: EncodedSystem, scores: Sequence[Score], test_files: Sequence[str]
) -> SystemResult:
    """Return a system's figures, from the score of each seed's model."""
    figures = _describe_without_model(system)
    if system.train is None:
        return SystemResult(figures, NOT_APPLICABLE)

    test = system.test
    text_starts = test.offsets[:-1]
    seed_text_bits = np.array([np.add.reduceat(score.token_bits, text_starts) for score in scores])
    by_seed = seed_text_bits.sum(axis=1) / test.total_bytes
    text_bits = seed_text_bits.mean(axis=0)
    estimate = _estimate_bits_per_byte(text_bits, test.text_bytes)

    # The curve is the first seed's, so its bytes are counted in that seed's order.
    first_score = scores[0]
    train = shuffle_texts(system.train, seed=0)
    curve = [
        {"tokens": tokens, "bytes": train.convert_tokens_to_bytes(tokens), "bits_per_byte": figure}
        for tokens, figure in first_score.curve
    ]

    figures |= {
        "train_tokens": curve[-1]["tokens"],
        "train_bytes": curve[-1]["bytes"],
        "bits_per_byte": estimate.value,
        "interval": estimate.compute_interval(),
        "seed_spread": float(np.ptp(by_seed)) if len(scores) > 1 else None,
        "parameters": first_score.parameters,
        "embedding_parameters": first_score.embedding_parameters,
        "by_seed": by_seed.tolist(),
        "by_file": _compute_by_file(text_bits, test.text_bytes, test_files),
        "curve": curve,
    }
    return SystemResult(figures, estimate)


def compare_with_first(results: Sequence[SystemResult]) -> list[dict[str, Any]]:
    """Return each system's figures, with its `change` and `p_value` against the first system."""
    baseline = results[0].bits_per_byte
    entries = [results[0].figures | {"change": None, "p_value": None}]
    for figures, bits_per_byte in results[1:]:
        change = bits_per_byte.value / baseline.value - 1  # NaN if either loses text
        comparison = {
            "change": change if np.isfinite(change) else None,
            "p_value": bits_per_byte.compute_p_value(baseline),
        }
        entries.append(figures | comparison)
    return entries


def compare_with_control(
    result: SystemResult, control: SystemResult | None
) -> dict[str, Any] | None:
    """Return a system's `control`: the control's figures, and the system's change against it."""
    if control is None:
        return None
    own = result.bits_per_byte
    other = control.bits_per_byte
    test_token_ratio = control.figures["test_tokens"] / result.figures["test_tokens"]
    change = Estimate(own.value / other.value - 1, own.resampled / other.resampled - 1)
    return {key: control.figures[key] for key in _CONTROL_KEYS} | {
        "change": change.value,
        "change_interval": change.compute_interval(),
        "p_value": own.compute_p_value(other),
        "overfitted": test_token_ratio > _OVERFITTED_RATIO,
    }


def find_leaders(systems: Sequence[EncodedSystem], results: Sequence[SystemResult]) -> list[str]:
    """Return the names of the best system and of those level with it.

    There are none if their token counts differ, since their bits then reflect that too.
    """
    lengths = [system.train_token_count for system in systems if system.train is not None]
    if not lengths or not are_about_equal(lengths):
        return []
    estimates = [result.bits_per_byte for result in results]
    spread = max(result.figures["seed_spread"] or 0 for result in results)
    leaders = statistics.find_leaders(estimates, lower_is_better=True, margin=spread)
    return [systems[index].name for index in leaders]


def list_notes(systems: Sequence[EncodedSystem], texts: Split, options: ProbeOptions) -> list[str]:
    """Return what a reader should know before trusting these figures."""
    is_ngram = options.shape is None
    notes = []

    sizes = [system.tokenizer.vocab_size for system in systems if system.train is not None]
    if sizes and max(sizes) > _SAME_SIZE_RATIO * min(sizes):
        if is_ngram:
            favoured = "a small one, unless its tokens are shorter than a syllable"
        else:
            favoured = "a large one, which is most of its parameters"
        notes.append(
            f"The vocabularies differ in size ({min(sizes):,} to {max(sizes):,}), and this "
            f"probe has a bias: it favours {favoured}. Compare tokenizers of one size."
        )
    if is_ngram:
        notes.append("An n-gram favours short tokens, so read its bits beside the bytes per token.")
    elif options.seeds == 1:
        notes.append(
            "Another seed would move these figures, which no interval shows. Try --seeds 2."
        )
    if options.wants_controls and not is_ngram:
        notes.append(
            "A control with a smaller vocabulary has fewer parameters, which adds to the gain over "
            "it. Probe a plain BPE of the same size too, and trust a gain that shows against both."
        )
    if texts.is_held_out:
        notes.append(
            "The test text was held out of --train. A tokenizer that was learnt from the same "
            "corpus has seen it, though its model and its control have not."
        )
    return notes
