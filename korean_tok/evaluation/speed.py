"""Times analysers against each other, on the same lines."""

from collections.abc import Sequence

from korean_tok.analysis.analyser import Analyser
from korean_tok.evaluation.analysis_files import AnalysisFile
from korean_tok.evaluation.figures import HIGHER, Figure
from korean_tok.evaluation.system import System, has_failed
from korean_tok.support import progress
from korean_tok.support.batching import batched

FIGURE: Figure[None] = Figure("kb_per_second", "KB per second", places=0, better=HIGHER)

_TIMED_CHARACTERS = 30_000
# The fastest of a few passes is taken, since other work on the machine can only slow one down.
_MAX_PASSES = 5
_ENOUGH_SECONDS = 3


def _measure_seconds(analyser: Analyser, lines: Sequence[str]) -> float:
    durations: list[float] = []
    while len(durations) < _MAX_PASSES and sum(durations) < _ENOUGH_SECONDS:
        durations.append(sum(map(analyser.time_analysis, lines)))
    return min(durations)


def measure_speeds(systems: Sequence[System], sample: Sequence[str]) -> list[float | None]:
    """Return how many KB of text each analyser gets through in a second, once it has loaded.

    A tokenizer has None, since its speed would be that of the library that we run it in. So does a
    lone analyser among tokenizers, as a speed means little but beside another from the same run.
    """
    analysers = {
        index: system.analyser
        for index, system in enumerate(systems)
        if system.analyser is not None and not isinstance(system.analyser, AnalysisFile)
    }
    speeds: list[float | None] = [None] * len(systems)
    if len(analysers) < 2 and any(system.tokenizer for system in systems):
        return speeds

    # A failure may take a whole time limit, so the lines that any analyser fails on are left out.
    lines = next(batched(sample, _TIMED_CHARACTERS), [])
    for analyser in analysers.values():
        lines = [line for line in lines if not has_failed(analyser.find_pieces(line))]
    kilobytes = sum(len(line.encode()) for line in lines) / 1000
    if not lines:
        return speeds
    with progress.track_stage("Timing", len(analysers)) as advance:
        for index, analyser in analysers.items():
            speeds[index] = kilobytes / _measure_seconds(analyser, lines)
            advance(1)
    return speeds
