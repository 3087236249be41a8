"""The options of `extend`, `prune` and `adapt`."""

from dataclasses import dataclass
from functools import partial

from korean_tok.corpus.read_options import ReadOptions
from korean_tok.counting.count_options import CountOptions
from korean_tok.jobs.budget import parse_size
from korean_tok.support.options import REQUIRED, option
from korean_tok.training.methods.catalogue import MAX_SIZE, Exclusions, VocabularyOptions
from korean_tok.training.train_options import MixOption, TokenOptions

TUNE_SIZE, TUNE_RATE = 4_000_000, 0.04


@dataclass(frozen=True, kw_only=True)
class ExtendOptions(MixOption):
    HEADING = "What to add"
    add: int = option(
        REQUIRED,
        "N",
        "How many tokens to learn. Those that you name come on top.",
        least=1,
        most=MAX_SIZE,
    )
    jamo: bool = option(False, None, "Also learn tokens of lone letters, as in ㅋㅋ.")
    choices: VocabularyOptions
    tokens: TokenOptions
    counting: CountOptions


@dataclass(frozen=True, kw_only=True)
class PruneOptions:
    vocab_size: int | None = option(
        None, "N", "An exact size; by default, all that the corpus needs.", least=1, most=MAX_SIZE
    )
    exclusions: Exclusions
    reading: ReadOptions


@dataclass(frozen=True, kw_only=True)
class AdaptOptions:
    text: tuple[str, ...] = option(
        (), "CORPUS", "Give tokens and bits per byte on this, before and after. May repeat."
    )
    tune: tuple[str, ...] = option((), "CORPUS", "Train only the new rows on this. May repeat.")
    tune_size: int | None = option(
        None,
        "SIZE",
        "How much of it to read; by default, 4MB.",
        parse=partial(parse_size, flag="--tune-size", kilo=1000),
        given_as=str,
    )
    tune_rate: float | None = option(
        None,
        "RATE",
        f"The step, as a share of a weight's usual size; by default, {TUNE_RATE}.",
        least=1e-6,
        most=10,
    )
    reading: ReadOptions
