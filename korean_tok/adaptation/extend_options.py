"""The options of `extend`."""

from dataclasses import dataclass

from korean_tok.counting.count_options import CountOptions
from korean_tok.options import REQUIRED, option
from korean_tok.training.methods.catalogue import MAX_SIZE, ScoreOptions


@dataclass(frozen=True, kw_only=True)
class ExtendOptions:
    add: int = option(REQUIRED, "N", "How many tokens to add.", least=1, most=MAX_SIZE)
    scores: ScoreOptions
    counting: CountOptions
