"""Training the probe's transformer in one pass over a stream, and scoring it on the test text."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.evaluation.probes.network import Network
from korean_tok.evaluation.probes.probe_options import MAX_BATCH_TOKENS, TransformerShape
from korean_tok.evaluation.probes.score import Curve, Score
from korean_tok.modeling import checkpoints
from korean_tok.modeling.batches import Batch, make_batches
from korean_tok.modeling.devices import EmulateBfloat16, choose_device, use_mixed_precision
from korean_tok.modeling.streams import Stream
from korean_tok.modeling.training_loop import ScheduledOptimizer, train_step
from korean_tok.support import progress
from korean_tok.support.arrays import FloatArray, IntArray
from korean_tok.support.errors import KoreanTokError

_ADAM_RATE = 0.006  # for the embedding table
_MUON_RATE = 0.01  # for every other matrix
_SCORING_BATCH_TOKENS = 1024
_CURVE_POINTS = 8
_CURVE_BYTES = 40_000  # about how much of the test text each point of the curve is measured on

_PSEUDO_COUNT = 0.5  # added to each token's count, so that an unseen token has some probability
_NEGATIVE_POWER = 0.6  # negative samples are drawn by their frequency to this power
_MASKED_LOGIT = -1e4  # low enough to count for nothing in a softmax
_SEED_STRIDE = 10_000_019  # more than any run's steps, so that no two steps share their draws


def _compute_full_losses(network: Network, batch: Batch) -> Tensor:
    """Return each target's cross-entropy in nats, by a softmax over the whole vocabulary."""
    embeddings = functional.embedding(batch.inputs, network.table)
    states = network(embeddings)[: len(batch.targets)]
    return functional.cross_entropy(network.compute_logits(states), batch.targets, reduction="none")


def _compute_draw_probabilities(network: Network) -> Tensor:
    return (_NEGATIVE_POWER * network.bias).softmax(0)


def _draw_negatives(network: Network, generator: torch.Generator) -> Tensor | None:
    """Return the ids of some negative samples, or None if the network trains without them."""
    count = network.shape.negative_samples
    if not count:
        return None
    probabilities = _compute_draw_probabilities(network).cpu()
    negatives = torch.multinomial(probabilities, count, replacement=True, generator=generator)
    return negatives.to(network.table.device)


def _compute_sampled_losses(network: Network, batch: Batch, negatives: Tensor) -> Tensor:
    """Return an estimate of each target's cross-entropy, by a sampled softmax.

    Scoring the whole vocabulary is most of a small model's work. So each target competes only
    with a few negative samples, which the whole batch shares.
    """
    inputs, targets = batch
    negative_count = len(negatives)
    draw_probabilities = _compute_draw_probabilities(network)

    # One look-up serves all three, so that the table's gradient is built only once.
    rows = functional.embedding(torch.cat([inputs.flatten(), targets, negatives]), network.table)
    input_rows, target_rows, negative_rows = torch.split(
        rows, [inputs.numel(), len(targets), negative_count]
    )
    states = network(input_rows.view(*inputs.shape, -1))[: len(targets)]
    target_logits = (states * target_rows).sum(1) + network.bias[targets]

    # Each negative is weighed by one over its expected number of draws, so that together they
    # stand for the whole vocabulary. A target is never its own negative.
    corrected_bias = network.bias - (negative_count * draw_probabilities).log()
    negative_logits = functional.linear(states, negative_rows, corrected_bias[negatives])
    negative_logits = negative_logits.masked_fill(negatives == targets[:, None], _MASKED_LOGIT)

    # This is -log(e^target / (e^target + the sum of e^negative)).
    return functional.softplus(negative_logits.float().logsumexp(1) - target_logits)


@torch.no_grad()
def _measure_token_bits(network: Network, stream: Stream, batch_tokens: int) -> FloatArray:
    """Return each token's loss in bits. Scoring always uses the full softmax."""
    span = range(len(stream.ids))
    device = network.table.device
    batch_tokens = min(batch_tokens, _SCORING_BATCH_TOKENS)
    batches = make_batches(stream, span, network.shape.context, batch_tokens, device)
    nats = torch.cat([_compute_full_losses(network, batch) for batch in batches])
    return nats.cpu().numpy().astype(np.float64) / math.log(2)


@contextmanager
def explain_out_of_memory() -> Iterator[None]:
    """Turn torch's errors for a full device into one that says what to do."""
    try:
        yield
    except RuntimeError as error:
        # Only CUDA has an error of its own for this. The others say so in their message.
        if not any(words in str(error) for words in ("out of memory", "can't allocate memory")):
            raise
        raise KoreanTokError(
            "the transformer ran out of memory. Run the command again with a lower --batch-tokens, "
            "such as 1024. It goes on from its last checkpoint, to the same result."
        ) from error


class _Muon(torch.optim.Muon):
    """torch's Muon, made quick on a CPU."""

    def step(self, closure: Any = None) -> Any:
        with EmulateBfloat16():
            return super().step(closure)  # type: ignore[no-untyped-call]


