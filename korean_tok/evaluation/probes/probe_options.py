"""The options of `probe`, and the sizes of its transformer."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.corpus.read_options import ReadOptions
from korean_tok.jobs.budget import parse_size
from korean_tok.support.errors import InputError
from korean_tok.support.options import option, own_options

NGRAM_TEXT = 100_000_000  # bytes, unless --train-size is given


class Shape(NamedTuple):
    layers: int
    width: int
    head_width: int
    context: int  # tokens
    step_bytes: int  # of text
    negative_samples: int  # tokens drawn for a sampled softmax in training; 0 for the full one
    text: int  # bytes, unless --train-size is given


SHAPES = {
    "tiny": Shape(2, 128, 32, 128, 12_000, 1024, 16_000_000),
    "small": Shape(4, 256, 64, 256, 24_000, 4096, 100_000_000),
    "medium": Shape(8, 512, 64, 512, 64_000, 0, 100_000_000),
    "large": Shape(12, 768, 64, 1024, 128_000, 0, 1_000_000_000),
}
_TRANSFORMER_ONLY = ("model_size", "save_model", "work_dir")


@dataclass(frozen=True, kw_only=True)
class ProbeOptions:
    HEADING = "The experiment"

    model: str = option(
        "ngram",
        None,
        "A Kneser-Ney 5-gram, or a transformer, which needs the torch extra.",
        choices=("ngram", "transformer"),
    )
    model_size: str | None = option(
        None,
        None,
        "The transformer's: from tiny (the default; minutes on a laptop) to large (100M "
        "parameters; for a GPU).",
        choices=SHAPES,
    )
    train_size: int | None = option(
        None,
        "SIZE",
        "The most text to train on, as in 16MB. By default 100MB for the n-gram, and 16MB for "
        "the tiny transformer.",
        parse=lambda size: parse_size(size, "--train-size", kilo=1000),
        given_as=str,
    )
    budget: str = option(
        "text", None, "What every model gets the same amount of.", choices=("text", "tokens")
    )
    seeds: int = option(1, "N", "Train each model so many times.", least=1, most=100)
    save_model: Path | None = option(
        None,
        "DIR",
        "Write the first seed's transformer for transformers to load; with several tokenizers, "
        "each in a folder inside DIR.",
        parse=Path,
    )
    work_dir: Path | None = option(
        None,
        "DIR",
        "Where checkpoints are kept until the end; by default, in the cache.",
        parse=Path,
    )
    reading: ReadOptions
    mecab: AnalyserOptions

    def __post_init__(self) -> None:
        for name in () if self.shape else _TRANSFORMER_ONLY:
            if getattr(self, name):
                flag = own_options(self)[name].flag
                raise InputError(f"{flag} does not apply to the n-gram. Add --model transformer.")

    @property
    def shape(self) -> Shape | None:
        return SHAPES[self.model_size or "tiny"] if self.model == "transformer" else None

    @property
    def text_limit(self) -> int:
        default = self.shape.text if self.shape else NGRAM_TEXT
        return default if self.train_size is None else self.train_size
