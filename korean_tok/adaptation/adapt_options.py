"""The options of `extend`, `prune` and `adapt`."""

from dataclasses import dataclass

from korean_tok.adaptation.kept_scripts import parse_scripts
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.counting.count_options import CountOptions
from korean_tok.jobs.budget import parse_size
from korean_tok.support.options import REQUIRED, option
from korean_tok.training.methods.catalogue import MAX_SIZE, Exclusions, VocabularyOptions
from korean_tok.training.train_options import MixOptions, TokenOptions

# The defaults of the options of --tune. Their fields stay None unless they are given, so that each
# can be refused when there is no --tune.
TUNE_METHOD = "distill"
TUNE_SIZE = 4_000_000  # bytes
TUNE_RATES = {"distill": 0.02, "next-token": 0.04}  # by method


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
    keep_script: tuple[str, ...] = option(
        (),
        "NAME",
        "Keep every token of these scripts, such as latin,hangul,hanja, with the shared digits "
        "and symbols. Text in them is then cut as before. May repeat.",
        parse=parse_scripts,
    )
    held_out: tuple[str, ...] = option(
        (), "CORPUS", "Files of other text, to report how that is cut afterwards. May repeat."
    )
    exclusions: Exclusions
    read_options: ReadOptions


@dataclass(frozen=True, kw_only=True)
class AdaptOptions:
    """Every option of `adapt`. The reading options apply to the files of `text` and `tune`."""

    embedding_init: str = option(
        "syllables",
        None,
        "How a new token's rows start. pieces blends the rows of the old tokens that spell it. "
        "syllables, the default, also keeps them unlike the bytes that continue a character, so "
        "that the model writes fewer broken ones.",
        choices=("syllables", "pieces"),
    )
    check: bool = option(
        True,
        None,
        "Open the result in transformers, and write nothing unless its ids and its outputs are "
        "right. This is on by default, as far as transformers and torch are installed.",
        flag="--check/--no-check",
    )
    text: tuple[str, ...] = option(
        (),
        "CORPUS",
        "Files of text on which to measure each model: its tokens, its bits per byte, and how "
        "often it writes broken characters. This needs the torch and transformers "
        "extras. May repeat.",
    )
    tune: tuple[str, ...] = option(
        (),
        "CORPUS",
        "Files of text to train the new tokens' embedding rows on; no other weight changes. A "
        "stopped run resumes. This needs the torch and transformers extras. May repeat.",
    )
    tune_method: str | None = option(
        None,
        None,
        "How --tune trains. next-token only predicts the text. distill, the default, also learns "
        "from the original model, and from the text in both tokenizations.",
        choices=TUNE_RATES,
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
        "The learning rate for --tune, as a share of the rows' standard deviation. By default it "
        f"is {TUNE_RATES['distill']} for distill and {TUNE_RATES['next-token']} for next-token.",
        least=1e-6,
        most=10,
    )
    read_options: ReadOptions
