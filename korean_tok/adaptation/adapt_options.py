"""The options of `extend`, `prune` and `adapt`."""

from dataclasses import dataclass

from korean_tok.corpus.read_options import ReadOptions
from korean_tok.counting.count_options import CountOptions
from korean_tok.jobs.budget import parse_size
from korean_tok.support.options import REQUIRED, option
from korean_tok.training.methods.catalogue import MAX_SIZE, Exclusions, VocabularyOptions
from korean_tok.training.train_options import MixOptions, TokenOptions

# The defaults of --tune-size and --tune-rate. The fields stay None unless they are given, so that
# either can be refused when there is no --tune.
TUNE_SIZE = 4_000_000  # bytes
TUNE_RATE = 0.04


def _parse_tune_size(size: str | int) -> int:
    return parse_size(size, "--tune-size", kilo=1000)


@dataclass(frozen=True, kw_only=True)
class ExtendOptions(MixOptions):
    """Every option of `extend`."""

    HEADING = "What to add"

    add: int = option(
        REQUIRED,
        "N",
        "How many tokens to learn. Special and added tokens that you name come on top.",
        least=1,
        most=MAX_SIZE,
    )
    jamo: bool = option(False, None, "Also learn tokens of lone letters, as in ㅋㅋ.")
    choices: VocabularyOptions
    tokens: TokenOptions
    counting: CountOptions


@dataclass(frozen=True, kw_only=True)
class PruneOptions:
    """Every option of `prune`."""

    vocab_size: int | None = option(
        None,
        "N",
        "The exact number of tokens to keep: the least used go first. By default, all that the "
        "corpus needs are kept.",
        least=1,
        most=MAX_SIZE,
    )
    exclusions: Exclusions
    read_options: ReadOptions


@dataclass(frozen=True, kw_only=True)
class AdaptOptions:
    """Every option of `adapt`. The reading options apply to the files of `text` and `tune`."""

    text: tuple[str, ...] = option(
        (),
        "CORPUS",
        "Files of text to measure tokens and bits per byte on, before and after. This needs the "
        "torch and transformers extras. May repeat.",
    )
    tune: tuple[str, ...] = option(
        (),
        "CORPUS",
        "Files of text to train the new tokens' embedding rows on; no other weight changes. This "
        "needs the torch and transformers extras. May repeat.",
    )
    tune_size: int | None = option(
        None,
        "SIZE",
        "How much of --tune to train on, in bytes or as in 4MB, which is the default.",
        parse=_parse_tune_size,
        flag_type=str,
    )
    tune_rate: float | None = option(
        None,
        "RATE",
        f"The learning rate for --tune, as a share of a weight's usual size; by default, "
        f"{TUNE_RATE}.",
        least=1e-6,
        most=10,
    )
    read_options: ReadOptions
