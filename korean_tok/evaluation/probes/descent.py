"""Training the probe's transformer in one pass over a stream, and scoring it."""

import io
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from korean_tok.evaluation.probes.network import Network
from korean_tok.evaluation.probes.probe_options import Shape
from korean_tok.evaluation.probes.streams import Score, Stream
from korean_tok.support import progress
from korean_tok.support.files import write_file
from korean_tok.support.jit import Array

CHECKPOINT_EVERY = 30  # seconds
_TABLE_RATE, _MATRIX_RATE = 0.006, 0.01  # for Adam, and for Muon
_WARM_STEPS, _COOLING_SHARE = 20, 0.6
_TRAIN_TOKENS, _SCORED_TOKENS = 8192, 1024  # at once
_CURVE_POINTS, _CURVE_BYTES = 8, 40_000


def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def rate_share(step: int, steps: float) -> float:
    """The learning rate rises over the first steps, and falls to nothing at the end."""
    return min(1, (step + 1) / _WARM_STEPS, (steps - step) / (_COOLING_SHARE * steps))


def windows(
    stream: Stream, span: range, context: int, most: int, where: torch.device
) -> Iterator[tuple[Tensor, Tensor]]:
    """Batches of input windows, and the tokens that follow. The last window is filled with ends."""
    start, stop = span.start, span.stop
    size = max(most // context, 1) * context
    for first in range(start, stop, size):
        targets = stream.ids[first : min(first + size, stop)].astype(np.int64)
        inputs = np.full(-(-len(targets) // context) * context, stream.end)
        inputs[0], inputs[1 : len(targets)] = (
            stream.ids[first - 1] if first else stream.end,
            targets[:-1],
        )
        yield (
            torch.from_numpy(inputs).view(-1, context).to(where),
            torch.from_numpy(targets).to(where),
        )


def _full_losses(network: Network, inputs: Tensor, targets: Tensor) -> Tensor:
    states = network(functional.embedding(inputs, network.table))[: len(targets)]
    return functional.cross_entropy(network.logits(states), targets, reduction="none")


def _sampled_losses(
    network: Network, inputs: Tensor, targets: Tensor, draws: torch.Generator
) -> Tensor:
    """Each target against a few drawn rivals, which stand in for the whole vocabulary."""
    chances, number = (0.6 * network.bias).softmax(0), network.shape.rivals
    rivals = torch.multinomial(chances.cpu(), number, True, generator=draws).to(targets.device)
    # One look-up for all three, so that the table's gradient is made once.
    rows = functional.embedding(torch.cat([inputs.flatten(), targets, rivals]), network.table)
    given, own, others = torch.split(rows, [inputs.numel(), len(targets), number])
    states = network(given.view(*inputs.shape, -1))[: len(targets)]
    right = (states * own).sum(1) + network.bias[targets]
    wrong = functional.linear(states, others, (network.bias - (number * chances).log())[rivals])
    wrong = wrong.masked_fill(rivals == targets[:, None], -1e4)
    return functional.softplus(wrong.float().logsumexp(1) - right)


@torch.no_grad()
def _bits(network: Network, stream: Stream) -> Array:
    batches = windows(
        stream, range(len(stream.ids)), network.shape.context, _SCORED_TOKENS, network.table.device
    )
    nats = torch.cat([_full_losses(network, *batch) for batch in batches])
    return nats.cpu().numpy().astype(np.float64) / math.log(2)


class Run:
    """One model. `stops` has the number of tokens read by the end of each step."""

    def __init__(
        self, shape: Shape, train: Stream, stops: Array, seed: int, checkpoint: Path
    ) -> None:
        self._train, self._stops, self._seed, self._checkpoint = train, stops, seed, checkpoint
        counts = np.bincount(train.ids[: stops[-1]], minlength=train.vocabulary) + 0.5
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.network = Network(shape, torch.from_numpy(counts)).to(device())
        table = torch.optim.Adam([self.network.table], betas=(0.9, 0.99), eps=1e-10, fused=True)
        self._optimizers = {
            table: _TABLE_RATE,
            torch.optim.Muon(self.network.matrices(), weight_decay=0): _MATRIX_RATE,
        }
        self._parts: list[Any] = [self.network, *self._optimizers]
        self._done, self._curve = 0, list[tuple[float, float]]()

    def _save(self) -> None:
        states = [part.state_dict() for part in self._parts]
        torch.save([self._done, self._curve, states], content := io.BytesIO())
        write_file(self._checkpoint, content.getvalue())

    def _resume(self) -> None:
        try:
            done, curve, states = torch.load(self._checkpoint, device(), weights_only=True)
        except Exception:  # none, or a damaged one, which torch reports in many ways
            return
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
        self._done, self._curve = done, curve
        progress.log.info("Resumed: %d of %d steps were done.", done, len(self._stops))

    def _step(self) -> None:
        network, step, steps = self.network, self._done, len(self._stops)
        start, stop = int(self._stops[step - 1]) if step else 0, int(self._stops[step])
        draws = torch.Generator().manual_seed(self._seed * 10_000_019 + step)
        is_fast = device().type == "cuda" and torch.cuda.is_bf16_supported(
            including_emulation=False
        )
        for batch in windows(
            self._train, range(start, stop), network.shape.context, _TRAIN_TOKENS, device()
        ):
            with torch.autocast("cuda" if is_fast else "cpu", torch.bfloat16, enabled=is_fast):
                sampled = network.shape.rivals
                losses = (
                    _sampled_losses(network, *batch, draws)
                    if sampled
                    else _full_losses(network, *batch)
                )
            torch.autograd.backward(losses.sum() / (stop - start))
        share = rate_share(step, steps)
        for optimizer, rate in self._optimizers.items():
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.step()
            optimizer.zero_grad()
        self._done += 1

    def score(self, test: Stream, title: str) -> Score:
        """Train, from the checkpoint if there is one. The curve is on a part of the test text."""
        self._resume()
        steps, saved = len(self._stops), time.monotonic()
        every = int(test.sizes.sum()) // _CURVE_BYTES + 1
        part = test.take(np.arange(0, len(test.sizes), every))
        marks = np.linspace(0, steps, _CURVE_POINTS + 1).round()
        with progress.stage(title, steps) as advance:
            advance(self._done)
            while self._done < steps:
                self._step()
                if self._done in marks:
                    figure = _bits(self.network, part).sum() / part.sizes.sum()
                    self._curve.append((int(self._stops[self._done - 1]), float(figure)))
                if self._done == steps or time.monotonic() - saved > CHECKPOINT_EVERY:
                    self._save()
                    saved = time.monotonic()
                advance(1)
        parameters = sum(parameter.numel() for parameter in self.network.parameters())
        return Score(_bits(self.network, test), self._curve, parameters, self.network.table.numel())