class TransformerRun:
    """The training of one model. If it is stopped, it resumes to the very same result.

    Args:
        step_ends: How many tokens of `train` have been read by the end of each step.
        checkpoint: The file to keep its progress in.
        device: The name of the device, or None for the fastest.
        batch_tokens: How many tokens go through the network at once. A step adds up the gradients
            of its batches, so this changes the memory that is needed, and not the result.
    """

    def __init__(
        self,
        shape: TransformerShape,
        train: Stream,
        step_ends: IntArray,
        seed: int,
        checkpoint: Path,
        *,
        device: str | None,
        batch_tokens: int,
    ) -> None:
        self._train = train
        self._step_ends = step_ends
        self._seed = seed
        self._checkpoint = checkpoint
        self._device = choose_device(device)
        self._batch_tokens = batch_tokens
        self._steps_done = 0
        self._curve: Curve = []

        token_counts = np.bincount(train.ids[: step_ends[-1]], minlength=train.vocab_size)
        smoothed_counts = torch.from_numpy(token_counts + _PSEUDO_COUNT)
        with torch.random.fork_rng(devices=[]):  # the caller's random state is left as it was
            torch.default_generator.manual_seed(seed)
            self.network = Network(shape, smoothed_counts).to(self._device)

        adam = torch.optim.Adam([self.network.table], betas=(0.9, 0.99), eps=1e-10, fused=True)
        muon = _Muon(self.network.list_hidden_matrices(), weight_decay=0)
        self._optimizers = [
            ScheduledOptimizer(adam, [_ADAM_RATE]),
            ScheduledOptimizer(muon, [_MUON_RATE]),
        ]
        self._stateful_parts: list[Network | torch.optim.Optimizer] = [self.network, adam, muon]

    def train_and_score(self, test: Stream, title: str) -> Score:
        """Train to the end, from the checkpoint if there is one, and return the score on `test`."""
        self._load_checkpoint()
        total_steps = len(self._step_ends)
        last_saved = time.monotonic()

        curve_steps = np.linspace(0, total_steps, _CURVE_POINTS + 1).round()
        stride = test.total_bytes // _CURVE_BYTES + 1
        curve_sample = test.select_texts(np.arange(0, test.text_count, stride))

        with progress.track_stage(title, total_steps) as advance:
            advance(self._steps_done)
            while self._steps_done < total_steps:
                self._take_step()
                if self._steps_done in curve_steps:
                    self._add_curve_point(curve_sample)
                is_finished = self._steps_done == total_steps
                if is_finished or time.monotonic() - last_saved > checkpoints.CHECKPOINT_SECONDS:
                    self._save_checkpoint()
                    last_saved = time.monotonic()
                advance(1)

        return Score(
            token_bits=_measure_token_bits(self.network, test, self._batch_tokens),
            curve=self._curve,
            parameters=sum(parameter.numel() for parameter in self.network.parameters()),
            embedding_parameters=self.network.table.numel(),
        )

    @property
    def _tokens_done(self) -> int:
        if self._steps_done == 0:
            return 0
        return int(self._step_ends[self._steps_done - 1])

    def _take_step(self) -> None:
        step = self._steps_done
        span = range(self._tokens_done, int(self._step_ends[step]))
        # Each step has a seed of its own, so a checkpoint needs no random state.
        generator = torch.Generator().manual_seed(self._seed * _SEED_STRIDE + step)
        batch_losses = self._compute_training_losses(span, generator)
        train_step(batch_losses, len(span), self._optimizers, step, len(self._step_ends))
        self._steps_done += 1

    def _compute_training_losses(self, span: range, generator: torch.Generator) -> Iterator[Tensor]:
        """Yield the losses of this span of the training stream, a batch at a time."""
        context = self.network.shape.context
        # Negatives are drawn once for each batch of the largest size. Smaller batches share that
        # draw, so that their size does not change the result.
        for start in range(span.start, span.stop, MAX_BATCH_TOKENS):
            negatives = _draw_negatives(self.network, generator)
            part = range(start, min(start + MAX_BATCH_TOKENS, span.stop))
            for batch in make_batches(self._train, part, context, self._batch_tokens, self._device):
                with use_mixed_precision(self._device):
                    if negatives is None:
                        losses = _compute_full_losses(self.network, batch)
                    else:
                        losses = _compute_sampled_losses(self.network, batch, negatives)
                yield losses  # outside the `with`, which must not cover the backward pass

    def _add_curve_point(self, sample: Stream) -> None:
        bits = _measure_token_bits(self.network, sample, self._batch_tokens).sum()
        self._curve.append((self._tokens_done, float(bits / sample.total_bytes)))

    def _save_checkpoint(self) -> None:
        states = [part.state_dict() for part in self._stateful_parts]
        checkpoints.save_checkpoint(self._checkpoint, [self._steps_done, self._curve, states])

    def _load_checkpoint(self) -> None:
        if not self._checkpoint.exists():
            return
        steps_done, curve, states = checkpoints.load_checkpoint(self._checkpoint)
        for part, state in zip(self._stateful_parts, states, strict=True):
            part.load_state_dict(state)
        self._steps_done = steps_done
        self._curve = curve
        progress.log.info("Resumed: %d of %d steps were done.", steps_done, len(self._step_ends))
