"""The parts of a comparison that are measured only when the user asks for them."""

from collections.abc import Sequence
from typing import NamedTuple

from korean_tok.evaluation.noise import NoiseSettings
from korean_tok.evaluation.parallel_text import Pair


class OptionalMeasures(NamedTuple):
    vocabulary: bool = False
    pairs: Sequence[Pair] = ()  # of --parallel
    noise: NoiseSettings | None = None


NO_MEASURES = OptionalMeasures()
